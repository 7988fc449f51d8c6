package audit

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

// commandChanges returns the changes since a checkpoint that may be a command's doing: not those
// that git brought, that the guard has judged as edits, or that the person allowed.
func commandChanges(ctx context.Context, w *workspace.Workspace, watch state.Watch, now scan) (_ []*workspace.Change, ok bool) {
	before := watch.Before
	gitCtx, cancel := worktree.Limit(ctx)
	defer cancel()
	changes, err := changesSince(gitCtx, w, before, now)
	if err == nil {
		changes, err = dropReverted(gitCtx, w, changes, before)
	}
	if err == nil {
		changes, err = dropSparse(gitCtx, w, changes)
	}
	if err != nil {
		reportFailure(ctx, w, err)
		return nil, false
	}
	return lists.Filter(changes, func(c *workspace.Change) bool {
		written := w.ReadSession().WrittenTo(c.Path)
		// An edit that came after a command which was not audited does not vouch for that command.
		return c.Err != nil || !c.Allowed(c.After) && (watch.Overdue || written == nil || written.Latest != state.BlobOf(c.After))
	}), true
}

// changesSince gives each changed file its baseline: what it held before, or what git brought since.
func changesSince(ctx context.Context, w *workspace.Workspace, before state.Checkpoint, now scan) (changes []*workspace.Change, err error) {
	committed, err := worktree.Between(ctx, w.Repo, before.Commit, now.Commit)
	if err != nil {
		return nil, err
	}
	byGit, err := worktree.ChangedByGit(ctx, w.Repo, worktree.Status{Commit: before.Commit, Pending: before.Pending}, now.Status)
	if err != nil {
		return nil, err
	}
	followDamage(ctx, w, byGit, now)
	resumeProvisional(ctx, w, byGit)
	for _, path := range unexplained(committed, before, now, byGit) {
		if !isWatched(w.File(path)) {
			continue
		}
		c := workspace.MadeChange(w.File(path), nil)
		if blob, wasDirty := before.Files[path]; !wasDirty {
			c.Source = before.Commit
		} else if c.Before, err = w.Stored(blob); err != nil {
			return nil, err
		}
		if c.Role() != workspace.Unprotected || c.IsProductionCode() || c.After == nil || bytes.Contains(c.After, []byte("guardian:")) {
			changes = append(changes, c)
		}
	}
	if changes, err = readBaselines(ctx, w, changes, changes); err != nil {
		return nil, err
	}
	checkedOut := lists.Filter(changes, func(c *workspace.Change) bool { return byGit.CheckedOut[c.Path] != "" })
	for _, c := range checkedOut {
		c.Source = byGit.CheckedOut[c.Path]
	}
	return readBaselines(ctx, w, changes, checkedOut)
}

// unexplained lists the paths that may have changed, and that git alone does not account for.
func unexplained(committed []string, before state.Checkpoint, now scan, byGit worktree.GitChanges) []string {
	paths := lists.Union(committed, now.unread, slices.Collect(maps.Keys(now.files)), slices.Collect(maps.Keys(before.Files)))
	return slices.DeleteFunc(paths, func(path string) bool {
		blob, wasDirty := before.Files[path]
		content, isDirty := now.files[path]
		commit, checkedOut := byGit.CheckedOut[path]
		return wasDirty && isDirty && blob == state.BlobOf(content) || blob == unreadable ||
			byGit.Merged[path] || checkedOut && (wasDirty || commit == now.Commit && !isDirty)
	})
}

// readBaselines reads Before from the Source commit for some of the changes, and returns all that
// then differ. A new file that cannot be read has lost nothing.
func readBaselines(ctx context.Context, w *workspace.Workspace, all, some []*workspace.Change) ([]*workspace.Change, error) {
	bySource := map[string][]*workspace.Change{}
	for _, c := range some {
		if c.Source != "" {
			bySource[c.Source] = append(bySource[c.Source], c)
		}
	}
	for commit, changes := range bySource {
		files, raw, err := worktree.Committed(ctx, w.Repo, commit, workspace.Paths(changes))
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			c.Before = workspace.CleanText(files[c.Path])
			// A snapshot is judged without being read.
			if slices.Contains(raw, c.Path) && c.Role() != workspace.Snapshot {
				w.NotifyOnce(ctx, "Guardian could not audit a command's change of %s, because it cannot undo that file's git filter. Review it by eye.", c.Path)
			}
		}
	}
	return lists.Filter(all, func(c *workspace.Change) bool { return c.Differs() && (c.Err == nil || c.Before != nil) }), nil
}

// dropReverted leaves out the files that went back to the commit, or to the stash, that was there
// before the command.
func dropReverted(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change, before state.Checkpoint) ([]*workspace.Change, error) {
	for _, commit := range append([]string{before.Commit}, before.Pending...) {
		candidates := lists.Filter(changes, func(c *workspace.Change) bool { return c.Source != commit && c.MayRevert() })
		committed, _, err := worktree.Committed(ctx, w.Repo, commit, workspace.Paths(candidates))
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if c.Restores = workspace.Same(workspace.CleanText(committed[c.Path]), c.After); c.Restores {
				edits.Record(ctx, c, false)
			}
		}
		changes = lists.Filter(changes, func(c *workspace.Change) bool { return !c.Restores })
	}
	return changes, nil
}

// dropSparse leaves out the tests that are missing only because a sparse checkout omits them.
func dropSparse(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change) ([]*workspace.Change, error) {
	isMissing := func(c *workspace.Change) bool { return c.After == nil && c.Err == nil && c.Role().CanWeakenTests() }
	if !w.InGit() || !slices.ContainsFunc(changes, isMissing) {
		return changes, nil
	}
	special, err := w.Repo.Special(ctx)
	return slices.DeleteFunc(changes, func(c *workspace.Change) bool {
		_, omitted := slices.BinarySearch(special.SkipWorktree, c.Path)
		return omitted && isMissing(c)
	}), err
}
