package mutate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// isChanged is true of a package that is itself under judgement, and whose tests must therefore pass.
func (p *pkg) isChanged() bool { return len(p.changedCode) > 0 || p.testsChanged }

// start builds today's tests and runs them with no mutant on, unless that has been done.
func (p *pkg) start(ctx context.Context) error {
	_, err := p.today.starting.Get(func() (_ struct{}, err error) {
		if p.isChanged() {
			err = p.startGreen(ctx)
		} else {
			err = p.startIfAble(ctx)
		}
		p.today.started.Store(err == nil && !p.today.tooSlow.Load())
		return struct{}{}, err
	})
	return err
}

func (p *pkg) startSuite(ctx context.Context, original func(context.Context, string) (*backend.Binary, error)) (err error) {
	t := p.today
	if err = t.readIndex(); err != nil || len(t.files) == 0 {
		return err
	}
	if err = t.build(ctx); err == nil {
		t.suite, err = t.runBaseline(ctx, nil, original)
	}
	return err
}

// startIfAble starts the tests of a package that only might kill a mutant. Those that fail are left out.
func (p *pkg) startIfAble(ctx context.Context) error {
	limited := ctx
	if deadline, ok := ctx.Deadline(); ok {
		// The last of the time is for the tests that have been started.
		if time.Until(deadline) < deadline.Sub(p.started)/8 {
			p.today.tooSlow.Store(true)
			return nil
		}
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	err := p.startSuite(limited, func(context.Context, string) (*backend.Binary, error) { return nil, nil })
	switch {
	case backend.IsBuildError(err):
		return nil
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		p.today.tooSlow.Store(true)
		return nil
	}
	return err
}

// originalIfItMatters spares the build for a test that has no way to notice the switch.
func (t *tests) originalIfItMatters(ctx context.Context, test string) (*backend.Binary, error) {
	if !t.index.MayNoticeSwitch(suite.Top(test)) {
		return nil, nil
	}
	return t.buildOriginal(ctx)
}

// startGreen fails on tests that the change broke. Those that were red before it are left out and named.
func (p *pkg) startGreen(ctx context.Context) error {
	t, wasRed := p.today, map[string]bool{}
	err := p.startSuite(ctx, func(ctx context.Context, test string) (*backend.Binary, error) {
		if wasRed[test] = len(p.Changed) == 0; !wasRed[test] {
			atBase, err := p.runAtBase(ctx, test, false)
			if wasRed[test] = atBase == suite.Fails; wasRed[test] || err != nil {
				return nil, err
			}
		}
		return t.buildOriginal(ctx)
	})
	if backend.IsBuildError(err) {
		return fmt.Errorf("the tests of %s do not build, so no mutant can be judged; fix this first:\n%w", t.listed.Title, err)
	}
	if err != nil || t.suite == nil {
		return err
	}
	if err := t.watchPrograms(ctx); err != nil {
		return err
	}
	t.likely = t.changedUnits()
	edited := slices.Concat(t.likely, t.readers(p.changedData()))
	broken := slices.DeleteFunc(slices.Clone(t.suite.Failing), func(f suite.Failure) bool { return wasRed[f.Test] && !suite.Within(f.Test, edited...) })
	if len(broken) > 0 {
		return p.failure(brokenTests, broken)
	}
	p.noteSkipped(t, t.likely)
	return nil
}

// confirmRed makes sure that the tests which are left out did not just lack the others at the base, and names them.
func (p *pkg) confirmRed(ctx context.Context) error {
	t := p.today
	if err := p.start(ctx); err != nil || t.suite == nil {
		return err
	}
	for _, f := range t.suite.Failing {
		if len(p.Changed) > 0 {
			if atBase, err := p.runAtBase(ctx, f.Test, true); err != nil {
				return err
			} else if atBase == suite.Passes {
				return p.failure(brokenTests, []suite.Failure{f})
			}
		}
		t.noteAt(f.Test, report.Finding{
			Rule: catalog.AlreadyFailing, Message: t.index.Title(f.Test) + " fails, as it did before the change, so it is left out" + p.complaint(f.Output),
			Fix: "Fix or skip the tests that already fail here; until then they catch nothing.",
		})
	}
	return nil
}

const brokenTests = "tests fail before any mutation, so no mutant can be judged"

func (p *pkg) failure(why string, failures []suite.Failure) error {
	const mostLines = 12
	var names []string
	for _, f := range failures {
		names = append(names, map[bool]string{true: "the test binary itself", false: p.today.index.Title(f.Test)}[f.Test == ""])
	}
	lines := strings.SplitN(failures[0].Output, "\n", mostLines+1)
	return fmt.Errorf("%s; make `%s` pass. Failing: %s\n%s",
		why, p.listed.Command, strings.Join(names, ", "), strings.Join(lines[:min(mostLines, len(lines))], "\n"))
}

// requirePassingTest fails a run in which tests were left out, and no other passes.
func (r *run) requirePassingTest() error {
	var red *pkg
	for _, p := range r.sorted(func(p *pkg) bool { return p.today.canJudge() }) {
		s := p.today.suite
		passes := func(test string) bool {
			return s.Trusts(test) && !s.Behaviour(test).Skipped && !slices.ContainsFunc(s.Failing, func(f suite.Failure) bool { return suite.Within(f.Test, test) })
		}
		if slices.ContainsFunc(s.Tests(), passes) {
			return nil
		}
		if p.isChanged() && len(s.Failing) > 0 {
			red = p
		}
	}
	if red == nil {
		return nil
	}
	for _, t := range r.trials {
		t.progress = progress{}
	}
	return red.failure("tests fail before any mutation, and none that passes is left to judge with", red.today.suite.Failing)
}

// noteAt makes a finding at a test, subtest or spec, where today's files have it if they do.
func (t *tests) noteAt(test string, finding report.Finding) {
	if finding.File, finding.Line = t.pkg.today.index.Locate(test); finding.File == "" {
		finding.File, finding.Line = t.index.Locate(test)
	}
	t.pkg.note(finding)
}

func (p *pkg) noteFlakyTests() {
	if p.today == nil || p.today.suite == nil {
		return
	}
	for _, name := range p.today.suite.Flaky() {
		p.today.noteAt(name, report.Finding{
			Rule:    catalog.FlakyTest,
			Message: p.today.index.Title(name) + " is flaky: it both passed and failed on the same code, so it earns no kill",
			Fix:     "Make flaky tests give one result. If they need a port or a file to themselves, pass --workers 1.",
		})
	}
}

// complaint is a line to follow a message, or empty.
func (s *session) complaint(output string) string {
	return strings.TrimRight("\n"+s.lang.Complaint(output), "\n")
}
