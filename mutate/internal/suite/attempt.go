package suite

import (
	"context"
	"math"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

// The limits of a mutant's run, each a multiple of the unmutated figure and a floor.
const (
	clockFactor = 5
	clockFloor  = 3 * time.Second
	hastyFloor  = 100 * time.Millisecond

	memoryFactor = 4
	memoryFloor  = 256 << 20

	stackCap = 32 << 20

	hitFactor = 100
	// hitFloor is high because a site may guard a fast path, whose loss makes a run slow but not endless.
	hitFloor = 1 << 27
	// spinFloor is for signs of an endless loop: hits of a site that steers one, and turns with no progress.
	spinFloor = 1 << 20
	// slowSpinFloor is for the same signs in a loop that writes, or gathers what it reads and so slows as it goes.
	// A test's own loop often does.
	slowSpinFloor = 1 << 12

	// graceFloor and patienceFloor hold back the counts, for a loop that may be waiting.
	graceFloor    = 10 * time.Millisecond
	patienceFloor = 500 * time.Millisecond
	// lingerFloor is the time in which a test that has failed can clean up.
	lingerFloor = 50 * time.Millisecond
)

func clockLimit(unmutated time.Duration) time.Duration { return clockFactor*unmutated + clockFloor }

func (s *Suite) memoryCap() int64 { return memoryFactor*s.peakMemory + memoryFloor }

// attempt is the trial of one mutant, over one or more processes.
type attempt struct {
	Mutant
	// counted lets a count of hits stop a run.
	counted bool
	// isLastWord asks for a new process.
	isLastWord bool
	// isSearch is set where only a kill is wanted, and mayMiss while a pass decides nothing: there, or since the tests will run again.
	isSearch, mayMiss bool
	// pool holds the tests that may be run, or nil for all.
	pool []*unit
	// setAside holds tests whose failure on this mutant did not repeat.
	setAside []string
	// metAll is set once the whole suite has passed in one process.
	metAll bool
	basis  Basis
}

// try runs a mutant on some tests, or with none named on all, and makes sure that a failure is its
// doing. The status is NotRun if these tests cannot be run by themselves.
func (s *Suite) try(ctx context.Context, a *attempt, batch []*unit) (Verdict, error) {
	mayShare, err := s.mayShare(ctx, a, batch)
	if err != nil {
		return Verdict{}, err
	}
	// Each round but the last leaves out one more test.
	for range len(s.order) + 1 {
		job := s.mutated(a, batch)
		job.MayShare = mayShare
		outcome, err := s.runFairly(ctx, job)
		if err != nil {
			return Verdict{}, err
		}
		if outcome.End != backend.Passed {
			if verdict, settled, err := s.confirm(ctx, a, batch, outcome); settled || err != nil {
				return verdict, err
			}
			continue
		}
		a.basis.add(outcome)
		s.countPasses(outcome)
		if !ranAll(outcome, without(names(batch), job.Skip)) {
			return Verdict{Status: report.NotRun}, nil
		}
		a.metAll = a.metAll || (s.IsOld || !outcome.Shared) && (batch == nil || len(outcome.Tests) >= len(s.order))
		return Verdict{Status: report.Lived}, nil
	}
	return Verdict{Status: report.NotRun}, nil
}

// unmutated is the run of some tests that a mutant's is compared with.
func (s *Suite) unmutated(batch []*unit) backend.Job {
	job, expected := s.job(names(batch), s.leftOut(true)), s.expected(batch)
	job.Timeout, job.MemoryCap, job.Linger = clockLimit(expected), s.memoryCap(), lingerFloor+s.startup
	return job
}

func (s *Suite) expected(batch []*unit) time.Duration {
	if batch == nil || len(s.specTexts(names(batch))) > mostSpecs {
		return s.elapsed
	}
	return s.cost(batch...)
}

func (s *Suite) mutated(a *attempt, batch []*unit) backend.Job {
	job := s.unmutated(batch)
	job.Skip = append(s.leftOut(a.Binary == nil), a.setAside...)
	job.SkipSpecs = s.specTexts(job.Skip)
	if a.InHaste {
		job.Timeout -= clockFloor - hastyFloor
	}
	if a.Binary != nil {
		job.Binary = *a.Binary
		return job
	}
	if job.Active = a.Slot; a.counted {
		job.Limits = s.limits(a.Mutant, s.expected(batch))
	}
	return job
}

func (s *Suite) limits(m Mutant, expected time.Duration) backend.Limits {
	hits := s.hits(m.Slot)
	limits := backend.Limits{
		Hits: countLimit(hits, hitFloor), Turns: countLimit(s.turns.Code, spinFloor), Stack: s.stackLimit,
		SlowTurns: countLimit(s.turns.Code, slowSpinFloor),
		Grace:     2*expected + graceFloor, Patience: clockFactor*expected + patienceFloor,
	}
	for loop, turns := range s.turns.Tests {
		limits.TestTurns[loop] = countLimit(turns, slowSpinFloor)
	}
	if m.SteersLoop {
		limits.Hits, limits.SlowHits = countLimit(hits, spinFloor), countLimit(hits, slowSpinFloor)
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

// runFairly gives a run that ran out of time another go if the machine has slowed down since the baseline.
func (s *Suite) runFairly(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	outcome, err := s.Runner.Run(ctx, job)
	if err != nil || outcome.End != backend.OutOfTime {
		return outcome, err
	}
	control := s.job(job.Only, s.leftOut(true))
	control.Timeout = 4 * job.Timeout
	now, err := s.Runner.Run(ctx, control)
	if err != nil || now.End != backend.Passed || now.Elapsed < job.Timeout/3 {
		return outcome, err
	}
	job.Timeout = clockLimit(now.Elapsed)
	return s.Runner.Run(ctx, job)
}
