// Package harden runs the engines over a change and makes one report: it applies the config's
// severities, the score gate and approvals.
package harden

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

// Options says what to run. Config already holds what flags override.
type Options struct {
	Command string
	// Base is the ref as the user wrote it.
	Base    string
	Version string
	Config  config.Config
	Stages  []report.Check
	// Allow holds the files and folders, relative to the root, that --allow approves.
	Allow []string
	// AllowedLocally reports whether the person already let the hook make this content; nil is a deletion.
	AllowedLocally func(path string, content []byte) bool
	Running        Running
}

// Running holds the choices for the stages that build and run code.
type Running struct {
	// Dir is the folder that Packages are relative to.
	Dir      string
	Packages []string
	All      bool
	Engine   mutate.Engine
	Workers  int
	// Only names the mutants to judge, in place of those of the change.
	Only mutate.Picks
	// Flags are those of `go test`, from the config and then the command line.
	Flags gotool.Flags
	Shard mutate.Shard
	// CacheDir keeps verdicts between runs, and CopiesDir copies of the checkout. Either may be empty.
	CacheDir, CopiesDir string
	Progress            func(stage report.Check, done, total int)
}

type run struct {
	Options
	change *change.Change
	lines  change.Lines
	report report.Report
}

// Run judges the change. Where it cannot finish, the report holds what was found and says why it stopped.
func Run(ctx context.Context, c *change.Change, opts Options) report.Report {
	r := &run{Options: opts, change: c, report: newReport(c, opts)}
	stagesErr := r.stages(ctx)
	r.report.Findings = opts.Config.Apply(r.report.Findings)
	var scoreApprovals []report.Approval
	if ctx.Err() == nil {
		var err error
		scoreApprovals, err = r.approveScore(ctx)
		stagesErr = errors.Join(stagesErr, err, r.approve(ctx))
	}
	r.markRewrites(func(f report.Finding) bool { return CanSettle(f) || r.canSettleWithoutMutants(ctx, f) })
	finish(ctx, &r.report, stagesErr)
	if r.report.Shard == nil {
		holdToScore(&r.report, scoreGate(opts.Config), scoreApprovals)
	} else {
		r.report.Shard.ScoreApprovals = scoreApprovals
	}
	return r.report
}

func newReport(c *change.Change, opts Options) report.Report {
	return report.Report{
		Command:    opts.Command,
		Base:       opts.Base,
		Version:    opts.Version,
		Commit:     c.HeadCommit,
		BaseCommit: c.BaseCommit,
		Time:       time.Now(),
		Scope:      report.Scope{All: opts.Running.All, Picked: !opts.Running.Only.IsEmpty(), ChangedFiles: len(c.Paths)},
		Mutation:   report.Mutation{MinScore: opts.Config.Go.Mutation.MinScore},
	}
}

func finish(ctx context.Context, r *report.Report, err error) {
	switch {
	case ctx.Err() != nil:
		r.Incomplete = "The run was interrupted, so this report is partial. Run it again."
	case err != nil:
		r.Incomplete = err.Error()
	}
	if maskSecrets(r); r.Shard == nil {
		settle(r)
	}
	r.Durations.Total = time.Since(r.Time).Milliseconds()
	r.Time = r.Time.UTC().Truncate(time.Millisecond)
	r.Settle()
}

func (r *run) stages(ctx context.Context) (err error) {
	if r.Running.Shard.Count > 0 {
		if r.report.Shard, err = r.shard(); err != nil {
			return err
		}
	}
	if r.readsCode() {
		if r.lines, err = r.change.Lines(ctx, mutate.IsCode); err != nil {
			return err
		}
	}
	for _, stage := range []struct {
		check report.Check
		run   func(context.Context) error
		took  *int64
	}{
		{report.CheckStatic, r.read, &r.report.Durations.Static},
		{report.CheckMutation, r.mutate, &r.report.Durations.Mutation},
		{report.CheckFuzz, r.fuzz, &r.report.Durations.Fuzz},
	} {
		if !r.wants(stage.check) {
			continue
		}
		r.report.Ran = append(r.report.Ran, stage.check)
		start := time.Now()
		err := stage.run(ctx)
		*stage.took = time.Since(start).Milliseconds()
		if err != nil {
			return err
		}
	}
	return r.suggestWithoutFuzzing(ctx)
}

func (r *run) wants(stage report.Check) bool { return slices.Contains(r.Stages, stage) }

func (o Running) progressOf(stage report.Check) func(done, total int) {
	return func(done, total int) {
		if o.Progress != nil {
			o.Progress(stage, done, total)
		}
	}
}
