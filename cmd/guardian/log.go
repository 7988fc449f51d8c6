package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/guard/approval"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/words"
)

func newLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the guard's past decisions",
		Long:    "List the guard's past decisions, oldest first. Calls that simply passed are left out.",
		Example: "  guardian log -n 10\n  guardian log --json",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	limit := cmd.Flags().UintP("last", "n", 0, "only the last `N` decisions")
	return queueCommand(cmd, func(queue approval.Queue, _ []string) error {
		entries, err := queue.Log()
		if err != nil {
			return err
		}
		if *limit > 0 && *limit < uint(len(entries)) {
			entries = entries[uint(len(entries))-*limit:]
		}
		if *asJSON {
			return printJSON(cmd, struct {
				jsonHeader
				Entries []state.Entry `json:"entries"`
			}{headerOf(cmd), entries})
		}
		return say(cmd, cmp.Or(logText(entries), "No decisions are logged yet."))
	})
}

func logText(entries []state.Entry) string {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		what := entry.Summary
		if entry.File != "" {
			what = entry.File + ": " + what
		}
		if entry.Rule != "" {
			what += " [" + entry.Rule + "]"
		}
		lines[i] = fmt.Sprintf("%s  %-11s  %s", entry.Time.Local().Format(time.DateTime), entry.Outcome, words.Line(what))
	}
	return strings.Join(lines, "\n")
}
