package suite

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/report"
)

// Mutant is a mutant as a suite needs to know it.
type Mutant struct {
	// Slot is 0 where the suite's binary knows nothing of the mutant.
	Slot instrument.Slot
	// Binary is the path of a build that holds this mutant alone. Without it, Slot is switched on.
	Binary     string
	Function   string
	SteersLoop bool
}

// Verdict is what one suite makes of a mutant.
type Verdict struct {
	Status   report.Status
	KilledBy string
	// Reason says why a mutant is invalid.
	Reason string
	// CoveredBy names the tests that ran a survivor.
	CoveredBy []string
	// Differs is set if a survivor may have done something that the original does not.
	Differs bool
}

const (
	// quickSuite is the time under which a survivor meets the whole suite, where it could yet upset a
	// test that does not reach it.
	quickSuite = 250 * time.Millisecond
	// firstBatch is the time of the tests that share a mutant's first process.
	firstBatch = 40 * time.Millisecond
)

// Judge runs the tests that can catch a mutant, until one does.
func (s *Suite) Judge(ctx context.Context, m Mutant) (Verdict, error) {
	if m.Binary != "" {
		return s.JudgeWhole(ctx, m)
	}
	if !s.Reaches(m.Slot) {
		return Verdict{Status: report.Uncovered}, nil
	}
	found, err := s.survey(ctx)
	if err != nil {
		return Verdict{}, err
	}
	// Where mutant and original agreed throughout a test, they would again.
	candidates := without(s.visitors(found, m.Slot, true), found.dependent)
	needsWhole := s.whole.Reach[m.Slot].Differs && (len(candidates) == 0 || len(found.dependent) > 0 || s.whole.Elapsed < quickSuite)
	if needsWhole && found.cost(candidates) > s.whole.Elapsed*2/3 && s.whole.Elapsed < firstBatch {
		candidates = nil // They are most of a quick suite, so one process will do for both.
	}
	batches := [][]string{candidates}
	// On a busy machine the times of quick tests are mostly noise.
	if s.whole.Elapsed-found.startup > firstBatch || len(candidates) == 0 {
		batches = found.batches(candidates, m.Function)
	}
	for _, batch := range batches {
		verdict, err := s.try(ctx, attempt{Mutant: m, tests: batch, counted: true})
		if err != nil || verdict.Status.Caught() {
			return verdict, err
		}
		if verdict.Status != report.Lived {
			needsWhole = true
			break
		}
	}
	if needsWhole {
		if verdict, err := s.try(ctx, attempt{Mutant: m, counted: true}); err != nil || verdict.Status.Caught() {
			return verdict, err
		}
	}
	return s.survivor(ctx, m)
}

// JudgeWhole takes no short cut: all tests run, and no count of hits stops them.
func (s *Suite) JudgeWhole(ctx context.Context, m Mutant) (Verdict, error) {
	if verdict, err := s.try(ctx, attempt{Mutant: m}); err != nil || verdict.Status.Caught() {
		return verdict, err
	}
	return s.survivor(ctx, m)
}

func (s *Suite) survivor(ctx context.Context, m Mutant) (Verdict, error) {
	if m.Slot == 0 {
		return Verdict{Status: report.Lived, Differs: true}, nil
	}
	if !s.Reaches(m.Slot) {
		return Verdict{Status: report.Uncovered}, nil
	}
	found, err := s.survey(ctx)
	if err != nil {
		return Verdict{}, err
	}
	return Verdict{
		Status:    report.Lived,
		CoveredBy: without(s.visitors(found, m.Slot, false), s.Flaky()),
		Differs:   s.whole.Reach[m.Slot].Differs || s.sensitiveReach[m.Slot].Differs,
	}, nil
}

// JudgeBy tries a mutant on one test alone. The status is NotRun for a test that cannot be trusted alone.
func (s *Suite) JudgeBy(ctx context.Context, test string, m Mutant) (Verdict, error) {
	found, err := s.survey(ctx)
	switch {
	case err != nil:
		return Verdict{}, err
	case slices.Contains(found.dependent, test) || slices.Contains(s.distrusted(true), test):
		return Verdict{Status: report.NotRun}, nil
	case m.Slot != 0 && !slices.Contains(s.visitors(found, m.Slot, true), test):
		return Verdict{Status: report.Lived}, nil
	}
	return s.try(ctx, attempt{Mutant: m, tests: []string{test}, counted: true})
}

// Blame finds the test behind a verdict that names none, as a crash or a hang does not.
func (s *Suite) Blame(ctx context.Context, m Mutant) (string, error) {
	found, err := s.survey(ctx)
	if err != nil {
		return "", err
	}
	suspects := s.Tests
	if m.Slot != 0 {
		suspects = s.visitors(found, m.Slot, true)
	}
	for _, test := range without(suspects, found.dependent) {
		if verdict, err := s.try(ctx, attempt{Mutant: m, tests: []string{test}, counted: true}); err != nil || verdict.Status.Caught() {
			return test, err
		}
	}
	return "", nil
}

// batches splits tests into processes. Quick tests share one. Otherwise the likeliest killers come
// first, those named after the function and then the quickest, and each batch may take twice the
// time of the one before.
func (f *survey) batches(tests []string, function string) [][]string {
	name := strings.ToLower(function[strings.LastIndex(function, ".")+1:])
	rank := func(test string) time.Duration {
		const namesakeOdds = 8
		if strings.Contains(strings.ToLower(test), name) {
			return f.took[test] / namesakeOdds
		}
		return f.took[test]
	}
	ranked := slices.SortedStableFunc(slices.Values(tests), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	var batches [][]string
	for room := max(firstBatch, f.startup); len(ranked) > 0; room *= 2 {
		size := 1
		for spent := f.took[ranked[0]]; size < len(ranked) && spent+f.took[ranked[size]] <= room; size++ {
			spent += f.took[ranked[size]]
		}
		batches = append(batches, without(tests, without(tests, ranked[:size])))
		ranked = ranked[size:]
	}
	return batches
}
