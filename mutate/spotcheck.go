package mutate

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/report"
)

// spotCheck is how many mutants of unchanged lines are compared for old tests that seem to be held whole.
const spotCheck = 64

// vouchedFor picks the suspects of which reading shows that today's tests still expect the same, and so
// raises no error.
func (t *tests) vouchedFor() []string {
	p := t.pkg
	doubts := slices.DeleteFunc(slices.Clone(p.Findings), func(f report.Finding) bool {
		return f.Severity != report.Error && f.Outcome == report.Rewritten && f.KeepsExpectation
	})
	return slices.DeleteFunc(slices.Clone(t.suspects), func(unit string) bool {
		causes := t.causes(unit)
		return len(without(causes, p.Read)) > 0 || slices.ContainsFunc(doubts, func(f report.Finding) bool {
			return len(f.Affects) == 0 && slices.Contains(causes, f.File) || slices.ContainsFunc(p.comparison.reviews, func(v *review) bool {
				return slices.Contains(f.Affects, v.Test()) && len(overlap(v.parts, []string{unit})) > 0
			})
		})
	})
}

// waive returns the mutants that are compared after all, given that today's tests do all that the suspects do at
// each site. Of those that only vouched-for tests can kill, that is the likeliest losses: reading and reach
// agree that there is none, and a test that has lost its teeth loses many.
func (t *tests) waive(trials []*trial) []*trial {
	vouched := t.vouchedFor()
	if len(vouched) == 0 {
		return trials
	}
	needed := map[*trial]bool{}
	if others := without(t.suspects, vouched); len(others) > 0 {
		for _, tr := range t.killable(others) {
			needed[tr] = true
		}
	}
	var kept, spare []*trial
	rivals := map[*trial]int{}
	for _, tr := range trials {
		if _, isListed := rivals[tr]; isListed {
			continue
		}
		if rivals[tr] = tr.rivalsAmong(t.pkg); tr.Changed || needed[tr] {
			kept = append(kept, tr)
		} else {
			spare = append(spare, tr)
		}
	}
	if len(spare) <= spotCheck {
		return trials
	}
	slices.SortFunc(spare, func(a, b *trial) int { return cmp.Or(rivals[a]-rivals[b], cmp.Compare(a.ID, b.ID)) })
	for _, tr := range spare[spotCheck:] {
		tr.isWaived = true
	}
	t.spotChecked = vouched
	return append(kept, spare[:spotCheck]...)
}
