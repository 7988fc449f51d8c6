package rules

import (
	"slices"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

var checkUnreachable = rule{
	id:      "check-unreachable",
	summary: "a check is in code that no longer runs, or runs only under a new condition",
	section: switchedOff,
	fix:     makeReal,
	doc: "A check is behind `if false`, after a `return`, in a loop that is emptied or cut short, or under a new condition, such as " +
		"`?.`, `#[cfg]` or a `recover` that reports nothing. So is one that moves from `afterEach` to `afterAll`, or whose fixture is " +
		"given a wider scope.",
	example: `
 def test_total():
+    return
     assert total([2, 3]) == 5
`,
	disabled: unreachable,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(unreachable) },
	removed: func(e *explainer, r *removal) *finding {
		old := r.old
		isRowPassedOver := r.hasRow && r.hasSite && (e.count(r.successor, fact.Site{}, old.Row) == 0 || e.count(r.successor, old.Site, old.Row) > 0)
		if r.unused.IsZero() && !isRowPassedOver {
			return nil
		}
		f := e.describeRemoval(r, titleOf(old)+" has a check that no longer runs")
		if f.outcome, f.advice, f.places = report.Weakened, "", append([]fact.Site{r.unused}, f.places...); r.unused.IsZero() {
			f.message, f.outcome = "a row of "+titleOf(old)+" is no longer checked as it was", report.Removed
			f.about, f.via, f.before = old.Row, fact.Site{}, quote(old.Row)
		}
		return f
	},
}

func unreachable(e *explainer, old, by *fact.Check) *finding {
	if by.State == fact.Unreachable {
		return describeDisabled(old, by, "has a check that never runs")
	}
	g, f := e.newCondition(old, by, "now makes a check only under a condition")
	if f != nil && (e.Matching.SetupChange(old, by) != nil || isCheckedOtherwise(by.Case, g)) {
		f.outcome = report.Rewritten
	}
	return f
}

// isCheckedOtherwise reports whether a test makes a check where a condition does not hold.
func isCheckedOtherwise(test *fact.Case, g fact.Guard) bool {
	const farthest = 500
	otherwise := term.Not(g.Condition)
	return slices.ContainsFunc(test.Checks[:min(len(test.Checks), farthest)], func(check *fact.Check) bool {
		return check.State == fact.Live && !check.Implied && slices.ContainsFunc(check.Given, func(other fact.Guard) bool { return term.Same(other.Condition, otherwise) })
	})
}
