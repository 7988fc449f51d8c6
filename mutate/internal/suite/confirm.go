package suite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

const (
	// vettingRuns is how often a test must pass on unmutated code before its kills need no repeat.
	vettingRuns = 30
	// inquiryTime bounds those runs once there is cause for doubt.
	inquiryTime = 10 * time.Second
)

// confirm makes sure that a failed run is the mutant's doing: its tests must pass without the mutant,
// and the failure must repeat unless the test is known to be steady. If it is not settled, a test has
// been left out and the batch is to be tried again.
func (s *Suite) confirm(ctx context.Context, a *attempt, batch []*unit, outcome backend.Outcome) (_ Verdict, settled bool, err error) {
	killer := s.killer(a.Mutant, outcome)
	if killer == nil || outcome.End != backend.Failed {
		sound, err := s.passesUnmutated(ctx, batch)
		if !sound {
			return Verdict{Status: report.NotRun}, batch != nil, err
		}
		return s.kill(a, batch, outcome), true, nil
	}
	if sound, err := s.isSteadyInItsFile(ctx, batch, killer, outcome); sound || err != nil {
		return s.kill(a, batch, outcome), true, err
	}
	alone := []*unit{killer.group()}
	steady, err := s.isSteady(ctx, killer, outcome)
	if err != nil {
		return Verdict{}, false, err
	}
	// Vetting takes one process, so it does not see a test that fails by what a start draws at random. In a shared
	// process the test has since passed without the mutant.
	steady = steady && (outcome.Shared || s.concerns(a.Mutant, killer.group()))
	if outcome.Shared {
		if steady {
			return s.kill(a, batch, outcome), true, nil
		}
		if !Within(killer.name, s.Flaky()...) {
			return s.repeat(ctx, a, batch, killer, true)
		}
	}
	if steady && slices.Equal(batch, a.pool) {
		if sound, err := s.passesUnmutated(ctx, batch); sound || err != nil {
			return s.kill(a, batch, outcome), true, err
		}
	}
	passesAlone, err := s.passesAlone(ctx, killer.group())
	switch {
	case err != nil || Within(killer.name, s.Flaky()...):
		return Verdict{}, false, err
	case passesAlone && steady && slices.Equal(batch, alone):
		return s.kill(a, batch, outcome), true, nil
	case passesAlone && !slices.Equal(batch, alone):
		// This both repeats the failure, and clears the other tests of having caused it.
		if again, err := s.Runner.Run(ctx, s.mutated(a, alone)); err != nil || again.End == backend.Failed {
			s.history.repeated(killer, again)
			return s.kill(a, alone, again), true, err
		}
	}
	if sound, err := s.passesUnmutated(ctx, batch); !sound {
		return Verdict{Status: report.NotRun}, batch != nil, err
	}
	return s.repeat(ctx, a, batch, killer, false)
}

// concerns reports whether a mutant may differ in a test, or on the way to it.
func (s *Suite) concerns(m Mutant, test *unit) bool {
	return m.Slot == 0 || slices.ContainsFunc(s.visits[m.Slot], func(v visit) bool {
		return v.differs && (v.unit == nil || v.isWithin(test) || test.isWithin(v.unit))
	})
}

// killer is the test behind a failed run. Of several that were running at a crash, it is one that the mutant concerns.
func (s *Suite) killer(m Mutant, outcome backend.Outcome) *unit {
	suspects := culprits(outcome)
	if len(suspects) == 0 {
		return nil
	}
	concerned := slices.IndexFunc(suspects, func(test string) bool {
		return len(outcome.Failed) > 0 || slices.ContainsFunc(s.visits[m.Slot], func(v visit) bool { return v.unit != nil && v.differs && v.name == test })
	})
	return s.known(suspects[max(concerned, 0)])
}

func (s *Suite) kill(a *attempt, batch []*unit, outcome backend.Outcome) Verdict {
	verdict := Verdict{Status: report.Killed, Basis: BasisOf(outcome)}
	if outcome.End != backend.Failed {
		verdict.Status, verdict.IsGuess = report.Timeout, a.InHaste && outcome.End == backend.OutOfTime
	}
	killer := s.killer(a.Mutant, outcome)
	if suspects := slices.Concat(batch, s.candidates(a.Mutant, nil), s.order); killer == nil && len(suspects) > 0 {
		killer = suspects[0] // The binary failed before or after its tests, as it would with any.
	}
	if killer != nil {
		verdict.KilledBy = killer.name
		s.history.killed(a.Function, killer)
	}
	return verdict
}

// repeat runs a failed batch again. If the failure is gone, either the test or the mutant is unsteady.
func (s *Suite) repeat(ctx context.Context, a *attempt, batch []*unit, killer *unit, mayShare bool) (_ Verdict, settled bool, err error) {
	job := s.mutated(a, batch)
	job.MayShare = mayShare
	again, err := s.Runner.Run(ctx, job)
	// Of parallel subtests, another may be the first to fail.
	if second := s.killer(a.Mutant, again); err != nil || second != nil && second.group() == killer.group() {
		s.history.repeated(killer, again)
		return s.kill(a, batch, again), true, err
	}
	s.history.doubt(killer)
	passes, err := s.inquire(ctx, batch, killer, inquiryTime)
	// One more failure could be the next of a test that fails less often than the inquiry would see.
	for tries, failures := 0, 0; err == nil && passes == vettingRuns && tries < 2*retries; tries++ {
		if again, err = s.Runner.Run(ctx, job); err == nil && again.End != backend.Passed {
			if failures++; failures == 2 {
				return s.kill(a, batch, again), true, nil
			}
		}
	}
	a.setAside = append(a.setAside, killer.name)
	return Verdict{Status: report.NotRun}, slices.Contains(job.Skip, killer.name), err
}

