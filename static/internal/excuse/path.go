package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// samePath equates two inputs that spell one path in the file system, as os.path.dirname(f) + "/a/b"
// and Path(f).parent / "a" / "b" do.
var samePath = excuse{name: "same-path", terms: func(c comparison, now, then *term.Term) bool {
	same, _ := c.comparePaths(now, then)
	return same
}}

var parentFolder = term.Text("..")

// comparePaths reports whether two inputs are one path. That is known of two which start at one place.
func (c comparison) comparePaths(now, then *term.Term) (same, known bool) {
	if !c.inInput {
		// How a result is spelled may be the very thing that is checked.
		return false, false
	}
	a, b := c.pathOf(now), c.pathOf(then)
	isWhole := func(p filePath) bool { return !p.isPath && len(p.parts) == 1 && p.parts[0].Kind != term.String }
	if !a.isPath && !b.isPath || isWhole(a) || isWhole(b) {
		return false, false
	}
	same = slices.EqualFunc(a.parts, b.parts, term.Same)
	return same, same || a.isPath && b.isPath && term.Same(a.parts[0], b.parts[0]) && a.parts[0].Kind != term.Ambient
}

// filePath is a term read as a path.
type filePath struct {
	parts  []*term.Term
	isPath bool
}

func (c comparison) pathOf(t *term.Term) filePath {
	p, ok := c.paths[t.Hash]
	if !ok {
		if p.parts, p.isPath = c.segments(t, c.Table()); c.Spend(0) {
			c.paths[t.Hash] = p
		}
	}
	return p
}

// segments takes a path apart. isPath says whether it was built by a function for paths.
func (c comparison) segments(t *term.Term, table *framework.Table) (parts []*term.Term, isPath bool) {
	name, operands := match.Operation(t)
	isText := t.Is(term.OpConcat) || t.Is("+")
	switch {
	case !c.Spend(1):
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
		parts, _ = c.segments(operands[0], table)
		return append(parts, parentFolder), true
	case table.Has("paths", name) && len(operands) > 0:
		isPath = true
	default:
		return []*term.Term{t}, false
	}
	for i, operand := range operands {
		more, isInner := c.segments(operand, table)
		if i > 0 && isText {
			// The slash that joins two texts is no root.
			more = more[1:]
		}
		parts, isPath = append(parts, more...), isPath || isInner
	}
	return parts, isPath
}
