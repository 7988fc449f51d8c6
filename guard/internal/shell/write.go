package shell

import (
	"bytes"
	"context"
	"os"
	"path"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/directive"
)

func (j *judge) write(ctx context.Context, write script.Write) {
	if !script.Known(write.Path) {
		return
	}
	t := j.locateFile(write.Path)
	known, wasMoved := script.Known(write.Content), j.movedIn[write.Path]
	j.written[write.Path], j.movedIn[write.Path] = true, false
	switch role := t.Role(); {
	case j.isScratch(t):
	case role == workspace.GuardFile:
		j.refuseOwnFile(t, "writes")
	case !known && isFolderOfTests(t):
		// Which of its files are meant cannot be told, as when a folder that does not exist yet is copied over it.
		for _, file := range j.filesIn(ctx, t) {
			if inside := t.Workspace.File(file.path); inside.IsTestOrSnapshot() && j.protects(ctx, inside) {
				j.refuseTest(inside, "may change")
			}
		}
	case t.IsTestOrSnapshot():
		j.writeTest(ctx, t, write)
	case role == workspace.HostSettings && !known:
		if selfprotect.InstallsHooks(t) || j.mentionsHooks() {
			j.add(finding.New(finding.RuleSelfProtection, t.Path, "this file can turn Guardian off, and what the command makes of it cannot be told",
				"Change it with your edit tool, so that the change can be judged."))
		}
	case role != workspace.Unprotected && known:
		j.edits = append(j.edits, hook.Write(write.Path, write.Content))
	case !selfprotect.TakesDirectives(t.Path) || wasMoved || !strings.Contains(write.Content, "guardian:"):
	case known:
		j.edits = append(j.edits, hook.Write(write.Path, write.Content))
	default:
		j.insertedDirectives(t, write.Content)
	}
}

// isFolderOfTests reports a folder in which any source file would be a test or a snapshot.
func isFolderOfTests(t workspace.File) bool {
	if !t.Workspace.File(path.Join(t.Path, "any.js")).IsTestOrSnapshot() {
		return false
	}
	info, err := os.Stat(t.Abs())
	return err == nil && info.IsDir()
}

func (j *judge) mentionsHooks() bool {
	text := strings.ToLower(j.text)
	return strings.Contains(text, "hook") || strings.Contains(text, "guardian") || strings.Contains(text, "plugin")
}

func (j *judge) writeTest(ctx context.Context, t workspace.File, write script.Write) {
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
	} else if !workspace.Exists(t.Abs()) && !write.Guessed && isCommitted(ctx, t) && !t.Allowed(nil) {
		j.refuseTest(t, "replaces")
	}
}

// returnsToHead reports whether the content is what is committed.
func (j *judge) returnsToHead(ctx context.Context, t workspace.File, content string) bool {
	// Once a command is refused many times over, asking git about each further file is not worth the wait.
	if !script.Known(content) || len(j.findings) > finding.MaxQuoted {
		return false
	}
	committed, _ := t.AtHead(ctx) // A git that fails excuses nothing.
	return workspace.Same(committed, workspace.CleanText([]byte(content))) && !t.IsLocked()
}

// insertedDirectives looks through the known parts of a Go file's content for opt-outs that it lacks now.
func (j *judge) insertedDirectives(t workspace.File, content string) {
	present, _ := t.OnDisk() // What cannot be read has none.
	for line := range strings.Lines(strings.ReplaceAll(content, script.Unknown, "\n")) {
		before, rest, _ := strings.Cut(strings.TrimSpace(line), "guardian:")
		if !strings.HasSuffix(strings.TrimSpace(before), "//") || bytes.Contains(present, []byte("guardian:"+rest)) {
			continue
		}
		word := rest[:strings.IndexFunc(rest+" ", func(c rune) bool { return c < 'a' || c > 'z' })]
		if d, ok := directive.Parse("// guardian:" + word); ok && d.Kind != directive.Hot {
			j.add(selfprotect.AddedDirectives(t.Path, nil, []byte("// guardian:"+word+"\n"))...)
			j.findings[len(j.findings)-1].Line = 0
		}
	}
}
