package mutate

import (
	"math"
	"slices"

	"github.com/guardian/guardian/report"
)

// shortComparison is how many mutants are always judged, so that a short comparison shows all that is lost.
const shortComparison = 200

// noteLoss takes the old test that lost a kill off the suspects that need more evidence. Its change fails, or
// is approved, however many more it has lost.
func (t *tests) noteLoss(lost *trial) {
	p := t.pkg
	if lost.lostKill().Severity != report.Error || len(p.Edits) > 0 {
		return
	}
	p.discovery.Lock()
	defer p.discovery.Unlock()
	owner := p.comparison.ownerOf(lost.old.KilledBy)
	if slices.Contains(t.losers, owner) {
		return
	}
	t.losers = append(t.losers, owner)
	wanted := map[*trial]bool{}
	if open := slices.DeleteFunc(slices.Clone(t.suspects), func(unit string) bool { return slices.Contains(t.losers, p.comparison.ownerOf(unit)) }); len(open) > 0 {
		for _, tr := range t.killable(open) {
			wanted[tr] = true
		}
	}
	t.stillWanted.Store(&wanted)
}

// isNeedless is true, in a long comparison, of a mutant that only such tests can kill.
func (t *trial) isNeedless() bool {
	return !t.Changed && t.code == nil && t.pkg.judgedSoFar() >= shortComparison && !slices.ContainsFunc(t.oldTests, func(version *tests) bool {
		wanted := version.stillWanted.Load()
		return wanted == nil || (*wanted)[t]
	})
}

// rivalsAmong counts today's tests, of some packages and the mutant's own, in which it may differ. The fewer they
// are, the likelier its kill is lost. One that takes a build comes after all others.
func (t *trial) rivalsAmong(packages ...*pkg) (count int) {
	if t.slot == 0 {
		return math.MaxInt32
	}
	for _, p := range appendNew(packages, t.pkg) {
		if p.today.started.Load() && p.today.canJudge() {
			count += p.today.suite.Differing(t.slot)
		}
	}
	return count
}

// forgetLosses is for when one of them turns out to rest on a flaky test. It returns the trials that were skipped.
func forgetLosses(all []*trial) []*trial {
	for _, t := range all {
		for _, version := range t.oldTests {
			version.losers = nil
			version.stillWanted.Store(nil)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return !t.isSkipped })
}
