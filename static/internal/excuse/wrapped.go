package excuse

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// wrapped lets a test that had to end with an error, as with JUnit 4's expected =, wrap all its calls
// in an assertion: any of them could raise the error before, too.
var wrapped = excuse{name: "wrapped", claims: func(c comparison, now, then *term.Term) bool {
	a, b := fact.AtomOf(now), fact.AtomOf(then)
	if !c.Old.Expecting || a.Verb != term.Throws || b.Verb != term.Throws || !term.Same(a.Expected, b.Expected) || !c.New.Claim.Is(term.OpOr) {
		return false
	}
	for step := range c.Old.Steps(fact.LongestHistory) {
		if term.Same(step.Term, a.Subject) {
			return slices.ContainsFunc(c.New.Claim.Kids, func(option *term.Term) bool { return c.same(fact.AtomOf(option).Subject, b.Subject) })
		}
	}
	return false
}}
