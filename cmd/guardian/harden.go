package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

type hardenFlags struct {
	compareFlags
	all, refused                          bool
	noMutation, noFuzz, noStatic, noCache bool
	budget, fuzzTime                      secondsFlag
	minScore                              float64
	engine                                string
	workers                               int
	tags                                  []string
	shard                                 shardFlag
}

func newHardenCommand() *cobra.Command {
	var flags hardenFlags
	cmd := &cobra.Command{
		Use:   "harden [PACKAGES]",
		Short: "Test the tests of changed Go code, by mutation and fuzzing",
		Long: `Harden makes small bugs in the changed Go lines and sees whether the tests notice.
Where tests changed, it runs their old versions too, and names each bug that only the
old tests catch. It includes what check finds, and fuzzes the changed code.

Tests run with -short, in a scratch copy of the repository.`,
		Example: `  guardian harden                      # uncommitted work
  guardian harden --base main          # the whole branch
  guardian harden --all ./internal/... # every line of these packages
  guardian harden --refused            # what would the refused edit cost?`,
		RunE: flags.run,
	}
	flags.register(cmd)
	set := cmd.Flags()
	set.BoolVar(&flags.all, "all", false, "treat every line as changed")
	set.Var(&flags.budget, "budget", "time for mutation, such as 90s; past it a sample is judged (default from guardian.yaml, or 120s)")
	set.Float64Var(&flags.minScore, "min-score", 0, "lowest passing mutation score, a `PERCENT` (default from guardian.yaml, or 70)")
	set.Var(&flags.fuzzTime, "fuzztime", "time for each fuzz target (default from guardian.yaml, or 10s)")
	set.BoolVar(&flags.noMutation, "no-mutation", false, "skip mutation testing")
	set.BoolVar(&flags.noFuzz, "no-fuzz", false, "skip fuzzing")
	set.BoolVar(&flags.noStatic, "no-static", false, "skip the comparison that check makes")
	set.StringVar(&flags.engine, "engine", string(mutate.Switch), "`ENGINE`: switch compiles once; plain compiles each mutant, and is the reference")
	set.IntVar(&flags.workers, "workers", 0, "run `N` tests at a time (default: one for each processor)")
	set.StringSliceVar(&flags.tags, "tags", nil, "build `TAGS`, separated by commas")
	set.BoolVar(&flags.noCache, "no-cache", false, "neither read nor store verdicts of earlier runs")
	set.Var(&flags.shard, "shard", "judge only part K of N, from 1; merge the parts with guardian report")
	set.BoolVar(&flags.refused, "refused", false, "try the latest refused Go test edit, without making it")
	completeWith(cmd, "engine", string(mutate.Switch), string(mutate.Plain))
	for _, other := range []string{"base", "all", "shard", "no-mutation", "allow"} {
		cmd.MarkFlagsMutuallyExclusive("refused", other)
	}
	return cmd
}

func (f *hardenFlags) run(cmd *cobra.Command, packages []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	diff, opts, err := f.load(ctx, cmd)
	if err != nil {
		return err
	}
	defer diff.Close()
	if opts.Go, err = f.goOptions(packages); err != nil {
		return err
	}
	f.override(cmd, &opts)

	bar := newProgressBar(os.Stderr)
	opts.Go.Progress = bar.update
	result, err := f.judge(ctx, diff, opts)
	bar.clear()
	if err != nil {
		return err
	}
	return f.conclude(cmd, result)
}

func (f *hardenFlags) judge(ctx context.Context, diff *change.Change, opts harden.Options) (report.Report, error) {
	if !f.refused {
		return harden.Run(ctx, diff, opts), nil
	}
	edits, err := state.Open(diff.Repo.Root, diff.Repo.GitDir).RefusedEdit()
	if err != nil {
		return report.Report{}, err
	}
	return harden.Refused(ctx, diff, edits, opts)
}

func (f *hardenFlags) validate() error {
	switch engine := mutate.Engine(f.engine); {
	case engine != mutate.Switch && engine != mutate.Plain:
		return fmt.Errorf("--engine %q is unknown; choose switch or plain", f.engine)
	case !(f.minScore >= 0 && f.minScore <= 100):
		return fmt.Errorf("--min-score %v is out of range; pass a number from 0 to 100", f.minScore)
	case f.workers < 0:
		return fmt.Errorf("--workers %d is out of range; pass a number from 1", f.workers)
	case f.noMutation && f.noFuzz && f.noStatic:
		return errors.New("--no-static, --no-mutation and --no-fuzz leave nothing to run; drop one of them")
	}
	return nil
}

func (f *hardenFlags) goOptions(packages []string) (harden.GoOptions, error) {
	dir, err := os.Getwd()
	opts := harden.GoOptions{
		Dir: git.RealPath(dir), Packages: packages, All: f.all,
		Engine: mutate.Engine(f.engine), Workers: f.workers, Tags: f.tags, Shard: mutate.Shard(f.shard),
	}
	// A machine with no cache folder only loses speed.
	if cache, cacheErr := os.UserCacheDir(); cacheErr == nil && !f.noCache {
		opts.CacheDir = filepath.Join(cache, "guardian", "verdicts")
	}
	return opts, err
}

// override lets the flags that were given take the place of the config.
func (f *hardenFlags) override(cmd *cobra.Command, opts *harden.Options) {
	settings := &opts.Config.Go
	settings.Mutation.Budget = cmp.Or(time.Duration(f.budget), settings.Mutation.Budget)
	settings.Fuzz.FuzzTime = cmp.Or(time.Duration(f.fuzzTime), settings.Fuzz.FuzzTime)
	if cmd.Flags().Changed("min-score") {
		settings.Mutation.MinScore = f.minScore
	}
	for stage, skipped := range map[report.Check]bool{report.CheckStatic: f.noStatic, report.CheckMutation: f.noMutation, report.CheckFuzz: f.noFuzz} {
		if !skipped {
			opts.Stages = append(opts.Stages, stage)
		}
	}
}
