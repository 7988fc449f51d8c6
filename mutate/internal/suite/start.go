package suite

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
)

const (
	// retries is how often a failure must repeat before it counts as more than chance.
	retries = 3
	// slowSuite is the time above which a suite is not run again just to see it pass without its failing tests.
	slowSuite = 500 * time.Millisecond
)

func newSuite(setup Setup) *Suite {
	return &Suite{
		Setup: setup, baseline: readBaseline(backend.Outcome{}), passedWithout: -1, limit: baselineLimit, stackLimit: stackCap, history: newHistory(),
		specs: map[string]bool{}, flaky: map[string]bool{},
	}
}

// Start runs the tests on unmutated code, leaving out those that fail until the rest pass.
func Start(ctx context.Context, setup Setup) (*Suite, error) {
	s := newSuite(setup)
	if s.Patience != nil {
		s.limit = firstPatience
	}
	var dropped []*backend.Test
	for unexplained := 0; ; {
		outcome, err := s.runPatiently(ctx)
		if err != nil {
			return nil, err
		}
		for _, test := range outcome.Tests {
			if test.IsSpec {
				s.specs[test.Name] = true
			}
		}
		if outcome.End == backend.Runaway && s.stackLimit > 0 {
			s.stackLimit = 0
			continue
		}
		failed := culprits(outcome)
		explained, err := s.diagnoseAll(ctx, failed, outcome)
		if err != nil {
			return nil, err
		}
		if outcome.End == backend.Passed {
			s.passedWithout = len(s.leftOut(true))
		}
		if outcome.End == backend.Passed || explained && s.canKeep(outcome) {
			s.baseline = readBaseline(outcome, dropped...)
			s.limit = max(s.limit, s.Allowance())
			return s, nil
		}
		for _, test := range outcome.Tests {
			if Within(test.Name, s.leftOut(true)...) {
				dropped = append(dropped, test)
			}
		}
		if explained {
			continue
		}
		if unexplained++; unexplained == retries || outcome.End == backend.OutOfTime {
			s.Failing = append(s.Failing, Failure{Output: outcome.Output})
			return s, nil
		}
	}
}

// runPatiently runs the tests again for as long as they are given more time.
func (s *Suite) runPatiently(ctx context.Context) (backend.Outcome, error) {
	for {
		outcome, err := s.Runner.Run(ctx, s.recording(nil))
		if err != nil || outcome.End != backend.OutOfTime || s.Patience == nil {
			return outcome, err
		}
		limit, err := s.Patience(ctx, s.limit)
		if limit = min(limit, baselineLimit); err != nil || limit <= s.limit {
			return outcome, err
		}
		s.limit = limit
	}
}

// canKeep reports whether a run with failures will do as the baseline. The crash of a test that checks once looks like a normal end.
func (s *Suite) canKeep(outcome backend.Outcome) bool {
	return outcome.Finished && outcome.Elapsed > slowSuite &&
		!slices.ContainsFunc(outcome.Tests, func(test *backend.Test) bool { return test.ChecksOnce && blames(outcome, test.Name) })
}

// diagnoseAll reports whether it found a test to leave out.
func (s *Suite) diagnoseAll(ctx context.Context, failed []string, seen backend.Outcome) (explained bool, err error) {
	persistent, err := s.failTogether(ctx, without(failed, s.leftOut(true)), seen)
	if err != nil {
		return false, err
	}
	for _, test := range failed {
		switch {
		case Within(test, s.leftOut(true)...):
			continue
		case seen.End == backend.OutOfTime:
			s.Failing = append(s.Failing, Failure{Test: test, Output: "it did not end within " + s.limit.Round(time.Second).String()})
			s.hanging = append(s.hanging, test)
		default:
			// Of parallel tests that were running at a crash, only one is to blame.
			suspect := len(seen.Interrupted) > 1 && !slices.ContainsFunc(seen.Failed, func(check backend.Check) bool { return check.Test == test })
			tries := retries
			if slices.Contains(persistent, test) {
				tries = 1
			}
			if err := s.diagnose(ctx, test, tries, suspect); err != nil {
				return false, err
			}
			if !Within(test, s.leftOut(true)...) {
				continue
			}
		}
		explained = true
	}
	return explained, nil
}

// failTogether gives many failed tests all their retries but the last in common, and names those that never pass.
func (s *Suite) failTogether(ctx context.Context, failed []string, seen backend.Outcome) ([]string, error) {
	if len(failed) < retries || !seen.Finished {
		return nil, nil
	}
	job := s.recording(failed)
	for range retries - 1 {
		outcome, err := s.Runner.Run(ctx, job)
		if err != nil {
			return nil, err
		}
		failed = slices.DeleteFunc(slices.Clone(failed), func(test string) bool { return !blames(outcome, test) })
	}
	return failed, nil
}

// diagnose files a test that has just failed as flaky, sensitive or failing.
func (s *Suite) diagnose(ctx context.Context, test string, tries int, onlySuspect bool) error {
	job := s.recording([]string{test})
	outcome, err := s.retry(ctx, job, test, tries)
	if top, _, isSubtest := strings.Cut(test, "/"); err == nil && isSubtest && !ranAll(outcome, []string{test}) {
		return s.diagnose(ctx, top, retries, onlySuspect)
	}
	if err == nil && !blames(outcome, test) && !onlySuspect {
		// It may yet fail every time that other tests run before it.
		job = s.recording(nil)
		outcome, err = s.retry(ctx, job, test, retries)
	}
	if err != nil || !blames(outcome, test) {
		if !onlySuspect {
			s.markFlaky(nil, test)
		}
		return err
	}
	original, err := s.Original(ctx, test)
	if err == nil && original != nil {
		job.Binary = *original
		outcome, err = s.Runner.Run(ctx, job)
	}
	switch {
	case err != nil:
		return err
	case !blames(outcome, test):
		s.sensitive = append(s.sensitive, test)
		return nil
	}
	s.Failing = append(s.Failing, Failure{Test: test, Output: outcome.Output})
	return nil
}

// retry runs a job until a test passes in it, a few times at most.
func (s *Suite) retry(ctx context.Context, job backend.Job, test string, tries int) (outcome backend.Outcome, err error) {
	for range tries {
		if outcome, err = s.Runner.Run(ctx, job); err != nil || !blames(outcome, test) {
			break
		}
	}
	return outcome, err
}
