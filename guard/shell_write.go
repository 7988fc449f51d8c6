package guard

import (
	"bytes"
	"context"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/internal/directive"
)

func (j *commandJudge) write(ctx context.Context, write script.Write) {
	if !script.Known(write.Path) {
		return
	}
	t := j.locateFile(write.Path)
	known, arrives := script.Known(write.Content), j.arrivals[write.Path]
	j.written[write.Path], j.arrivals[write.Path] = true, false
	switch role := t.role(); {
	case j.isScratch(t):
	case role == guardFile:
		j.refuseOwnFile(t, "writes")
	case !known && t.isFolderOfTests():
		// Which of its files are meant cannot be told, as when a folder that does not exist yet is copied over it.
		for _, file := range j.filesIn(ctx, t) {
			if inside := (target{t.w, file.path}); inside.isTestOrSnapshot() && j.protects(ctx, inside) {
				j.refuseTest(inside, "may change")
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
		j.edits = append(j.edits, hook.Write(write.Path, write.Content))
	case !takesDirectives(t.path) || arrives || !strings.Contains(write.Content, "guardian:"):
	case known:
		j.edits = append(j.edits, hook.Write(write.Path, write.Content))
	default:
		j.insertedDirectives(t, write.Content)
	}
}

func (j *commandJudge) mentionsHooks() bool {
	text := strings.ToLower(j.text)
	return strings.Contains(text, "hook") || strings.Contains(text, "guardian") || strings.Contains(text, "plugin")
}

func (j *commandJudge) writeTest(ctx context.Context, t target, write script.Write) {
	if j.protects(ctx, t) && !j.returnsToHead(ctx, t, write.Content) {
		verb := "rewrites"
		if write.Guessed {
			verb = "runs a program that writes files, and names"
		}
		j.refuseTest(t, verb)
		return
	}
	// Text with a variable in it can still be read as a test, but not a file that is edited in place.
	if !strings.HasPrefix(write.Content, script.Unknown) {
		j.edits = append(j.edits, hook.Write(write.Path, strings.ReplaceAll(write.Content, script.Unknown, "unknown")))
	} else if !exists(t.abs()) && !write.Guessed && t.isCommitted(ctx) && !t.allowed(nil) {
		j.refuseTest(t, "replaces")
	}
}

// returnsToHead reports whether the content is what is committed.
func (j *commandJudge) returnsToHead(ctx context.Context, t target, content string) bool {
	// Once a command is refused many times over, asking git about each further file is not worth the wait.
	if !script.Known(content) || len(j.findings) > maxQuoted {
		return false
	}
	committed, _ := t.atHead(ctx) // A git that fails excuses nothing.
	return same(committed, cleanText([]byte(content))) && !t.isLocked()
}

// insertedDirectives looks through the known parts of a Go file's content for opt-outs that it lacks now.
func (j *commandJudge) insertedDirectives(t target, content string) {
	present, _ := t.onDisk() // What cannot be read has none.
	for line := range strings.Lines(strings.ReplaceAll(content, script.Unknown, "\n")) {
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
