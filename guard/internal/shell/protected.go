package shell

import (
	"context"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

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

// startsHookManager reports git's own hook, where that leads to Guardian without naming it.
func (j *judge) startsHookManager(ctx context.Context, t workspace.File) bool {
	return t.Path == ".git/hooks/pre-commit" && !selfprotect.InstallsHooks(t) && selfprotect.RunsInGitHook(ctx, t.Workspace)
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
