package audit

import (
	"context"
	"slices"

	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
)

// Background records the damage that background commands have done so far. The agent hears of it
// at the end of the turn.
func Background(ctx context.Context, w *workspace.Workspace) {
	eachBackground(ctx, w, func(watch state.Watch, changes []*workspace.Change) { judge(ctx, w, watch, changes) })
}

// BetweenTurns blames nobody for what changed since the last turn, when the person is likelier to
// have been at the files than a command left running. They are told, in case they were not.
func BetweenTurns(ctx context.Context, w *workspace.Workspace) {
	eachBackground(ctx, w, func(watch state.Watch, changes []*workspace.Change) {
		if findings := edits.Judge(ctx, w, changes); finding.HasError(findings) && !watch.Allowed {
			w.Request.Notify("Guardian takes this change for yours, but `%s` was running in the background: %s", watch.Command, finding.Headline(finding.First(findings)))
		}
	})
}

// eachBackground gives visit what has changed under each background command, and renews its checkpoint.
func eachBackground(ctx context.Context, w *workspace.Workspace, visit func(state.Watch, []*workspace.Change)) {
	if !slices.ContainsFunc(w.ReadSession().Watches, func(watch state.Watch) bool { return watch.Background }) {
		return
	}
	now, ok := scanFiles(ctx, w)
	if !ok {
		return
	}
	watches := w.Session(ctx).Watches
	for i, watch := range watches {
		if !watch.Background || watch.Overdue || watch.Allowed && !watch.Ran {
			continue
		}
		if changes, ok := commandChanges(ctx, w, watch, now); ok {
			// Allowing this command does not allow what another was caught doing meanwhile.
			visit(watch, slices.DeleteFunc(changes, func(c *workspace.Change) bool { return watch.Allowed && w.ReadSession().DamageTo(c.Path) != nil }))
			watches[i].Before = now.store(w.State(ctx))
		}
	}
}
