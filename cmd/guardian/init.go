package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/agent/setup"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/words"
)

func newInitCommand() *cobra.Command {
	var hosts []string
	var opts setup.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set Guardian up in this project",
		Long: `Init writes a commented guardian.yaml, and adds Guardian's hooks to the project settings
of each host that you name. It keeps whatever those files hold, and a second run changes nothing.`,
		Example: `  guardian init --host claude
  guardian init --host codex --host gemini
  guardian init --git-hook --ci    # check every commit and pull request`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runInit(cmd, hosts, opts) },
	}
	cmd.Flags().StringSliceVar(&hosts, "host", nil, "add the hooks of the agent `NAME` (repeatable): "+strings.Join(setup.HostNames(), ", "))
	cmd.Flags().BoolVar(&opts.GitHook, "git-hook", false, "run check --staged before each commit")
	cmd.Flags().BoolVar(&opts.CI, "ci", false, "add a GitHub Actions workflow for pull requests")
	return cmd
}

func runInit(cmd *cobra.Command, hosts []string, opts setup.Options) (err error) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		host, err := setup.LookupHost(name)
		if err != nil {
			return err
		}
		opts.Hosts = append(opts.Hosts, host)
	}
	if opts.Repo, err = projectHere(); err != nil {
		return err
	}
	var onPath bool
	if opts.Program, onPath, err = setup.Program(); err != nil {
		return err
	}
	changes, err := setup.Plan(cmd.Context(), opts)
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, change := range changes {
		var outcome setup.Outcome
		if outcome, err = change.Apply(); err != nil {
			break
		}
		fmt.Fprintf(&out, "%-9s %s\n", outcome, words.Line(change.Name))
	}
	if err == nil {
		fmt.Fprintf(&out, "\n%s.\n", strings.Join(nextSteps(opts, onPath), ".\n"))
	}
	_, printErr := io.WriteString(cmd.OutOrStdout(), out.String())
	return errors.Join(err, printErr)
}

func nextSteps(opts setup.Options, onPath bool) []string {
	var steps []string
	if !onPath && (len(opts.Hosts) > 0 || opts.GitHook) {
		steps = append(steps, "guardian is not on PATH, so new hooks name "+opts.Program+", which other machines may not have")
	}
	for _, host := range opts.Hosts {
		if host.Activation != "" {
			steps = append(steps, host.Activation)
		}
	}
	if len(opts.Hosts) == 0 {
		steps = append(steps, "To guard an agent, add --host with one of "+strings.Join(setup.HostNames(), ", "))
	}
	return append(steps, "`guardian doctor` shows whether it all works")
}

// projectHere is the work tree around the working folder or, outside git, that folder.
func projectHere() (git.Repo, error) {
	dir, err := os.Getwd()
	if err != nil {
		return git.Repo{}, err
	}
	repo, err := git.Open(dir)
	if errors.Is(err, git.ErrNoRepository) {
		return git.Repo{Root: git.RealPath(dir)}, nil
	}
	return repo, err
}
