package guard

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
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
		return d.err != nil || !d.allowed(d.after) && (written == nil || written.Latest != state.BlobOf(d.after))
	})
}

// changesSince gives each changed file its baseline: what it held before, or what git brought since.
func (w *workspace) changesSince(ctx context.Context, before state.Survey, now glance) ([]*draft, error) {
	committed, err := worktree.Between(ctx, w.repo, before.Commit, now.Commit)
	if err != nil {
		return nil, err
	}
	arrivals, err := worktree.Arrived(ctx, w.repo, worktree.Status{Commit: before.Commit, Pending: before.Pending}, now.Status)
	if err != nil {
		return nil, err
	}
	w.followDamage(ctx, arrivals, now)
	var drafts []*draft
	for _, path := range suspects(committed, before, now, arrivals) {
		t := target{w, path}
		if !t.isWatched() {
			continue
		}
		d := newDraft(t)
		d.made = true
		if blob, wasDirty := before.Files[path]; !wasDirty {
			d.before, d.source = nil, before.Commit
		} else if d.before, err = w.kept(blob); err != nil {
			return nil, err
		}
		if t.role() != unprotected || bytes.Contains(d.after, []byte("guardian:")) {
			drafts = append(drafts, d)
		}
	}
	if drafts, err = w.readSources(ctx, drafts, drafts); err != nil {
		return nil, err
	}
	switched := only(drafts, func(d *draft) bool { return arrivals.Switched[d.path] != "" })
	for _, d := range switched {
		d.source = arrivals.Switched[d.path]
	}
	return w.readSources(ctx, drafts, switched)
}

// followDamage keeps a stash or a branch switch from being blamed for damage, and from washing it clean.
func (w *workspace) followDamage(ctx context.Context, arrivals worktree.Arrivals, now glance) {
	if len(arrivals.Switched)+len(arrivals.Mixed) == 0 {
		return
	}
	session := w.session(ctx)
	var present, shelved []state.Damage
	for i, damage := range slices.Concat(session.Damage, session.Shelved) {
		_, isDirty := now.files[damage.Path]
		isHere := i < len(session.Damage)
		if arrivals.Mixed[damage.Path] || arrivals.Switched[damage.Path] != "" && !isDirty {
			content, _ := target{w, damage.Path}.onDisk() // What cannot be read counts as missing.
			isHere = state.BlobOf(content) == damage.After
		}
		if isHere {
			present = append(present, damage)
		} else {
			shelved = append(shelved, damage)
		}
	}
	session.Damage, session.Shelved = present, shelved
}

// suspects lists the paths that may have changed, and that git alone does not account for.
func suspects(committed []string, before state.Survey, now glance, arrivals worktree.Arrivals) []string {
	paths := slices.Concat(committed, now.unread, slices.Collect(maps.Keys(now.files)), slices.Collect(maps.Keys(before.Files)))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		blob, wasDirty := before.Files[path]
		content, isDirty := now.files[path]
		commit, switched := arrivals.Switched[path]
		return wasDirty && isDirty && blob == state.BlobOf(content) || blob == unreadable ||
			arrivals.Mixed[path] || switched && (wasDirty || commit == now.Commit && !isDirty)
	})
}

// readSources reads the baselines of some of the drafts from their commits, and returns all that
// then differ. A new file that cannot be read has lost nothing.
func (w *workspace) readSources(ctx context.Context, all, some []*draft) ([]*draft, error) {
	bySource := map[string][]*draft{}
	for _, d := range some {
		if d.source != "" {
			bySource[d.source] = append(bySource[d.source], d)
		}
	}
	for commit, drafts := range bySource {
		files, err := worktree.Committed(ctx, w.repo, commit, pathsOf(drafts))
		if err != nil {
			return nil, err
		}
		for _, d := range drafts {
			d.before = cleanText(files[d.path])
		}
	}
	return only(all, func(d *draft) bool { return d.changes() && (d.err == nil || d.before != nil) }), nil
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
