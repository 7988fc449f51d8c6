package harden

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/fuzzcheck"
	"github.com/guardian/guardian/report"
)

// readsCode is true of every `harden`, which suggests whatever stages it skips.
func (r *run) readsCode() bool {
	return r.Command == "harden" || r.wants(report.CheckMutation) || r.wants(report.CheckFuzz)
}

func (r *run) fuzz(ctx context.Context) error { return r.fuzzFor(ctx, r.Config.Go.Fuzz.FuzzTime) }

func (r *run) suggestWithoutFuzzing(ctx context.Context) error {
	if !r.readsCode() || r.wants(report.CheckFuzz) || !r.Running.Only.IsEmpty() {
		return nil
	}
	return r.fuzzFor(ctx, 0)
}

// fuzzFor leaves the work to the first shard, so that a split run does it once.
func (r *run) fuzzFor(ctx context.Context, each time.Duration) error {
	if r.Running.Shard.Index > 1 {
		return nil
	}
	result, err := fuzzcheck.Run(ctx, fuzzcheck.Options{
		Root:          r.change.Repo.Root,
		Dir:           r.Running.Dir,
		Packages:      r.Running.Packages,
		All:           r.Running.All,
		Lines:         r.lines.Written,
		Cuts:          r.cuts(),
		Changed:       r.change.Paths,
		FuzzTime:      each,
		Budget:        r.Config.Go.Fuzz.Budget,
		Workers:       r.Running.Workers,
		Flags:         r.Running.Flags,
		CopiesDir:     r.Running.CopiesDir,
		NoCache:       r.Running.CacheDir == "",
		BenchPackages: r.Config.Go.Bench.Packages,
		Progress:      r.Running.progressOf(report.CheckFuzz),
	})
	r.report.Fuzz = result.Runs
	r.report.Findings = append(r.report.Findings, result.Findings...)
	if !r.wants(report.CheckMutation) {
		r.report.Scope.Functions = result.Functions
	}
	return err
}

// cuts are the lines that are touched only in that others were deleted after them.
func (r *run) cuts() map[string][]int {
	cuts := map[string][]int{}
	for file, touched := range r.lines.Touched {
		cuts[file] = slices.DeleteFunc(slices.Clone(touched), func(line int) bool {
			_, written := slices.BinarySearch(r.lines.Written[file], line)
			return written
		})
	}
	return cuts
}
