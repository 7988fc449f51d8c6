package settle

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
)

// setAside remembers the provisional changes that are no longer on disk, since git may bring them back.
func setAside(ctx context.Context, w *workspace.Workspace, judged []*workspace.Change) {
	for _, earlier := range w.ReadSession().Provisional {
		if !slices.ContainsFunc(judged, func(c *workspace.Change) bool { return c.Path == earlier.Path && c.Differs() }) {
			session := w.Session(ctx)
			session.SetAside = append(session.SetAside, earlier)
		}
	}
}

// turnChanges gives the whole change of each file that is to be judged. It leaves out what a checkout,
// pull or merge has replaced. A git that fails excuses nothing, and the stop gate has told of it.
func turnChanges(ctx context.Context, w *workspace.Workspace) (tests, code []*workspace.Change) {
	checkedOut := sync.OnceValue(func() map[string]string {
		start, _ := w.TurnStart(ctx)
		now, _ := w.Status(ctx)
		sources, _ := worktree.CheckedOut(ctx, w.Repo, start.Commit, now.Commit)
		return sources
	})
	for _, earlier := range w.ReadSession().Provisional {
		old, err := w.Stored(earlier.Before)
		if c := workspace.MadeChange(w.File(earlier.Path), old); err == nil && (state.BlobOf(c.After) == earlier.After || checkedOut()[c.Path] == "") {
			tests = append(tests, c)
		}
	}
	old := oldCode(ctx, w)
	for _, path := range slices.Sorted(maps.Keys(old)) {
		// What the person allowed in a file would be found again with each later change of it.
		if c := workspace.MadeChange(w.File(path), old[path]); c.Err == nil && checkedOut()[path] == "" && !c.Allowed(c.After) && w.ReadState().DueFor(path) == nil {
			code = append(code, c)
		}
	}
	return tests, code
}

// oldCode gives the production files that changed in this turn, where the gate may hold the agent for them.
func oldCode(ctx context.Context, w *workspace.Workspace) map[string][]byte {
	if !w.Config.Stop.Enabled || w.Config.Guard.Mode == config.ModeOff || w.Config.Guard.OnFinding == config.Warn || w.ReadSession().TurnStart == "" {
		return nil
	}
	old, _ := w.ChangedInTurn(ctx, workspace.File.IsProductionCode)
	return old
}
