package excuse

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// tearDown keeps a check that still follows a test, after the same last steps. What the test does up
// to its own last check is for its own checks to answer for.
var tearDown = excuse{name: "tear-down", whole: func(c comparison) bool {
	if !c.Old.Incidental || !c.New.Incidental || !term.Same(c.Old.Claim, c.New.Claim) || !sameConditions(c.Old, c.New) {
		return false
	}
	then, okThen := c.closingSteps(c.Old)
	now, okNow := c.closingSteps(c.New)
	return okThen && okNow && then == now
}}

func sameConditions(a, b *fact.Check) bool {
	return slices.EqualFunc(a.Given, b.Given, func(x, y fact.Guard) bool { return term.Same(x.Condition, y.Condition) })
}

// closingSteps hashes what is done to a tear-down check's subject after the last check of the test
// itself. It reports false for a check that follows none.
func (c comparison) closingSteps(check *fact.Check) (hash uint64, ok bool) {
	checks := lists.First(check.Case.Checks, mostChecks)
	for _, own := range slices.Backward(checks[:max(slices.Index(checks, check), 0)]) {
		if own.Incidental || own.Implied {
			continue
		}
		related := c.matching.Setup(check)
		for step := range check.Steps(fact.LongestHistory) {
			if step == own.Setup {
				break
			}
			if step.Role != fact.Query && slices.Contains(related, step) {
				hash += step.Term.Hash
			}
		}
		return hash, true
	}
	return 0, false
}
