package guard

import (
	"context"
	"slices"

	"github.com/guardian/guardian/guard/state"
)

func isBackground(watch state.Watch) bool { return watch.Background }

// sweepBackground gives visit what has changed under each background command, and starts them afresh.
func (w *workspace) sweepBackground(ctx context.Context, visit func(state.Watch, []*draft)) {
	if !slices.ContainsFunc(w.recalled().Watches, isBackground) {
		return
	}
	now, ok := w.glance(ctx)
	if !ok {
		return
	}
	watches := w.session(ctx).Watches
	for i, watch := range watches {
		if watch.Background {
			visit(watch, w.effects(ctx, watch.Before, now))
			watches[i].Before = w.keep(ctx, now)
		}
	}
}

// auditBackground records damage, which the agent hears of at Stop.
func (w *workspace) auditBackground(ctx context.Context) {
	w.sweepBackground(ctx, func(watch state.Watch, drafts []*draft) { w.audit(ctx, watch, drafts) })
}

// forgiveIdleTime blames nobody for what changed between two turns, when the person is likelier
// to have been at the files than a command left running. They are told, in case they were not.
func (w *workspace) forgiveIdleTime(ctx context.Context) {
	w.sweepBackground(ctx, func(watch state.Watch, drafts []*draft) {
		if findings := w.judge(ctx, drafts); objects(findings) && !watch.Allowed {
			w.notify("Guardian takes this change for yours, but `%s` was running in the background: %s", watch.Command, headline(leading(findings)))
		}
	})
}

// endWatches closes the turn. A foreground watch that is still open belongs to a command that never ran.
func (w *workspace) endWatches(ctx context.Context) {
	w.auditBackground(ctx)
	if !w.event.Busy {
		w.session(ctx).Watches = nil
	}
}
