package interpret

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// rulesOutFailures reports whether a handler demands a class, or a message, that a failed check does not have.
func (in *interpreter) rulesOutFailures(checks []*fact.Check, call *term.Term, guarded []*fact.Check) bool {
	return slices.ContainsFunc(checks, func(check *fact.Check) bool {
		atom := fact.AtomOf(check.Claim)
		name := atom.Expected.Text
		switch {
		case check.State != fact.Live || len(check.Given) > len(in.guards)+1 || atom.Not:
			return false
		case atom.Verb == term.Throws:
			return term.Same(atom.Subject, raiser(call)) && !in.catchesFailures(atom.Expected) && !in.table.Has("broad-errors", name) && !strings.Contains(name, "Assert")
		}
		isTelling := atom.Verb.Strictness() > 0 || isOwnWording(name)
		saysIt := func(g *fact.Check) bool { return !g.Implied && strings.Contains(g.Site.Text(), name) }
		return isTelling && atom.Expected.Kind == term.String && term.Same(atom.Subject, term.MemberOf(thrownBy(call), "message")) &&
			!slices.ContainsFunc(guarded, saysIt)
	})
}

// isOwnWording reports whether part of a message is plain words, and none that a failed check would say.
func isOwnWording(part string) bool {
	words := strings.Fields(strings.ToLower(part))
	return len(words) > 2 && !strings.ContainsAny(part, "|*?") && !slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "expect") || strings.HasPrefix(word, "assert") || slices.Contains([]string{"to", "should", "equal"}, word)
	})
}

// handsBack reports whether a handler gives the error to a function that its own caller supplied
// for that, as the second one of a promise's executor is.
func handsBack(checks []*fact.Check, call *term.Term) bool {
	reject := term.New(term.Op, term.OpArgument, term.Int(1))
	return slices.ContainsFunc(checks, func(check *fact.Check) bool {
		made := fact.AtomOf(check.Claim).Subject
		return made.Kind == term.Call && len(made.Kids) == 2 && term.Same(made.Kids[0], reject) && term.Same(made.Kids[1], thrownBy(call))
	})
}

// caught is the checks that a handler keeps from failing, and the call that it guards.
type caught struct {
	call   *term.Term
	checks []*fact.Check
	// keeper is the object to which the handler gives the error, or zero.
	keeper uint32
}

func keeperOf(handled []*fact.Check, call *term.Term) uint32 {
	for _, check := range handled {
		if made := fact.AtomOf(check.Claim).Subject; made.Kind == term.Call && made.Owner() != nil && term.Same(made.Kids[len(made.Kids)-1], thrownBy(call)) {
			return made.Owner().Object
		}
	}
	return 0
}

// isEmptied reports whether a claim says that an object holds nothing.
func isEmptied(claim fact.Atom, object uint32) bool {
	return object != 0 && !claim.Not && claim.Verb.Strictness() > 0 && claim.Expected.IsZero() &&
		slices.ContainsFunc(slices.Collect(claim.Subject.Spine()), func(link *term.Term) bool { return link.Object == object })
}

// revive gives caught checks their power back once the test asserts that nothing was caught.
func (in *interpreter) revive(by *fact.Check) {
	atom := fact.AtomOf(by.Claim)
	for _, c := range in.run.caught {
		returns := atom.Verb == term.Runs && term.Same(unawaited(c.call), atom.Subject)
		if by.State != fact.Live || !returns && !isEmptied(atom, c.keeper) {
			continue
		}
		for _, check := range c.checks {
			check.State, check.Cause, check.Blatant = fact.Live, fact.Site{}, false
		}
		by.Implied = returns
	}
}

// reported returns the error of a call that hands it to a callback. Getting past such a call shows nothing.
func (in *interpreter) reported(call *term.Term, site fact.Site) *term.Term {
	for _, check := range slices.Backward(in.out.Checks) {
		if check.Case != in.run.of {
			break
		}
		if check.Implied && term.Same(fact.AtomOf(check.Claim).Subject, raiser(call)) {
			disable([]*fact.Check{check}, fact.Swallowed, site, false)
		}
	}
	return thrownBy(call)
}
