package mutate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// comparison is what a package's old tests are held against today's on.
type comparison struct {
	// unbuilt names the edited old tests that do not compile against today's code.
	unbuilt []string
	// crossings holds each old test, subtest and spec that today's do not hold whole, and how it fared.
	crossings map[string]report.Crossing
	// failures holds those of them that fail on today's code.
	failures []*oldFailure
	// oldCode holds the forms of the old code that today's tests meet for their sake.
	oldCode []*trial
	// successors names today's that took their place, and so are the likeliest to keep their kills.
	successors []string
	reviews    []*review
	fixes      []Fix
	// planned is set once every mutant that they can kill knows of them, and crossed once the failures are explained.
	planned, crossed bool
}

// planComparison finds the old tests whose kills may be lost, and the mutants that they can kill. All versions have been started.
func (p *pkg) planComparison(ctx context.Context) error {
	old, base, c := p.old, p.base, &p.comparison
	c.crossings = map[string]report.Crossing{}
	if old.canJudge() {
		c.unbuilt = append(c.unbuilt, p.missingInterface()...)
		edited := slices.DeleteFunc(slices.Concat(old.changedUnits(), p.dataSuspects(p.testsOfChangedData())), func(test string) bool {
			return suite.Within(test, c.unbuilt...)
		})
		old.suspect(edited, report.StillPasses)
		if err := p.sortFailures(ctx, edited); err != nil {
			return err
		}
	}
	p.suspectUnbuilt()
	if len(c.failures)+len(old.suspects)+len(base.suspects) > 0 && p.depth[p.dir] < importedCode {
		p.depth[p.dir] = importedCode
		return errTooShallow
	}
	if p.today.canJudge() {
		if old.canJudge() {
			// A subtest that is as it was can still get less from one that is not.
			old.suspect(slices.DeleteFunc(old.suite.Diverging(p.today.suite), func(test string) bool {
				return !strings.Contains(test, "/") || !old.suite.Trusts(test) || !suite.Within(test, topsOf(old.suspects)...)
			}), report.StillPasses)
		}
		c.successors = slices.Concat(p.today.changedUnits(), slices.Collect(maps.Keys(c.crossings)))
		slices.Sort(c.successors)
	}
	if err := p.planUndoing(); err != nil {
		return err
	}
	p.planReviews()
	for _, version := range []*tests{old, base} {
		if err := version.enlist(ctx); err != nil {
			return err
		}
	}
	p.enlistRetunedLines()
	return p.enlistFixes()
}

// missingInterface names the edited old tests that a compiler would have turned away: they passed at the base, and
// now ask for something that is gone.
func (p *pkg) missingInterface() (tests []string) {
	if p.onlyTestsChanged() || !p.base.canJudge() {
		return nil
	}
	for _, f := range p.old.suite.Failing {
		failedBefore := slices.ContainsFunc(p.base.suite.Failing, func(before suite.Failure) bool { return before.Test == f.Test })
		if !failedBefore && p.lang.MissesInterface(f.Output) && len(overlap([]string{f.Test}, p.base.changedUnits())) > 0 {
			tests = append(tests, f.Test)
		}
	}
	return tests
}

func topsOf(units []string) (tops []string) {
	for _, unit := range units {
		tops = append(tops, suite.Top(unit))
	}
	return slices.Compact(tops)
}

// suspect files some old tests under a crossing, if they ran, and keeps them for the comparison of kills.
func (t *tests) suspect(units []string, crossing report.Crossing) {
	crossings := t.pkg.comparison.crossings
	t.pkg.noteSkipped(t, units)
	for _, unit := range units {
		if !t.suite.Trusts(unit) || t.suite.Behaviour(unit).Skipped {
			crossings[unit] = report.NotCrossed
		} else if !slices.Contains(t.suspects, unit) {
			crossings[unit], t.suspects = crossing, append(t.suspects, unit)
		}
	}
}

// suspectUnbuilt leaves to the base's code the old tests that do not compile against today's.
func (p *pkg) suspectUnbuilt() {
	base, c := p.base, &p.comparison
	unbuilt := slices.DeleteFunc(slices.Clone(c.unbuilt), p.wentWithItsSubject)
	if len(unbuilt) == 0 {
		return
	}
	if !base.canJudge() {
		p.noteNotCompared("the old " + words.List(titles(p.old.index, unbuilt)) + " could be run neither on today's code nor on the base's")
		return
	}
	units := slices.Concat(base.changedUnits(), p.testsOfChangedData())
	base.suspect(slices.DeleteFunc(units, func(unit string) bool { return !suite.Within(unit, unbuilt...) || p.wentWithItsSubject(unit) }), report.InterfaceChanged)
}

// enlist tells each mutant that the suspects can kill of them.
func (t *tests) enlist(ctx context.Context) (err error) {
	if len(t.suspects) == 0 {
		return nil
	}
	slices.Sort(t.suspects)
	if t.suite, err = t.suite.Narrow(ctx, t.suspects); err != nil {
		return err
	}
	if t.neglected, err = t.findNeglected(ctx); err != nil {
		return err
	}
	t.doubted, t.vouched = t.findDoubted(), t.readingAccepts(mayHideLoss)
	if len(t.doubted) > 0 && !t.pkg.mutatesDetails() {
		t.pkg.depth[t.pkg.dir] = everyDetail
		return errTooShallow
	}
	found := slices.DeleteFunc(t.killable(t.suspects), func(tr *trial) bool { return catalog.ComparisonOnly(tr.Operator) })
	if len(t.doubted) > 0 {
		found = append(found, t.killable(t.doubted)...)
	}
	if t.isAtBase() {
		if found, err = t.keepStillMet(ctx, t.keepComparable(found)); err != nil {
			return err
		}
	}
	needed, optional := t.triage(found)
	for _, tr := range needed {
		tr.isNeeded = true
	}
	for _, tr := range slices.Concat(needed, optional) {
		if !slices.Contains(tr.oldTests, t) {
			tr.oldTests = append(tr.oldTests, t)
		}
	}
	return nil
}

