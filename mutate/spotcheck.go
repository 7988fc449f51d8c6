package mutate

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// spotCheck is how many mutants of unchanged lines are compared for old tests that seem to be held whole.
const spotCheck = 64

// findNeglected holds the sites at which the successors do less than the suspects: they do not make its mutant
// differ, or get there a tenth less often. Smaller gaps come and go with the order of maps.
func (t *tests) findNeglected(ctx context.Context) (map[backend.Slot]bool, error) {
	today, successors := t.pkg.today, t.pkg.comparison.successors
	neglectedIn := func(s *suite.Suite) map[backend.Slot]bool {
		sites, kept := map[backend.Slot]bool{}, s.ReachOf(successors)
		for slot, reach := range t.suite.ReachOf(t.suspects) {
			if reach.Hits-reach.Hits/10 > kept[slot].Hits || reach.Differs && !kept[slot].Differs {
				sites[slot] = true
			}
		}
		return sites
	}
	if !today.canJudge() || len(neglectedIn(today.suite)) == 0 {
		return nil, nil
	}
	// Beside parallel tests, the count of the successors may have gone to others.
	alone, err := today.suite.Narrow(ctx, slices.DeleteFunc(slices.Clone(successors), func(test string) bool { return !today.suite.Trusts(test) }))
	return neglectedIn(alone), err
}

// vouchedFor picks the suspects that reading passes, with no sign that a check is gone or expects something else.
func (t *tests) vouchedFor() []string {
	p := t.pkg
	var doubtedFiles, doubtedParts []string
	for _, f := range p.Findings {
		if f.Severity != report.Error && f.Outcome == report.Rewritten && !f.ExpectsOther {
			continue
		}
		if len(f.Affects) == 0 {
			doubtedFiles = append(doubtedFiles, p.placeToday(f.File))
		}
		for _, v := range p.comparison.reviews {
			if slices.Contains(f.Affects, v.Test()) {
				doubtedParts = append(doubtedParts, v.parts...)
			}
		}
	}
	read := without(p.Read, doubtedFiles)
	return slices.DeleteFunc(slices.Clone(t.suspects), func(unit string) bool {
		return len(without(t.causes(unit), read)) > 0 || len(overlap(doubtedParts, []string{unit})) > 0
	})
}

// waive returns the mutants that are compared after all. Where reading vouches for all tests that can kill one, and
// its site is not neglected, only the likeliest are. An input that is gone shows in the reach, and a check that
// has lost its teeth loses many kills.
func (t *tests) waive(trials []*trial) []*trial {
	if len(t.vouched) == 0 || !t.pkg.today.canJudge() {
		return trials
	}
	needed := map[*trial]bool{}
	if others := without(t.suspects, t.vouched); len(others) > 0 {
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
		if rivals[tr] = tr.rivalsAmong(t.pkg); tr.Changed || needed[tr] || t.neglected[tr.slot] {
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
	t.isSpotChecked = true
	return append(kept, spare[:spotCheck]...)
}
