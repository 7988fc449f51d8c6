package main

import (
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/report"
)

func newCheckCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find weakened tests in a git diff",
		Long: `Check compares what the tests assert before and after a change. It runs nothing.

The change reaches from the merge base of --base and HEAD to the work tree, with
uncommitted and untracked files.`,
		Example: `  guardian check                              # uncommitted work
  guardian check --base main                  # the whole branch
  guardian check --staged                     # what is about to be committed
  guardian check --base HEAD^ --head HEAD     # one commit`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Reading makes much short-lived garbage, and at the default a third of its time goes to collecting it.
			debug.SetGCPercent(200)
			diff, opts, err := flags.load(cmd.Context(), cmd)
			if err != nil {
				return err
			}
			defer diff.Close()
			opts.Stages = []report.Check{report.CheckStatic}
			err = flags.conclude(cmd, harden.Run(cmd.Context(), diff, opts))
			if flags.spec.Staged && errors.Is(err, exitFindings) {
				cmd.PrintErrln("A pre-commit hook runs before there is a message: commit an approved change with its trailer and --no-verify.")
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.spec.Head, "head", "", "compare up to `REF` instead of the work tree")
	cmd.Flags().BoolVar(&flags.spec.Staged, "staged", false, "compare up to the index instead of the work tree")
	cmd.MarkFlagsMutuallyExclusive("head", "staged")
	return cmd
}
