package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

var parentFolder = term.Text("..")

// samePlace reports whether two inputs spell one path in the file system, as
// os.path.dirname(f) + "/a/b" and Path(f).parent / "a" / "b" do. That is known of two paths that
// start at one place.
func (r *reasoner) samePlace(now, then *term.Term) (same, known bool) {
	if !r.inInput {
		// How a result is spelled may be the very thing that is checked.
		return false, false
	}
	a, b := r.placeOf(now), r.placeOf(then)
	isWhole := func(p place) bool { return !p.isPath && len(p.parts) == 1 && p.parts[0].Kind != term.String }
	if !a.isPath && !b.isPath || isWhole(a) || isWhole(b) {
		return false, false
	}
	same = slices.EqualFunc(a.parts, b.parts, term.Same)
	return same, same || a.isPath && b.isPath && term.Same(a.parts[0], b.parts[0]) && a.parts[0].Kind != term.Ambient
}

// place is a term read as a path.
type place struct {
	parts  []*term.Term
	isPath bool
}

func (r *reasoner) placeOf(t *term.Term) place {
	p, ok := r.m.places[t.Hash]
	if !ok {
		if p.parts, p.isPath = r.segments(t, r.table()); r.steps >= 0 {
			r.m.places[t.Hash] = p
		}
	}
	return p
}

// segments takes a path apart. isPath says whether it was built by a function for paths.
func (r *reasoner) segments(t *term.Term, table *framework.Table) (parts []*term.Term, isPath bool) {
	name, operands := pathOperation(t)
	isText := t.Is(term.OpConcat) || t.Is("+")
	switch r.steps--; {
	case r.steps < 0:
		return []*term.Term{t}, false
	case t.Kind == term.String && t.Text != "":
		for part := range strings.SplitSeq(t.Text, "/") {
			parts = append(parts, term.Text(part))
		}
		return parts, false
	case isText:
		operands = t.Kids
		if slices.ContainsFunc(operands[min(1, len(operands)):], func(piece *term.Term) bool { return piece.Kind != term.String || !strings.HasPrefix(piece.Text, "/") }) {
			return []*term.Term{t}, false
		}
	case t.Is("/") && t.Kids[1].Kind == term.String:
		operands, isPath = t.Kids, true
	case table.Has("path-parents", name) && len(operands) == 1:
		parts, _ = r.segments(operands[0], table)
		return append(parts, parentFolder), true
	case table.Has("paths", name) && len(operands) > 0:
		isPath = true
	default:
		return []*term.Term{t}, false
	}
	for i, operand := range operands {
		more, isInner := r.segments(operand, table)
		if i > 0 && isText {
			// The slash that joins two texts is no root.
			more = more[1:]
		}
		parts, isPath = append(parts, more...), isPath || isInner
	}
	return parts, isPath
}

// pathOperation returns the name by which a table knows a call or a read, and what that works on.
func pathOperation(t *term.Term) (name string, operands []*term.Term) {
	switch {
	case t.Kind == term.Member:
		return "." + t.Text, t.Kids
	case t.Kind == term.Call && t.Kids[0].Kind == term.Member:
		return "." + t.Callee(), slices.Concat(t.Kids[0].Kids, t.Kids[1:])
	case t.Kind == term.Call:
		return t.Kids[0].Path, t.Kids[1:]
	}
	return "", nil
}
