package excuse

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// strictEquality lets == and != become === and !== in a value or a callback, and in a claim that two values
// differ, unless one is a literal that values of other types equal.
var strictEquality = excuse{
	name: "strict-equality",
	terms: func(c comparison, now, then *term.Term) bool {
		return now.Kind == term.Relation && then.Kind == term.Relation && term.Verb(then.Text) == term.Loose && term.Verb(now.Text).Strictness() > 0 &&
			(!term.Same(then, fact.AtomOf(c.Old.Claim).Term) || !isCoercible(then.Kids[1])) && slices.EqualFunc(now.Kids, then.Kids, c.same)
	},
	atoms: func(c comparison, a, b fact.Atom) bool {
		// Equal values may still be two objects.
		return a.Not && b.Not && match.IsEquality(a) && match.IsEquality(b) && (a.Verb != term.Identical || b.Verb == term.Loose) &&
			(b.Verb != term.Loose || !isCoercible(b.Expected)) && c.same(a.Subject, b.Subject) && c.same(a.Expected, b.Expected)
	},
}

// isCoercible reports any literal but a text with a letter in it.
func isCoercible(t *term.Term) bool {
	return t.IsScalar() && (t.Kind != term.String || !strings.ContainsFunc(t.Text, unicode.IsLetter))
}
