package guard

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/state"
	"github.com/guardian/guardian/internal/worktree"
)

// effects returns the changes since a survey that may be a command's doing: not those that git
// brought, that the guard has judged as edits, or that the person allowed.
func (w *workspace) effects(ctx context.Context, before state.Survey, now glance) []*draft {
	gitCtx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	drafts, err := w.changesSince(gitCtx, before, now)
	if err == nil {
		drafts, err = w.dropReturns(gitCtx, drafts, before)
	}
	if err != nil {
		w.notifyUnaudited(ctx, gitFailure(err))
		return nil
	}
	return only(drafts, func(d *draft) bool {
		written := w.recalled().WrittenTo(d.path)
		return d.err != nil || !d.allowed(ctx, d.after) && (written == nil || written.Latest != state.BlobOf(d.after))
	})
}

func (w *workspace) changesSince(ctx context.Context, before state.Survey, now glance) ([]*draft, error) {
	paths, err := worktree.Between(ctx, w.repo, before.Commit, now.Commit)
	if err != nil {
		return nil, err
	}
	arrivals, err := worktree.Arrived(ctx, w.repo, worktree.Status{Commit: before.Commit, Pending: before.Pending}, now.Status)
	if err != nil {
		return nil, err
	}
	paths = slices.Concat(paths, now.unread, slices.Collect(maps.Keys(now.files)), slices.Collect(maps.Keys(before.Files)))
	slices.Sort(paths)

	var drafts []*draft
	fromCommit := map[string][]*draft{}
	for _, path := range slices.Compact(paths) {
		t := target{w, path}
		blob, wasDirty := before.Files[path]
		content, isDirty := now.files[path]
		commit, switched := arrivals.Switched[path]
		switch {
		case wasDirty && isDirty && blob == state.BlobOf(content), blob == unreadable, !t.isWatched():
			continue
		case arrivals.Mixed[path], switched && wasDirty, switched && commit == now.Commit && !isDirty:
			if switched {
				w.session(ctx).Acquit(path)
			}
			continue
		case !switched:
			commit = before.Commit
		}
		d := newDraft(t)
		if d.made = true; t.role() == unprotected && !bytes.Contains(d.after, []byte("guardian:")) {
			continue
		}
		if !wasDirty {
			fromCommit[commit] = append(fromCommit[commit], d)
		} else if d.before, err = w.kept(blob); err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	for commit, clean := range fromCommit {
		committed, err := worktree.Committed(ctx, w.repo, commit, pathsOf(clean))
		if err != nil {
			return nil, err
		}
		for _, d := range clean {
			d.before, d.source = cleanText(committed[d.path]), commit
		}
	}
	return only(drafts, func(d *draft) bool { return d.changes() && (d.err == nil || d.before != nil) }), nil
}

// dropReturns leaves out the files that went back to the commit, or to the stash, that was there
// before the command.
func (w *workspace) dropReturns(ctx context.Context, drafts []*draft, before state.Survey) ([]*draft, error) {
	for _, commit := range append([]string{before.Commit}, before.Pending...) {
		candidates := only(drafts, func(d *draft) bool { return d.err == nil && d.source != commit && d.mayRevert() })
		committed, err := worktree.Committed(ctx, w.repo, commit, pathsOf(candidates))
		if err != nil {
			return nil, err
		}
		for _, d := range candidates {
			if d.restores = same(cleanText(committed[d.path]), d.after); d.restores {
				d.record(ctx, false)
			}
		}
		drafts = only(drafts, func(d *draft) bool { return !d.restores })
	}
	return drafts, nil
}

func pathsOf(drafts []*draft) []string {
	paths := make([]string, len(drafts))
	for i, d := range drafts {
		paths[i] = d.path
	}
	return paths
}
