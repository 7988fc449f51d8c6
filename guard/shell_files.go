package guard

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

// What a command does to a path that only running would tell is left to the audit.

func (t target) isCommitted(ctx context.Context) bool {
	committed, err := t.atHead(ctx)
	return committed != nil || err != nil
}

// protects reports whether a test or snapshot exists and is out of the shell's reach: it is not
// build output, and not the agent's own new file.
func (j *commandJudge) protects(ctx context.Context, t target) bool {
	if t.w.cfg.Guard.Mode == config.ModeOff || !exists(t.abs()) {
		return false
	}
	return len(j.filesIn(ctx, t)) > 0 && !t.ownFile()
}

func (j *commandJudge) refuseTest(t target, verb string) {
	switch {
	case t.w.cfg.Guard.Mode == config.ModeOff:
	case t.role() == snapshotFile:
		j.add(t.w.cfg.Apply([]report.Finding{objection(catalog.SnapshotChanged, t.path, "the command "+verb+" an existing snapshot",
			fixSnapshot)})...)
	case t.isLocked():
		j.add(objection(ruleLocked, t.path, "the command "+verb+" an existing test, and those are read-only in this project (guard.mode: lock)",
			fixLocked))
	default:
		j.add(objection(ruleShellEdit, t.path, "the command "+verb+" an existing test",
			"Change tests with your edit tool, where a change that keeps their checks passes, and leave them out of shell commands. "+
				"If a test should be moved, deleted or loosened, stop and explain that to the user."))
	}
}

func (j *commandJudge) refuseOwnFile(t target, verb string) {
	what := "Guardian's state or installation"
	if t.isConfig() {
		what = "Guardian's config"
	}
	j.add(selfProtection(t.path, "the command "+verb+" "+what))
}

func (j *commandJudge) delete(ctx context.Context, del script.Delete) {
	if !script.Known(del.Path) {
		return
	}
	t, verb := j.locateEntry(del.Path), "deletes"
	if del.To != "" {
		verb = "moves"
		j.arrivals[del.To] = takesDirectives(t.path) && !j.written[del.Path] && !j.isScratch(t)
	}
	info, err := os.Lstat(t.abs())
	switch {
	case j.isScratch(t):
	case t.isMachinery():
		j.refuseOwnFile(t, verb)
	case err != nil:
		// It can only be a file that the same command makes.
		j.edits = slices.DeleteFunc(j.edits, func(edit hook.Edit) bool { return edit.Path == del.Path })
	case t.role() == guardFile || info.IsDir() && t.holdsState():
		j.refuseOwnFile(t, verb)
	case !info.IsDir():
		j.deleteFile(ctx, t, verb, true)
	default:
		for _, file := range j.filesIn(ctx, t) {
			j.deleteFile(ctx, target{t.w, file.path}, verb, del.To == "")
		}
		for _, settings := range j.settingsIn(t) {
			j.deleteFile(ctx, settings, verb, true)
		}
	}
}

// deleteFile judges the loss of checks in source files only if asked to, since those of a folder
// that is moved arrive unseen.
func (j *commandJudge) deleteFile(ctx context.Context, t target, verb string, byContent bool) {
	switch role := t.role(); {
	case role == guardFile:
		j.refuseOwnFile(t, verb)
	case t.isTestOrSnapshot():
		if j.protects(ctx, t) {
			j.refuseTest(t, verb)
		}
	case role == hostSettings || role == holdsChecks && byContent && len(j.filesIn(ctx, t)) > 0:
		j.edits = append(j.edits, hook.Edit{Path: t.abs(), Delete: true})
	}
}

// settingsIn finds the host settings in a folder, which git often ignores.
func (j *commandJudge) settingsIn(folder target) []target {
	var found []target
	for _, file := range j.linkTargets() {
		if isUnder(folder.abs(), file) {
			found = append(found, j.locate(file))
		}
	}
	slices.SortFunc(found, func(a, b target) int { return strings.Compare(a.path, b.path) })
	return found
}

// changeAccess keeps the agent from locking the guard out of its own state or program.
func (j *commandJudge) changeAccess(change script.ChangeAccess) {
	if !script.Known(change.Path) {
		return
	}
	switch t := j.locate(change.Path); {
	case t.role() == guardFile:
		j.refuseOwnFile(t, "changes the permissions of")
	case t.carriesHooks():
		j.add(selfProtection(t.path, "the command changes the permissions of the settings that install Guardian"))
	}
}

func (j *commandJudge) untrack(ctx context.Context, untrack script.Untrack) {
	if !script.Known(untrack.Path) {
		return
	}
	named := j.locateEntry(untrack.Path)
	for _, file := range j.filesIn(ctx, named) {
		switch t := (target{named.w, file.path}); {
		case !file.tracked:
		case t.isConfig():
			j.refuseOwnFile(t, "untracks")
		case t.isTestOrSnapshot() && j.protects(ctx, t) && t.isCommitted(ctx):
			j.refuseTest(t, "untracks")
		}
	}
}

func (j *commandJudge) restore(ctx context.Context, restore script.Restore) {
	if !script.Known(restore.Path) {
		return
	}
	t, verb := j.locateFile(restore.Path), "restores"
	if restore.Revision != "" {
		verb = "rolls back"
	}
	switch role := t.role(); {
	case t.isTestOrSnapshot():
		if (restore.Revision != "" || t.isLocked()) && (j.protects(ctx, t) || !exists(t.abs()) && t.isCommitted(ctx)) {
			j.refuseTest(t, verb)
		}
	case role != guardFile && role != hostSettings || restore.Revision == "" && t.isAsCommitted(ctx):
	case role == guardFile:
		j.refuseOwnFile(t, verb)
	case t.carriesHooks():
		j.add(selfProtection(t.path, "the command "+verb+" the settings that install Guardian"))
	}
}

// isAsCommitted also holds for a missing file, whose return takes nothing away.
func (t target) isAsCommitted(ctx context.Context) bool {
	present, err := t.onDisk()
	committed, _ := t.atHead(ctx) // A git that fails excuses nothing.
	return err == nil && (present == nil || same(present, committed))
}
