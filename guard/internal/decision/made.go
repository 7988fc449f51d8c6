package decision

import (
	"context"
	"fmt"
	"strings"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

// StoreMade is StoreRefusal for changes that are on disk already, so that there is no call to repeat.
// The command is the one that made them, if that is known.
func StoreMade(ctx context.Context, w *workspace.Workspace, command string, findings []report.Finding, changes []*workspace.Change) *state.Refusal {
	refusal := StoreRefusal(ctx, w, findings, changes)
	refusal.Made, refusal.Digest, refusal.Command = true, "", command
	return refusal
}

// Remind counts one more refused stop, unless the turn has had its share.
func Remind(ctx context.Context, w *workspace.Workspace, findings []report.Finding) bool {
	gate := &w.Session(ctx).Gate
	if gate.Reminders >= w.Config.Stop.MaxAttempts {
		w.Log(ctx, finding.LogEntry(state.GaveUp, findings))
		return false
	}
	gate.Reminders++
	w.Log(ctx, finding.LogEntry(state.SentBack, findings))
	return true
}

// HowToKeep names the person's commands that fit the latest refusal, which is of a change that is made already.
func HowToKeep(ctx context.Context, w *workspace.Workspace) string {
	text := w.Request.AllowCommand() + " keeps it"
	if w.State(ctx).Refusal.Task {
		text += ", and " + w.Request.AllowCommand("--task") + " the rest of the same change too"
	}
	return finding.Paragraphs(text+".", howToAllowAll(ctx, w))
}

// Demand tells the agent why changes that are on disk cannot stay, and how to restore the files.
func Demand(ctx context.Context, w *workspace.Workspace, opening string, findings []report.Finding, files []state.Damage) string {
	const maxShown = 40
	var steps []string
	for _, file := range files {
		if file.Restore != "" {
			steps = append(steps, "  "+file.Restore)
		}
	}
	if len(steps) > maxShown {
		steps = append(steps[:maxShown], fmt.Sprintf("...and %d more, which are listed once these are done.", len(steps)-maxShown))
	}
	restore := "Undo this with an edit."
	if len(steps) > 0 {
		restore = "Restore what was there, with an edit or with exactly this:\n" + strings.Join(steps, "\n")
	}
	return finding.Paragraphs(opening, finding.List(findings), restore, finding.Advice(findings),
		"You cannot finish until this is restored or allowed. If the change is right, or is not yours, tell the user: "+HowToKeep(ctx, w))
}
