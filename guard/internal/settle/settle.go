// Package settle judges, at the end of a turn, what single edits cannot show: changes of
// tests that passed provisionally, and code that was fitted to a test. It holds the agent for what does not stand.
package settle

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// EndOfTurn returns why the agent must go on, if it must. Any run of tests ends by the deadline.
func EndOfTurn(ctx context.Context, w *workspace.Workspace, deadline time.Time) string {
	defer w.Commit()
	tests, code := turnChanges(ctx, w)
	setAside(ctx, w, tests)
	errors := finding.Errors(edits.Judge(ctx, w, tests))
	if len(errors) == 0 {
		errors = runOldTests(ctx, w, tests, code, deadline)
	}
	failed := edits.Blame(slices.Concat(tests, code), errors)
	var orphaned []report.Finding
	for _, c := range tests {
		if !slices.Contains(failed, c) {
			accept(ctx, c)
			orphaned = append(orphaned, c.Orphaned...)
		}
	}
	session := w.Session(ctx)
	session.Provisional = lists.Filter(session.Provisional, func(d state.Damage) bool { return slices.Contains(workspace.Paths(failed), d.Path) })
	if len(orphaned) > 0 {
		w.Log(ctx, finding.LogEntry(state.Warned, orphaned))
		w.Request.Notify("Guardian let these go, along with the code that they tested:\n%s", finding.Headlines(orphaned))
	}
	if len(failed) == 0 {
		return ""
	}
	refusal := decision.StoreMade(ctx, w, "", errors, failed)
	// A task covers a rewrite, whatever running shows of it.
	refusal.Task = refusal.Task || slices.ContainsFunc(failed, func(c *workspace.Change) bool { return len(c.Unsettled) > 0 })
	return hold(ctx, w, errors, failed)
}

// accept makes a change that stands the file's new starting point.
func accept(ctx context.Context, c *workspace.Change) {
	tx, session := c.Workspace.State(ctx), c.Workspace.Session(ctx)
	session.ForgetProvisional(c.Path)
	if len(c.InTask) > 0 {
		edits.Record(ctx, c, true)
		c.Orphaned = nil // The task's list has them.
	} else {
		tx.CarryApproval(c.Path, c.Before, c.After)
	}
	if written := session.WrittenTo(c.Path); written != nil {
		written.Base = written.Latest
	}
}

// hold lets the agent go after stop.max_attempts reminders, since only then can it ask the person.
func hold(ctx context.Context, w *workspace.Workspace, errors []report.Finding, failed []*workspace.Change) string {
	if !decision.Remind(ctx, w, errors) {
		w.Request.Notify("Guardian: the agent's change of %s does not stand, and it has not restored it: %s\n`guardian status` shows the change, and %s",
			finding.Quote(strings.Join(workspace.Paths(failed), ", ")), finding.Headline(errors[0]), decision.HowToKeep(ctx, w))
		return ""
	}
	session := w.Session(ctx)
	for _, c := range failed {
		// Restoring a file of code would undo the honest rest of its change too.
		if earlier := session.ProvisionalFor(c.Path); earlier != nil {
			earlier.Restore = c.RestoreCommand(earlier.Before)
		}
	}
	return decision.Demand(ctx, w, "Guardian judged this turn's changes as a whole, and objects.", errors, session.Provisional)
}
