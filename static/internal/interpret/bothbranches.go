package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// joined returns what follows from checks that are made on both sides of a condition: that they
// are made without it.
func joined(checks []*fact.Check) (implied []*fact.Check) {
	sides := map[uint64]bool{}
	var note func(*fact.Check)
	note = func(check *fact.Check) {
		last := len(check.Given) - 1
		if last < 0 || check.Given[last].Reach != fact.Branch {
			return
		}
		key := check.Effects()
		key = term.Mix(key, check.Claim.Hash)
		for _, g := range check.Given[:last] {
			key = term.Mix(key, g.Condition.Hash)
		}
		condition := check.Given[last].Condition
		if sides[term.Mix(key, condition.Hash)] = true; sides[term.Mix(key, term.Not(condition).Hash)] {
			both := *check
			both.Given, both.Implied = slices.Clip(check.Given[:last]), true
			implied = append(implied, &both)
			note(&both)
		}
	}
	for _, check := range checks {
		if check.State == fact.Live && !check.Implied {
			note(check)
		}
	}
	return implied
}
