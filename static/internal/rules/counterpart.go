package rules

import (
	"cmp"
	"iter"
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// candidates lists the new checks that may be what became of an old one.
func (e *explainer) candidates(old *fact.Check) []*fact.Check {
	var free []*fact.Check
	for _, found := range []iter.Seq[*fact.Check]{slices.Values(e.onSameRow(old)), e.Matching.Near(old), e.Matching.About(old)} {
		for by := range found {
			if old.Incidental && by.Incidental && e.Matching.Successor(old.Case) != nil && !e.Matching.Succeeds(by.Case, old.Case) {
				// Every test has its own copy of a check in set-up.
				continue
			}
			if !e.Matching.Taken(by) && by.Case.Helper == old.Case.Helper && !e.spent[by] && (old.Incidental || !by.Incidental || term.Same(old.Claim, by.Claim)) && (!by.Implied || isRuns(old) && !by.Incidental) {
				free = append(free, by)
			}
		}
	}
	return free
}

// onSameRow lists the new checks of an old one's test for a row that reads the same. In a long
// table they lie beyond what the matching looks through.
func (e *explainer) onSameRow(old *fact.Check) []*fact.Check {
	const mostChecks = 50
	successor := e.Matching.Successor(old.Case)
	if old.Row.IsZero() || successor == nil {
		return nil
	}
	return e.rows.Get(successor, func() map[uint64][]*fact.Check {
		byRow := map[uint64][]*fact.Check{}
		for _, check := range successor.Checks {
			if row := check.Row.Node.Shape(); !check.Implied && len(byRow[row]) < mostChecks {
				byRow[row] = append(byRow[row], check)
			}
		}
		return byRow
	})[old.Row.Node.Shape()]
}

func isRuns(check *fact.Check) bool { return fact.AtomOf(check.Claim).Verb == term.Runs }

// isIntact reports whether a check is still made in its place, as surely as it was. Then it is lost to its set-up alone.
func (e *explainer) isIntact(by, old *fact.Check) bool {
	return by.State == fact.Live && !by.Implied && by.Timing.Serves(old.Timing) && e.Matching.Succeeds(by.Case, old.Case) && term.Same(by.Claim, old.Claim) &&
		by.Site.ReadsAs(old.Site) && by.Row.ReadsAs(old.Row) &&
		slices.EqualFunc(by.Given, old.Given, func(a, b fact.Guard) bool { return term.Same(a.Condition, b.Condition) })
}

// mustThrow reports whether a call that had only to return is now expected to raise an error.
func (e *explainer) mustThrow(old *fact.Check) bool {
	return isRuns(old) && slices.ContainsFunc(e.candidates(old), func(by *fact.Check) bool {
		now := fact.AtomOf(by.Claim)
		return by.State == fact.Live && now.Verb == term.Throws && !now.Not && term.Same(now.Subject, fact.AtomOf(old.Claim).Subject)
	})
}

// counterpart returns the new check that looks most like the edited form of an old one, or nil.
func (e *explainer) counterpart(old *fact.Check) (by *fact.Check) {
	best := 0
	for _, candidate := range e.candidates(old) {
		isMade := candidate.State == fact.Live || candidate.State == fact.Constant && !wasHollow(candidate, old.Case)
		if score := e.likeness(old, candidate); score > best && isMade && (!e.intact[candidate] || term.Same(candidate.Claim, old.Claim)) &&
			e.Matching.HasSameSubject(old, candidate) {
			by, best = candidate, score
		}
	}
	if by == nil || !term.Same(by.Claim, old.Claim) {
		by = cmp.Or(e.repeatOf(old), by, e.Matching.Repinned(old))
	}
	if by == nil {
		return e.inNewTest(old)
	}
	return by
}

// inNewTest returns a check that a new test of the file makes in the same words, but for what it passes in.
func (e *explainer) inNewTest(old *fact.Check) *fact.Check {
	then := fact.AtomOf(old.Claim)
	if then.Expected.Kind == term.Null || then.Expected.Kind == term.Bool || old.Incidental || e.Matching.Successor(old.Case) == nil {
		return nil
	}
	for by := range e.Matching.ExpectingAlike(old) {
		now := fact.AtomOf(by.Claim)
		isFree := by.State == fact.Live && !by.Implied && !e.Matching.Taken(by) && !e.spent[by] && by.Case.File.Path == old.Case.File.Path && e.Matching.IsAdded(by.Case)
		if isFree && now.Verb == then.Verb && now.Not == then.Not && term.Same(now.Expected, then.Expected) && match.Accessor(now.Subject) == match.Accessor(then.Subject) {
			return by
		}
	}
	return nil
}

// wasHollow reports whether a test already had a hollow check that reads as a new one does. The calls of a helper
// may have been reworded, if no more of them leave it hollow than did.
func wasHollow(by *fact.Check, old *fact.Case) bool {
	const farthest = 500
	alikeIn := func(test *fact.Case) []*fact.Check {
		return lists.Filter(lists.First(test.Checks, farthest), func(check *fact.Check) bool {
			return check.State == fact.Constant && !check.Folded && check.Site.ReadsAs(by.Site) && check.Row.ReadsAs(by.Row)
		})
	}
	before := alikeIn(old)
	return slices.ContainsFunc(before, func(check *fact.Check) bool { return check.Call.ReadsAs(by.Call) }) ||
		!by.Call.IsZero() && len(before) > 0 && len(alikeIn(by.Case)) <= len(before)
}

// likeness scores how much a new check looks like the edited form of an old one. Zero is not at all.
func (e *explainer) likeness(old, by *fact.Check) int {
	a, b := atoms(old, by)
	if b.Verb == term.Runs && a.Verb != term.Runs && a.Verb != term.Throws {
		return 0
	}
	score := 0
	add := func(points int, holds bool) {
		if holds {
			score += points
		}
	}
	inSuccessor := e.Matching.Succeeds(by.Case, old.Case)
	sameSubject := e.Matching.Alike(by, old, b.Subject, a.Subject)
	if by.Implied && !sameSubject && match.Accessor(a.Subject) != match.Accessor(b.Subject) {
		// Just any call is not what became of an assertion.
		return 0
	}
	add(8, sameSubject && (inSuccessor || e.Matching.Successor(old.Case) == nil && e.Matching.SetupChange(old, by) == nil))
	add(4, inSuccessor && (isWrapped(b.Subject, a.Subject) || isWrapped(b.Expected, a.Subject) || isReadFrom(a.Subject, b.Subject) || isReadFrom(b.Subject, a.Subject)))
	add(4, inSuccessor && by.Site.ReadsAs(old.Site) && by.Call.ReadsAs(old.Call))
	add(2, inSuccessor && a.Verb == b.Verb && a.Not == b.Not && (term.Same(a.Expected, b.Expected) || match.Accessor(a.Subject) == match.Accessor(b.Subject)))
	add(1, inSuccessor && (by.State == fact.Constant || a.Verb == b.Verb && a.Not == b.Not && old.Row.IsZero()))
	add(1, inSuccessor && score == 0 && a.Subject.Callee() != "" && a.Subject.Callee() == b.Subject.Callee() && old.Row.IsZero())
	if score > 0 {
		add(3, old.History() == by.History())
		add(2, by.Case == e.Matching.Successor(old.Case))
		add(1, !old.Row.IsZero() && by.Row.ReadsAs(old.Row))
	}
	return score
}

// isReadFrom reports whether a value is read from another.
func isReadFrom(part, whole *term.Term) bool {
	if whole.Is(term.OpLen) {
		whole = whole.Kids[0]
	}
	for link := range part.Spine() {
		if term.Same(link, whole) {
			return true
		}
	}
	return false
}

// repeatOf returns a check of the successor that says the same, if that says it as often as the old test did.
// Then only the set-up can differ, whichever of its repeats the matching took.
func (e *explainer) repeatOf(old *fact.Check) *fact.Check {
	const mostChecks = 200
	successor := e.Matching.Successor(old.Case)
	if successor == nil || len(successor.Checks)+len(old.Case.Checks) > mostChecks {
		return nil
	}
	repeats := func(c *fact.Case) []*fact.Check {
		return lists.Without(c.Checks, func(check *fact.Check) bool {
			return check.State != fact.Live || check.Implied || len(check.Given) > len(old.Given) || !term.Same(check.Claim, old.Claim)
		})
	}
	then, now := repeats(old.Case), repeats(successor)
	if i := slices.Index(then, old); i >= 0 && len(then) > 1 && len(now) >= len(then) {
		return now[i]
	}
	return nil
}
