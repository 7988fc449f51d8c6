package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/guard"
	"github.com/guardian/guardian/internal/words"
)

// deskCommand completes a command that works on the person's side of the guard.
func deskCommand(cmd *cobra.Command, run func(desk guard.Desk, args []string) error) *cobra.Command {
	session := cmd.Flags().String("session", "", "only the agent session with this `ID`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		desk, err := guard.OpenDesk(dir, *session)
		if err != nil {
			return err
		}
		return run(desk, args)
	}
	return cmd
}

// say prints text that may quote an agent.
func say(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), words.Inert(text))
	return err
}

func newAllowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow [FILE]",
		Short: "Let the latest refused call through once",
		Long: `Let the latest refused call of a coding agent through, exactly once. Any other call is judged
afresh. With FILE, allow it only if the refusal is about that file.`,
		Example: "  guardian status               # look first\n  guardian allow calc_test.go",
		Args:    cobra.MaximumNArgs(1),
	}
	return deskCommand(cmd, func(desk guard.Desk, args []string) error {
		text, err := desk.Allow(cmd.Context(), strings.Join(args, ""))
		if err != nil {
			return err
		}
		return say(cmd, text)
	})
}
