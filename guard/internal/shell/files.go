package shell

import (
	"context"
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
		j.add(finding.New(finding.RuleShellEdit, t.Path, "the command "+verb+" an existing test",
			"Change tests with your edit tool, where a change that keeps their checks passes, and leave them out of shell commands. "+
				"If a test should be moved, deleted or loosened, stop and explain that to the user."))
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
	t, verb := j.locateEntry(del.Path), "deletes"
	if del.To != "" {
		verb = "moves"
		j.movedIn[del.To] = selfprotect.TakesDirectives(t.Path) && !j.written[del.Path] && !j.isScratch(t)
	}
	info, err := os.Lstat(t.Abs())
	switch {
	case j.isScratch(t):
	case t.IsInstallation():
		j.refuseOwnFile(t, verb)
	case err != nil:
		// It can only be a file that the same command makes.
		j.edits = slices.DeleteFunc(j.edits, func(edit hook.Edit) bool { return edit.Path == del.Path })
	case t.Role() == workspace.GuardFile || info.IsDir() && workspace.IsUnder(t.Abs(), git.RealPath(t.Workspace.Store.Dir())):
		j.refuseOwnFile(t, verb)
	case !info.IsDir():
		j.deleteFile(ctx, t, verb, true)
	default:
		for _, file := range j.filesIn(ctx, t) {
			j.deleteFile(ctx, t.Workspace.File(file.path), verb, del.To == "")
		}
		for _, settings := range j.settingsIn(t) {
			j.deleteFile(ctx, settings, verb, true)
		}
	}
}

// deleteFile judges the checks inside a source file only with byContent. When a folder is moved, its
// files' new places are not among the effects, so their checks would seem lost.
func (j *judge) deleteFile(ctx context.Context, t workspace.File, verb string, byContent bool) {
	switch role := t.Role(); {
	case role == workspace.GuardFile:
		j.refuseOwnFile(t, verb)
	case t.IsTestOrSnapshot():
		if j.protects(ctx, t) {
			j.refuseTest(t, verb)
		}
	case role == workspace.HostSettings || role == workspace.HoldsChecks && byContent && len(j.filesIn(ctx, t)) > 0:
		j.edits = append(j.edits, hook.Edit{Path: t.Abs(), Delete: true})
	}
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
func (j *judge) changeAccess(change script.ChangeAccess) {
	if !script.Known(change.Path) {
		return
	}
	switch t := j.request.Locate(change.Path); {
	case t.Role() == workspace.GuardFile:
		j.refuseOwnFile(t, "changes the permissions of")
	case selfprotect.InstallsHooks(t):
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
