package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/words"
)

func (j *judge) destructive() config.Destructive { return j.request.Project().Config.Guard.Destructive }

// loss judges what the command destroys for good.
func (j *judge) loss(ctx context.Context, effect script.Effect) {
	if j.destructive() == config.DestructiveOff {
		return
	}
	switch effect := effect.(type) {
	case script.Write:
		j.overwriteLoss(ctx, effect)
	case script.Delete:
		j.deleteLoss(ctx, effect)
	case script.CopyFolder:
		j.trail.copy(effect.From, effect.To)
	case script.Save:
		j.save(effect)
	case script.Restore:
		j.restoreLoss(ctx, effect)
	case script.HardReset:
		j.resetLoss(ctx, effect)
	case script.Clean:
		j.cleanLoss(ctx, effect)
	case script.RemoveWorktree:
		j.worktreeLoss(ctx, effect)
	case script.Stash:
		j.pushStash(ctx, effect)
	case script.UseStash:
		j.useStash(ctx, effect)
	case script.DropBranch:
		j.branchLoss(ctx, effect)
	case script.ForcePush:
		j.pushLoss(effect)
	}
}

func (j *judge) refuseLoss(file, loss string) {
	fix := "This cannot be undone. Stop, tell the user what would be lost, and ask whether to go ahead; do not do the same another way. " +
		"A change of your own you may undo with an edit."
	if j.misplaced {
		loss = "if `mktemp` or `cd` fails, the command goes on in the wrong folder, where " + loss
		fix = "Make each step depend on the one before, as in `d=$(mktemp -d) && cd \"$d\" && …`."
	}
	if j.uncommitted {
		loss, fix = "if `git commit` fails, the command goes on, and "+loss, "Join the steps with `&&`."
	}
	j.add(finding.New(finding.RuleDestructive, file, loss, fix))
}

// nameOf is the path from the root in the agent's own work trees, and absolute elsewhere.
func (j *judge) nameOf(t workspace.File) string {
	if t.Workspace != j.request.Project() && t.Workspace != j.request.Home() {
		return filepath.ToSlash(t.Abs())
	}
	return t.Path
}

func (j *judge) deleteLoss(ctx context.Context, del script.Delete) {
	always := del.Forced && j.destructive() == config.DestructiveAlways
	switch {
	case del.To != "":
		j.trail.copy(del.Path, del.To)
		j.trail.destroy(del.Path)
		return
	case j.misplaced && (!script.Known(del.Path) || !workspace.Exists(del.Path)):
		return
	case !script.Known(del.Path):
		if always || del.Forced && !j.staysDisposable(ctx, del.Path) {
			j.add(finding.New(finding.RuleDestructive, "", "a forced recursive delete of "+shown(del.Path)+", a path that only running would tell, could lose anything",
				"Spell the path out, so that what would be lost can be told, or ask the user."))
		}
		return
	}
	j.trail.destroy(del.Path)
	for _, path := range j.trail.origins(del.Path) {
		if path != del.Path && j.trail.survives(path) {
			continue
		}
		t := j.locateEntry(path)
		loss := j.lossOf(ctx, t, del.Forced)
		if loss == "" && always {
			loss = "all that is in it (guard.destructive: always)"
		}
		switch {
		case loss != "" && del.Forced:
			j.refuseLoss(j.nameOf(t), "a forced recursive delete would lose "+loss)
		case loss != "":
			j.refuseLoss(j.nameOf(t), "deleting it would lose "+loss)
		}
	}
}

// lossOf says what deleting the target would cost, or "" for nothing of value. A forced delete is
// also held to the files that git could bring back, and to what cannot be seen yet.
func (j *judge) lossOf(ctx context.Context, t workspace.File, forced bool) string {
	info, err := os.Lstat(t.Abs())
	whole := forced || err == nil && info.IsDir()
	switch {
	case t.Path == "." && (t.Workspace == j.request.Project() || t.Workspace == j.request.Home()):
		return "the whole project"
	case !t.Workspace.InGit() && j.isTemporary(t.Abs()):
		return ""
	case !t.Workspace.InGit() && t.Workspace != j.request.Project() && whole:
		if hasName(t.Path, isReinstalled) {
			return ""
		}
		return "files outside the project"
	case err != nil:
		return ""
	case hasName(t.Path, func(name string) bool { return name == ".git" }) && whole && !strings.HasSuffix(t.Path, ".lock"):
		return "the repository's history or its own records"
	}
	var tracked []string
	theirs := j.theirsIn(ctx, t)
	if forced && !isLockFile(info.Name()) {
		for _, file := range j.filesIn(ctx, t) {
			if file.tracked && !slices.Contains(theirs, file.path) {
				tracked = append(tracked, file.path)
			}
		}
	}
	losses := []string{someFiles(tracked, "tracked file"), theirWork(ctx, t.Workspace, theirs)}
	// Git lists nothing of a work tree that lies in an ignored folder.
	for _, root := range worktree.Linked(t.Workspace.Repo) {
		if workspace.IsUnder(t.Abs(), root) && workspace.Exists(filepath.Join(root, ".git")) {
			linked := j.request.WorkspaceOf(root)
			losses = append(losses, theirWork(ctx, linked, j.theirsIn(ctx, linked.File("."))))
		}
	}
	return joinLosses(losses...)
}

// staysDisposable reports whether the known start or end of a path already puts it among files of no value.
func (j *judge) staysDisposable(ctx context.Context, path string) bool {
	start, _, _ := strings.Cut(path, script.Unknown)
	if isReinstalled(filepath.Base(path)) {
		return true
	}
	if start == "" {
		return false
	}
	if j.isTemporary(git.RealPath(start+"x")) && !j.request.Locate(start+"x").Workspace.InGit() {
		return true
	}
	return j.lossOf(ctx, j.locateEntry(filepath.Dir(start+"x")), true) == ""
}

func someFiles(files []string, noun string) string {
	const maxNamed = 3
	if len(files) == 0 {
		return ""
	}
	named := strings.Join(files[:min(len(files), maxNamed)], ", ")
	if len(files) > maxNamed {
		named += ", …"
	}
	return fmt.Sprintf("%s (%s)", words.Count(len(files), noun), words.Line(named))
}

func joinLosses(losses ...string) string {
	return strings.Join(slices.DeleteFunc(losses, func(loss string) bool { return loss == "" }), " and ")
}
