package mutate

import (
	"context"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// review gathers the evidence on one old test that reading has doubts about.
type review struct {
	report.OldTest
	// parts names the tests, subtests and specs that make it up. units holds those whose kills are compared,
	// under the version that they run in.
	parts []string
	units map[*tests][]string
	// trials holds the mutants that they can kill.
	trials map[*tests][]*trial
}

// doubtedIn lists a package's old tests that a finding of reading is about.
func (s *session) doubtedIn(dir string) (found []report.Test) {
	for _, f := range s.Findings {
		for _, test := range f.Affects {
			if s.lang.IsTest(test.File) && s.packageOfOld(test.File) == dir && !slices.Contains(found, test) {
				found = append(found, test)
			}
		}
	}
	return found
}

// packageOfOld gives the package of a test file of the base.
func (s *session) packageOfOld(file string) string { return s.lang.PackageOf(s.placeToday(file)) }

// hasRewrites reports whether reading finds some check of the package's old tests rewritten, wherever it is now.
func (p *pkg) hasRewrites() bool {
	return slices.ContainsFunc(p.Findings, func(f report.Finding) bool {
		return f.Outcome == report.Rewritten && slices.ContainsFunc(f.Affects, func(test report.Test) bool { return slices.Contains(p.changedTests, test.File) })
	})
}

// wentWithItsSubject is true of what lies in a test that reading lets go, since the code that it tested is gone.
func (p *pkg) wentWithItsSubject(unit string) bool {
	return slices.ContainsFunc(p.Findings, func(f report.Finding) bool {
		return f.Rule == catalog.TestRemoved && f.Severity != report.Error && slices.ContainsFunc(f.Affects, func(test report.Test) bool {
			return p.packageOfOld(test.File) == p.dir && suite.Within(unit, p.old.index.PartsOf(test, []string{unit})...)
		})
	})
}

func (p *pkg) planReviews() {
	c := &p.comparison
	ran := slices.Collect(maps.Keys(c.crossings))
	for _, version := range []*tests{p.old, p.base} {
		if version.canJudge() {
			ran = append(ran, version.suite.Tests()...)
		}
	}
	for _, test := range p.doubtedIn(p.dir) {
		parts := p.old.index.PartsOf(test, ran)
		c.reviews = append(c.reviews, &review{
			OldTest: report.OldTest{File: test.File, Name: test.Name}, parts: parts, trials: map[*tests][]*trial{},
			units: map[*tests][]string{p.old: overlap(parts, p.old.suspects), p.base: overlap(parts, p.base.suspects)},
		})
	}
}

// result is the worst that can be said of any of a test's parts.
func (v *review) result(c *comparison) report.OldTest {
	result := v.OldTest
	for unit, crossing := range c.crossings {
		if len(overlap(v.parts, []string{unit})) > 0 {
			result.Result = result.Result.Worse(crossing)
		}
	}
	for _, f := range c.failures {
		if len(overlap(v.parts, []string{f.Test})) > 0 {
			result.Result = result.Result.Worse(f.crossing)
		}
	}
	// The spare mutants are judged after the count, if at all.
	for version, units := range v.units {
		if !version.maySpare(units) {
			continue
		}
		for _, t := range version.spare {
			result.SpotChecked = result.SpotChecked || t.isWaived() && t.pkg.Shard.holdsID(t.ID)
			if t.lost && !t.isMoot && t.old.killer == version && suite.Within(t.old.KilledBy, units...) {
				result.Kills, result.Lost = 1, 1
			}
		}
	}
	if result.Result == "" || !c.crossed {
		result.Result = report.NotCrossed.Worse(result.Result)
	}
	return result
}

// Kills are counted in full where that takes no more than so many runs, of which a build is worth buildCost.
const (
	mostCountingRuns = 120
	buildCost        = 50
)

// reviewAll finds out what each doubted test kills, and what of that is lost, among the mutants of the queue.
func (r *run) reviewAll(ctx context.Context, queue []*trial) error {
	reviews, cost := r.assignTrials(queue)
	return each(ctx, r, reviews, func(v *review, ctx context.Context) error { return v.count(ctx, cost <= mostCountingRuns) })
}

// assignTrials gives each review the mutants that its test can kill, and returns the runs that a full count would take.
func (r *run) assignTrials(queue []*trial) (reviews []*review, cost int) {
	r.discovery.Lock()
	defer r.discovery.Unlock()
	queued := map[*trial]bool{}
	for _, t := range queue {
		queued[t] = true
	}
	for _, p := range r.sorted((*pkg).needsOldTests) {
		undoings := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool { return t.code == nil })
		for _, v := range p.comparison.reviews {
			clear(v.trials)
			for version, units := range v.units {
				if len(units) == 0 {
					continue
				}
				for _, t := range slices.Concat(version.killable(units), undoings) {
					if !slices.Contains(t.oldTests, version) {
						continue
					}
					if queued[t] {
						v.trials[version] = append(v.trials[version], t)
					}
					// Every shard must come to the same sum.
					cost += map[bool]int{true: 1, false: buildCost}[version.wiring.has[t.slot] || t.code != nil]
				}
			}
			reviews = append(reviews, v)
		}
	}
	return reviews, cost
}

// count looks, unless it is to count in full, only for one kill and one loss.
func (v *review) count(ctx context.Context, inFull bool) error {
	finished, kills, lost := true, 0, 0
	for version, trials := range v.trials {
		units := v.units[version]
		inFull = inFull && !version.maySpare(units)
		isKnown := func(t *trial) bool { return t.old.killer == version && suite.Within(t.old.KilledBy, units...) }
		// What needs no run goes first, and what needs a build last.
		rank := func(t *trial) int {
			return slices.Index([]bool{isKnown(t), t.lost, version.wiring.has[t.slot], true}, true)
		}
		for _, t := range slices.SortedStableFunc(slices.Values(trials), func(a, b *trial) int { return rank(a) - rank(b) }) {
			finished = finished && !t.awaitsComparison() && !t.isSkipped
			wanted := kills == 0 || t.lost && (inFull || lost == 0) || inFull && t.code == nil
			if !wanted || t.isMoot || !t.isCompared() || !t.lost && !t.today.Status.Caught() {
				continue
			}
			isKill := isKnown(t) && t.old.Status.Caught()
			if !isKill {
				verdict, err := version.judgeAside(ctx, t, units)
				if err == nil && verdict.Status == report.NotRun {
					verdict, err = version.judgeInCompany(ctx, t, units)
				}
				if err != nil {
					return err
				}
				// A test that gets no turn is not cleared of a loss.
				isKill = verdict.Status.Caught() || t.lost && verdict.Status == report.NotRun
			}
			if isKill {
				kills++
			}
			if isKill && t.lost {
				lost++
			}
		}
	}
	if v.Kills, v.Lost, v.Counted, v.Finished = kills, lost, inFull, finished; !inFull {
		v.Kills = min(kills, 1)
	}
	return nil
}
