package suite

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

const (
	// A test's first kill counts once the test has passed this often, or for this long, on unmutated code.
	vettingRuns = 30
	vettingTime = 100 * time.Millisecond
	// inquiryTime takes the place of vettingTime once there is cause for doubt.
	inquiryTime = 10 * time.Second
	// repeatedKills is how many of a test's kills are run twice.
	repeatedKills = 2
)

// isSteady looks for flakiness in the test that failed a job, and marks the test if it finds any.
func (s *Suite) isSteady(ctx context.Context, found *survey, verdict Verdict, job sandbox.Job) (bool, error) {
	test := verdict.KilledBy
	took, surveyed := found.took[test]
	if !surveyed || slices.Contains(found.dependent, test) {
		return true, nil
	}
	runsIn := func(limit time.Duration) int { return int(min(vettingRuns, limit/max(took, 1)+1)) }
	alone := s.unmutated(s.job(found, attempt{tests: []string{test}}))
	alone.Eager = false
	steady, err := s.vetted.get(test, func() (bool, error) {
		repeated := alone
		repeated.Count = runsIn(vettingTime)
		if passed, err := s.passes(ctx, repeated, 1); passed || err != nil || repeated.Count == 1 {
			return passed, err
		}
		// A sound test may still be unable to run twice in one process.
		return s.alwaysPasses(ctx, alone, repeated.Count)
	})
	if steady && verdict.Status == report.Killed && s.countKill(test) <= repeatedKills {
		var vanished bool
		if vanished, err = s.passes(ctx, job, 1); vanished {
			steady, err = s.alwaysPasses(ctx, alone, runsIn(inquiryTime))
		}
	}
	if err == nil && !steady {
		s.markFlaky(test)
	}
	return !slices.Contains(s.Flaky(), test), err
}

func (s *Suite) alwaysPasses(ctx context.Context, job sandbox.Job, runs int) (bool, error) {
	for range runs {
		if passed, err := s.passes(ctx, job, 1); !passed {
			return false, err
		}
	}
	return true, nil
}

func (s *Suite) countKill(test string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kills[test]++
	return s.kills[test]
}
