package suite

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
)

const (
	// quickBatch is how many starts of a process some tests may cost, with their own, and still gain from
	// sharing one. They run faster there than in the baseline, but a kill takes two runs.
	quickBatch = 3
	// firstUnshared is how many jobs get a process each, before it pays to find out whether they need one.
	firstUnshared = 8
)

// rehearsal is what came of running the quick tests twice in one process. A worker undoes what the
// repository's code remembers, but only this shows what a library does for it.
type rehearsal struct {
	ran map[string]bool
	// variedTests holds the top-level tests that went another way the second time, and variedSites where they did.
	variedTests map[string]bool
	variedSites map[backend.Slot]bool
}

// mayShare reports whether a mutant's run may follow others in one process.
func (s *Suite) mayShare(ctx context.Context, a *attempt, batch []*unit) (bool, error) {
	if s.isolated {
		return a.mayMiss, nil // Only libraries remember there, which may hide a mutant.
	}
	isReachedAtStart := slices.ContainsFunc(s.visits[a.Slot], func(v visit) bool { return v.unit == nil })
	if !s.Binary.Reusable || a.Binary != nil || !a.counted || a.isLastWord || isReachedAtStart || !s.isQuick(batch) {
		return false, nil
	}
	// The rehearsal costs two runs of the suite at most.
	if waited := s.sharable.Add(1); waited <= firstUnshared || s.startup*time.Duration(waited) < s.elapsed-s.startup {
		return false, nil
	}
	seen, err := s.rehearsed.Get(func() (*rehearsal, error) { return s.rehearse(ctx) })
	if seen == nil || seen.variedSites[a.Slot] || batch == nil && len(seen.variedTests) > 0 {
		return false, err
	}
	return !slices.ContainsFunc(batch, func(u *unit) bool { return !seen.ran[u.name] || seen.variedTests[u.top().name] }), nil
}

func (s *Suite) isQuick(batch []*unit) bool {
	return s.expected(batch) < quickBatch*s.startup || len(batch) == 1 && batch[0].ranQuickly.Load()
}

// noteSpeed takes a test's time from the runs that vetted it. That of the baseline is one sample, slowed by recording.
func (s *Suite) noteSpeed(test *unit, vetting backend.Outcome) {
	test.ranQuickly.Store(vetting.Testing < vettingRuns*s.startup)
}

// rehearse returns nil where no process can be shared.
func (s *Suite) rehearse(ctx context.Context) (*rehearsal, error) {
	leftOut := s.leftOut(true)
	quick := slices.DeleteFunc(slices.Clone(s.order), func(u *unit) bool { return !s.isQuick([]*unit{u}) || Within(u.name, leftOut...) })
	job := s.recording(names(outermost(quick)))
	job.Rehearsals, job.Timeout = 2, clockLimit(2*s.elapsed)
	outcome, err := s.Runner.Run(ctx, job)
	if err != nil || !outcome.Finished {
		return nil, err
	}
	// hits holds, for each site and top-level test, a count for each round that is 0 if it did not get there.
	hits, runs := map[backend.Slot]map[string][2]uint32{}, map[string]int{}
	seen := &rehearsal{map[string]bool{}, map[string]bool{}, map[backend.Slot]bool{}}
	for _, test := range outcome.Tests {
		top := Top(test.Name)
		if seen.ran[test.Name] = true; test.Parent == nil {
			runs[top]++
		}
		for _, touch := range test.Reach {
			if hits[touch.Slot] == nil {
				hits[touch.Slot] = map[string][2]uint32{}
			}
			rounds := hits[touch.Slot][top]
			rounds[1-runs[top]%2] += max(touch.Hits, 1)
			hits[touch.Slot][top] = rounds
		}
	}
	for _, check := range outcome.Failed {
		seen.variedTests[Top(check.Test)] = true
	}
	// Parallel tests are credited with each other's hits, by chance. So a test is suspect only for a site that none reached in one round.
	for _, byTest := range hits {
		var isReached [2]bool
		for _, rounds := range byTest {
			isReached = [2]bool{isReached[0] || rounds[0] > 0, isReached[1] || rounds[1] > 0}
		}
		for test := range byTest {
			if isReached[0] != isReached[1] {
				seen.variedTests[test] = true
			}
		}
	}
	for slot, byTest := range hits {
		for test := range seen.variedTests {
			seen.variedSites[slot] = seen.variedSites[slot] || byTest[test][0] != byTest[test][1]
		}
	}
	return seen, nil
}
