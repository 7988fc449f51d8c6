package interpret

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// expectation is an error that the test must end with.
type expectation struct {
	class, text *term.Term
	site        fact.Site
	// given holds the conditions under which the test's own code states it, and dead is set if that code never runs.
	given []fact.Guard
	dead  fact.Site
}

// expectErrors checks, once the body of a test has made the checks since first, how it ends.
func (rec *recorder) expectErrors(first int) {
	for _, e := range rec.run.expected {
		own := lists.Without(e.given, func(g fact.Guard) bool { return slices.Contains(rec.guards, g) })
		if e.dead.IsZero() {
			rec.tolerate(e, own, rec.out.Checks[first:])
		}
		given, start := slices.Concat(rec.guards, own), len(rec.out.Checks)
		if rec.checkGiven(rec.throws(rec.last, e.class), given, e.site); e.text.Kind != term.Null {
			verb := term.Contains
			if e.text.Is(term.OpRegexp) {
				verb = term.Matches
			}
			rec.checkGiven(term.Relate(verb, term.MemberOf(thrownBy(rec.last), "message"), e.text), given, e.site)
		}
		if !e.dead.IsZero() {
			disable(rec.out.Checks[start:], fact.Unreachable, e.dead, true)
		}
	}
}

// tolerate weakens the checks whose failure an expected error would pass for, under its conditions.
func (rec *recorder) tolerate(e expectation, conditions []fact.Guard, checks []*fact.Check) {
	for _, check := range checks {
		// The call that is to raise the error is no assertion, whatever its name.
		atom := fact.AtomOf(check.Claim)
		check.Implied = check.Implied || atom.Verb == term.Runs && atom.Subject == rec.last && !rec.catchesFailures(e.class)
	}
	isBroad := rec.table.Has("broad-errors", e.class.Text) || rec.table.Has("base-errors", e.class.Text)
	switch {
	case e.class.Kind == term.Null || !rec.catchesFailures(e.class) || isBroad && (!rec.typed || e.text.Kind != term.Null):
	case len(conditions) == 0:
		disable(checks, fact.Swallowed, e.site, !isBroad)
	default:
		unmet := make([]*term.Term, len(conditions))
		for i, g := range conditions {
			unmet[i] = term.Not(g.Condition)
		}
		restrict(checks, term.Apply(term.OpOr, unmet...), e.site)
	}
}
