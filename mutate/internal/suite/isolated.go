package suite

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
)

// In an isolated suite each run loads its file anew, which takes longer than most tests. So a repeat doubles the
// cost of a kill, and tests are vetted with many rounds on a few loads.

// isSteadyInItsFile reports whether a failure in such a suite can be believed without a repeat.
func (s *Suite) isSteadyInItsFile(ctx context.Context, batch []*unit, killer *unit, failure backend.Outcome) (bool, error) {
	if !s.isolated || batch == nil || killer.parent == nil || s.history.isDoubted(killer) {
		return false, nil
	}
	steady, err := s.vetFileIfDue(ctx, killer.top(), failure.Elapsed)
	_, spent := s.history.record(killer, failure)
	mayVetAlone := len(batch) == 1 && killer.group() != killer && killer.passes.Load() >= provenPasses && vettingRuns*killer.took <= 2*failure.Elapsed+spent
	if err != nil || !steady[killer] && !mayVetAlone {
		return false, err
	}
	if sound, err := s.passesUnmutated(ctx, batch); !sound || Within(killer.name, s.Flaky()...) {
		return false, err
	}
	if steady[killer] {
		return true, nil
	}
	return s.vetted.Get(killer, func() (bool, error) {
		job := s.vetting(killer)
		job.MayShare = true
		outcome, err := s.Runner.Run(ctx, job)
		return err == nil && outcome.End == backend.Passed && ranAll(outcome, job.Only), err
	})
}

// vettingRounds is how often a test runs on each load, so as to pass as often as any that is vetted.
const vettingRounds = (vettingRuns + provenPasses - 1) / provenPasses

// vetFileIfDue holds the tests of a file that have never failed in their vetting. It vets all together that take less
// than a load, once repeats have cost half as much: the baseline's times are those of cold, recorded code.
func (s *Suite) vetFileIfDue(ctx context.Context, file *unit, load time.Duration) (map[*unit]bool, error) {
	quick, cost := []*unit(nil), provenPasses*min(load, file.own)
	for _, u := range file.children {
		if u.took <= load && !u.Skipped {
			quick, cost = append(quick, u), cost+vettingRuns*u.took
		}
	}
	if !file.isDue.Load() && 2*s.history.spentIn(file) < cost {
		return nil, nil
	}
	file.isDue.Store(true)
	return s.vettedFiles.Get(file, func() (map[*unit]bool, error) {
		leftOut := s.leftOut(true)
		if quick = slices.DeleteFunc(quick, func(u *unit) bool { return Within(u.name, leftOut...) }); len(quick) == 0 {
			return nil, nil
		}
		return s.vetTogether(ctx, file, quick)
	})
}

func (s *Suite) vetTogether(ctx context.Context, file *unit, tests []*unit) (map[*unit]bool, error) {
	job := s.unmutated(tests)
	job.Count, job.Linger, job.Timeout = vettingRounds, 0, clockLimit(vettingRounds*s.cost(tests...))
	job.MayShare = true
	steady := map[*unit]bool{}
	for _, u := range tests {
		steady[u] = true
	}
	for range provenPasses {
		outcome, err := s.Runner.Run(ctx, job)
		failed := culprits(outcome)
		if err != nil || !outcome.Finished || outcome.End > backend.Failed || slices.Contains(failed, file.name) || !ranAll(outcome, job.Only) {
			return nil, err
		}
		// A sound test may be unable to run twice on one load, so it is only left to its repeats.
		for _, test := range failed {
			delete(steady, s.known(test))
			s.history.doubt(s.known(test))
		}
	}
	file.passes.Add(provenPasses)
	return steady, nil
}
