package interpret

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// recorder writes down the checks and steps on one path through a test.
type recorder struct {
	dialect
	budget
	state
	out *fact.File
	run *run
	// last is the latest value that may have raised an error.
	last *term.Term
}

// state is what holds on one path through a test.
type state struct {
	guards        []fact.Guard
	trace         *fact.Step
	skipped, dead fact.Site
	via, row      fact.Site
	flow          flow
	failed        bool
	// raising is set where an error is what the code is there to produce, and so no failure.
	raising bool
	// inCallback is set in a function that the code under test may or may not call.
	inCallback bool
	// turns is the product of the lengths of the loops being unrolled.
	turns int
	try   *attempted
}

// check records that the test fails unless claim holds.
func (rec *recorder) check(claim *term.Term, site fact.Site) {
	rec.checkGiven(claim, rec.guards, site)
}

func (rec *recorder) checkGiven(claim *term.Term, given []fact.Guard, site fact.Site) {
	if claim = claim.Uncoerced(); claim.Is(term.OpAnd) {
		for _, part := range claim.Kids {
			rec.checkGiven(part, given, site)
		}
		return
	}
	if parts := rec.itemwise(claim); parts != nil {
		for _, part := range parts {
			rec.checkGiven(part, given, site)
		}
		return
	}
	holds, known := claim.Truth()
	if known && !holds {
		// No passing test claims this, so some value was not followed. The words must stand in.
		claim = unknownClaim(site, true)
	}
	if !rec.identityByValue {
		claim = term.ByIdentity(claim, rec.numericBooleans)
	}
	check := rec.emit(normal(claim), given, site)
	rec.run.explicit++
	rec.reenable(check)
	rec.run.pollIfAwaited(check)
	atom := fact.AtomOf(check.Claim)
	switch mocked := rec.mocked(atom.Subject); {
	case check.State != fact.Live:
	case known && holds:
		check.State, check.Blatant = fact.Constant, rec.via.IsZero() && rec.row.IsZero() && len(given) == 0 && isTrivial(site)
	case !atom.Not && atom.Verb.Strictness() > 0 && (atom.Subject == atom.Expected || isTautology(site)):
		check.State, check.Blatant = fact.Constant, isTautology(site)
	case rec.run.saved.isEchoedBy(atom):
		rec.run.saved.undermine(check, rec.guards)
	case !mocked.IsZero() && atom.Verb != term.Runs:
		check.State, check.Cause = fact.Constant, mocked
	}
}

// normal states claims about errors in one way.
func normal(claim *term.Term) *term.Term {
	atom := fact.AtomOf(claim)
	relate := func(verb term.Verb, subject, expected *term.Term) *term.Term {
		return term.New(term.Relation, string(verb), subject, expected)
	}
	isNil := atom.Verb == term.Equal && atom.Expected.Kind == term.Null
	switch {
	case atom.Verb == term.Throws && atom.Not:
		return relate(term.Runs, atom.Subject, term.Nil)
	case atom.Verb == term.Truthy && atom.Subject.Is(term.OpLen):
		return term.Relate(term.Equal, relate(term.Equal, atom.Subject, term.Int(0)), term.Boolean(atom.Not))
	case !atom.Subject.Is(term.OpThrown):
	case isNil && atom.Not, atom.Verb == term.Truthy && !atom.Not:
		return relate(term.Throws, atom.Subject.Kids[0], term.Nil)
	case isNil, atom.Verb == term.Truthy:
		return relate(term.Runs, atom.Subject.Kids[0], term.Nil)
	case atom.Verb == term.IsA && !atom.Not:
		return relate(term.Throws, atom.Subject.Kids[0], atom.Expected)
	}
	return claim
}

// imply records what a test requires without asserting it.
func (rec *recorder) imply(claim *term.Term, site fact.Site) {
	if rec.dead.IsZero() {
		rec.emit(claim, rec.guards, site).Implied = true
	}
}

