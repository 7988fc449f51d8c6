package excuse

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// strictEquality lets == and != become === and !== in a value or a callback, and in a claim that two values differ.
var strictEquality = excuse{
	name: "strict-equality",
	terms: func(c comparison, now, then *term.Term) bool {
		return now.Kind == term.Relation && then.Kind == term.Relation && term.Verb(then.Text) == term.Loose && term.Verb(now.Text).Strictness() > 0 &&
			slices.EqualFunc(now.Kids, then.Kids, c.same)
	},
	atoms: func(c comparison, a, b fact.Atom) bool {
		// Equal values may still be two objects.
		return a.Not && b.Not && match.IsEquality(a) && match.IsEquality(b) && (a.Verb != term.Identical || b.Verb == term.Loose) &&
			c.same(a.Subject, b.Subject) && c.same(a.Expected, b.Expected)
	},
}
