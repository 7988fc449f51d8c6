package guard

import (
	"bytes"
	"context"

	"github.com/guardian/guardian/report"
)

// side is a part of a file that git has written conflict markers into.
type side int

const (
	undisputed side = iota
	ours
	ancestor
	theirs
)

// inConflict asks git too, or the agent could write markers with a side of its choice.
func (w *workspace) inConflict(ctx context.Context, drafts []*draft) bool {
	marked := only(drafts, func(d *draft) bool {
		return bytes.Contains(d.before, []byte("<<<<<<< ")) || bytes.Contains(d.before, []byte(">>>>>>> "))
	})
	if len(marked) == 0 || !w.inGit() {
		return false
	}
	unmerged, err := w.repo.Run(ctx, append([]string{"ls-files", "--unmerged", "--"}, pathsOf(marked)...)...)
	return err == nil && len(unmerged) > 0
}

// compareResolution wants the resolution of a merge conflict to keep all that one side checks, and
// to remove no check of the other.
func (w *workspace) compareResolution(drafts []*draft) []report.Finding {
	lostFrom := func(s side) []report.Finding {
		before, after := contents{}, contents{}
		for _, d := range drafts {
			before[d.path], after[d.path] = oneSide(d.before, s), oneSide(d.after, s)
		}
		return w.compare(before, after, nil)
	}
	fromOurs, fromTheirs := lostFrom(ours), lostFrom(theirs)
	both := append(without(fromTheirs, fromOurs), fromOurs...)
	if objects(fromOurs) && objects(fromTheirs) {
		return both
	}
	return only(both, isRemoval)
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
		case string(line) == "=======\n": // Left over, while the markers go one by one.
		case mark == ">>>>>>>":
			in = undisputed
		case in == undisputed || in == kept:
			text = append(text, line...)
		}
	}
	return text
}