// inquire runs unmutated tests that are known to be able to pass, until one fails and is marked as flaky.
func (s *Suite) inquire(ctx context.Context, batch []*unit, suspect *unit, limit time.Duration) (passes int, err error) {
	for spent := time.Duration(0); passes < vettingRuns && spent < limit; passes++ {
		outcome, err := s.runFairly(ctx, s.unmutated(batch))
		if err != nil {
			return 0, err
		}
		if outcome.End != backend.Passed {
			s.markFlaky(outcome.Failed, suspect.name)
			return 0, nil
		}
		spent += outcome.Elapsed
	}
	return passes, nil
}

// isSteady reports whether a failure of a test can be believed without a repeat. It vets the test once
// that is no dearer than its repeats have been.
func (s *Suite) isSteady(ctx context.Context, killer *unit, failure backend.Outcome) (bool, error) {
	group := killer.group()
	proven, spent := s.history.record(killer, failure)
	canRepeat := !slices.ContainsFunc(append(slices.Clip(group.children), group), func(u *unit) bool { return u.isSpec })
	if proven || !canRepeat || vettingRuns*(group.took+group.setUp()) > 2*s.startup+spent {
		return proven, nil
	}
	return s.vetted.Get(group, func() (bool, error) { return s.vet(ctx, group) })
}

func (s *Suite) vetting(test *unit) backend.Job {
	job := s.unmutated([]*unit{test})
	job.Count, job.Timeout = vettingRuns, clockLimit(vettingRuns*s.cost(test))
	return job
}

// vet runs a test many times on unmutated code, in one process if it can.
func (s *Suite) vet(ctx context.Context, test *unit) (bool, error) {
	job := s.vetting(test)
	outcome, err := s.Runner.Run(ctx, job)
	if err != nil {
		return false, err
	}
	if outcome.End == backend.Passed && ranAll(outcome, job.Only) {
		s.noteSpeed(test, outcome)
		return s.alone.Get(test, func() (bool, error) { return true, nil })
	}
	// A sound test may still be unable to run twice on the same variables.
	if passes, err := s.passesAlone(ctx, test); !passes {
		return false, err
	}
	if job.Count, job.Rehearsals = 0, vettingRuns; s.Binary.Reusable {
		outcome, err := s.Runner.Run(ctx, job)
		runs := slices.DeleteFunc(slices.Clone(outcome.Tests), func(run *backend.Test) bool { return run.Name != test.name })
		if err != nil || len(runs) == vettingRuns && len(outcome.Failed)+len(outcome.Interrupted) == 0 {
			s.noteSpeed(test, outcome)
			return err == nil, err
		}
	}
	passes, err := s.inquire(ctx, []*unit{test}, test, time.Second)
	return passes == vettingRuns, err
}

// passesAlone marks a test as flaky if it does only at times.
func (s *Suite) passesAlone(ctx context.Context, test *unit) (bool, error) {
	return s.alone.Get(test, func() (bool, error) {
		var failure backend.Outcome
		for try := range retries {
			outcome, err := s.runFairly(ctx, s.unmutated([]*unit{test}))
			if err != nil || outcome.End == backend.OutOfTime {
				return false, err
			}
			if outcome.End == backend.Passed && try > 0 {
				s.markFlaky(failure.Failed, test.name)
			}
			if outcome.End == backend.Passed {
				return true, nil
			}
			failure = outcome
		}
		// A table may count its rows, and then no other row will pass alone either.
		for _, check := range failure.Failed {
			if above := s.units[check.Test]; above != nil && above != test && test.isWithin(above) {
				above.needsSubtests.Store(true)
			}
		}
		return false, nil
	})
}

// passesUnmutated checks a batch once. If the whole suite does not pass, the tests that fail are left out.
func (s *Suite) passesUnmutated(ctx context.Context, batch []*unit) (bool, error) {
	if len(batch) == 1 {
		return s.passesAlone(ctx, batch[0])
	}
	if batch == nil && s.isVerified() {
		return true, nil
	}
	job := s.unmutated(batch)
	return s.subsets.Get(strings.Join(slices.Concat(slices.Sorted(slices.Values(job.Only)), []string{""}, job.Skip), "\n"), func() (bool, error) {
		outcome, err := s.runFairly(ctx, job)
		if err != nil || batch != nil || outcome.End == backend.Passed {
			return outcome.End == backend.Passed && err == nil, err
		}
		return false, s.strand(outcome, job.Skip)
	})
}

// strand leaves out the tests that failed, though they passed in the baseline.
func (s *Suite) strand(outcome backend.Outcome, skipped []string) error {
	var tests []string
	for _, test := range culprits(outcome) {
		tests = append(tests, cmp.Or(s.known(test), &unit{name: test}).name)
	}
	if tests = without(tests, skipped); len(tests) == 0 {
		return errors.New("the tests passed once, and then failed outside any test, with no mutant; make them give one result:\n" + outcome.Output)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stranded = append(s.stranded, tests...)
	return nil
}

func (s *Suite) countPasses(outcome backend.Outcome) {
	for _, test := range outcome.Tests {
		if u := s.units[test.Name]; u != nil {
			u.passes.Add(1)
		}
	}
}
