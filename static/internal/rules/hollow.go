package rules

import (
	"slices"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// describeDisabled starts the finding for a new check that cannot fail. old, which may be nil, is the one that could.
func describeDisabled(old, by *fact.Check, message string) *finding {
	f := &finding{message: titleOf(by) + " " + message, about: by.Cause, after: quote(by.Cause), places: []fact.Site{by.Cause, shown(by), by.Case.Site}}
	if old != nil {
		f.before, f.outcome = quote(shown(old)), report.Weakened
	}
	return f
}

// newCondition returns a condition under which a live check is now made, and the start of a finding for that.
func (e *explainer) newCondition(old, by *fact.Check, message string) (fact.Guard, *finding) {
	if by.State != fact.Live || !by.Timing.Serves(old.Timing) {
		return fact.Guard{}, nil
	}
	g, ok := e.Matching.NewCondition(by, old)
	if !ok {
		return g, nil
	}
	return g, &finding{
		message: titleOf(by) + " " + message, outcome: report.Weakened,
		about: g.Site, before: quote(shown(old)), after: quote(g.Site), places: places(old, by, g.Site),
	}
}

// readsOtherwise reports whether a new condition is written as an old one was, so that only what it reads has changed.
func readsOtherwise(old *fact.Check, g fact.Guard) bool {
	return !g.Site.IsZero() && slices.ContainsFunc(old.Given, func(was fact.Guard) bool { return was.Site.ReadsAs(g.Site) })
}

// amongNewHollow asks a rule about each check that plainly cannot fail, and that the old tests did not have.
func (e *explainer) amongNewHollow(ask func(e *explainer, old, by *fact.Check) *finding) (found []*finding) {
	for _, check := range e.newHollow() {
		if f := ask(e, nil, check); f != nil {
			found = append(found, f)
		}
	}
	return found
}

// tally counts what the old tests already had, so that moving or renaming it is no addition.
type tally map[uint64]int

func (t tally) take(key uint64) bool {
	t[key]--
	return t[key] >= 0
}

func (e *explainer) listNewHollow() []*fact.Check {
	var hollow []*fact.Check
	for _, file := range e.After {
		hollow = append(hollow, plainlyHollow(file)...)
	}
	if len(hollow) == 0 {
		return nil
	}
	states, shapes, reflexive := tally{}, tally{}, map[uint64]bool{}
	// quiet holds the hollow checks that were no fault, as beside real ones, or in a helper that nothing called.
	quiet := map[uint64]bool{}
	for _, file := range e.Before {
		plain := plainlyHollow(file)
		for _, check := range plain {
			states[uint64(check.State)]++
			shapes[check.Site.Node.Shape()]++
		}
		for _, check := range file.Checks {
			// x.equals(x) may be spelled as an assertion that x equals x.
			if atom := fact.AtomOf(check.Claim); match.IsEquality(atom) && !atom.Subject.Has(term.Literal) && term.Same(atom.Subject, atom.Expected) {
				reflexive[atom.Subject.Hash] = true
			}
			if check.State != fact.Live && !check.Implied && shapes[check.Site.Node.Shape()] == 0 {
				quiet[hollowKey(check)] = true
			}
		}
	}
	hollow = slices.DeleteFunc(hollow, func(check *fact.Check) bool {
		if check.State == fact.Constant && reflexive[fact.AtomOf(check.Claim).Subject.Hash] {
			return true
		}
		isInOldHelper := check.Blatant && !slices.Contains(e.Edited, check.Site.Path()) && (check.Cause.IsZero() || check.Cause.Path() == check.Site.Path()) && check.Site.Path() != check.Case.File.Path
		return shapes.take(check.Site.Node.Shape()) && states.take(uint64(check.State)) || quiet[hollowKey(check)] || isInOldHelper
	})
	// One that was hollow before may have been reworded.
	return slices.DeleteFunc(hollow, func(check *fact.Check) bool { return states.take(uint64(check.State)) })
}

// hollowKey is the same for a check that is hollow in the same way, in the same test or in a helper, with the same words.
func hollowKey(check *fact.Check) uint64 {
	key := term.Mix(check.Site.Node.Shape(), uint64(check.State))
	if check.Case.Helper == "" && check.Case.Site.Contains(check.Site) {
		key = term.Mix(key, term.HashText(check.Case.Name))
	}
	return key
}

// plainlyHollow lists, once for each place, the checks that plainly cannot fail.
func plainlyHollow(file *fact.File) []*fact.Check {
	var hollow []*fact.Check
	seen := map[fact.Site]bool{}
	for _, c := range file.Cases {
		// A test whose checks are all constant, and that calls nothing, tests nothing.
		empty := c.Skip.IsZero() && !slices.ContainsFunc(c.Checks, func(check *fact.Check) bool {
			return check.State != fact.Constant && !check.Incidental
		})
		isReal := slices.ContainsFunc(c.Checks, func(check *fact.Check) bool {
			return check.State == fact.Live && !check.Implied && !check.Incidental
		})
		for _, check := range c.Checks {
			if isReal && check.State == fact.Constant && check.Claim.Kind == term.Relation {
				// Beside real checks, comparing a value with itself is a test of its equality.
				continue
			}
			if isReal && isRemark(check) {
				continue
			}
			if check.State == fact.Swallowed && isRuns(check) && !check.Site.IsZero() && check.Site.Node.Kind != syntax.Call {
				// An error that is raised again, to be caught further out, is no assertion.
				continue
			}
			if c.Helper == "" && check.State != fact.Live && !check.Implied && (check.Blatant || empty && check.State == fact.Constant) && !seen[check.Site] {
				seen[check.Site], hollow = true, append(hollow, check)
			}
		}
	}
	return hollow
}

// isRemark recognises ok(true, "why"), which only reports that a place was reached.
func isRemark(check *fact.Check) bool {
	n := check.Site.Node
	return check.State == fact.Constant && n != nil && n.Kind == syntax.Call && len(n.List) == 2 && !slices.Contains(n.List, nil) &&
		n.List[0].Kind == syntax.Bool && n.List[1].Kind == syntax.String
}
