package mutate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/mutate/internal/testindex"
	"github.com/guardian/guardian/report"
)

// comparison is what a package's old tests are held against today's on.
type comparison struct {
	// suspects names the old tests, subtests and specs whose kills may be lost.
	suspects []string
	// successors names today's that took their place, and so are the likeliest to keep those kills.
	successors []string
	// failedBefore holds the failing old tests that failed at the base too.
	failedBefore map[string]bool
	// planned is set once every mutant that the suspects can kill knows of them.
	planned bool
}

// needsOldTests is false where the base's tests would do just what today's do.
func (p *pkg) needsOldTests() bool {
	return p.old != nil && p.Only.IsEmpty() && (len(p.old.changes) > 0 || len(p.changedData()) > 0)
}

// startOld runs the old tests that today's do not hold whole, on today's code.
func (p *pkg) startOld(ctx context.Context) error {
	old := p.old
	sameBinary := len(old.changes) == 0 && !p.isDataCompiledIn() && (len(p.today.changes) == 0 || len(p.replacedData) == 0)
	// Where the old tests look needed, their build goes beside that of today's.
	buildsEarly := !sameBinary && (len(old.changes) > 0 || p.expectsReaders())
	if buildsEarly {
		if built, err := p.buildOld(ctx); !built {
			return err
		}
	}
	var only []string
	if len(p.changedData()) > 0 {
		if err := p.start(ctx); err != nil {
			return err
		}
		only = p.testsOfChangedData()
	}
	for _, change := range old.changes {
		only = append(only, change.Name)
	}
	if len(only) == 0 {
		return nil
	}
	if sameBinary {
		old.wiring, old.switched = p.today.wiring, p.today.switched
		old.switched.Edits = old.binary("", old.wiring.files).Edits
		if err := old.openCache(ctx); err != nil {
			return err
		}
	} else if !buildsEarly {
		if built, err := p.buildOld(ctx); !built {
			return err
		}
	}
	return p.runOld(ctx, slices.Compact(slices.Sorted(slices.Values(only))))
}

// runOld also reports the old tests that fail on today's code.
func (p *pkg) runOld(ctx context.Context, only []string) (err error) {
	old := p.old
	if old.suite, err = old.runBaseline(ctx, only, old.originalIfItMatters); err != nil {
		return err
	}
	if old.suite.Broken() {
		p.noteNotCompared(p.changedTests[0], "the old tests of this package crash outside any test")
		return nil
	}
	failedBefore := map[string]bool{}
	for _, failure := range old.suite.Failing {
		atBase := suite.Fails
		if !p.onlyTestsChanged() {
			if atBase, err = p.runAtBase(ctx, failure.Test, false); err == nil && atBase == suite.Fails && only == nil {
				atBase, err = p.runAtBase(ctx, failure.Test, true)
				atBase = cmp.Or(atBase, suite.Fails) // An earlier test may have ended that run.
			}
			if err != nil {
				return err
			}
		}
		if failedBefore[failure.Test] = atBase == suite.Fails; atBase == suite.Fails && only != nil {
			return p.runOld(ctx, nil) // It may only need the tests that were not run.
		}
	}
	p.comparison.failedBefore = failedBefore
	return nil
}

// planComparison finds the suspects, and the mutants that they can kill. Both versions have been started.
func (p *pkg) planComparison(ctx context.Context) (err error) {
	old, c := p.old, &p.comparison
	if !old.canJudge() {
		return nil
	}
	c.suspects = slices.Concat(old.changedUnits(), p.dataSuspects(p.testsOfChangedData()))
	repinned, err := p.findRepinned(ctx)
	if err != nil {
		return err
	}
	canKill := func(test string) bool { return old.suite.Trusts(test) && !slices.Contains(repinned, test) }
	p.noteOldFailures(canKill)
	p.noteSkipped(old, c.suspects)
	if c.suspects = slices.DeleteFunc(c.suspects, func(test string) bool { return !canKill(test) }); len(c.suspects) == 0 {
		return nil
	}
	if p.depth[p.dir] < importedCode {
		p.depth[p.dir] = importedCode
		return errTooShallow
	}
	if p.today.canJudge() {
		// A subtest that is as it was can still get less from one that is not.
		c.suspects = append(c.suspects, slices.DeleteFunc(old.suite.Diverging(p.today.suite), func(test string) bool {
			return !strings.Contains(test, "/") || !canKill(test) || !slices.ContainsFunc(c.suspects, func(suspect string) bool { return old.index.Find(suspect).Name == old.index.Find(test).Name })
		})...)
		c.successors = slices.Concat(p.today.changedUnits(), c.suspects)
	}
	c.suspects = slices.Compact(slices.Sorted(slices.Values(c.suspects)))
	if old.suite, err = old.suite.Narrow(ctx, c.suspects); err != nil {
		return err
	}
	for _, t := range old.killable(c.suspects) {
		t.witnesses = append(t.witnesses, p)
	}
	return nil
}

