package shell

import (
	"bytes"
	"context"
	"slices"

	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/lists"
)

// stashEntry is one that was there before the command, and has a commit, or one that the command makes.
type stashEntry struct {
	commit
	// theirs lists the person's files in an entry that the command makes.
	theirs []string
	// applied says that the command has brought its changes back.
	applied bool
}

// isStashed reports a file whose changes the command has set aside for now.
func (t *tree) isStashed(path string) bool {
	return slices.ContainsFunc(t.stash, func(entry stashEntry) bool { return !entry.applied && slices.Contains(entry.theirs, path) })
}

func (j *judge) withStash(ctx context.Context, w *workspace.Workspace) *tree {
	t := j.tree(w)
	if !t.stashRead && len(statusOf(ctx, w).Pending) > 0 {
		commits, _ := listCommits(ctx, w, "--walk-reflogs", "refs/stash") // It fails where there is no stash.
		for _, c := range commits {
			t.stash = append(t.stash, stashEntry{commit: c})
		}
	}
	t.stashRead = true
	return t
}

func (j *judge) pushStash(ctx context.Context, stash script.Stash) {
	w := j.workspaceOf(stash.Dir)
	t, status := j.withStash(ctx, w), statusOf(ctx, w)
	taken := lists.Filter(status.Dirty, func(path string) bool {
		isNamed := func(named string) bool { return workspace.IsUnder(named, w.File(path).Abs()) }
		return !t.isSaved(status, path) && (stash.Untracked || status.IsTracked(path)) && (len(stash.Paths) == 0 || slices.ContainsFunc(stash.Paths, isNamed))
	})
	// With nothing to take, git makes no entry, and a drop that follows hits an older one.
	if len(taken)+len(j.written) > 0 {
		t.stash = slices.Insert(t.stash, 0, stashEntry{theirs: j.theirs(ctx, w, taken)})
	}
}

func (j *judge) useStash(ctx context.Context, use script.UseStash) {
	if j.inScratchRepository(use.Dir) {
		return
	}
	w := j.workspaceOf(use.Dir)
	t := j.withStash(ctx, w)
	from, to := min(use.Entry, len(t.stash)), min(use.Entry+1, len(t.stash))
	if use.Entry == script.EveryEntry {
		from, to = 0, len(t.stash)
	}
	var lost []string
	for i := from; i < to; i++ {
		entry := &t.stash[i]
		if entry.applied = entry.applied || use.Applies; !entry.applied {
			lost = slices.Concat(lost, entry.theirs, j.onlyIn(ctx, w, entry.commit))
		}
	}
	if len(lost) > 0 {
		j.refuseLoss("", "dropping from the stash would lose the user's changes to "+someFiles(lost, "file"))
	}
	if use.Drops && (use.Entry != script.EveryEntry || !use.Applies) {
		t.stash = slices.Delete(t.stash, from, to)
	}
}

// onlyIn lists the person's files in an entry, less those that are the same on disk.
func (j *judge) onlyIn(ctx context.Context, w *workspace.Workspace, entry commit) (lost []string) {
	if entry.id == "" {
		return nil
	}
	work := j.tree(w).work
	// The third parent has the untracked files, and asking for it fails where there are none.
	for _, span := range [][2]string{{entry.id + "^", entry.id}, {"", entry.id + "^3"}} {
		paths, _ := worktree.Between(ctx, w.Repo, span[0], span[1])
		paths = lists.Filter(paths, func(path string) bool { return work.IsTheirTime(entry.written) || work.Had(path) })
		stashed, _, err := worktree.Committed(ctx, w.Repo, span[1], paths)
		lost = append(lost, lists.Filter(paths, func(path string) bool {
			present, _ := w.File(path).OnDisk() // What cannot be read is no copy.
			return err != nil || stashed[path] != nil && !bytes.Equal(present, workspace.CleanText(stashed[path]))
		})...)
	}
	return lost
}
