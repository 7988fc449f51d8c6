package shell

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/git"
)

// inScratchRepository reports a folder in a throwaway clone, or in one that the command itself makes.
func (j *judge) inScratchRepository(dir string) bool {
	if j.destructive() == config.DestructiveAlways || !script.Known(dir) || !j.isTemporary(git.RealPath(dir)) {
		return false
	}
	repo := j.request.WorkspaceOf(dir).Repo
	isLinkedWorktree := repo.GitDir != "" && !workspace.IsUnder(repo.Root, repo.GitDir)
	return !isLinkedWorktree
}

// mayUndoOwnWork reports whether a command that discards everything in dir is judged by whose that
// is. This takes a work tree that the guard saw before the agent did.
func (j *judge) mayUndoOwnWork(ctx context.Context, dir string) bool {
	if !script.Known(dir) || j.destructive() == config.DestructiveAlways {
		return false
	}
	w := j.request.WorkspaceOf(dir)
	return j.tree(w).work.Noted && statusOf(ctx, w).Commit != ""
}

func (j *judge) restoreLoss(ctx context.Context, restore script.Restore) {
	if !script.Known(restore.Path) {
		return
	}
	t := j.locateFile(restore.Path)
	work := j.tree(t.Workspace).work
	if !t.Workspace.InGit() || !work.MayHold(t.Path) {
		return
	}
	status := statusOf(ctx, t.Workspace)
	if !status.IsTracked(t.Path) || restore.Resolves && status.IsUnmerged(t.Path) || restore.KeepsStaged && work.IsStaged(status, t.Path) {
		return
	}
	j.trail.destroy(t.Abs())
	if len(j.theirs(ctx, t.Workspace, []string{t.Path})) > 0 {
		j.refuseLoss(j.nameOf(t), "restoring it would lose the user's uncommitted changes")
	}
}

func (j *judge) resetLoss(ctx context.Context, reset script.HardReset) {
	if j.inScratchRepository(reset.Dir) || j.misplaced && !script.Known(reset.Dir) {
		return
	}
	w := j.workspaceOf(reset.Dir)
	changed := j.changedFiles(ctx, w)
	if reset.Revision == "" && j.mayUndoOwnWork(ctx, reset.Dir) {
		if reset.Restaged {
			changed = statusOf(ctx, w).Dirty
		}
		if lost := j.theirs(ctx, w, changed); len(lost) > 0 {
			j.refuseLoss("", "git reset --hard would lose "+theirWork(ctx, w, lost))
		}
		return
	}
	loss := "every uncommitted change"
	if len(changed) > 0 && script.Known(reset.Dir) {
		loss = "the uncommitted changes to " + someFiles(changed, "file")
	}
	commits, _ := listCommits(ctx, w, "--end-of-options", reset.Revision+"..HEAD") // This only adds detail.
	j.refuseLoss("", "git reset --hard would lose "+joinLosses(loss, someCommits(commits)))
}

// cleaned lists what `git clean` would remove below the target. An ignored folder ends in a slash.
func cleaned(ctx context.Context, t workspace.File, clean script.Clean) (untracked, ignored []string, err error) {
	query := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if clean.Untracked {
		untracked, err = worktree.List(ctx, t.Workspace.Repo, append(query, "--", t.Path)...)
	}
	if clean.Ignored && err == nil {
		ignored, err = worktree.List(ctx, t.Workspace.Repo, append(query, "--ignored", "--directory", "--", t.Path)...)
	}
	return untracked, ignored, err
}

func (j *judge) cleanLoss(ctx context.Context, clean script.Clean) {
	if j.inScratchRepository(clean.Path) || j.misplaced && !script.Known(clean.Path) {
		return
	}
	byOwner := j.mayUndoOwnWork(ctx, clean.Path)
	if !script.Known(clean.Path) {
		clean.Path = j.request.Event.Dir
	}
	t := j.request.Locate(clean.Path)
	untracked, ignored, err := cleaned(ctx, t, clean)
	if j.destructive() == config.DestructiveSmart && err == nil {
		ignored = slices.DeleteFunc(ignored, func(file string) bool { return hasName(file, isOutput) })
		if byOwner {
			untracked = j.theirs(ctx, t.Workspace, untracked)
		}
		if len(ignored) == 0 && (!clean.Untracked || byOwner && len(untracked) == 0) || hasName(t.Path, isOutput) && j.lossOf(ctx, t, true) == "" {
			return
		}
	}
	j.refuseLoss("", "git clean would lose "+cmp.Or(someFiles(append(untracked, ignored...), "untracked file"), "every untracked file")+", of which git has no copy")
}

func (j *judge) worktreeLoss(ctx context.Context, remove script.RemoveWorktree) {
	if !script.Known(remove.Path) {
		j.refuseLoss("", "removing the work tree "+shown(remove.Path)+", which only running would tell, could lose uncommitted changes")
	} else if t := j.request.Locate(remove.Path); t.Path == "." && t.Workspace.InGit() {
		if lost := j.theirsIn(ctx, t); len(lost) > 0 {
			j.refuseLoss(j.nameOf(t), "removing this work tree would lose "+theirWork(ctx, t.Workspace, lost))
		}
	}
}
