package suite

import (
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

// Mutant is a mutant as a suite needs to know it.
type Mutant struct {
	// Slot is 0 where the suite's binary knows nothing of the mutant.
	Slot backend.Slot
	// Binary is a build that holds this mutant alone. Without it, Slot is switched on.
	Binary     *backend.Binary
	Function   string
	SteersLoop bool
	// Likely names tests to try early.
	Likely []string
	// LastKiller and LastSurvived tell what became of the mutant in an earlier run.
	LastKiller   string
	LastSurvived bool
	// InHaste gives a run far less time, for a caller that can do with a guess at a hang.
	InHaste bool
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
	// MetAll is set if the whole suite passed on a survivor in one process.
	MetAll bool
	// IsGuess is set on a timeout in haste.
	IsGuess bool
	// Basis is what the runs behind the verdict depended on.
	Basis Basis
}

// Reach says what the tests that can earn a kill do at a site. A flaky one has reached it, but makes no difference.
func (s *Suite) Reach(slot backend.Slot) Reach {
	excluded, flaky := s.excluded(), s.Flaky()
	reach := s.reach(slot, func(u *unit) bool { return !Within(u.name, excluded...) })
	if len(flaky) > 0 {
		reach.Differs = s.reach(slot, func(u *unit) bool { return !Within(u.name, excluded...) && !Within(u.name, flaky...) }).Differs
	}
	return reach
}

// NeedsBuild reports whether a mutant is reached by tests that cannot run with the switch in the code.
func (s *Suite) NeedsBuild(slot backend.Slot) bool { return s.visitorAmong(slot, s.sensitive) != "" }

// FailingVisitor names a failing test that reaches a site, if one does.
func (s *Suite) FailingVisitor(slot backend.Slot) string {
	return s.visitorAmong(slot, s.excluded())
}

func (s *Suite) visitorAmong(slot backend.Slot, tests []string) string {
	for _, v := range s.visits[slot] {
		if len(tests) > 0 && v.unit != nil && Within(v.name, tests...) {
			return v.name
		}
	}
	return ""
}

// Judge runs the tests that can catch a mutant, until one does.
func (s *Suite) Judge(ctx context.Context, m Mutant) (Verdict, error) {
	a := &attempt{Mutant: m, counted: true}
	if m.Binary != nil {
		return s.concludeWithAll(ctx, a)
	}
	// Where mutant and original agreed throughout, they would again.
	if !s.Reach(m.Slot).Differs {
		return s.Survivor(m), nil
	}
	candidates := s.candidates(m, nil)
	if s.isolated {
		return s.judgeIsolated(ctx, a, candidates)
	}
	verdict, err := s.tryEach(ctx, a, s.batches(m, candidates, nil))
	if err != nil || verdict.Status.Caught() {
		return verdict, err
	}
	if a.metAll || (s.Remote || s.IsOld) && verdict.Status == report.Lived && s.isRepeated(m.Slot) {
		return s.survivorOf(a), nil
	}
	// It may yet fail a test that only uses what another one computed.
	found, err := s.surveyIfDue(ctx)
	if err != nil {
		return Verdict{}, err
	}
	// It is for the whole suite, too, if no test makes it differ by itself.
	if found != nil && !found.dependent && len(found.differing[m.Slot]) > 0 && verdict.Status == report.Lived {
		if verdict, err = s.tryEach(ctx, a, s.inBatches(found.widen(m.Slot, candidates))); err != nil || verdict.Status.Caught() {
			return verdict, err
		} else if verdict.Status == report.Lived {
			return s.survivorOf(a), nil
		}
	}
	return s.concludeWithAll(ctx, a)
}

// judgeIsolated tries the likeliest killer, and then all that the suite has of each top-level test that gets to the mutant.
// No other can be upset by it.
func (s *Suite) judgeIsolated(ctx context.Context, a *attempt, candidates []*unit) (Verdict, error) {
	var batches [][]*unit
	if ranked := s.ranked(a.Mutant, candidates); len(ranked) > 0 {
		var tops []*unit
		for _, u := range ranked {
			tops = append(tops, u.top())
		}
		if first := s.history.lastKiller(a.Function); first != nil && first.group().parent != nil && slices.ContainsFunc(ranked, first.group().isWithin) {
			batches = append(batches, []*unit{first.group()})
		} else if ranked[0].parent != nil {
			batches = append(batches, ranked[:1])
		}
		for _, top := range outermost(tops) {
			if s.Only == nil || slices.Contains(s.Only, top.name) || len(top.children) == 0 {
				batches = append(batches, []*unit{top})
			} else {
				batches = append(batches, top.children)
			}
		}
	}
	verdict, err := s.tryEach(ctx, a, slices.CompactFunc(batches, slices.Equal))
	switch {
	case err != nil || verdict.Status.Caught():
		return verdict, err
	case verdict.Status == report.Lived:
		return s.survivorOf(a), nil
	}
	return s.concludeWithAll(ctx, a)
}

// isRepeated is true of a site in a slow suite that more than one test runs, so that its result is not kept from the first.
func (s *Suite) isRepeated(slot backend.Slot) bool {
	visits := s.visits[slot]
	return s.elapsed-s.startup >= quickSuite && slices.ContainsFunc(visits, func(v visit) bool { return v.unit != visits[0].unit })
}

// JudgeWhole takes no short cut: all tests run, and no count of hits stops them.
func (s *Suite) JudgeWhole(ctx context.Context, m Mutant) (Verdict, error) {
	return s.concludeWithAll(ctx, &attempt{Mutant: m})
}

// JudgeBy tries a mutant on some tests alone. The status is NotRun if they cannot be trusted alone.
func (s *Suite) JudgeBy(ctx context.Context, m Mutant, tests []string) (Verdict, error) {
	a := &attempt{Mutant: m, counted: true, pool: s.candidates(Mutant{Binary: m.Binary}, tests)}
	return s.tryEach(ctx, a, s.batches(m, s.candidates(m, tests), a.pool))
}

// JudgeInCompany runs the whole suite, on past any failure, and tells what became of some of its tests. The
// status is NotRun if another test ended the run before them.
func (s *Suite) JudgeInCompany(ctx context.Context, m Mutant, tests []string) (Verdict, error) {
	job := s.mutated(&attempt{Mutant: m, counted: true}, nil)
	job.Linger = 0
	outcome, err := s.runFairly(ctx, job)
	switch at := slices.IndexFunc(tests, func(test string) bool { return blames(outcome, test) }); {
	case err != nil:
		return Verdict{}, err
	case at >= 0:
		return Verdict{Status: report.Killed, KilledBy: tests[at]}, nil
	case ranAll(outcome, tests):
		return Verdict{Status: report.Lived}, nil
	}
	return Verdict{Status: report.NotRun}, nil
}

// FindKill looks for a quick kill, by the likeliest of some tests or, if those are slow, by others that are far
// quicker. A survivor has not met the rest.
func (s *Suite) FindKill(ctx context.Context, m Mutant, likely []string) (Verdict, error) {
	if m.Binary != nil {
		return s.JudgeBy(ctx, m, likely)
	}
	a, candidates := &attempt{Mutant: m, counted: true, isSearch: true, pool: s.candidates(Mutant{}, likely)}, s.candidates(m, likely)
	batches := s.batches(m, candidates, a.pool)
	if s.cost(candidates...)-s.startup > firstBatch {
		batches = batches[:1]
	}
	return s.tryEach(ctx, a, append(s.quickerThan(m, candidates), batches...))
}

// Confirm tries a mutant once more on the test that killed it, with no count to stop it.
func (s *Suite) Confirm(ctx context.Context, m Mutant, killer string) (Verdict, error) {
	if u := s.known(killer); u != nil {
		if verdict, err := s.try(ctx, &attempt{Mutant: m}, []*unit{u.group()}); err != nil || verdict.Status.Caught() {
			return verdict, err
		}
	}
	return s.JudgeWhole(ctx, m)
}

func (s *Suite) concludeWithAll(ctx context.Context, a *attempt) (Verdict, error) {
	a.isLastWord = !s.IsOld
	if verdict, err := s.try(ctx, a, nil); err != nil || verdict.Status.Caught() {
		return verdict, err
	}
	return s.survivorOf(a), nil
}

// tryEach stops at the first batch that catches the mutant. The status is NotRun if any gave no verdict.
func (s *Suite) tryEach(ctx context.Context, a *attempt, batches [][]*unit) (Verdict, error) {
	status := report.Lived
	for i, batch := range batches {
		a.mayMiss = a.isSearch || len(batch) == 1 && slices.ContainsFunc(batches[i+1:], func(later []*unit) bool {
			return later == nil || slices.ContainsFunc(later, batch[0].isWithin)
		})
		verdict, err := s.try(ctx, a, batch)
		a.mayMiss = false
		if err != nil || verdict.Status.Caught() {
			return verdict, err
		}
		if verdict.Status != report.Lived {
			status = verdict.Status
		}
	}
	return Verdict{Status: status}, nil
}

func (s *Suite) survivorOf(a *attempt) Verdict {
	verdict := s.Survivor(a.Mutant)
	verdict.Basis, verdict.MetAll = a.basis, a.metAll
	return verdict
}

// mostNamed is how many subtests a survivor lists, before it lists their tests instead.
const mostNamed = 50

// Survivor is the verdict on a mutant that no test catches.
func (s *Suite) Survivor(m Mutant) Verdict {
	if m.Slot == 0 {
		return Verdict{Status: report.Lived, Differs: true}
	}
	excluded := s.excluded()
	reach := s.reach(m.Slot, func(u *unit) bool { return !Within(u.name, excluded...) })
	if !reach.Reached {
		return Verdict{Status: report.Uncovered}
	}
	var visitors []string
	for _, v := range s.visits[m.Slot] {
		if v.unit == nil {
			visitors = names(s.tops())
			break
		}
		visitors = append(visitors, v.name)
	}
	if visitors = without(visitors, append(excluded, s.Flaky()...)); len(visitors) > mostNamed {
		for i := range visitors {
			visitors[i], _, _ = strings.Cut(visitors[i], "/")
		}
	}
	slices.Sort(visitors)
	return Verdict{Status: report.Lived, CoveredBy: slices.Compact(visitors), Differs: reach.Differs}
}

func (b *baseline) tops() []*unit {
	return slices.DeleteFunc(slices.Clone(b.order), func(u *unit) bool { return u.parent != nil })
}
