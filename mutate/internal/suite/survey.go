package suite

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
)

// survey is what each test does in a process of its own, where no sync.Once has fired yet.
type survey struct {
	// startup is the time of a process that runs no test.
	startup time.Duration
	// took is each test's time beyond that.
	took map[string]time.Duration
	// visits lists the tests that reach each site, in the order in which they run.
	visits map[instrument.Slot][]visit
	// dependent holds the tests that are never run alone: those that pass only after others or, where
	// starting a process is too dear, all.
	dependent []string
}

// A survey is given up where process starts alone would take longer than both of these, as with a
// TestMain that starts a database. Each mutant then meets the whole suite.
const (
	surveyAllowance = 15 * time.Second
	surveyInSuites  = 20
)

type visit struct {
	test int32
	instrument.Touch
}

// Survey runs each test alone, unless that has been done.
func (s *Suite) Survey(ctx context.Context) error {
	_, err := s.survey(ctx)
	return err
}

func (s *Suite) survey(ctx context.Context) (*survey, error) {
	return s.surveyed.get(struct{}{}, func() (*survey, error) {
		found := &survey{took: map[string]time.Duration{}, visits: map[instrument.Slot][]visit{}}
		failed, err := s.runEachAlone(ctx, found)
		if err != nil {
			return nil, err
		}
		for _, test := range failed {
			passed, err := s.passes(ctx, s.alone(test), retries)
			switch {
			case err != nil:
				return nil, err
			case passed:
				s.markFlaky(test)
			default:
				found.dependent = append(found.dependent, test)
			}
		}
		return found, nil
	})
}

func (s *Suite) alone(test string) sandbox.Job {
	job := s.recording([]string{test})
	job.Timeout, job.MemoryCap = clockLimit(s.whole.Elapsed), s.memoryCap()
	return job
}

func (s *Suite) runEachAlone(ctx context.Context, into *survey) (failed []string, err error) {
	empty, err := s.Runner.Run(ctx, s.recording([]string{}))
	if err != nil {
		return nil, err
	}
	into.startup = empty.Elapsed
	if starts := into.startup * time.Duration(len(s.Tests)); starts > surveyAllowance*time.Duration(s.Workers) && starts > surveyInSuites*s.whole.Elapsed {
		into.dependent = s.Tests
		return nil, nil
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Workers)
	distrusted := s.distrusted(true)
	for i, test := range s.Tests {
		if slices.Contains(distrusted, test) {
			continue
		}
		group.Go(func() error {
			outcome, err := s.Runner.Run(ctx, s.alone(test))
			mu.Lock()
			defer mu.Unlock()
			into.took[test], into.startup = outcome.Elapsed, min(into.startup, outcome.Elapsed)
			for slot, touch := range outcome.Reach {
				into.visits[slot] = append(into.visits[slot], visit{int32(i), touch})
			}
			if outcome.End != sandbox.Passed {
				failed = append(failed, test)
			}
			return err
		})
	}
	err = group.Wait()
	for test := range into.took {
		into.took[test] = min(into.took[test]-into.startup, s.whole.Elapsed)
	}
	for _, visits := range into.visits {
		slices.SortFunc(visits, func(a, b visit) int { return int(a.test - b.test) })
	}
	return failed, err
}

// ReachOf returns the sites that some tests reach. A test that needs others is given all that the suite reaches.
func (s *Suite) ReachOf(ctx context.Context, tests []string) (map[instrument.Slot]bool, error) {
	found, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	wanted := make([]bool, len(s.Tests))
	for i, test := range s.Tests {
		wanted[i] = slices.Contains(tests, test)
	}
	reached := map[instrument.Slot]bool{}
	for slot, visits := range found.visits {
		if slices.ContainsFunc(visits, func(v visit) bool { return wanted[v.test] }) {
			reached[slot] = true
		}
	}
	if len(without(tests, slices.Concat(found.dependent, s.sensitive))) < len(tests) {
		for _, reach := range []instrument.Reach{s.whole.Reach, s.sensitiveReach} {
			for slot := range reach {
				reached[slot] = true
			}
		}
	}
	return reached, nil
}

func (s *Suite) visitors(found *survey, slot instrument.Slot, onlyDiffering bool) []string {
	var tests []string
	for _, v := range found.visits[slot] {
		if v.Differs || !onlyDiffering {
			tests = append(tests, s.Tests[v.test])
		}
	}
	return tests
}

// cost is the time of a process that runs these tests.
func (f *survey) cost(tests []string) time.Duration {
	total := f.startup
	for _, test := range tests {
		total += f.took[test]
	}
	return total
}
