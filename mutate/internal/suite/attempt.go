package suite

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

// The limits of a mutant's run, each a multiple of the unmutated figure and a floor.
const (
	clockFactor = 5
	clockFloor  = 3 * time.Second

	memoryFactor = 4
	memoryFloor  = 256 << 20

	stackCap = 32 << 20

	hitFactor = 100
	// hitFloor is high because a site may guard a fast path, whose loss makes a run slow but not endless.
	hitFloor = 1 << 27
	// spinFloor is for signs of an endless loop: hits of a site that steers one, and turns with no progress.
	spinFloor = 1 << 20
	// testLoopFloor is lower, since a test's loop often gathers what it reads and so slows as it goes.
	testLoopFloor = 1 << 15
)

// eagerAbove is the time of tests at which ending them early saves more than their verbose output costs.
const eagerAbove = 100 * time.Millisecond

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
		steady, err := s.isSteady(ctx, found, verdict, job)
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
		job.Timeout, job.Eager = clockLimit(found.cost(job.Only)), found.cost(job.Only)-found.startup > eagerAbove
	}
	if a.Binary != "" {
		job.Path = a.Binary
		return job
	}
	job.Active = a.Slot
	if a.counted {
		job.Limits = s.limits(found, a.Mutant)
	}
	return job
}

func (s *Suite) limits(found *survey, m Mutant) instrument.Limits {
	hits := s.whole.Reach[m.Slot].Hits
	for _, v := range found.visits[m.Slot] {
		hits = max(hits, v.Hits)
	}
	limits := instrument.Limits{Hits: countLimit(hits, hitFloor), Turns: countLimit(s.whole.Turns.Code, spinFloor), Stack: s.stackLimit}
	for loop, turns := range s.whole.Turns.Tests {
		limits.TestTurns[loop] = countLimit(turns, testLoopFloor)
	}
	if m.SteersLoop {
		limits.Hits = countLimit(hits, spinFloor)
	}
	return limits
}

// countLimit is 0, for none, where the unmutated count is too large to multiply.
func countLimit(unmutated, floor uint32) uint32 {
	if unmutated > math.MaxUint32/hitFactor {
		return 0
	}
	return max(unmutated*hitFactor, floor)
}

func (s *Suite) unmutated(job sandbox.Job) sandbox.Job {
	job.Path, job.Active, job.Limits = s.Binary.Path, 0, instrument.Limits{}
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
	if len(job.Only) <= 1 && !job.Eager {
		return true, nil
	}
	return s.subsets.get(fmt.Sprint(job.Only, job.Eager), func() (bool, error) { return s.passes(ctx, s.unmutated(job), 1) })
}
