package mutate

import (
	"context"
	"errors"
	"slices"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// spotCheck is how many mutants of unchanged lines are compared for old tests that reading passes.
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

// readingAccepts picks the suspects whose files reading has compared, and about which it has no objection.
func (t *tests) readingAccepts(isObjection func(report.Finding) bool) []string {
	p := t.pkg
	var files, parts []string
	for _, f := range p.Findings {
		if !isObjection(f) {
			continue
		}
		if len(f.Affects) == 0 {
			files = append(files, p.placeToday(f.File))
		}
		for _, v := range p.comparison.reviews {
			if slices.Contains(f.Affects, v.Test()) {
				parts = append(parts, v.parts...)
			}
		}
	}
	read := without(p.Read, files)
	return slices.DeleteFunc(slices.Clone(t.suspects), func(unit string) bool {
		return len(without(t.causes(unit), read)) > 0 || len(overlap(parts, []string{unit})) > 0
	})
}

// needsFullComparison is true of an error, and of a warning that is not about single checks.
func needsFullComparison(f report.Finding) bool { return f.Severity == report.Error || f.Outcome == "" }

// mayHideLoss is true also of a warning that a check is gone, or expects something else.
func mayHideLoss(f report.Finding) bool {
	return needsFullComparison(f) || f.Outcome != report.Rewritten || f.ExpectsOther
}

// killableOutside holds the mutants that the suspects can kill, but for some of them.
func (t *tests) killableOutside(units []string) map[*trial]bool {
	found := map[*trial]bool{}
	if others := without(t.suspects, units); len(others) > 0 {
		for _, tr := range t.killable(others) {
			found[tr] = true
		}
	}
	return found
}

// triage sorts the mutants that the suspects can kill. Where reading passes all tests that can kill one, and its site
// is not neglected, only the likeliest are needed: an input that is gone shows in the reach, and a check that has
// lost its teeth loses many kills. The others are optional or, if reading vouches for those tests, left out.
func (t *tests) triage(trials []*trial) (needed, optional []*trial) {
	passed := t.readingAccepts(needsFullComparison)
	if len(passed) == 0 || !t.pkg.today.canJudge() {
		return trials, nil
	}
	isNeeded, isOptional := t.killableOutside(passed), t.killableOutside(t.vouched)
	var spare []*trial
	for _, tr := range slices.Compact(slices.SortedFunc(slices.Values(trials), byID)) {
		if tr.Changed || isNeeded[tr] || t.neglected[tr.slot] {
			needed = append(needed, tr)
		} else {
			spare = append(spare, tr)
		}
	}
	sortByPromise(spare, t.pkg)
	likeliest := min(spotCheck, len(spare))
	t.passed, t.spare = passed, spare[likeliest:]
	for _, tr := range t.spare {
		if tr.isSpare = true; isOptional[tr] {
			optional = append(optional, tr)
		}
	}
	return append(needed, spare[:likeliest]...), optional
}

// maySpare reports whether some of the suspects need not meet all their mutants.
func (t *tests) maySpare(units []string) bool {
	return len(t.spare) > 0 && len(overlap(units, t.passed)) > 0
}

// isWaived is true of a mutant that a spot check has left out, or found no time for.
func (t *trial) isWaived() bool { return t.isSpare && !t.isNeeded && !t.judged }

// judgeOptional gives the optional mutants a quarter of the budget, once all else is done. It returns those that it judged.
func (r *run) judgeOptional(ctx context.Context) ([]*trial, error) {
	optional := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool {
		return !t.isWaived() || len(t.oldTests) == 0 || !r.Shard.holdsID(t.ID)
	})
	if len(optional) == 0 {
		return nil, nil
	}
	sortByPromise(optional)
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, deadline.Sub(r.started)/4)
		defer cancel()
	}
	err := r.judgeAll(ctx, optional)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = nil
	}
	// One that still lacks another package's tests is not compared.
	for _, t := range optional {
		if t.awaitsComparison() {
			t.progress = progress{}
		}
	}
	return slices.DeleteFunc(optional, (*trial).isWaived), err
}
