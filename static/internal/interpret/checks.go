package interpret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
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
		claim = term.ByIdentity(claim)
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

// isMeantToFail reports whether an assertion is false by its very words, as assert False is, and
// not by a value that was followed. Beside the literal there may be a message.
func isMeantToFail(l *line) bool {
	if isTrivial(l.site) {
		return true
	}
	values := lists.Without(l.args, func(arg *term.Term) bool {
		return arg.Kind == term.String || arg.Kind != term.Bool && !arg.Has(term.Literal)
	})
	return l.handle() == nil && len(values) == 1 && slices.ContainsFunc(operandsOf(l.site.Node), func(n *syntax.Node) bool { return n.Kind == syntax.Bool })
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

// isWrittenOut reports whether an expression has no name in it, or is false whatever its names hold.
func isWrittenOut(n *syntax.Node) bool {
	if n != nil && n.Kind == syntax.Binary && n.Text == term.OpAnd {
		return isWrittenOut(n.X) || isWrittenOut(n.Y)
	}
	literal := true
	syntax.Walk(n, func(part *syntax.Node) bool {
		literal = literal && part.Kind != syntax.Name
		return literal
	})
	return literal
}

// operandsOf lists what an assertion is given along its chain of calls, but for a test's handle.
func operandsOf(n *syntax.Node) []*syntax.Node {
	var operands []*syntax.Node
	for ; n != nil && (n.Kind == syntax.Call || n.Kind == syntax.Member); n = n.X {
		for _, operand := range slices.Backward(n.List) {
			if operand != nil && (operand.Kind != syntax.Name || operand.Text != "t") {
				operands = append(operands, operand)
			}
		}
		if n.Kind == syntax.Member && n.X != nil && n.X.Kind != syntax.Call && strings.HasPrefix(strings.ToLower(n.Text), "should") {
			// In x.ShouldBe(0), the subject comes first.
			operands = append(operands, n.X)
			break
		}
	}
	slices.Reverse(operands)
	return operands
}

// isTrivial reports whether an assertion holds nothing but literals.
func isTrivial(site fact.Site) bool {
	operands := operandsOf(site.Node)
	if len(operands) > 1 && operands[0].Kind == syntax.Bool && site.Node.X != nil && strings.HasSuffix(strings.ToLower(site.Node.X.Text), operands[0].Text) {
		// In assertTrue(true, f()), the call is only the message.
		return true
	}
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(n *syntax.Node) bool {
		if n.Kind == syntax.Binary && n.Text == term.OpOr {
			return !isWrittenOut(n.X) && !isWrittenOut(n.Y)
		}
		return !isWrittenOut(n)
	})
}

// isTautology reports whether an assertion compares a variable with itself.
func isTautology(site fact.Site) bool {
	operands := operandsOf(site.Node)
	return len(operands) > 0 && comparesItself(operands[0], site.File) || len(operands) > 1 && sameVariable(operands[0], operands[1], site.File)
}

func comparesItself(n *syntax.Node, file *syntax.File) bool {
	return n != nil && n.Kind == syntax.Binary && strings.HasSuffix(n.Text, "=") && sameVariable(n.X, n.Y, file)
}

func sameVariable(a, b *syntax.Node, file *syntax.File) bool {
	return a != nil && b != nil && (a.Kind == syntax.Name || a.Kind == syntax.Member) && file.Text(a) == file.Text(b) && !strings.Contains(file.Text(a), "(")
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

// markFolded marks the assertions of which nothing is left but a claim that was computed to hold.
// In a helper, a row or a branch, a claim may hold for some values only because it is meant for others.
func markFolded(checks []*fact.Check) {
	// The links of a chain, such as rejects.toThrow(), start at one offset.
	open := map[int]bool{}
	for _, check := range checks {
		if !check.Claim.Has(term.Literal) && !check.Implied && !check.Site.IsZero() {
			open[check.Site.Node.Start] = true
		}
	}
	for _, check := range checks {
		isDirect := !check.Site.IsZero() && check.Call.IsZero() && check.Row.IsZero() && len(check.Given) == 0
		if (check.State == fact.Constant || check.State == fact.Skipped) && check.Claim.Has(term.Literal) && isDirect && !open[check.Site.Node.Start] && !isTrivial(check.Site) {
			check.Folded, check.Claim = check.State == fact.Constant, unknownClaim(check.Site, false)
		}
	}
}

// unknownClaim stands for an assertion by its words, without what a formatter may change. Without
// variables, it also leaves out the names that are not called.
func unknownClaim(site fact.Site, withVariables bool) *term.Term {
	var words []string
	var callee *syntax.Node
	syntax.Walk(site.Node, func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Call:
			callee = n.X
		case n.Kind == syntax.String:
			words = append(words, strconv.Quote(n.Text))
		case n.Text != "" && (withVariables || n.Kind != syntax.Name || n == callee):
			words = append(words, n.Text)
		}
		return true
	})
	return term.New(term.Relation, string(term.Unknown), term.Text(strings.Join(words, " ")), term.Nil)
}
