package overfit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/term"
)

func isIdentifier(t *term.Term) bool { return t.Kind == term.Name || t.Kind == term.Member }

// isSymbol reports whether a term names a value that is declared elsewhere, such as Color.RED or ErrClosed.
func isSymbol(t *term.Term) bool {
	switch t.Kind {
	case term.Name:
		return !t.Has(term.Local) && (isCapitalized(t.Text) || t.Text == "undefined")
	case term.Member:
		owner := t.Kids[0]
		return isCapitalized(t.Text) && owner.Kind == term.Name && !owner.Has(term.Local) || isSymbol(owner) || owner.Text == "<inferred>"
	}
	return false
}

// isConstant reports whether a term is written out: literals and symbols, and what is built from them alone.
func isConstant(t *term.Term) bool { return t.Has(term.Literal) || isConstantTo(t, deepestValue) }

// deepestValue bounds the walks over a term, whose parts are shared and so can be vast as a tree.
const deepestValue = 6

func isConstantTo(t *term.Term, depth int) bool {
	allConstant := func(kids []*term.Term) bool {
		return depth > 0 && lists.All(kids, func(kid *term.Term) bool { return isConstantTo(kid, depth-1) })
	}
	switch {
	case t.IsScalar() || isSymbol(t):
		return true
	case t.IsContainer() || t.Kind == term.Pair || t.Is(term.OpRaise):
		return allConstant(t.Kids)
	case t.Kind == term.Call:
		owner := t.Owner()
		if owner != nil && (owner.Kind != term.Name || owner.Has(term.Local)) {
			return allConstant(append([]*term.Term{owner}, t.Kids[1:]...))
		}
		return len(t.Kids) > 1 && allConstant(t.Kids[1:])
	}
	return false
}

// written lists the literals and symbols that a value is made of, in order. It leaves out keys, and what
// is only an operand of a computation.
func written(t *term.Term) (found []*term.Term) {
	const most = 400
	var visit func(t *term.Term, depth int)
	visit = func(t *term.Term, depth int) {
		var parts []*term.Term
		switch {
		case depth == 0 || len(found) == most:
		case t.IsScalar() || isSymbol(t):
			found = append(found, t)
		case t.Kind == term.Pair || t.Is(term.OpChoice):
			parts = t.Kids[1:]
		case t.IsContainer() || t.Is(term.OpRaise):
			parts = t.Kids
		case t.Kind == term.Call:
			if owner := t.Owner(); owner != nil && !isIdentifier(owner) {
				parts = []*term.Term{owner}
			}
			for _, argument := range t.Kids[1:] {
				if argument.Kind == term.Pair || argument.IsContainer() || isCapitalized(t.Callee()) && t.Owner() == nil || len(t.Kids) == 2 || isConstant(t) {
					parts = append(parts, argument)
				}
			}
		}
		for _, part := range parts {
			visit(part, depth-1)
		}
	}
	visit(t, 2*deepestValue)
	return found
}

// numberOf also reads a number that is written as text, as decimal types take it.
func numberOf(t *term.Term) (float64, bool) {
	if t.Kind != term.Number && t.Kind != term.String {
		return 0, false
	}
	f, err := strconv.ParseFloat(t.Text, 64)
	return f, err == nil && !math.IsInf(f, 0) && !math.IsNaN(f)
}

// isSame compares two literals or symbols.
func isSame(a, b *term.Term) bool {
	if a.Kind != b.Kind && a.IsScalar() && b.IsScalar() {
		x, okA := numberOf(a)
		y, okB := numberOf(b)
		return okA && okB && x == y
	}
	if a.IsScalar() != b.IsScalar() {
		// The code's side knows the constant's value, and the test's side only its name.
		return a.IsScalar() && a.Path == b.Text || b.IsScalar() && b.Path == a.Text
	}
	return a.Text == b.Text
}

func isAmong(value *term.Term, values []*term.Term) bool {
	return slices.ContainsFunc(values, func(other *term.Term) bool { return isSame(value, other) })
}

func areAmong(some, values []*term.Term) bool {
	return lists.All(some, func(value *term.Term) bool { return isAmong(value, values) })
}

// isTelling reports whether two places are unlikely to have a literal in common by chance.
func isTelling(t *term.Term) bool {
	if f, isNumber := t.Float(); isNumber {
		return f != 0 && math.Abs(f) != 1
	}
	return t.Kind == term.String && strings.TrimSpace(t.Text) != ""
}

func telling(values []*term.Term) []*term.Term {
	return lists.Without(values, func(t *term.Term) bool { return !isTelling(t) })
}

// hasNumber reports whether some values have a number other than 0, 1 and -1.
func hasNumber(values []*term.Term) bool {
	return slices.ContainsFunc(values, func(t *term.Term) bool { return t.Kind == term.Number && isTelling(t) })
}

var failureWords = vocabulary("err error errors errorf exception panic failure reject")

// isFailure reports whether a result is an error, thrown or returned.
func isFailure(t *term.Term) bool {
	switch {
	case t.Is(term.OpRaise):
		return true
	case t.Kind == term.List && len(t.Kids) > 0:
		return isFailure(t.Kids[len(t.Kids)-1])
	case t.Kind == term.Call:
		callee := t.Kids[0]
		return failureWords.hasWordOf(callee.Text) || callee.Kind == term.Member && failureWords.has(callee.Kids[0].Text)
	}
	return isIdentifier(t) && failureWords.hasWordOf(t.Text)
}

// hashOf gives some values one hash, whatever their order.
func hashOf(values []*term.Term) (hash uint64) {
	for _, value := range values {
		hash += term.HashText(value.Text) | 1
	}
	return hash
}
