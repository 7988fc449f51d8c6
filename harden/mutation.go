package harden

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/mutate/crossing"
	"github.com/guardian/guardian/report"
)

func (r *run) mutate(ctx context.Context) error {
	opts := r.mutateOptions(r.change.Repo.Root, r.report.Time)
	if opts.Lines = r.lines.Written; r.change.BaseCommit != "" {
		opts.Before = r.change.Before
	}
	read := r.report.Findings
	if r.wants(report.CheckStatic) {
		opts.Read = slices.DeleteFunc(slices.Clone(r.change.Paths), func(path string) bool {
			return !mutate.IsTest(path) || !r.Config.IsTest(path)
		})
	} else if r.Running.Only.IsEmpty() {
		// Only reading can tell which tests went with their subject. Where it fails, none is taken to.
		result, _ := r.reading().compare()
		read = result.Findings
	}
	// They share the budget, so neither may wait for the other.
	var crossed crossing.Result
	var crossErr error
	var group sync.WaitGroup
	doubts := slices.Clone(read)
	group.Go(func() {
		defer parallel.Recover(&crossErr)
		crossed, crossErr = r.crossWithoutMutants(ctx, doubts)
	})
	err := r.compareTests(ctx, opts, read)
	group.Wait()
	r.report.Findings, r.report.Mutation.OldTests = append(r.report.Findings, crossed.Findings...), append(r.report.Mutation.OldTests, crossed.OldTests...)
	return errors.Join(err, crossErr)
}

// compareTests runs the engine, with what reading has found to guide its comparison.
func (r *run) compareTests(ctx context.Context, opts mutate.Options, read []report.Finding) (err error) {
	if opts.Helpers, err = r.followHelpers(read); err != nil {
		return err
	}
	opts.Changed, opts.Findings, opts.History = r.change.Paths, read, r.history(ctx)
	if err := r.trySpecialCases(ctx, opts); err != nil {
		return err
	}
	return runMutation(ctx, opts, r.change.After, &r.report)
}

// mutateOptions counts the budget from the start of the run.
func (o Options) mutateOptions(root string, started time.Time) mutate.Options {
	return mutate.Options{
		Root:          root,
		Dir:           o.Running.Dir,
		Packages:      o.Running.Packages,
		All:           o.Running.All,
		Engine:        o.Running.Engine,
		Workers:       o.Running.Workers,
		Only:          o.Running.Only,
		Exclude:       o.Config.Go.Mutation.Exclude,
		Python:        o.Config.Python,
		JavaScript:    o.Config.JavaScript,
		Tests:         o.Config.Tests,
		Flags:         o.Running.Flags,
		Deadline:      started.Add(o.Config.Go.Mutation.Budget),
		SkipOperators: o.Config.Go.Mutation.SkipOperators,
		Shard:         o.Running.Shard,
		CacheDir:      o.Running.CacheDir,
		CopiesDir:     o.Running.CopiesDir,
		Progress:      o.Running.progressOf(report.CheckMutation),
	}
}

// runMutation puts the engine's result into the report, also when it is partial.
func runMutation(ctx context.Context, opts mutate.Options, sources fs.FS, into *report.Report) error {
	result, err := mutate.Run(ctx, opts)
	into.Findings = append(into.Findings, result.Findings...)
	into.Mutation.Mutants, into.Mutation.Sampled = result.Mutants, result.Sampled
	into.Mutation.Compared, into.Mutation.Reused, into.Mutation.Replayed = result.Compared, result.Reused, result.Replayed
	into.Mutation.ComparedAcross, into.Mutation.Waived, into.Mutation.OldTests = result.ComparedAcross, result.Waived, result.OldTests
	into.Scope.Functions = result.Functions
	if err != nil {
		return err
	}
	into.Sources = map[string]string{}
	for _, m := range result.Mutants {
		if _, done := into.Sources[m.File]; done {
			continue
		}
		source, err := change.Content(sources, m.File)
		if err != nil {
			return err
		}
		into.Sources[m.File] = string(source)
	}
	if result.Unfinished != "" {
		return errors.New(result.Unfinished)
	}
	if nothingFitTheBudget(result.Mutants) {
		return errors.New("no mutant was run within the budget; raise --budget, or name fewer packages")
	}
	return nil
}

// nothingFitTheBudget looks at the mutants that the score is made of. A comparison speaks for itself.
func nothingFitTheBudget(mutants []report.Mutant) bool {
	return slices.ContainsFunc(mutants, func(m report.Mutant) bool { return m.Changed && m.Reason == report.OverBudget }) &&
		!slices.ContainsFunc(mutants, func(m report.Mutant) bool { return m.Changed && (m.Status.Caught() || m.Status.Survived()) })
}
