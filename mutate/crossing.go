package mutate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/mutate/internal/oldfailure"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// oldFailure is an old test, subtest or spec that fails on today's code.
type oldFailure struct {
	suite.Failure
	// crossing is empty until it is known.
	crossing report.Crossing
	// reached holds the change's edits of the code that it runs.
	reached []decls.Edit
	// undoing is the run of today's tests on the old code that decided the crossing, if one did.
	undoing *trial
}

// sortFailures files the old tests that the change made fail. Those that passed at the base have their kills compared there.
func (p *pkg) sortFailures(ctx context.Context, edited []string) error {
	old, base, c := p.old, p.base, &p.comparison
	var passedBefore []string
	for _, failure := range old.suite.Failing {
		failsToday := p.today.canJudge() && slices.ContainsFunc(p.today.suite.Failing, func(f suite.Failure) bool { return f.Test == failure.Test })
		isEdited := len(overlap([]string{failure.Test}, edited)) > 0 || slices.Contains(p.testsOfChangedData(), suite.Top(failure.Test))
		if failsToday || !isEdited && old.suite.Only == nil || suite.Within(failure.Test, c.unbuilt...) {
			continue
		}
		f := &oldFailure{Failure: failure}
		var before []suite.Failure
		if base.canJudge() {
			before = slices.DeleteFunc(slices.Clone(base.suite.Failing), func(f suite.Failure) bool { return !suite.Within(f.Test, failure.Test) })
		}
		failedBefore := p.onlyTestsChanged() || len(before) > 0
		switch {
		case failedBefore && slices.ContainsFunc(append(before, failure), func(f suite.Failure) bool { return p.lang.LacksPackage(f.Output) }):
			c.crossings[failure.Test] = report.NotCrossed
			p.noteNotCompared("the old " + old.index.Title(failure.Test) + " needs a package that is not installed")
			continue
		case failedBefore:
			f.crossing = report.FailedBefore
		case !p.wentWithItsSubject(failure.Test):
			passedBefore = append(passedBefore, failure.Test)
		}
		c.failures = append(c.failures, f)
	}
	repinned, err := p.findRepinned(ctx, passedBefore)
	for _, test := range passedBefore {
		// What lies in a failing test was left out with it.
		for unit := range c.crossings {
			if suite.Within(unit, test) {
				delete(c.crossings, unit)
			}
		}
		if c.crossings[test] = report.StillPasses; !base.canJudge() && !slices.Contains(repinned, test) {
			c.crossings[test] = report.NotCrossed
		}
	}
	if base.canJudge() {
		base.suspect(without(passedBefore, repinned), report.StillPasses)
	}
	return err
}

// overlap lists the tests, subtests and specs that lie in both of two selections.
func overlap(some, others []string) []string {
	outside := func(limits []string) func(string) bool {
		return func(unit string) bool { return !suite.Within(unit, limits...) }
	}
	both := slices.Concat(slices.DeleteFunc(slices.Clone(some), outside(others)), slices.DeleteFunc(slices.Clone(others), outside(some)))
	return slices.Compact(slices.Sorted(slices.Values(both)))
}

// planUndoing finds which of the change's edits each failing test runs.
func (p *pkg) planUndoing() error {
	for _, f := range p.comparison.failures {
		if f.crossing != "" {
			continue
		}
		change, err := p.ownChange()
		if err != nil {
			return err
		}
		f.reached = p.old.editsReached(change.Edits, []string{f.Test})
	}
	return nil
}

// crossFailures runs today's tests on the old code, to see whether they pin each change of behaviour, and
// reports the failures. That is left to the first shard.
func (p *pkg) crossFailures(ctx context.Context) error {
	c := &p.comparison
	if c.crossed = !p.Shard.holds(0); c.crossed {
		return nil
	}
	// A test that runs few edits goes first, since what pins one of them speaks for all tests that run it.
	for _, f := range slices.SortedStableFunc(slices.Values(c.failures), func(a, b *oldFailure) int { return len(a.reached) - len(b.reached) }) {
		if f.crossing == "" && !p.wentWithItsSubject(f.Test) {
			if err := p.cross(ctx, f); err != nil {
				return err
			}
		}
	}
	p.noteFailures()
	c.crossed = true
	return nil
}

