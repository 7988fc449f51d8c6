package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
)

// matchTearDown finds a check that still follows a test, after the same last steps. What the test
// does up to its own last check is for its own checks to answer for.
func (m *Matching) matchTearDown(old *fact.Check) bool {
	closing, ok := m.closingSteps(old)
	if !ok {
		return false
	}
	unlike := func(by *fact.Check) bool {
		if !canStandIn(old, by) || clauseKey(by) != clauseKey(old) {
			return true
		}
		steps, ok := m.closingSteps(by)
		return !ok || steps != closing
	}
	if successor := m.Successor(old.Case); successor != nil {
		return !m.from(byCase, caseKey(successor, old.Claim), unlike)
	}
	return !m.from(byClause, clauseKey(old), unlike)
}

// closingSteps hashes what is done to a tear-down check's subject after the last check of the test
// itself. It reports false for any other check.
func (m *Matching) closingSteps(check *fact.Check) (hash uint64, ok bool) {
	if !check.Incidental {
		return 0, false
	}
	checks := check.Case.Checks[:min(len(check.Case.Checks), 5*mostTries)]
	for _, own := range slices.Backward(checks[:max(slices.Index(checks, check), 0)]) {
		if own.Incidental || own.Implied {
			continue
		}
		related := m.setupOf(check).steps
		for step, n := check.Setup, 0; step != nil && step != own.Setup && n < longestHistory; step, n = step.Before, n+1 {
			if step.Role != fact.Query && slices.Contains(related, step) {
				hash += step.Term.Hash
			}
		}
		return hash, true
	}
	return 0, false
}
