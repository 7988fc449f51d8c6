package shell

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/lists"
)

// statusOf is empty outside git, where it would list the whole folder, and where git fails.
func statusOf(ctx context.Context, w *workspace.Workspace) (status worktree.Status) {
	if w.InGit() {
		status, _ = w.Status(ctx) // The audit tells the person of a failure.
	}
	return status
}

// theirsIn lists the files at or below the target that hold work of the person's, of which there
// would be no copy.
func (j *judge) theirsIn(ctx context.Context, t workspace.File) []string {
	return j.theirs(ctx, t.Workspace, j.uncommittedIn(ctx, t))
}

// uncommittedIn lists the files at or below the target that git has no copy of, less build output.
func (j *judge) uncommittedIn(ctx context.Context, t workspace.File) []string {
	info, err := os.Lstat(t.Abs())
	if err != nil || !info.IsDir() && !j.tree(t.Workspace).work.MayHold(t.Path) {
		return nil
	}
	paths := lists.Filter(statusOf(ctx, t.Workspace).Dirty, func(dirty string) bool { return isAtOrBelow(t.Path, dirty) })
	isPrivate := isKeptPrivate(info.Name()) || !info.IsDir() && isKeptPrivate(path.Base(path.Dir(t.Path)))
	switch {
	case !t.Workspace.InGit() && (t.Workspace == j.request.Project() || !hasName(t.Path, isOutput)),
		isPrivate && len(j.filesIn(ctx, t)) == 0 && !hasName(t.Path, isOutputIfIgnored):
		for _, file := range walkFiles(t) {
			paths = append(paths, file.path)
		}
	case info.IsDir():
		// This adds the repositories within this one, and stands in for a git that fails.
		for _, file := range j.filesIn(ctx, t) {
			if !file.tracked {
				paths = append(paths, file.path)
			}
		}
	}
	return lists.Union(paths)
}

func isAtOrBelow(folder, file string) bool {
	return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
}

// theirs picks, of files that differ from HEAD, those whose loss the person would feel.
func (j *judge) theirs(ctx context.Context, w *workspace.Workspace, paths []string) []string {
	if len(paths) == 0 || j.inScratchRepository(w.Repo.Root) {
		return nil
	}
	status, t := statusOf(ctx, w), j.tree(w)
	return lists.Filter(paths, func(path string) bool {
		info, err := os.Lstat(w.File(path).Abs())
		if err != nil || info.Size() == 0 || info.Mode()&os.ModeSymlink != 0 || !status.IsTracked(path) && hasName(path, isLeftover) {
			return false
		}
		return !j.trail.isCopied(w.File(path).Abs()) && !t.isStashed(path) && !t.isSaved(status, path) && t.work.Holds(ctx, path)
	})
}

// theirWork describes files of the person's, for a refusal.
func theirWork(ctx context.Context, w *workspace.Workspace, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	status := statusOf(ctx, w)
	changed := someFiles(lists.Filter(paths, status.IsTracked), "file")
	if changed != "" {
		changed = "the user's uncommitted changes to " + changed
	}
	untracked := someFiles(slices.DeleteFunc(slices.Clone(paths), status.IsTracked), "untracked file")
	if untracked != "" {
		untracked += " of the user's"
	}
	return joinLosses(changed, untracked)
}

// changedFiles lists the tracked files that still differ from HEAD.
func (j *judge) changedFiles(ctx context.Context, w *workspace.Workspace) []string {
	status := statusOf(ctx, w)
	return lists.Filter(status.Dirty, func(path string) bool { return status.IsTracked(path) && !j.tree(w).isSaved(status, path) })
}

func (j *judge) save(save script.Save) {
	if script.Known(save.Path) {
		named := j.request.Locate(save.Path)
		save.Path = named.Path
		t := j.tree(named.Workspace)
		t.saves = append(t.saves, save)
	}
}

// isSaved reports a file whose changes the command has committed.
func (t *tree) isSaved(status worktree.Status, path string) bool {
	return slices.ContainsFunc(t.saves, func(save script.Save) bool {
		if save.OnlyStaged {
			return t.work.IsStaged(status, path)
		}
		return isAtOrBelow(save.Path, path) && (status.IsTracked(path) || save.Untracked && slices.Contains(status.Dirty, path))
	})
}
