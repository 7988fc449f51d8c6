package main

import (
	"github.com/spf13/cobra"

	"github.com/guardian/guardian/guard/approval"
)

func newDismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss",
		Short:   "Drop the latest refusal without allowing it",
		Long:    "Drop the latest refusal without allowing it. If none is pending, withdraw the allowances that the agent has not used.",
		Example: "  guardian dismiss",
		Args:    cobra.NoArgs,
	}
	return queueCommand(cmd, func(queue approval.Queue, _ []string) error {
		text, err := queue.Dismiss(cmd.Context())
		if err != nil {
			return err
		}
		return say(cmd, text)
	})
}