func (p *pkg) noteOldFailures(canKill func(test string) bool) {
	old := p.old
	for _, failure := range old.suite.Failing {
		isSuspect := slices.ContainsFunc(p.comparison.suspects, func(test string) bool { return suite.Within(test, failure.Test) || suite.Within(failure.Test, test) })
		failsToday := p.today.canJudge() && slices.ContainsFunc(p.today.suite.Failing, func(f suite.Failure) bool { return f.Test == failure.Test })
		if failsToday || !isSuspect && !slices.Contains(p.testsOfChangedData(), old.index.Find(failure.Test).Name) && old.suite.Only == nil {
			continue
		}
		finding := report.Finding{
			Rule: catalog.OldTestFails, Tests: old.causes(failure.Test),
			Message: fmt.Sprintf("behaviour changed: the old %s passed at the base, and fails on today's code", failure.Test),
			Fix:     "Where an old test fails, make sure that the change of behaviour is intended.",
		}
		if p.comparison.failedBefore[failure.Test] {
			finding.Severity = report.Error
			finding.Message = fmt.Sprintf("the old %s fails on today's code as it did at the base: the test was changed, and the code was not fixed", failure.Test)
			finding.Fix = "Restore the old test and fix the code that it fails on."
		} else if !canKill(failure.Test) {
			finding.Message += ", so what it caught was not compared"
		}
		finding.Message += complaint(failure.Output)
		old.noteAt(failure.Test, finding)
	}
}

// killable lists the mutants that make a difference in some tests. One that is off the switch, as a
// constant is, counts if the tests, or code that they reach, name its declaration.
func (t *tests) killable(units []string) (found []*trial) {
	var mentioned []string
	for _, unit := range units {
		change := testindex.Change{Test: t.index.Find(unit)}
		if at := slices.IndexFunc(t.changes, func(c testindex.Change) bool { return c.Name == change.Name }); at >= 0 && unit != change.Name {
			change = t.changes[at]
		}
		if !slices.Contains(mentioned, change.Name) {
			mentioned = slices.Concat(mentioned, []string{change.Name}, t.index.MentionsOf(change))
		}
	}
	reach := t.suite.ReachOf(units)
	for _, p := range t.pkg.sorted(func(p *pkg) bool { return len(p.trials) > 0 }) {
		declarations := map[string]bool{}
		for _, tr := range p.trials {
			if reach[tr.slot].Reached {
				p.markUsed(declarations, tr.Function)
			}
		}
		if p == t.pkg || slices.Contains(slices.Concat(t.listed.TestImports, t.listed.XTestImports), p.listed.ImportPath) {
			p.markUsed(declarations, mentioned...)
		}
		for _, tr := range p.trials {
			if reach[tr.slot].Differs || !t.wiring.has[tr.Mutant] && tr.Ignored == "" && declarations[tr.Function] {
				found = append(found, tr)
			}
		}
	}
	return found
}

func (p *pkg) markUsed(marked map[string]bool, declarations ...string) {
	for _, name := range declarations {
		if !marked[name] {
			marked[name] = true
			p.markUsed(marked, p.uses[name]...)
		}
	}
}

func (t *trial) lostKill() report.Finding {
	old := t.old.killer
	killer := cmp.Or(old.qualify(t.pkg, t.old.KilledBy), "test suite")
	return report.Finding{
		Rule: catalog.LostKill, Severity: report.Error, File: t.File, Line: t.Line, Mutant: t.ID, Tests: old.causes(t.old.KilledBy),
		Message: fmt.Sprintf("the old %s caught this bug in %s, and today's tests miss it: %s", killer, t.Function, t.Description),
		Fix:     "Restore the checks that caught these bugs, or add ones that do.",
	}
}

// unfinished says which old tests were not compared to the end, and how to finish.
func (r *run) unfinished(queue []*trial) string {
	var left []string
	for _, p := range r.sorted((*pkg).needsOldTests) {
		waiting := 0
		for _, t := range queue {
			if slices.Contains(t.witnesses, p) && !t.isCompared() && t.today.Status != report.Invalid {
				waiting++
			}
		}
		files := words.Clip(strings.Join(p.changedTests, ", "), 200)
		if !p.comparison.planned {
			left = append(left, "all mutants for "+files)
		} else if waiting > 0 {
			left = append(left, words.Count(waiting, "mutant")+" for "+files)
		}
	}
	if len(left) == 0 {
		return ""
	}
	return "the comparison of old and new tests did not fit the budget, so a lost kill may have been missed. Left: " + strings.Join(left, "; ") +
		". To finish it, raise --budget, or split the run with --shard K/N."
}
