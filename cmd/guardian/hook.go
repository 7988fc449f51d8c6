package main

import (
	"context"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/agent/host"
	"github.com/guardian/guardian/agent/hostsettings"
	"github.com/guardian/guardian/guard"
	"github.com/guardian/guardian/guard/hook"
)

func newHookCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Judge one event of a coding agent",
		Long: `Read one hook event of a coding agent from standard input, and print the reply that
the agent's host expects. With no objection, print nothing.

The host runs this command; ` + "`guardian init`" + ` sets that up.`,
		Example: "  guardian hook --host claude < event.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			adapter, err := host.Lookup(name)
			if err != nil {
				return err
			}
			// A usual call then ends before the first collection.
			debug.SetGCPercent(400)
			return host.Serve(cmd.Context(), adapter, interruptibleGuard{guard.Guard{Hosts: hostsettings.Files{}}}, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&name, "host", "claude", "the agent that sends the event: "+strings.Join(host.Names(), ", "))
	return cmd
}

// interruptibleGuard ends its child processes on a signal.
type interruptibleGuard struct{ guard.Guard }

// Decide spares an edit the two threads that catching signals takes. It starts no more than a query of git.
func (g interruptibleGuard) Decide(ctx context.Context, event hook.Event) hook.Verdict {
	if event.Kind != hook.BeforeTool || event.Call.Command != nil {
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	return g.Guard.Decide(ctx, event)
}
