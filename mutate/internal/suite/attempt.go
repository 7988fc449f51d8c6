package suite

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

// The limits of a mutant's run, each a multiple of the unmutated figure and a floor.
const (
	clockFactor = 5
	clockFloor  = 3 * time.Second

	memoryFactor = 4
	memoryFloor  = 512 << 20

	hitFactor = 100
	// A site outside any loop may guard a fast path, whose loss makes a run slow but not endless.
	hitFloorInLoop = 1 << 24
	hitFloor       = 1 << 27
)

// A test's first kill counts once the test has passed this often, or for this long, on unmutated code.
const (
	vettingRuns = 30
	vettingTime = 100 * time.Millisecond
)

func clockLimit(unmutated time.Duration) time.Duration { return clockFactor*unmutated + clockFloor }

func (s *Suite) memoryCap() int64 { return memoryFactor*s.whole.PeakMemory + memoryFloor }

// attempt is one process that tries a mutant.
type attempt struct {
	Mutant
	// tests is nil for the whole suite.
	tests []string
	// counted lets a count of hits stop the run.
	counted bool
}

// try runs an attempt and makes sure that a failure is the mutant's doing. The status is NotRun if
// these tests fail together without it.
func (s *Suite) try(ctx context.Context, a attempt) (Verdict, error) {
	found, err := s.survey(ctx)
	if err != nil {
		return Verdict{}, err
	}
	for {
		job := s.job(found, a)
		if job.Only != nil && len(job.Only) == 0 {
			return Verdict{Status: report.Lived}, nil
		}
		outcome, err := s.runFairly(ctx, job)
		if err != nil || outcome.End == sandbox.Passed {
			return Verdict{Status: report.Lived}, err
		}
		verdict := verdictOf(job, outcome)
		sound, err := s.passesUnmutated(ctx, job, verdict.KilledBy)
		if err != nil {
			return Verdict{}, err
		}
		steady, err := s.isSteady(ctx, found, verdict.KilledBy)
		switch {
		case err != nil:
			return Verdict{}, err
		case steady && sound:
			return verdict, nil
		case steady || slices.Contains(job.Skip, verdict.KilledBy):
			return Verdict{Status: report.NotRun}, nil
		}
	}
}

func verdictOf(job sandbox.Job, outcome sandbox.Outcome) Verdict {
	verdict := Verdict{Status: report.Timeout}
	if outcome.End == sandbox.Failed || len(outcome.Failed) > 0 {
		verdict.Status = report.Killed
	}
	if len(outcome.Failed) > 0 {
		verdict.KilledBy = outcome.Failed[0]
	} else if len(job.Only) == 1 {
		verdict.KilledBy = job.Only[0]
	}
	return verdict
}

func (s *Suite) job(found *survey, a attempt) sandbox.Job {
	job := sandbox.Job{Binary: s.Binary, Skip: s.distrusted(a.Binary == ""), Timeout: clockLimit(s.whole.Elapsed), MemoryCap: s.memoryCap()}
	if a.tests != nil {
		job.Only = without(a.tests, job.Skip)
		took := found.startup
		for _, test := range job.Only {
			took += found.took[test]
		}
		job.Timeout = clockLimit(took)
	}
	if a.Binary != "" {
		job.Path = a.Binary
		return job
	}
	job.Active = a.Slot
	if a.counted {
		job.HitLimit = s.hitLimit(found, a.Mutant)
	}
	return job
}

// hitLimit is 0, for none, where the unmutated count is too large to multiply.
func (s *Suite) hitLimit(found *survey, m Mutant) uint32 {
	hits := s.whole.Reach[m.Slot].Hits
	for _, v := range found.visits[m.Slot] {
		hits = max(hits, v.Hits)
	}
	if hits > math.MaxUint32/hitFactor {
		return 0
	}
	if m.InLoop {
		return max(hits*hitFactor, hitFloorInLoop)
	}
	return max(hits*hitFactor, hitFloor)
}

func (s *Suite) unmutated(job sandbox.Job) sandbox.Job {
	job.Path, job.Active, job.HitLimit = s.Binary.Path, 0, 0
	job.Skip = s.distrusted(true)
	if job.Only != nil {
		job.Only = without(job.Only, job.Skip)
	}
	return job
}

// runFairly gives a mutant that ran out of time another go if the machine has slowed down since the baseline.
func (s *Suite) runFairly(ctx context.Context, job sandbox.Job) (sandbox.Outcome, error) {
	outcome, err := s.Runner.Run(ctx, job)
	if err != nil || outcome.End != sandbox.OutOfTime {
		return outcome, err
	}
	control := s.unmutated(job)
	control.Timeout = baselineLimit
	now, err := s.Runner.Run(ctx, control)
	if err != nil || now.Elapsed < job.Timeout/3 {
		return outcome, err
	}
	job.Timeout = clockLimit(now.Elapsed)
	return s.Runner.Run(ctx, job)
}

// passesUnmutated checks the tests of a job, as far as the killer. The whole suite and each test
// alone are known to pass.
func (s *Suite) passesUnmutated(ctx context.Context, job sandbox.Job, killer string) (bool, error) {
	if at := slices.Index(job.Only, killer); at >= 0 {
		job.Only = job.Only[:at+1]
	}
	if len(job.Only) <= 1 {
		return true, nil
	}
	return s.subsets.get(strings.Join(job.Only, " "), func() (bool, error) { return s.passes(ctx, s.unmutated(job), 1) })
}

// isSteady repeats a test on unmutated code, and marks it as flaky if it fails.
func (s *Suite) isSteady(ctx context.Context, found *survey, test string) (bool, error) {
	took, surveyed := found.took[test]
	if !surveyed || slices.Contains(found.dependent, test) {
		return true, nil
	}
	return s.vetted.get(test, func() (bool, error) {
		job := s.unmutated(s.job(found, attempt{tests: []string{test}}))
		runs := int(min(vettingRuns, vettingTime/max(took, 1)+1))
		job.Count = runs
		if passed, err := s.passes(ctx, job, 1); passed || err != nil {
			return passed, err
		}
		// A sound test may still be unable to run twice in one process.
		job.Count = 1
		for i := 0; runs > 1 && i < runs; i++ {
			passed, err := s.passes(ctx, job, 1)
			if err != nil {
				return false, err
			}
			if !passed {
				runs = 1
			}
		}
		if runs == 1 {
			s.markFlaky(test)
		}
		return runs > 1, nil
	})
}
