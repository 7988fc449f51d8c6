package guard

import (
	"bytes"
	"context"
	"slices"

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

// resolvesConflict reports whether the drafts settle a merge conflict without loss: they keep all
// that one side checks, and differ from the other only where the two sides disagreed.
func (w *workspace) resolvesConflict(ctx context.Context, drafts []*draft) bool {
	marked := only(drafts, func(d *draft) bool { return bytes.Contains(d.before, []byte("<<<<<<< ")) })
	if len(marked) == 0 || !w.inGit() {
		return false
	}
	if unmerged, _ := w.repo.Run(ctx, append([]string{"ls-files", "--unmerged", "--"}, pathsOf(marked)...)...); len(unmerged) == 0 {
		return false
	}
	lostFrom := func(s side) []report.Finding {
		before, after := versions(drafts)
		for _, d := range marked {
			before[d.path], after[d.path] = oneSide(d.before, s), oneSide(d.after, s)
		}
		return only(w.compare(before, after, nil), isError)
	}
	fromOurs, fromTheirs := lostFrom(ours), lostFrom(theirs)
	return (len(fromOurs) == 0 || len(fromTheirs) == 0) && !slices.ContainsFunc(append(fromOurs, fromTheirs...), isRemoval)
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
		case mark == ">>>>>>>":
			in = undisputed
		case in == undisputed || in == kept:
			text = append(text, line...)
		}
	}
	return text
}
