package edits

import (
	"bytes"
	"context"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// side is a part of a file that holds conflict markers.
type side int

const (
	undisputed side = iota
	ours
	ancestor
	theirs
)

// inConflict asks git too, or the agent could write markers with a side of its choice.
func inConflict(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change) bool {
	marked := lists.Filter(changes, func(c *workspace.Change) bool {
		return bytes.Contains(c.Before, []byte("<<<<<<< ")) || bytes.Contains(c.Before, []byte(">>>>>>> "))
	})
	if len(marked) == 0 || !w.InGit() {
		return false
	}
	unmerged, err := w.Repo.Run(ctx, append([]string{"ls-files", "--unmerged", "--"}, workspace.Paths(marked)...)...)
	return err == nil && len(unmerged) > 0
}

// compareResolution wants the resolution of a merge conflict to keep all that one side checks, and
// to remove no check of the other.
func compareResolution(w *workspace.Workspace, changes []*workspace.Change) []report.Finding {
	lostFrom := func(s side) []report.Finding {
		before, after := contents{}, contents{}
		for _, c := range changes {
			before[c.Path], after[c.Path] = oneSide(c.Before, s), oneSide(c.After, s)
		}
		return comparer{Workspace: w}.compare(before, after)
	}
	fromOurs, fromTheirs := lostFrom(ours), lostFrom(theirs)
	both := append(without(fromTheirs, fromOurs), fromOurs...)
	if finding.HasError(fromOurs) && finding.HasError(fromTheirs) {
		return both
	}
	return lists.Filter(both, finding.IsRemoval)
}

// oneSide resolves every conflict in favour of one side.
func oneSide(content []byte, kept side) []byte {
	if content == nil {
		return nil
	}
	text, in := []byte{}, undisputed
	for line := range bytes.Lines(content) {
		switch mark := string(line[:min(len(line), 7)]); {
		case mark == "<<<<<<<":
			in = ours
		case mark == "|||||||" && in == ours:
			in = ancestor
		case mark == "=======" && in != undisputed:
			in = theirs
		case string(line) == "=======\n": // An edit that removed only the opening marker leaves this behind.
		case mark == ">>>>>>>":
			in = undisputed
		case in == undisputed || in == kept:
			text = append(text, line...)
		}
	}
	return text
}
