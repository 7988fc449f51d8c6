package harden

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

func (r *run) mutate(ctx context.Context) error {
	opts := r.mutateOptions(r.change.Repo.Root)
	opts.Lines, opts.Changed = r.lines.Written, r.change.Paths
	if r.change.BaseCommit != "" {
		opts.Before = r.change.Before
	}
	return runMutation(ctx, opts, r.change.After, &r.report)
}

func (o Options) mutateOptions(root string) mutate.Options {
	return mutate.Options{
		Root:          root,
		Dir:           o.Go.Dir,
		Packages:      o.Go.Packages,
		All:           o.Go.All,
		Engine:        o.Go.Engine,
		Workers:       o.Go.Workers,
		Tags:          o.Go.Tags,
		Budget:        o.Config.Go.Mutation.Budget,
		SkipOperators: o.Config.Go.Mutation.SkipOperators,
		Shard:         o.Go.Shard,
		CacheDir:      o.Go.CacheDir,
		Progress:      o.Go.progressOf(report.CheckMutation),
	}
}

// runMutation puts the engine's result into the report, also when it is partial.
func runMutation(ctx context.Context, opts mutate.Options, sources fs.FS, into *report.Report) error {
	result, err := mutate.Run(ctx, opts)
	into.Findings = append(into.Findings, result.Findings...)
	into.Mutation.Mutants, into.Mutation.Sampled = result.Mutants, result.Sampled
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
	if nothingFitTheBudget(result.Mutants) {
		return errors.New("no mutant was run within the budget; raise --budget, or name fewer packages")
	}
	return nil
}

// nothingFitTheBudget looks at the mutants that the score is made of, if there are any.
func nothingFitTheBudget(mutants []report.Mutant) bool {
	scored := slices.ContainsFunc(mutants, func(m report.Mutant) bool { return m.Changed && m.Status == report.NotRun })
	skipped := slices.ContainsFunc(mutants, func(m report.Mutant) bool { return m.Status == report.NotRun })
	return skipped && !slices.ContainsFunc(mutants, func(m report.Mutant) bool {
		return (m.Changed || !scored) && (m.Status.Caught() || m.Status.Survived())
	})
}

// scoreGate returns the severity of a low score; it is empty when the config turns the rule off.
func scoreGate(cfg config.Config) report.Severity {
	for _, kept := range cfg.Apply([]report.Finding{{Rule: catalog.LowScore, Severity: report.Error}}) {
		return kept.Severity
	}
	return ""
}

// holdToScore adds the low-score finding to a settled report that earns it.
func holdToScore(r *report.Report, gate report.Severity) {
	score := r.Mutation.Score
	if gate == "" || r.Incomplete != "" || score == nil || *score >= r.Mutation.MinScore {
		return
	}
	r.Findings = append(r.Findings, report.Finding{
		Check:    report.CheckMutation,
		Rule:     catalog.LowScore,
		Severity: gate,
		Message:  fmt.Sprintf("the tests catch %v%% of the mutants on changed lines; the minimum is %v%%", math.Floor(*score*10+1e-9)/10, r.Mutation.MinScore),
		Fix: "Add tests that fail when the code is changed as the surviving mutants change it. " +
			"If no test should pin that code, a person can mark it `// guardian:nomutate REASON`, or pass a lower --min-score.",
	})
	r.Settle()
}
