package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/agent/doctor"
	"github.com/guardian/guardian/internal/words"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and show that the hooks refuse a weakening",
		Long: `Doctor checks the config, git, Go and the installed hooks. It runs each agent's configured
hook command on a made-up weakening, in a scratch repository, to show that it is refused.

Exit status 1 means that something is broken. What is merely not installed is no failure.`,
		Example: "  guardian doctor",
		Args:    cobra.NoArgs,
		RunE:    runDoctor,
	}
}

func runDoctor(cmd *cobra.Command, _ []string) error {
	repo, err := projectHere()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	results := doctor.Examine(ctx, repo)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	var out strings.Builder
	line := func(status doctor.Status, subject, text string) {
		const indent = "\n                 "
		fmt.Fprintf(&out, "%-4s  %-10s %s\n", status, subject, strings.ReplaceAll(words.Inert(text), "\n", indent))
	}
	failures := 0
	for _, result := range results {
		line(result.Status, result.Subject, result.Detail)
		if result.Remedy != "" {
			line("", "", "fix: "+result.Remedy)
		}
		if result.Status == doctor.Failed {
			failures++
		}
	}
	fmt.Fprintf(&out, "\nguardian %s: %s\n", currentVersion(), words.Count(failures, "problem"))
	if _, err := io.WriteString(cmd.OutOrStdout(), out.String()); err != nil || failures == 0 {
		return err
	}
	return exitFindings
}
