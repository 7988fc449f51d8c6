package shell

import (
	"context"
	"strings"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
)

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
