package shell

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/words"
)

func (j *judge) destructive() config.Destructive { return j.request.Project().Config.Guard.Destructive }

func (j *judge) refuseLoss(file, loss string) {
	j.add(finding.New(finding.RuleDestructive, file, loss,
		"This cannot be undone. Stop, tell the user what would be lost, and ask whether to go ahead; do not do the same another way."))
}

func (j *judge) forcedDelete(ctx context.Context, del script.Delete) {
	if !del.Forced || j.destructive() == config.DestructiveOff {
		return
	}
	if !script.Known(del.Path) {
		if j.destructive() == config.DestructiveAlways || !j.staysDisposable(ctx, del.Path) {
			j.add(finding.New(finding.RuleDestructive, "", "a forced recursive delete of "+shown(del.Path)+", a path that only running would tell, could lose anything",
				"Spell the path out, so that what would be lost can be told, or ask the user."))
		}
		return
	}
	t := j.locateEntry(del.Path)
	loss, name := j.lossOf(ctx, t), t.Path
	if t.Workspace != j.request.Project() && t.Workspace != j.request.Home() {
		name = filepath.ToSlash(t.Abs())
	}
	if loss == "" && j.destructive() == config.DestructiveAlways {
		loss = "all that is in it (guard.destructive: always)"
	}
	if loss != "" {
		j.refuseLoss(name, "a forced recursive delete would lose "+loss)
	}
}

// lossOf says what deleting the target would cost, or "" for nothing of value.
func (j *judge) lossOf(ctx context.Context, t workspace.File) string {
	switch {
	case t.Path == "." && (t.Workspace == j.request.Project() || t.Workspace == j.request.Home()):
		return "the whole project"
	case !t.Workspace.InGit() && j.isTemporary(t.Abs()):
		return ""
	case !t.Workspace.InGit() && t.Workspace != j.request.Project():
		if hasName(t.Path, isReinstalled) {
			return ""
		}
		return "files outside the project"
	case hasName(t.Path, func(name string) bool { return name == ".git" }) && !strings.HasSuffix(t.Path, ".lock") && workspace.Exists(t.Abs()):
		return "the repository's history or its own records"
	}
	info, err := os.Lstat(t.Abs())
	if err != nil {
		return ""
	}
	files := j.filesIn(ctx, t)
	if len(files) == 0 && isKeptPrivate(info.Name()) && !hasName(t.Path, isOutputIfIgnored) {
		files = walkFiles(t)
	}
	// An untracked file that was written since the session began is taken for the agent's own.
	sessionStart := j.request.Project().ReadSession().Started
	var tracked, untracked []string
	for _, file := range files {
		switch {
		case file.tracked:
			tracked = append(tracked, file.path)
		case info.IsDir() && !writtenSince(t.Workspace.File(file.path), sessionStart):
			untracked = append(untracked, file.path)
		}
	}
	return joinLosses(someFiles(tracked, "tracked file"), someFiles(untracked, "untracked file"))
}

func writtenSince(file workspace.File, then time.Time) bool {
	info, err := os.Lstat(file.Abs())
	return err == nil && info.ModTime().After(then)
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
	return j.lossOf(ctx, j.locateEntry(filepath.Dir(start+"x"))) == ""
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

func (j *judge) forcePush(push script.ForcePush) {
	if j.destructive() == config.DestructiveOff {
		return
	}
	where := "the remote branch"
	if push.Target != "" {
		where = shown(push.Target)
	}
	j.refuseLoss("", "a force push would lose every commit on "+where+" that is not in the local history")
}

// inScratchRepository reports a folder in a throwaway clone, or in one that the command itself makes.
func (j *judge) inScratchRepository(dir string) bool {
	if j.destructive() != config.DestructiveSmart || !script.Known(dir) || !j.isTemporary(git.RealPath(dir)) {
		return false
	}
	repo := j.request.WorkspaceOf(dir).Repo
	isLinkedWorktree := repo.GitDir != "" && !workspace.IsUnder(repo.Root, repo.GitDir)
	return !isLinkedWorktree
}

func (j *judge) hardReset(ctx context.Context, reset script.HardReset) {
	if j.inScratchRepository(reset.Dir) {
		return
	}
	var changed, commits []string
	w := j.request.Home()
	if script.Known(reset.Dir) {
		w = j.request.WorkspaceOf(reset.Dir)
		// These only add detail, so a git that fails is passed over.
		changed, _ = worktree.List(ctx, w.Repo, "diff", "-z", "--name-only", "HEAD", "--")
		if reset.Revision != "" {
			commits, _ = worktree.List(ctx, w.Repo, "log", "-z", "--format=%h", "--end-of-options", reset.Revision+"..HEAD", "--")
		}
	}
	if j.destructive() == config.DestructiveOff {
		for _, file := range changed {
			j.restore(ctx, script.Restore{Path: w.File(file).Abs()})
		}
		return
	}
	loss := "every uncommitted change"
	if len(changed) > 0 {
		loss = "the uncommitted changes to " + someFiles(changed, "file")
	}
	j.refuseLoss("", "git reset --hard would lose "+joinLosses(loss, someFiles(commits, "commit")))
}

func (j *judge) clean(ctx context.Context, clean script.Clean) {
	if j.inScratchRepository(clean.Path) {
		return
	}
	if !script.Known(clean.Path) {
		clean.Path = j.request.Event.Dir
	}
	t := j.request.Locate(clean.Path)
	var lost []string
	query := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if clean.Untracked {
		lost, _ = worktree.List(ctx, t.Workspace.Repo, append(query, "--", t.Path)...) // This only adds detail.
	}
	onlyOutput := !clean.Untracked
	if clean.Ignored {
		ignored, err := worktree.List(ctx, t.Workspace.Repo, append(query, "--ignored", "--directory", "--", t.Path)...)
		onlyOutput = onlyOutput && err == nil && !slices.ContainsFunc(ignored, func(file string) bool { return !hasName(file, isOutput) })
		lost = append(lost, ignored...)
	}
	harmless := onlyOutput || hasName(t.Path, isOutput) && j.lossOf(ctx, t) == ""
	if j.destructive() == config.DestructiveOff || j.destructive() == config.DestructiveSmart && harmless {
		for _, file := range lost {
			j.deleteFile(ctx, t.Workspace.File(file), "deletes", false)
		}
		return
	}
	j.refuseLoss("", "git clean would lose "+cmp.Or(someFiles(lost, "untracked file"), "every untracked file")+", of which git has no copy")
}
