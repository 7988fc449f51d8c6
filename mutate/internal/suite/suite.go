// Package suite learns how one package's tests behave on unmutated code, and tries mutants on them.
package suite

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
)

// Runner runs test binaries.
type Runner interface {
	Run(context.Context, sandbox.Job) (sandbox.Outcome, error)
}

// Setup describes a suite.
type Setup struct {
	Runner  Runner
	Workers int
	// Binary holds every switchable mutant.
	Binary sandbox.Binary
	// Tests names the top-level tests, in the order in which they run.
	Tests []string
	// BuildOriginal builds the same tests with no switch in the code, and returns the binary's path.
	BuildOriginal func() (string, error)
}

// Failure is a test that fails on unmutated code. Test is empty where the binary fails outside any test.
type Failure struct {
	Test   string
	Output string
}

// Suite is a test binary whose baseline is known. It is safe for concurrent use.
type Suite struct {
	Setup
	// Failing holds the tests that always fail. They take no part in any verdict.
	Failing []Failure

	whole sandbox.Outcome
	// stackLimit is 0 for tests that need more than stackCap.
	stackLimit uint32
	// sensitive holds the tests that fail only with the switch compiled in, as a count of allocations may.
	sensitive []string
	// sensitiveReach is what those tests reached.
	sensitiveReach instrument.Reach

	surveyed memo[struct{}, *survey]
	subsets  memo[string, bool]
	vetted   memo[string, bool]

	mu    sync.Mutex
	flaky map[string]bool
	// kills counts the mutants that each test has failed on.
	kills map[string]int
}

// baselineLimit is the limit of `go test` itself.
const baselineLimit = 10 * time.Minute

// retries is how often a failure must repeat before it counts as more than chance.
const retries = 3

// Start runs the tests on unmutated code, leaving out those that fail until the rest pass.
func Start(ctx context.Context, setup Setup) (*Suite, error) {
	s := &Suite{Setup: setup, stackLimit: stackCap, flaky: map[string]bool{}, kills: map[string]int{}, sensitiveReach: instrument.Reach{}}
	for unexplained := 0; ; {
		outcome, err := s.Runner.Run(ctx, s.recording(nil))
		if err != nil {
			return nil, err
		}
		if outcome.End == sandbox.Passed {
			s.whole = outcome
			return s, nil
		}
		if outcome.End == sandbox.Runaway && s.stackLimit > 0 {
			s.stackLimit = 0
			continue
		}
		failed, err := s.culprits(ctx, outcome)
		if err != nil {
			return nil, err
		}
		for _, test := range failed {
			if err := s.diagnose(ctx, test); err != nil {
				return nil, err
			}
		}
		if len(failed) > 0 {
			continue
		}
		if unexplained++; unexplained == retries || outcome.End == sandbox.OutOfTime {
			s.Failing = append(s.Failing, Failure{Output: outcome.Output})
			return s, nil
		}
	}
}

// Broken reports whether the binary fails whichever tests run, so that it can judge nothing.
func (s *Suite) Broken() bool {
	return slices.ContainsFunc(s.Failing, func(f Failure) bool { return f.Test == "" })
}

// Flaky names the tests that were seen both to pass and to fail on unmutated code.
func (s *Suite) Flaky() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.flaky))
}

func (s *Suite) markFlaky(test string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flaky[test] = true
}

// distrusted names the tests whose failure says nothing about a mutant.
func (s *Suite) distrusted(switched bool) []string {
	tests := s.Flaky()
	for _, f := range s.Failing {
		tests = append(tests, f.Test)
	}
	if switched {
		tests = append(tests, s.sensitive...)
	}
	return tests
}

func without(tests, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return slices.Contains(unwanted, test) })
}

// recording is a run of unmutated code. With no tests named, it runs all that are trusted.
func (s *Suite) recording(only []string) sandbox.Job {
	return sandbox.Job{
		Binary: s.Binary, Only: only, Skip: s.distrusted(true), Record: true, KeepGoing: true,
		Timeout: baselineLimit, Limits: instrument.Limits{Stack: s.stackLimit / 2}, // A mutant gets twice the room.
	}
}

// culprits names the tests behind a failed run, also where one ended the process without a word.
func (s *Suite) culprits(ctx context.Context, outcome sandbox.Outcome) ([]string, error) {
	trusted := without(s.Tests, s.distrusted(true))
	named := slices.DeleteFunc(slices.Clone(trusted), func(test string) bool { return !slices.Contains(outcome.Failed, test) })
	if len(named) > 0 || outcome.End == sandbox.OutOfTime {
		return named, nil
	}
	if starts, err := s.passes(ctx, s.recording([]string{}), 1); !starts {
		return nil, err
	}
	for _, test := range trusted {
		if passed, err := s.passes(ctx, s.recording([]string{test}), 1); !passed {
			return []string{test}, err
		}
	}
	return nil, nil
}

// passes reports whether a job passes in any of some tries.
func (s *Suite) passes(ctx context.Context, job sandbox.Job, tries int) (bool, error) {
	for range tries {
		if outcome, err := s.Runner.Run(ctx, job); err != nil || outcome.End == sandbox.Passed {
			return err == nil, err
		}
	}
	return false, nil
}

// diagnose files a test that has just failed as flaky, sensitive or failing.
func (s *Suite) diagnose(ctx context.Context, test string) error {
	job := s.recording([]string{test})
	passed, err := s.passes(ctx, job, retries)
	if err != nil {
		return err
	}
	if passed {
		// It may yet fail every time that the tests before it have run.
		job.Only = without(s.Tests[:slices.Index(s.Tests, test)+1], job.Skip)
		if passed, err = s.passes(ctx, job, retries); err != nil {
			return err
		}
	}
	if passed {
		s.markFlaky(test)
		return nil
	}
	return s.diagnoseSteady(ctx, test, job)
}

func (s *Suite) diagnoseSteady(ctx context.Context, test string, job sandbox.Job) error {
	switched, err := s.Runner.Run(ctx, job)
	if err != nil {
		return err
	}
	if job.Path, err = s.BuildOriginal(); err != nil {
		return err
	}
	original, err := s.Runner.Run(ctx, job)
	switch {
	case err != nil:
		return err
	case original.End != sandbox.Passed:
		s.Failing = append(s.Failing, Failure{Test: test, Output: original.Output})
	default:
		s.sensitive = append(s.sensitive, test)
		maps.Copy(s.sensitiveReach, switched.Reach)
	}
	return nil
}

// Reaches reports whether any test runs a mutant's site.
func (s *Suite) Reaches(slot instrument.Slot) bool {
	return s.whole.Reach[slot].Hits > 0 || s.NeedsBuild(slot)
}

// NeedsBuild reports whether a mutant is reached by tests that cannot run with the switch in the code.
func (s *Suite) NeedsBuild(slot instrument.Slot) bool { return s.sensitiveReach[slot].Hits > 0 }

// PassesIn reports whether a test passes in another build of the suite, alone or among the others.
func (s *Suite) PassesIn(ctx context.Context, binary sandbox.Binary, test string) (bool, error) {
	job := sandbox.Job{Binary: binary, Only: []string{test}, KeepGoing: true, Timeout: baselineLimit}
	if passed, err := s.passes(ctx, job, 1); passed || err != nil {
		return passed, err
	}
	job.Only, job.Skip = nil, without(s.distrusted(false), []string{test})
	return s.passes(ctx, job, 1)
}
