package interpret

import (
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// unary applies a prefix operator. Where any value is true or false, !!x is not x but its truth.
func (lang *dialect) unary(n *syntax.Node, x *term.Term) *term.Term {
	value := term.Apply(n.Text, x)
	if !lang.typed && n.Text == term.OpNot && n.X != nil && n.X.Kind == syntax.Unary && n.X.Text == term.OpNot {
		return term.Coerced(value)
	}
	return value
}

// quotient divides two numbers where the result is sure not to be rounded. Otherwise it returns nil.
func (lang *dialect) quotient(n *syntax.Node, x, y *term.Term, sc *scope) *term.Term {
	if n.Text != "/" || sc.line != nil || !x.Has(term.Fixed) || !y.Has(term.Fixed) {
		return nil
	}
	hasPoint := func(operand *syntax.Node) bool {
		return operand.Kind == syntax.Number && strings.Contains(sc.module.Text(operand), ".")
	}
	a, okA := x.Float()
	b, okB := y.Float()
	const exact = 1 << 53
	if !okA || !okB || b == 0 || max(a, -a, b, -b) >= exact || !lang.realDivision && !hasPoint(n.X) && !hasPoint(n.Y) {
		return nil
	}
	return term.Float(a / b)
}

// typeTest decides a case of Go's type switch on a value that is written out. Where the type may be
// an interface, it returns nil.
func (lang *dialect) typeTest(operator string, x, kind *term.Term) *term.Term {
	own, isOwn := kind.Ref.(*class)
	switch {
	case operator != "instanceof" || !lang.results:
	case x.Kind == term.Record && x.Text == kind.Text:
		return term.True
	case isOwn && len(own.fields) > 0 && (x.Kind == term.Record && x.Text != "" || x.Kind == term.Null && !x.Has(term.Open)):
		return term.False
	}
	return nil
}
