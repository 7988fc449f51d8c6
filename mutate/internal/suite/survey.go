package suite

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// survey is what each test does in a process of its own, where no sync.Once has fired yet and no other
// test has left anything behind. With one, a survivor need not meet the whole suite.
type survey struct {
	// differing lists, for each site, the tests in which its mutant may differ.
	differing map[backend.Slot][]*unit
	// entangled holds the top-level tests whose subtests pass only together.
	entangled map[*unit]bool
	// dependent is set if some top-level test passes only after others.
	dependent bool
}

// quickSuite is the time under which a survivor always meets the whole suite, where it could yet upset a
// test that does not reach it.
const quickSuite = 100 * time.Millisecond

// surveyIfDue is called in place of a run of the whole suite. It returns nil until such runs would have
// cost nearly as much as a survey does.
func (s *Suite) surveyIfDue(ctx context.Context) (*survey, error) {
	if s.elapsed-s.startup < quickSuite {
		return nil, nil
	}
	var groups []*unit
	var cost time.Duration
	for _, u := range s.order {
		if len(u.children) == 0 && !slices.Contains(groups[max(0, len(groups)-1):], u.group()) {
			groups, cost = append(groups, u.group()), cost+s.startup+u.group().took+u.group().setUp()
		}
	}
	if time.Duration(s.wholeRuns.Add(1))*s.elapsed < cost*2/3 {
		return nil, nil
	}
	return s.surveyed.Get(func() (*survey, error) { return s.survey(ctx, outermost(groups)) })
}

func (s *Suite) survey(ctx context.Context, groups []*unit) (*survey, error) {
	found := &survey{differing: map[backend.Slot][]*unit{}, entangled: map[*unit]bool{}}
	var mu sync.Mutex
	var runAlone func(ctx context.Context, u *unit) error
	runAlone = func(ctx context.Context, u *unit) error {
		job := s.recording([]string{u.name})
		job.Timeout, job.MemoryCap = clockLimit(s.elapsed), s.memoryCap()
		outcome, err := s.Runner.Run(ctx, job)
		passed := outcome.End == backend.Passed
		if err == nil && !passed {
			if passed, err = s.passesAlone(ctx, u); passed {
				s.markFlaky(outcome.Failed, u.name)
			}
		} else if err == nil {
			_, _ = s.alone.Get(u, func() (bool, error) { return true, nil })
		}
		passed = passed && ranAll(outcome, job.Only)
		mu.Lock()
		for slot, visits := range readBaseline(outcome).visits {
			if slices.ContainsFunc(visits, func(v visit) bool { return v.differs }) {
				found.differing[slot] = append(found.differing[slot], u)
			}
		}
		top := u.top()
		asksForTop := !passed && u != top && !found.entangled[top]
		found.entangled[top] = found.entangled[top] || asksForTop
		found.dependent = found.dependent || !passed && u == top
		mu.Unlock()
		if err != nil || !asksForTop {
			return err
		}
		return runAlone(ctx, top)
	}
	leftOut := s.leftOut(true)
	groups = slices.DeleteFunc(groups, func(u *unit) bool { return Within(u.name, leftOut...) })
	return found, parallel.Each(ctx, s.Workers, len(groups), func(ctx context.Context, i int) error { return runAlone(ctx, groups[i]) })
}

// widen returns the tests that a survivor has yet to meet, given those that it has.
func (f *survey) widen(slot backend.Slot, met []*unit) (more []*unit) {
	for _, u := range slices.Concat(met, f.differing[slot]) {
		if f.entangled[u.top()] {
			u = u.top()
		}
		if !slices.ContainsFunc(met, u.isWithin) {
			more = append(more, u)
		}
	}
	return outermost(more)
}

func (u *unit) top() *unit {
	for u.parent != nil {
		u = u.parent
	}
	return u
}

func (u *unit) isWithin(other *unit) bool {
	return u == other || u.parent != nil && u.parent.isWithin(other)
}

// outermost drops the units that are repeated, or lie within others.
func outermost(units []*unit) (kept []*unit) {
	listed, taken := map[*unit]bool{}, map[*unit]bool{}
	for _, u := range units {
		listed[u] = true
	}
	for _, u := range units {
		above := u.parent
		for above != nil && !listed[above] {
			above = above.parent
		}
		if above == nil && !taken[u] {
			taken[u], kept = true, append(kept, u)
		}
	}
	return kept
}
