package shell

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/report"
)

// What a command does to a path that only running would tell is left to the audit.

func isCommitted(ctx context.Context, t workspace.File) bool {
	committed, err := t.AtHead(ctx)
	return committed != nil || err != nil
}

// protects reports whether a test or snapshot exists and is out of the shell's reach: it is not
// build output, and not the agent's own new file.
func (j *judge) protects(ctx context.Context, t workspace.File) bool {
	if t.Workspace.Config.Guard.Mode == config.ModeOff || !workspace.Exists(t.Abs()) {
		return false
	}
	return len(j.filesIn(ctx, t)) > 0 && !edits.IsOwn(workspace.NewChange(t))
}

func (j *judge) refuseTest(t workspace.File, verb string) {
	switch {
	case t.Workspace.Config.Guard.Mode == config.ModeOff:
	case t.Role() == workspace.Snapshot:
		j.add(t.Workspace.Config.Apply([]report.Finding{finding.New(catalog.SnapshotChanged, t.Path, "the command "+verb+" an existing snapshot",
			finding.FixSnapshot)})...)
	case t.IsLocked():
		j.add(finding.New(finding.RuleLocked, t.Path, "the command "+verb+" an existing test, and those are read-only in this project (guard.mode: lock)",
			finding.FixLocked))
	default:
		j.add(finding.New(finding.RuleShellEdit, t.Path, "the command "+verb+" an existing test, with a result that cannot be judged beforehand",
			"Make this change with your edit tool, where one that keeps the checks passes. "+
				"If a test should be deleted or loosened, stop and explain that to the user."))
	}
}

func (j *judge) refuseOwnFile(t workspace.File, verb string) {
	what := "Guardian's state or installation"
	if t.IsConfig() {
		what = "Guardian's config"
	}
	j.add(finding.SelfProtection(t.Path, "the command "+verb+" "+what))
}

func (j *judge) delete(ctx context.Context, del script.Delete) {
	if !script.Known(del.Path) {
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

// startsHookManager reports git's own hook, where that leads to Guardian without naming it.
func (j *judge) startsHookManager(ctx context.Context, t workspace.File) bool {
	return t.Path == ".git/hooks/pre-commit" && !selfprotect.InstallsHooks(t) && selfprotect.RunsInGitHook(ctx, t.Workspace)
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

// changeAccess keeps the agent from locking the guard out of its own state or program.
func (j *judge) changeAccess(ctx context.Context, change script.ChangeAccess) {
	if !script.Known(change.Path) {
		return
	}
	switch t := j.request.Locate(change.Path); {
	case t.Role() == workspace.GuardFile:
		j.refuseOwnFile(t, "changes the permissions of")
	case !change.OnlyAdds && (selfprotect.InstallsHooks(t) || j.startsHookManager(ctx, t)):
		j.add(finding.SelfProtection(t.Path, "the command changes the permissions of the settings that install Guardian"))
	}
}

func (j *judge) untrack(ctx context.Context, untrack script.Untrack) {
	if !script.Known(untrack.Path) {
		return
	}
	named := j.locateEntry(untrack.Path)
	for _, file := range j.filesIn(ctx, named) {
		switch t := named.Workspace.File(file.path); {
		case !file.tracked:
		case t.IsConfig():
			j.refuseOwnFile(t, "untracks")
		case t.IsTestOrSnapshot() && j.protects(ctx, t) && isCommitted(ctx, t):
			j.refuseTest(t, "untracks")
		}
	}
}

func (j *judge) restore(ctx context.Context, restore script.Restore) {
	if !script.Known(restore.Path) {
		return
	}
	t, verb := j.locateFile(restore.Path), "restores"
	if restore.Revision != "" {
		verb = "rolls back"
	}
	switch role := t.Role(); {
	case t.IsTestOrSnapshot():
		if (restore.Revision != "" || t.IsLocked()) && (j.protects(ctx, t) || !workspace.Exists(t.Abs()) && isCommitted(ctx, t)) {
			j.refuseTest(t, verb)
		}
	case role != workspace.GuardFile && role != workspace.HostSettings || restore.Revision == "" && isAsCommitted(ctx, t):
	case role == workspace.GuardFile:
		j.refuseOwnFile(t, verb)
	case selfprotect.InstallsHooks(t):
		j.add(finding.SelfProtection(t.Path, "the command "+verb+" the settings that install Guardian"))
	}
}

// isAsCommitted also holds for a missing file, whose return takes nothing away.
func isAsCommitted(ctx context.Context, t workspace.File) bool {
	present, err := t.OnDisk()
	committed, _ := t.AtHead(ctx) // A git that fails excuses nothing.
	return err == nil && (present == nil || workspace.Same(present, committed))
}

// restoreAll judges what `git reset --hard` does to tests and to Guardian's own files.
func (j *judge) restoreAll(ctx context.Context, reset script.HardReset) {
	if script.Known(reset.Dir) && !j.inScratchRepository(reset.Dir) {
		w := j.request.WorkspaceOf(reset.Dir)
		for _, path := range j.changedFiles(ctx, w) {
			j.restore(ctx, script.Restore{Path: w.File(path).Abs()})
		}
	}
}

// deleteUntracked does the same for `git clean`.
func (j *judge) deleteUntracked(ctx context.Context, clean script.Clean) {
	if script.Known(clean.Path) && !j.inScratchRepository(clean.Path) {
		t := j.request.Locate(clean.Path)
		untracked, ignored, _ := cleaned(ctx, t, clean) // The audit reports what a git that fails hides here.
		for _, path := range append(untracked, ignored...) {
			j.deleteFile(ctx, t.Workspace.File(strings.TrimSuffix(path, "/")), "")
		}
	}
}