// findDoubted picks the suspects that are worth the finer mutants: those that reading has doubts about, or
// all if, on the same code, their successors neglect some site.
func (t *tests) findDoubted() (doubted []string) {
	if len(t.neglected) > 0 && !t.isAtBase() {
		return t.suspects
	}
	for _, review := range t.pkg.comparison.reviews {
		doubted = append(doubted, review.units[t]...)
	}
	return doubted
}

// keepComparable keeps the mutants that both versions of the code hold. It drops those of functions that the
// old tests only ran through other code, and today's do not run at all: the code may no longer call them.
func (t *tests) keepComparable(trials []*trial) []*trial {
	today, named := t.pkg.today, t.mentionsOf(t.suspects)
	var runToday map[backend.Site]bool
	if today.canJudge() {
		runToday = today.declarationsUsed(today.suite.Tests(), nil)
	}
	return slices.DeleteFunc(trials, func(tr *trial) bool {
		return t.board.counterparts[tr.Mutant] == nil || !runToday[tr.site()] && !slices.Contains(named, tr.Function[strings.LastIndex(tr.Function, ".")+1:])
	})
}

// keepStillMet drops the mutants that make no difference to failing old tests on today's code. What they killed
// at the base is then lost to the change of the code, whatever became of the tests.
func (t *tests) keepStillMet(ctx context.Context, trials []*trial) ([]*trial, error) {
	old := t.pkg.old
	failing := slices.DeleteFunc(slices.Clone(t.suspects), func(unit string) bool { return suite.Within(unit, t.pkg.comparison.unbuilt...) })
	if len(failing) == 0 {
		return trials, nil
	}
	reach, err := old.suite.WholeReachOf(ctx, failing)
	if reach == nil {
		return trials, err
	}
	byUnbuilt := t.suite.ReachOf(without(t.suspects, failing))
	return slices.DeleteFunc(trials, func(tr *trial) bool {
		return old.wiring.has[tr.slot] && !reach[tr.slot].Differs && !byUnbuilt[tr.slot].Differs
	}), nil
}

// killable lists the mutants that make a difference in some tests. One that is off the switch, as a
// constant is, counts if the tests, or code that they reach, name its declaration.
func (t *tests) killable(units []string) (found []*trial) {
	reach, used := t.suite.ReachOf(units), t.declarationsUsed(units, t.mentionsOf(units))
	for _, p := range t.pkg.sorted(anyPackage) {
		for _, tr := range p.trials {
			if reach[tr.slot].Differs && (!tr.RunsAtLoad || used[tr.site()]) || !t.wiring.has[tr.slot] && tr.Ignored == "" && used[tr.site()] {
				found = append(found, tr)
			}
		}
	}
	return found
}

// mentionsOf lists the identifiers in some tests, subtests and specs.
func (t *tests) mentionsOf(units []string) (mentioned []string) {
	seen := map[string]bool{}
	for _, unit := range units {
		top := suite.Top(unit)
		if seen[top] {
			continue
		}
		seen[top] = true
		if change, ok := t.changeOf(top); ok && unit != top {
			mentioned = append(mentioned, change.Mentions()...)
		} else {
			mentioned = append(mentioned, t.index.Mentions(top)...)
		}
	}
	return mentioned
}

// declarationsUsed holds the functions in which some tests reach a mutant, the declarations among the names
// that they mention, and the constants of all those.
func (t *tests) declarationsUsed(units, mentioned []string) map[backend.Site]bool {
	reach, used := t.suite.ReachOf(units), map[backend.Site]bool{}
	var mark func(p *pkg, names ...string)
	mark = func(p *pkg, names ...string) {
		for _, name := range names {
			if !used[backend.Site{Dir: p.dir, Name: name}] {
				used[backend.Site{Dir: p.dir, Name: name}] = true
				mark(p, p.constants[name]...)
			}
		}
	}
	for _, p := range t.pkg.sorted(func(p *pkg) bool { return len(p.trials) > 0 }) {
		mark(p, backend.Anyone)
		for _, tr := range p.trials {
			if reach[tr.slot].Reached && !tr.RunsAtLoad {
				mark(p, tr.Function)
			}
		}
		if p == t.pkg || slices.Contains(t.listed.TestImports, p.dir) {
			mark(p, mentioned...)
		}
	}
	return used
}

// unfinished says which old tests were not compared to the end, and how to finish.
func (r *run) unfinished(queue []*trial) string {
	var left []string
	for _, p := range r.sorted((*pkg).needsOldTests) {
		waiting := 0
		for _, t := range queue {
			if slices.Contains(t.comparedPackages(), p) && t.awaitsComparison() {
				waiting++
			}
		}
		switch files := words.Clip(strings.Join(p.changedTests, ", "), 200); {
		case !p.comparison.planned:
			left = append(left, "all mutants for "+files)
		case waiting > 0:
			left = append(left, words.Count(waiting, "mutant")+" for "+files)
		case !p.comparison.crossed && len(p.comparison.failures) > 0:
			left = append(left, "the run of "+files+" on the old code")
		}
	}
	if len(left) == 0 {
		return ""
	}
	return "the comparison of old and new tests did not fit the budget, so a lost kill may have been missed. Left: " + strings.Join(left, "; ") +
		". To finish it, raise --budget, or split the run with --shard K/N."
}
