package guard

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/directive"
	"github.com/guardian/guardian/internal/shell"
	"github.com/guardian/guardian/report"
)

// What a command does to a path that only running would tell is left to the audit.

func (j *commandJudge) write(ctx context.Context, write shell.Write) {
	if !shell.Known(write.Path) {
		return
	}
	t := j.locateFile(write.Path)
	known, arrives := shell.Known(write.Content), j.arrivals[write.Path]
	j.written[write.Path], j.arrivals[write.Path] = true, false
	switch role := t.role(); {
	case j.isScratch(t):
	case role == guardFile:
		j.refuseOwnFile(t, "writes")
	case !known && t.isFolderOfTests():
		// This is a copy of a folder that is not there to be read yet.
		for _, file := range j.filesIn(ctx, t) {
			if inside := (target{t.w, file.path}); inside.isTestOrSnapshot() && j.protects(ctx, inside) {
				j.refuseTest(inside, "may overwrite")
			}
		}
	case t.isTestOrSnapshot():
		j.writeTest(ctx, t, write)
	case role == hostSettings && !known:
		if t.carriesHooks() || j.mentionsHooks() {
			j.add(objection(ruleSelfProtection, t.path, "this file can turn Guardian off, and what the command makes of it cannot be told",
				"Change it with your edit tool, so that the change can be judged."))
		}
	case role != unprotected && known:
		j.edits = append(j.edits, agent.Write(write.Path, write.Content))
	case !takesDirectives(t.path) || arrives || !strings.Contains(write.Content, "guardian:"):
	case known:
		j.edits = append(j.edits, agent.Write(write.Path, write.Content))
	default:
		j.insertedDirectives(t, write.Content)
	}
}

func (j *commandJudge) mentionsHooks() bool {
	text := strings.ToLower(j.text)
	return strings.Contains(text, "hook") || strings.Contains(text, "guardian") || strings.Contains(text, "plugin")
}

func (j *commandJudge) writeTest(ctx context.Context, t target, write shell.Write) {
	if j.protects(ctx, t) && !j.returnsToHead(ctx, t, write.Content) {
		verb := "rewrites"
		if write.Guessed {
			verb = "runs a program that writes files, and names"
		}
		j.refuseTest(t, verb)
		return
	}
	// Text with a variable in it can still be read as a test, but not a file that is edited in place.
	if !strings.HasPrefix(write.Content, shell.Unknown) {
		j.edits = append(j.edits, agent.Write(write.Path, strings.ReplaceAll(write.Content, shell.Unknown, "unknown")))
	} else if !exists(t.abs()) && !write.Guessed && t.isCommitted(ctx) && !t.allowed(nil) {
		j.refuseTest(t, "replaces")
	}
}

// returnsToHead reports whether the content is what is committed.
func (j *commandJudge) returnsToHead(ctx context.Context, t target, content string) bool {
	// Once a command is refused many times over, asking git about each further file is not worth the wait.
	if !shell.Known(content) || len(j.findings) > maxQuoted {
		return false
	}
	committed, _ := t.atHead(ctx) // A git that fails excuses nothing.
	return same(committed, cleanText([]byte(content))) && !t.isLocked()
}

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
			"A snapshot is the expected output: fix the code so that it matches. If the output should change, stop and ask the user to update it.")})...)
	case t.isLocked():
		j.add(objection(ruleLocked, t.path, "the command "+verb+" an existing test, and those are read-only in this project (guard.mode: lock)",
			"Put new tests in a new file, and fix the code under test. If an existing test is wrong, stop and explain that to the user."))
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

// insertedDirectives looks through the known parts of a Go file's content for opt-outs that it lacks now.
func (j *commandJudge) insertedDirectives(t target, content string) {
	present, _ := t.onDisk() // What cannot be read has none.
	for line := range strings.Lines(strings.ReplaceAll(content, shell.Unknown, "\n")) {
		before, rest, _ := strings.Cut(strings.TrimSpace(line), "guardian:")
		if !strings.HasSuffix(strings.TrimSpace(before), "//") || bytes.Contains(present, []byte("guardian:"+rest)) {
			continue
		}
		word := rest[:strings.IndexFunc(rest+" ", func(c rune) bool { return c < 'a' || c > 'z' })]
		if d, ok := directive.Parse("// guardian:" + word); ok && d.Kind != directive.Hot {
			j.add((&draft{target: t, after: []byte("// guardian:" + word + "\n")}).addedDirectives()...)
			j.findings[len(j.findings)-1].Line = 0
		}
	}
}

func (j *commandJudge) delete(ctx context.Context, del shell.Delete) {
	if !shell.Known(del.Path) {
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
		j.edits = slices.DeleteFunc(j.edits, func(edit agent.Edit) bool { return edit.Path == del.Path })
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
		j.edits = append(j.edits, agent.Edit{Path: t.abs(), Delete: true})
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
func (j *commandJudge) changeAccess(change shell.ChangeAccess) {
	if !shell.Known(change.Path) {
		return
	}
	switch t := j.locate(change.Path); {
	case t.role() == guardFile:
		j.refuseOwnFile(t, "changes the permissions of")
	case t.carriesHooks():
		j.add(selfProtection(t.path, "the command changes the permissions of the settings that install Guardian"))
	}
}

func (j *commandJudge) untrack(ctx context.Context, untrack shell.Untrack) {
	if !shell.Known(untrack.Path) {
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

func (j *commandJudge) restore(ctx context.Context, restore shell.Restore) {
	if !shell.Known(restore.Path) {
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
