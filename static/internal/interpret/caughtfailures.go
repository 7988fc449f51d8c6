package interpret

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// rulesOutFailures reports whether a handler demands a class, or a message, that a failed check does not have.
func (rec *recorder) rulesOutFailures(checks []*fact.Check, call *term.Term, guarded []*fact.Check) bool {
	return slices.ContainsFunc(checks, func(check *fact.Check) bool {
		atom := fact.AtomOf(check.Claim)
		name := atom.Expected.Text
		switch {
		case check.State != fact.Live || len(check.Given) > len(rec.guards)+1 || atom.Not:
			return false
		case atom.Verb == term.Throws:
			return term.Same(atom.Subject, raiser(call)) && !rec.catchesFailures(atom.Expected) && !rec.table.Has("broad-errors", name) && !strings.Contains(name, "Assert")
		}
		isTelling := atom.Verb.Strictness() > 0 || isSpecificMessage(name)
		saysIt := func(g *fact.Check) bool { return !g.Implied && strings.Contains(g.Site.Text(), name) }
		return isTelling && atom.Expected.Kind == term.String && term.Same(atom.Subject, term.MemberOf(thrownBy(call), "message")) &&
			!slices.ContainsFunc(guarded, saysIt)
	})
}

// isSpecificMessage reports whether part of a message is plain words, and none that a failed check would say.
func isSpecificMessage(part string) bool {
	return len(strings.Fields(part)) > 2 && !strings.ContainsAny(part, "|*?") && !soundsLikeFailure(part)
}

func soundsLikeFailure(message string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(message)), func(word string) bool {
		return strings.HasPrefix(word, "expect") || strings.HasPrefix(word, "assert") || slices.Contains([]string{"to", "should", "equal"}, word)
	})
}

// rejectionIn finds the call by which a handler gives the error to a function that its own caller
// supplied for that, as the second one of a promise's executor is. It may return nil.
func rejectionIn(checks []*fact.Check, call *term.Term) *fact.Check {
	reject := term.New(term.Op, term.OpArgument, term.Int(1))
	for _, check := range checks {
		if made := fact.AtomOf(check.Claim).Subject; made.Kind == term.Call && len(made.Kids) == 2 && term.Same(made.Kids[0], reject) && term.Same(made.Kids[1], thrownBy(call)) {
			return check
		}
	}
	return nil
}

// caught is the checks that a handler keeps from failing, and the call that it guards.
type caught struct {
	call   *term.Term
	checks []*fact.Check
	// errorSink is the object to which the handler gives the error, or zero.
	errorSink uint32
}

func errorSinkOf(handled []*fact.Check, call *term.Term) uint32 {
	for _, check := range handled {
		if made := fact.AtomOf(check.Claim).Subject; made.Kind == term.Call && made.Owner() != nil && !made.Has(term.Double) && term.Same(made.Kids[len(made.Kids)-1], thrownBy(call)) {
			return made.Owner().Object
		}
	}
	return 0
}

// isEmptied reports whether a check says that an object holds nothing, with no step since to take the errors out.
func isEmptied(check *fact.Check, object uint32) bool {
	if step := check.Setup; step != nil && step.Role != fact.Query && len(step.Term.Kids) == 1 && step.Term.Owner() != nil && step.Term.Owner().Object == object {
		return false
	}
	claim := fact.AtomOf(check.Claim)
	return object != 0 && !claim.Not && claim.Verb.Strictness() > 0 && claim.Expected.IsZero() &&
		lists.Any(claim.Subject.Spine(), func(link *term.Term) bool { return link.Object == object })
}

// reenable lets caught checks count again once the test asserts that nothing was caught.
func (rec *recorder) reenable(by *fact.Check) {
	atom := fact.AtomOf(by.Claim)
	if t := rec.run.tolerated; t.call != nil && !soundsLikeFailure(atom.Expected.Text) && rec.rulesOutFailures([]*fact.Check{by}, t.call, t.checks) {
		// The error has to be another than theirs, so a new test does not hide them.
		for _, check := range t.checks {
			check.Blatant = false
		}
	}
	for _, c := range rec.run.caught {
		returns := atom.Verb == term.Runs && term.Same(unawaited(c.call), atom.Subject)
		if by.State != fact.Live || !returns && !isEmptied(by, c.errorSink) || conditionsOn(by) > conditionsOn(c.checks[0]) {
			continue
		}
		for _, check := range c.checks {
			check.State, check.Cause, check.Blatant = fact.Live, fact.Site{}, false
		}
		by.Implied = returns
	}
}

// conditionsOn counts a check's conditions, but for those on what was raised, as each retry has.
func conditionsOn(check *fact.Check) (n int) {
	for _, g := range check.Given {
		if fact.AtomOf(g.Condition).Verb != term.Throws {
			n++
		}
	}
	return n
}

// reported returns the error of a call that hands it to a callback. Getting past such a call shows nothing.
func (rec *recorder) reported(call *term.Term, site fact.Site) *term.Term {
	for _, check := range slices.Backward(rec.out.Checks) {
		if check.Case != rec.run.of {
			break
		}
		if check.Implied && term.Same(fact.AtomOf(check.Claim).Subject, raiser(call)) {
			disable([]*fact.Check{check}, fact.Swallowed, site, false)
		}
	}
	return thrownBy(call)
}
