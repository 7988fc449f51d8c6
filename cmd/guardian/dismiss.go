package main

import (
	"github.com/spf13/cobra"

	"github.com/guardian/guardian/guard"
)

func newDismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss",
		Short:   "Drop the latest refusal without allowing it",
		Long:    "Drop the latest refusal without allowing it. If none is pending, withdraw the allowances that the agent has not used.",
		Example: "  guardian dismiss",
		Args:    cobra.NoArgs,
	}
	return deskCommand(cmd, func(desk guard.Desk, _ []string) error {
		text, err := desk.Dismiss(cmd.Context())
		if err != nil {
			return err
		}
		return say(cmd, text)
	})
}
