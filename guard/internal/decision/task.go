package decision

import (
	"context"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
)

// EndTask is for the end of a turn. If that ends a task, the person gets the list of what it let through.
func EndTask(ctx context.Context, w *workspace.Workspace) {
	if w.ReadSession().Task == nil || w.Request.Event.Busy {
		return
	}
	session := w.Session(ctx)
	if findings := w.State(ctx).LetThrough(session); session.EndTask() && len(findings) > 0 {
		w.Request.Notify("Guardian let these through as part of the task that you allowed:\n%s\n"+
			"Once they are committed, `guardian approve` approves them for CI too.", finding.List(findings))
	}
}
