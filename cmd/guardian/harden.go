package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/run/gotool"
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
	tags, mutants                         []string
	shard                                 shardFlag
}

func newHardenCommand() *cobra.Command {
	var flags hardenFlags
	cmd := &cobra.Command{
		Use:   "harden [PACKAGES | FILE:LINE] [-- GO TEST FLAGS]",
		Short: "Test the tests of changed code, by mutation and fuzzing",
		Long: `Harden makes small bugs in the changed lines and sees whether the tests notice.
Where tests changed, it runs their old versions too, and names each bug that only the
old tests catch. It includes what check finds, and fuzzes changed Go code.

It runs Go (with -short), Python under pytest, and JavaScript and TypeScript under
Vitest or Jest, in a copy of the repository.`,
		Example: `  guardian harden                      # uncommitted work
  guardian harden --base main          # the whole branch
  guardian harden --all ./internal/... # every line of these packages
  guardian harden fee.go:18            # do the tests catch the bugs of this line now?
  guardian harden -- -short=false      # with flags for go test
  guardian harden --refused            # what would the refused edit cost?`,
		RunE: flags.run,
	}
	flags.register(cmd)
	set := cmd.Flags()
	set.BoolVar(&flags.all, "all", false, "treat every line as changed")
	set.Var(&flags.budget, "budget", "time for mutation, such as 90s; what does not fit is not run (default from guardian.yaml, or 120s)")
	set.Float64Var(&flags.minScore, "min-score", 0, "lowest passing mutation score, a `PERCENT` (default from guardian.yaml, or 70)")
	set.Var(&flags.fuzzTime, "fuzztime", "time for each fuzz target (default from guardian.yaml, or 10s)")
	set.BoolVar(&flags.noMutation, "no-mutation", false, "skip mutation testing")
	set.BoolVar(&flags.noFuzz, "no-fuzz", false, "skip fuzzing")
	set.BoolVar(&flags.noStatic, "no-static", false, "skip the comparison that check makes")
	set.StringVar(&flags.engine, "engine", string(mutate.Switch), "`ENGINE`: switch compiles once; plain compiles each mutant, and is the reference")
	set.IntVar(&flags.workers, "workers", 0, "run `N` tests at a time (default: one for each processor)")
	set.StringSliceVar(&flags.tags, "tags", nil, "Go's build `TAGS`, separated by commas")
	set.StringArrayVar(&flags.mutants, "mutant", nil, "judge only the mutant with this `ID` (repeatable)")
	set.BoolVar(&flags.noCache, "no-cache", false, "neither read nor store verdicts of earlier runs")
	set.Var(&flags.shard, "shard", "judge only part K of N, from 1; merge the parts with guardian report")
	set.BoolVar(&flags.refused, "refused", false, "try the latest refused test edit, without making it")
	completeWith(cmd, "engine", string(mutate.Switch), string(mutate.Plain))
	for _, other := range []string{"base", "all", "shard", "no-mutation", "allow", "mutant"} {
		cmd.MarkFlagsMutuallyExclusive("refused", other)
	}
	return cmd
}

func (f *hardenFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	debug.SetGCPercent(200) // As for check.
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	diff, opts, err := f.load(ctx, cmd)
	if err != nil {
		return err
	}
	defer diff.Close()
	if opts.Running, err = f.running(diff.Repo, opts.Config, args, cmd.ArgsLenAtDash()); err != nil {
		return err
	}
	f.override(cmd, &opts)

	shown := showProgress(os.Stderr)
	opts.Running.Progress = shown.update
	result, err := f.judge(ctx, diff, opts)
	shown.stop()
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

// running reads the arguments, of which those from dash on are for `go test`. dash is -1 if there are none.
func (f *hardenFlags) running(repo git.Repo, cfg config.Config, args []string, dash int) (harden.Running, error) {
	dir, err := os.Getwd()
	if err != nil {
		return harden.Running{}, err
	}
	opts, err := harden.Configured(cfg)
	if err != nil {
		return opts, err
	}
	opts.Dir, opts.All, opts.Only = git.RealPath(dir), f.all, mutate.Picks{IDs: f.mutants, Lines: map[string][]int{}}
	opts.Engine, opts.Workers, opts.Shard = mutate.Engine(f.engine), f.workers, mutate.Shard(f.shard)
	// Packages may follow the dashes too, where they come before any flag.
	firstFlag := slices.IndexFunc(args, func(arg string) bool { return dash >= 0 && strings.HasPrefix(arg, "-") })
	if firstFlag < 0 {
		firstFlag = len(args)
	}
	for _, arg := range args[:firstFlag] {
		if file, line, isLine := lineArgument(repo, arg); isLine {
			opts.Only.Lines[file] = append(opts.Only.Lines[file], line)
		} else {
			opts.Packages = append(opts.Packages, arg)
		}
	}
	if !opts.Only.IsEmpty() && (f.noMutation || f.refused) {
		return opts, errors.New("naming a mutant or a line leaves nothing to do for --no-mutation or --refused; drop one of them")
	}
	given, err := gotool.ParseFlags(args[firstFlag:])
	opts.Flags = opts.Flags.Then(gotool.Flags{Tags: f.tags}).Then(given)
	if f.noCache {
		opts.CacheDir = ""
	}
	return opts, err
}

// lineArgument reads FILE:LINE. The file is as the shell completes it from the working folder, or else as a report prints it.
func lineArgument(repo git.Repo, arg string) (file string, line int, ok bool) {
	parts := regexp.MustCompile(`^(.+?\.\w+):(\d+)(:|$)`).FindStringSubmatch(arg) // A column may follow.
	if parts == nil {
		return "", 0, false
	}
	file = parts[1]
	line, err := strconv.Atoi(parts[2])
	if absolute, absErr := filepath.Abs(file); absErr == nil {
		if _, statErr := os.Stat(absolute); statErr == nil {
			file, _ = repo.Rel(absolute)
		}
	}
	return filepath.ToSlash(filepath.Clean(file)), line, err == nil
}

// override lets the flags that were given take the place of the config.
func (f *hardenFlags) override(cmd *cobra.Command, opts *harden.Options) {
	settings := &opts.Config.Go
	settings.Mutation.Budget = cmp.Or(time.Duration(f.budget), settings.Mutation.Budget)
	settings.Fuzz.FuzzTime = cmp.Or(time.Duration(f.fuzzTime), settings.Fuzz.FuzzTime)
	if cmd.Flags().Changed("min-score") {
		settings.Mutation.MinScore = f.minScore
	}
	picked := !opts.Running.Only.IsEmpty()
	for stage, skipped := range map[report.Check]bool{report.CheckStatic: f.noStatic || picked, report.CheckMutation: f.noMutation, report.CheckFuzz: f.noFuzz || picked} {
		if !skipped {
			opts.Stages = append(opts.Stages, stage)
		}
	}
}
