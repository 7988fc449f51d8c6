package excuse

import (
	"math"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// margin lets one framework's default margin stand for another's, and a margin for the rounding that is as wide.
var margin = excuse{name: "margin", atoms: func(c comparison, a, b fact.Atom) bool {
	if a.Not || b.Not {
		return false
	}
	a, b = asNear(a), asNear(b)
	if b.Verb != term.Near || !c.same(a.Subject, b.Subject) || !c.same(a.Expected, b.Expected) {
		return false
	}
	if a.Verb != term.Near {
		return match.IsEquality(a) && a.Verb != term.Loose
	}
	// Frameworks round their margins differently.
	const slack = 1.000001
	now, knownNow := a.Term.Margin()
	then, knownThen := b.Term.Margin()
	return a.Term.HasUsualMargin() && b.Term.HasUsualMargin() || knownNow && knownThen && now <= then*slack
}}

// asNear restates an equality of a rounded value, or of a rounded difference with zero. It returns any other claim.
func asNear(a fact.Atom) fact.Atom {
	value, places, ok := rounded(a.Subject)
	if !ok || !match.IsEquality(a) {
		return a
	}
	expected := a.Expected
	if inner, alike, ok := rounded(expected); ok && alike == places {
		expected = inner
	}
	difference := value
	if value.Is(term.OpAbs) {
		difference = value.Kids[0]
	}
	if expected.IsZero() && difference.Is("-") && len(difference.Kids) == 2 {
		value, expected = difference.Kids[0], difference.Kids[1]
	}
	return fact.AtomOf(term.Relate(term.Near, value, expected, term.Float(math.Pow10(-places)/2), term.Nil))
}

// rounded takes apart round(value, places) and value.round(places).
func rounded(t *term.Term) (value *term.Term, places int, ok bool) {
	if !strings.EqualFold(t.Callee(), "round") {
		return nil, 0, false
	}
	operands := t.Kids[1:]
	if owner := t.Owner(); owner != nil {
		operands = append([]*term.Term{owner}, operands...)
	}
	if len(operands) != 2 {
		return nil, 0, false
	}
	places, ok = operands[1].Int()
	return operands[0], places, ok
}
