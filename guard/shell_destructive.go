package guard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/words"
)

func (j *commandJudge) destructive() config.Destructive { return j.project().cfg.Guard.Destructive }

func (j *commandJudge) hold(file, loss string) {
	j.add(objection(ruleDestructive, file, loss,
		"This cannot be undone. Stop, tell the user what would be lost, and ask whether to go ahead; do not do the same another way."))
}

func (j *commandJudge) forcedDelete(ctx context.Context, del script.Delete) {
	if !del.Forced || j.destructive() == config.DestructiveOff {
		return
	}
	if !script.Known(del.Path) {
		if j.destructive() == config.DestructiveAlways || !j.staysDisposable(ctx, del.Path) {
			j.add(objection(ruleDestructive, "", "a forced recursive delete of "+shown(del.Path)+", a path that only running would tell, could lose anything",
				"Spell the path out, so that what would be lost can be told, or ask the user."))
		}
		return
	}
	t := j.locateEntry(del.Path)
	loss, name := j.lossOf(ctx, t), t.path
	if t.w != j.project() && t.w != j.home() {
		name = filepath.ToSlash(t.abs())
	}
	if loss == "" && j.destructive() == config.DestructiveAlways {
		loss = "all that is in it (guard.destructive: always)"
	}
	if loss != "" {
		j.hold(name, "a forced recursive delete would lose "+loss)
	}
}

// lossOf says what deleting the target would cost, or "" for nothing of value.
func (j *commandJudge) lossOf(ctx context.Context, t target) string {
	switch {
	case t.path == "." && (t.w == j.project() || t.w == j.home()):
		return "the whole project"
	case !t.w.inGit() && j.isTemporary(t.abs()):
		return ""
	case !t.w.inGit() && t.w != j.project():
		if hasName(t.path, isReinstalled) {
			return ""
		}
		return "files outside the project"
	case hasName(t.path, func(name string) bool { return name == ".git" }) && !strings.HasSuffix(t.path, ".lock") && exists(t.abs()):
		return "the repository's history or its own records"
	}
	info, err := os.Lstat(t.abs())
	if err != nil {
		return ""
	}
	files := j.filesIn(ctx, t)
	if len(files) == 0 && isKeptPrivate(info.Name()) && !hasName(t.path, isOutputIfIgnored) {
		files = walkFiles(t)
	}
	var tracked, untracked []string
	for _, file := range files {
		switch {
		case file.tracked:
			tracked = append(tracked, file.path)
		case info.IsDir() && !j.madeInSession(t.w.abs(file.path)):
			untracked = append(untracked, file.path)
		}
	}
	return joinLosses(someFiles(tracked, "tracked file"), someFiles(untracked, "untracked file"))
}

// madeInSession takes an untracked file that was written since the conversation began for the agent's own.
func (j *commandJudge) madeInSession(file string) bool {
	if j.started.IsZero() {
		j.started = j.sessionStart()
	}
	info, err := os.Lstat(file)
	return err == nil && info.ModTime().After(j.started)
}

// staysDisposable reports whether the known start or end of a path already puts it among files of no value.
func (j *commandJudge) staysDisposable(ctx context.Context, path string) bool {
	start, _, _ := strings.Cut(path, script.Unknown)
	if isReinstalled(filepath.Base(path)) {
		return true
	}
	if start == "" {
		return false
	}
	if j.isTemporary(git.RealPath(start+"x")) && !j.locate(start+"x").w.inGit() {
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

func (j *commandJudge) forcePush(push script.ForcePush) {
	if j.destructive() == config.DestructiveOff {
		return
	}
	where := "the remote branch"
	if push.Target != "" {
		where = shown(push.Target)
	}
	j.hold("", "a force push would lose every commit on "+where+" that is not in the local history")
}

// inScratchRepository reports a folder in a throwaway clone, or in one that the command itself makes.
func (j *commandJudge) inScratchRepository(dir string) bool {
	if j.destructive() != config.DestructiveSmart || !script.Known(dir) || !j.isTemporary(git.RealPath(dir)) {
		return false
	}
	repo := j.workspaceOf(dir).repo
	isLinkedWorktree := repo.GitDir != "" && !isUnder(repo.Root, repo.GitDir)
	return !isLinkedWorktree
}

func (j *commandJudge) hardReset(ctx context.Context, reset script.HardReset) {
	if j.inScratchRepository(reset.Dir) {
		return
	}
	var changed, commits []string
	w := j.home()
	if script.Known(reset.Dir) {
		w = j.workspaceOf(reset.Dir)
		// These only add detail, so a git that fails is passed over.
		changed, _ = w.gitFields(ctx, "diff", "-z", "--name-only", "HEAD", "--")
		if reset.Revision != "" {
			commits, _ = w.gitFields(ctx, "log", "-z", "--format=%h", "--end-of-options", reset.Revision+"..HEAD", "--")
		}
	}
	if j.destructive() == config.DestructiveOff {
		for _, file := range changed {
			j.restore(ctx, script.Restore{Path: w.abs(file)})
		}
		return
	}
	loss := "every uncommitted change"
	if len(changed) > 0 {
		loss = "the uncommitted changes to " + someFiles(changed, "file")
	}
	j.hold("", "git reset --hard would lose "+joinLosses(loss, someFiles(commits, "commit")))
}

func (j *commandJudge) clean(ctx context.Context, clean script.Clean) {
	if j.inScratchRepository(clean.Path) {
		return
	}
	if !script.Known(clean.Path) {
		clean.Path = j.event.Dir
	}
	t := j.locate(clean.Path)
	var doomed []string
	query := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	if clean.Untracked {
		doomed, _ = t.w.gitFields(ctx, append(query, "--", t.path)...) // This only adds detail.
	}
	onlyOutput := !clean.Untracked
	if clean.Ignored {
		ignored, err := t.w.gitFields(ctx, append(query, "--ignored", "--directory", "--", t.path)...)
		onlyOutput = onlyOutput && err == nil && !slices.ContainsFunc(ignored, func(file string) bool { return !hasName(file, isOutput) })
		doomed = append(doomed, ignored...)
	}
	spared := onlyOutput || hasName(t.path, isOutput) && j.lossOf(ctx, t) == ""
	if j.destructive() == config.DestructiveOff || j.destructive() == config.DestructiveSmart && spared {
		for _, file := range doomed {
			j.deleteFile(ctx, target{t.w, file}, "deletes", false)
		}
		return
	}
	j.hold("", "git clean would lose "+cmp.Or(someFiles(doomed, "untracked file"), "every untracked file")+", of which git has no copy")
}
