package shell

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/language"
)

func (j *judge) delete(ctx context.Context, del script.Delete) {
	if !script.Known(del.Path) || del.Guessed {
		return
	}
	t, verb := j.locateEntry(del.Path), verbFor(del.To)
	info, err := os.Lstat(t.Abs())
	switch {
	case j.isScratch(t):
	case t.IsInstallation():
		j.refuseOwnFile(t, verb)
	case err != nil:
		// It can only be what the same command has put there.
		for _, path := range slices.Sorted(maps.Keys(j.written)) {
			if workspace.IsUnder(del.Path, path) {
				j.relocate(j.locateFile(path), within(del, path))
			}
		}
	case t.Role() == workspace.GuardFile || info.IsDir() && workspace.IsUnder(t.Abs(), git.RealPath(t.Workspace.Store.Dir())):
		j.refuseOwnFile(t, verb)
	case !info.IsDir():
		j.deleteFile(ctx, t, del.To)
	default:
		del.Path = t.Abs()
		for _, file := range j.filesIn(ctx, t) {
			inside := t.Workspace.File(file.path)
			j.deleteFile(ctx, inside, within(del, inside.Abs()))
		}
		for _, settings := range j.settingsIn(t) {
			j.deleteFile(ctx, settings, "")
		}
	}
}

func verbFor(to string) string {
	if to == "" {
		return "deletes"
	}
	return "moves"
}

// within gives the place to which a path goes that is, or lies in, what is deleted or moved.
func within(del script.Delete, path string) (to string) {
	if del.To == "" || !script.Known(del.To) {
		return del.To
	}
	return del.To + strings.TrimPrefix(path, del.Path)
}

// deleteFile judges a file on disk that goes to another path, or to "".
func (j *judge) deleteFile(ctx context.Context, t workspace.File, to string) {
	// Nothing can say what a test that is not code was good for.
	isOpaque := t.Role() == workspace.Test && language.Of(t.Path) == language.None
	// Judged by its content, a link would stand for the file that it leads to.
	info, err := os.Lstat(t.Abs())
	isLink := err == nil && info.Mode()&fs.ModeSymlink != 0 && t.Role() != workspace.HostSettings
	switch role := t.Role(); {
	case role == workspace.GuardFile:
		j.refuseOwnFile(t, verbFor(to))
	case j.startsHookManager(ctx, t):
		j.add(finding.SelfProtection(t.Path, "the command "+verbFor(to)+" the hook through which git runs Guardian"))
	case role.CanWeakenTests() && len(j.filesIn(ctx, t)) == 0: // It is build output.
	case t.IsTestOrSnapshot() && (isLink || !script.Known(to)), isOpaque && (to == "" || !j.locateFile(to).IsTestOrSnapshot()):
		if j.protects(ctx, t) {
			j.refuseTest(t, verbFor(to))
		}
	case !isLink:
		j.relocate(t, to)
	}
}

// relocate proposes a move, or a deletion where the file leaves the project's files.
func (j *judge) relocate(t workspace.File, to string) {
	if to != "" && j.isIntermediate(t) {
		return // The write at its new place tells what it holds.
	}
	if to != "" && script.Known(to) {
		if target := j.locateFile(to); target.Workspace == t.Workspace && !hasName(target.Path, isCache) && target.Role() != workspace.GuardFile {
			j.propose(hook.Edit{Path: t.Abs(), MoveTo: to}, t, target)
			j.written[to], j.movedIn[to] = true, t.Abs()
			return
		}
	}
	j.written[t.Abs()] = true
	j.propose(hook.Edit{Path: t.Abs(), Delete: true}, t)
}

// isIntermediate reports an unprotected file that the command has written, and whose content no proposed edit holds.
func (j *judge) isIntermediate(t workspace.File) bool {
	return j.written[t.Abs()] && t.Role() == workspace.Unprotected &&
		!slices.ContainsFunc(j.edits, func(edit hook.Edit) bool { return edit.Path == t.Abs() || edit.MoveTo == t.Abs() })
}

// settingsIn finds the host settings in a folder, which git often ignores.
func (j *judge) settingsIn(folder workspace.File) []workspace.File {
	var found []workspace.File
	for _, file := range j.request.RealSettings() {
		if workspace.IsUnder(folder.Abs(), file) {
			found = append(found, j.request.Locate(file))
		}
	}
	slices.SortFunc(found, func(a, b workspace.File) int { return strings.Compare(a.Path, b.Path) })
	return found
}
