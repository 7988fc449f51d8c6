package fuzzcheck

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

// runner builds and starts targets.
type runner interface {
	// built reports whether the build has the target, and whether it has what makes the target matter.
	built(ctx context.Context, t target) (itself, reason bool, err error)
	start(ctx context.Context, t target, j job) (outcome, error)
	// keep copies a file from the scratch copy to the checkout.
	keep(name string) error
	// replay is the command that runs the tests of a target's package that a pattern names.
	replay(t target, pattern string) string
}

// campaign fuzzes targets one after another, each with all the workers.
type campaign struct {
	runner runner
	result *Result
	// slot is the fuzzing time of one target.
	slot     time.Duration
	budget   time.Duration
	spent    time.Duration
	progress func(done, total int)
}

func newCampaign(opts Options, r runner, result *Result) *campaign {
	c := &campaign{runner: r, result: result, slot: opts.FuzzTime, budget: opts.Budget, progress: opts.Progress}
	if c.budget > 0 {
		c.slot = min(c.slot, c.budget)
	}
	if c.progress == nil {
		c.progress = func(int, int) {}
	}
	return c
}

func (c *campaign) fits() bool { return c.budget <= 0 || c.spent+c.slot <= c.budget }

func (c *campaign) run(ctx context.Context, targets []target) error {
	c.progress(0, len(targets))
	for i, t := range targets {
		if err := c.consider(ctx, t); err != nil {
			for _, left := range targets[i:] {
				c.record(left, verdict{status: report.FuzzNotRun})
			}
			return err
		}
		c.progress(i+1, len(targets))
	}
	return nil
}

func (c *campaign) consider(ctx context.Context, t target) error {
	v := verdict{status: report.FuzzNotRun}
	itself, reason, err := c.runner.built(ctx, t)
	switch {
	case err != nil || !reason:
		return err
	case !itself:
		v.message = "was not fuzzed: its file's name or build constraint rules it out"
		v.fix = "To bring in a file that is not built, pass its build tag with --tags, or run on the system that it is for."
	case !c.fits():
		v.message = fmt.Sprintf("was not fuzzed: it did not fit the budget of %v, at %v a target", c.budget, c.slot)
		v.fix = "To fuzz every target, raise go.fuzz.budget_seconds or lower --fuzztime."
	default:
		if v, err = c.judge(ctx, t); err != nil {
			return err
		}
	}
	c.record(t, v)
	return nil
}

func (c *campaign) record(t target, v verdict) {
	run := report.FuzzRun{Target: t.Name, File: t.File, Line: t.Line, Status: v.status, Execs: v.execs}
	finding := report.Finding{
		Check: report.CheckFuzz, Rule: catalog.FuzzNotRun, Severity: report.Warning,
		File: t.File, Line: t.Line, Message: t.Name + " " + v.message, Fix: v.fix,
	}
	if v.status == report.FuzzCrashed {
		finding.Rule, finding.Severity = catalog.FuzzCrash, report.Error
		run.Input, run.Replay = v.input, c.runner.replay(t, t.pattern(v.input))
		if run.Input != "" {
			finding.Message += "\ninput:  " + run.Input
		}
		finding.Message += "\nreplay: " + run.Replay
	}
	c.result.Runs = append(c.result.Runs, run)
	if v.message != "" {
		c.result.Findings = append(c.result.Findings, finding)
	}
}

// pattern is the -run pattern of the target's one saved input, or of all its seeds.
func (t target) pattern(input string) string {
	if input == "" {
		return "^" + t.Name + "$"
	}
	return t.Name + "/" + path.Base(input)
}

func (t target) corpusFile(name string) string {
	return path.Join(t.dir(), "testdata", "fuzz", t.Name, name)
}