// cross tries the old code in two forms. The first has just the edits undone that the test runs, so that no
// other part of the change can pass for a pin, and tests of new functions still build. The second is the base's.
func (p *pkg) cross(ctx context.Context, f *oldFailure) error {
	if at := slices.IndexFunc(p.comparison.failures, func(other *oldFailure) bool {
		return other.crossing == report.Pinned && other.undoing.isWithin(f.reached)
	}); at >= 0 {
		f.crossing, f.undoing = report.Pinned, p.comparison.failures[at].undoing
		return nil
	}
	change, err := p.ownChange()
	if err != nil {
		return err
	}
	wholeBase, err := p.atBase(slices.DeleteFunc(without(p.Changed, p.changedTests), IsTest))
	if err != nil {
		return err
	}
	narrow, whole := p.undoing(change, f.reached), p.undoing(change, change.Edits)
	whole.ID, whole.code, whole.undone = "base", wholeBase, nil
	f.crossing = report.InterfaceChanged
	for _, t := range []*trial{narrow, whole} {
		if len(t.code) == 0 {
			continue
		}
		if t = p.keepOldCode(t); t.today.Status == "" {
			if err := t.askToday(ctx); err != nil {
				return err
			}
		}
		switch {
		case t.today.Status.Caught():
			f.crossing, f.undoing = report.Pinned, t
			return nil
		case t.today.Status.Survived():
			// It must be what the old test failed on.
			if passes, err := p.old.passesOn(ctx, t, f.Test); err != nil || passes && t.untried == 0 {
				f.crossing, f.undoing = report.Unpinned, t
				return err
			}
			f.crossing = report.NotCrossed
		}
	}
	return nil
}

// keepOldCode returns the first trial that was made of the same code.
func (p *pkg) keepOldCode(t *trial) *trial {
	c := &p.comparison
	if at := slices.IndexFunc(c.oldCode, func(kept *trial) bool { return kept.ID == t.ID }); at >= 0 {
		return c.oldCode[at]
	}
	c.oldCode, t.oldTests = append(c.oldCode, t), []*tests{p.old}
	return t
}

// buildOldCodeAhead builds what the first failure is likely to be crossed on, while the base is asked whether there is need.
func (p *pkg) buildOldCodeAhead(ctx context.Context) error {
	if p.Workers == 1 || !p.Shard.holds(0) || !p.old.canJudge() || len(p.old.suite.Failing) == 0 {
		return nil
	}
	change, err := p.ownChange()
	if err != nil {
		return err
	}
	var reached [][]decls.Edit
	for _, f := range p.old.suite.Failing {
		reached = append(reached, p.old.editsReached(change.Edits, []string{f.Test}))
	}
	if t := p.undoing(change, slices.MinFunc(reached, func(a, b []decls.Edit) int { return len(a) - len(b) })); len(t.code) > 0 {
		return p.keepOldCode(t).buildAhead(ctx)
	}
	return nil
}

// passesOn reports whether a test passes on the code of a trial.
func (t *tests) passesOn(ctx context.Context, tr *trial, test string) (bool, error) {
	binary, err := t.buildTrial(ctx, tr)
	if err != nil {
		return false, backend.UnlessBuildError(err)
	}
	return t.suite.PassesIn(ctx, *binary, test)
}

// noteFailures gives one error for each test, and one warning for all that one change of behaviour made fail.
func (p *pkg) noteFailures() {
	type story struct {
		test     string
		crossing report.Crossing
		undoing  *trial
	}
	var order []story
	stories := map[story][]*oldFailure{}
	for _, f := range p.comparison.failures {
		s := story{p.comparison.ownerOf(f.Test), f.crossing, f.undoing}
		if f.crossing == report.Pinned {
			s.test = ""
		}
		if stories[s] = append(stories[s], f); len(stories[s]) == 1 {
			order = append(order, s)
		}
	}
	for _, s := range order {
		p.old.noteAt(stories[s][0].Test, p.describeFailures(stories[s]))
	}
}

// ownerOf names the test that reading takes a subtest to be part of.
func (c *comparison) ownerOf(unit string) string {
	if at := slices.IndexFunc(c.reviews, func(v *review) bool { return suite.Within(unit, v.parts...) }); at >= 0 {
		return c.reviews[at].Name
	}
	return suite.Top(unit)
}

func (p *pkg) describeFailures(failures []*oldFailure) report.Finding {
	first := failures[0]
	story := oldfailure.Story{Crossing: first.crossing, Complaint: strings.TrimSpace(p.complaint(first.Output))}
	story.SameCode = len(without(p.changedTests, p.Read)) == 0 && !slices.ContainsFunc(p.Changed, IsCode)
	var units []string
	for _, f := range failures {
		units, story.Causes = append(units, f.Test), append(story.Causes, p.old.causes(f.Test)...)
	}
	for _, review := range p.comparison.reviews {
		if len(overlap(review.parts, units)) > 0 {
			story.Affects = append(story.Affects, review.Test())
		}
	}
	if story.Titles = titles(p.old.index, units); first.undoing != nil {
		story.Undone = first.undoing.undoneChange()
	}
	if first.crossing == report.Pinned {
		story.Pin = cmp.Or(first.undoing.today.killer.qualify(p, first.undoing.today.KilledBy), "test suite")
	}
	return story.Finding(p.Findings)
}