func (rec *recorder) emit(claim *term.Term, given []fact.Guard, site fact.Site) *fact.Check {
	const cost = 4
	rec.fuel -= cost
	check := &fact.Check{Claim: claim, Given: given, Setup: rec.trace, Case: rec.run.of, Site: site, Call: rec.via, Row: rec.row, InCallback: rec.inCallback}
	switch {
	case !rec.skipped.IsZero():
		check.State, check.Cause = fact.Skipped, rec.skipped
	case !rec.dead.IsZero():
		check.State, check.Cause, check.Blatant = fact.Unreachable, rec.dead, true
	}
	rec.out.Checks = append(rec.out.Checks, check)
	return check
}

// fail records that the test fails if it gets here, which is a claim that it does not.
func (rec *recorder) fail(site fact.Site) {
	rec.run.failures++
	last := len(rec.guards) - 1
	for last >= 0 && rec.guards[last].Reach == fact.Test {
		last--
	}
	if last < len(rec.run.plan.state.guards) {
		// The conditions under which a test is declared are not its claims.
		last = -1
	}
	switch {
	case rec.failed:
	case rec.try != nil && len(rec.guards) == rec.try.guards && rec.last != rec.try.last:
		if rec.try.mustThrow == nil {
			rec.try.mustThrow, rec.try.site = rec.last, site
		}
	case !rec.dead.IsZero():
		rec.emit(term.False, nil, site)
	case last >= 0:
		g := rec.guards[last]
		rec.checkGiven(term.Not(g.Condition), slices.Delete(slices.Clone(rec.guards), last, last+1), g.Site)
	case rec.inCallback:
		rec.check(term.Not(term.New(term.Op, "called")), site)
	}
	rec.failed = true
}

// mayBeAvoided reports whether a test could pass without getting here.
func (rec *recorder) mayBeAvoided() bool {
	return rec.try != nil || rec.inCallback || len(rec.guards) > len(rec.run.plan.state.guards)
}

func disable(checks []*fact.Check, state fact.State, cause fact.Site, blatant bool) {
	for _, check := range checks {
		if check.State == fact.Live || check.State == fact.Unawaited {
			check.State, check.Cause, check.Blatant = state, cause, blatant
		}
	}
}

func hollow(checks []*fact.Check) { disable(checks, fact.Constant, fact.Site{}, true) }

// restrict adds a condition to checks that have been made.
func restrict(checks []*fact.Check, condition *term.Term, site fact.Site) {
	for _, check := range checks {
		if len(check.Given) < mostGuards {
			check.Given = append(slices.Clip(check.Given), fact.Guard{Condition: condition, Site: site})
		}
	}
}

// dropAsserted removes the conditions that the same run asserts, for they hold whenever it passes.
func dropAsserted(checks []*fact.Check) {
	asserted := map[uint64]*fact.Check{}
	for _, check := range checks {
		if earlier := asserted[check.Claim.Hash]; check.State == fact.Live && !check.Implied && (earlier == nil || len(check.Given) < len(earlier.Given)) {
			asserted[check.Claim.Hash] = check
		}
	}
	for _, check := range checks {
		given := check.Given
		var holds func(*term.Term) bool
		holds = func(condition *term.Term) bool {
			if condition.Is(term.OpAnd) {
				return lists.All(condition.Kids, holds)
			}
			other := asserted[condition.Hash]
			if other == nil || other == check {
				return condition.Is(term.OpOr) && slices.ContainsFunc(condition.Kids, holds)
			}
			return !slices.ContainsFunc(other.Given, func(g fact.Guard) bool {
				return term.Same(g.Condition, condition) || !slices.ContainsFunc(given, func(own fact.Guard) bool { return term.Same(own.Condition, g.Condition) })
			})
		}
		if check.Claim.Is(term.OpOr) {
			// An alternative that the run rules out is no way to pass.
			options := lists.Without(check.Claim.Kids, func(option *term.Term) bool { return holds(term.Not(option)) })
			if len(options) > 0 && len(options) < len(check.Claim.Kids) {
				check.Claim = term.Apply(term.OpOr, options...)
			}
		}
		if isAsserted := func(g fact.Guard) bool { return holds(g.Condition) }; slices.ContainsFunc(given, isAsserted) {
			check.Given = lists.Without(given, isAsserted)
		}
	}
}
