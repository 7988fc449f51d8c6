package mutate

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/oldfailure"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// listOldTests finds the base's version of the package's tests.
func (p *pkg) listOldTests(ctx context.Context) (err error) {
	p.old = &tests{pkg: p}
	if p.old.edits, err = p.atBase(p.changedTests); err != nil {
		return err
	}
	if p.old.listed, err = p.lang.ListWith(ctx, p.dir, p.old.edits); err != nil {
		return err
	}
	return p.old.readIndex()
}

// compareTests finds which tests differ between the two versions.
func (p *pkg) compareTests(ctx context.Context) error {
	if len(p.changedTests) == 0 {
		return nil
	}
	if p.wasRemoved() {
		if p.hasRewrites() {
			p.noteNotCompared("these tests were edited as their package was merged into others")
		}
		return nil
	}
	if err := parallel.All(ctx, p.listOldTests, func(context.Context) error { return p.today.readIndex() }); err != nil {
		return err
	}
	old := p.old
	p.today.changes, old.changes = p.today.index.ChangedFrom(old.index), old.index.ChangedFrom(p.today.index)
	// An edit on trial is owed a count of what its file kills.
	if len(p.Edits) > 0 && len(old.changes) == 0 {
		old.changes = slices.DeleteFunc(old.index.ChangedFrom(p.lang.ReadTests(nil)), func(c backend.Change) bool {
			file, _ := old.index.Locate(c.Name)
			return !slices.Contains(p.changedTests, file)
		})
	}
	p.base.listed, p.base.files, p.base.index, p.base.changes = old.listed, old.files, old.index, old.changes
	p.replacedData = slices.DeleteFunc(p.changedData(), func(file string) bool { return old.edits[file] == nil })
	p.testsChanged = len(p.today.changes)+len(old.changes)+len(p.changedData()) > 0
	return nil
}

// wasRemoved is true of a package whose code went with its tests.
func (p *pkg) wasRemoved() bool {
	return !p.hasCode() && slices.ContainsFunc(p.Changed, func(file string) bool { return p.lang.PackageOf(file) == p.dir && p.lang.IsCode(file) })
}

// mayLoseKills is false where every old test, row and helper is intact, and so is the data that they seem
// to read. If they turn out to read more, planComparison asks for a deeper run.
func (p *pkg) mayLoseKills() bool {
	return p.old != nil && p.Only.IsEmpty() && (len(p.old.changes) > 0 || p.expectsReaders() || p.depth[p.dir] >= importedCode)
}

// needsOldTests is false where the base's tests would do just what today's do.
func (p *pkg) needsOldTests() bool {
	return p.old != nil && p.Only.IsEmpty() && (len(p.old.changes) > 0 || len(p.changedData()) > 0)
}

// startOld runs the old tests that today's do not hold whole: on today's code and, where that fails, on the base's.
func (p *pkg) startOld(ctx context.Context) error {
	old := p.old
	sameBinary := len(old.changes) == 0 && !p.isDataCompiledIn() && (len(p.today.changes) == 0 || len(p.replacedData) == 0)
	// Where the old tests look needed, their build goes beside that of today's.
	buildsEarly := !sameBinary && (len(old.changes) > 0 || p.expectsReaders())
	if buildsEarly {
		if err := p.buildOld(ctx); err != nil {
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
	if only = append(only, namesOf(old.changes)...); len(only) == 0 {
		return nil
	}
	if sameBinary {
		old.wiring, old.switched = p.today.wiring, p.today.switched
		// A process that today's tests share may have read today's data at start-up.
		old.switched.Edits, old.switched.Reusable = backend.Merged(old.switched.Edits, old.edits), false
		if err := old.openCache(ctx); err != nil {
			return err
		}
	} else if !buildsEarly {
		if err := p.buildOld(ctx); err != nil {
			return err
		}
	}
	return p.runOld(ctx, slices.Compact(slices.Sorted(slices.Values(only))))
}

// buildOld builds the base's tests on today's code, dropping the declarations that no longer compile. The
// tests that need those are unbuilt.
func (p *pkg) buildOld(ctx context.Context) error {
	old := p.old
	for len(old.files) > 0 {
		err := old.build(ctx)
		failure, failed := errors.AsType[*backend.BuildError](err)
		if !failed {
			return err
		}
		if !old.drop(failure.Places) {
			old.files = nil
		}
		p.comparison.unbuilt = namesOf(old.index.ChangedFrom(p.lang.ReadTests(old.files)))
		if len(p.changedData()) == 0 && len(without(namesOf(old.changes), p.comparison.unbuilt)) == 0 {
			return nil // Nothing of interest is left.
		}
	}
	return nil
}

// drop reports whether there was anything at the places to drop.
func (t *tests) drop(places []backend.Place) (dropped bool) {
	t.edits, t.files = maps.Clone(t.edits), slices.Clone(t.files)
	for i, file := range t.files {
		var lines []int
		for _, place := range places {
			if place.File == file.Path {
				lines = append(lines, place.Line)
			}
		}
		if len(lines) == 0 {
			continue
		}
		if kept := t.pkg.lang.Drop(file, lines); kept != nil {
			t.files[i].Source, t.edits[file.Path], dropped = kept, kept, true
		}
	}
	return dropped
}

// runOld runs some top-level tests.
func (p *pkg) runOld(ctx context.Context, only []string) error {
	old, base, c := p.old, p.base, &p.comparison
	built := without(only, c.unbuilt)
	if c.unbuilt = without(only, built); len(built) > 0 {
		if err := old.runSome(ctx, built); err != nil {
			return err
		}
	}
	across := slices.DeleteFunc(slices.Clone(c.unbuilt), p.wentWithItsSubject)
	if old.canJudge() {
		for _, failure := range old.suite.Failing {
			across = append(across, suite.Top(failure.Test))
		}
	} else if old.suite != nil {
		p.noteNotCompared("the old tests of this package crash outside any test")
	}
	if len(across) == 0 {
		return nil
	}
	if !p.onlyTestsChanged() {
		startBase := func(ctx context.Context) error {
			return p.startBase(ctx, slices.Compact(slices.Sorted(slices.Values(across))))
		}
		if err := parallel.All(ctx, startBase, p.buildOldCodeAhead); err != nil {
			return err
		}
		if base.canJudge() && len(base.suite.Failing) == 0 {
			return nil
		}
	}
	// What fails on the code that it was written for may only need the tests that were not run.
	for _, version := range []*tests{old, base} {
		if version.canJudge() && len(version.suite.Failing) > 0 {
			if err := version.runSome(ctx, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// patienceWithOld gives slow old tests the time that today's suite suggests, and then the time that they took at the
// base. A change may have made one hang, and today's tests may step around that.
func (p *pkg) patienceWithOld(ctx context.Context, only []string, spent time.Duration) (time.Duration, error) {
	if err := p.start(ctx); err != nil {
		return 0, err
	}
	if p.today.canJudge() && p.today.suite.Allowance() > spent {
		return p.today.suite.Allowance(), nil
	}
	if err := p.startBase(ctx, only); err != nil || !p.base.canJudge() {
		return math.MaxInt64, err
	}
	return p.base.suite.Allowance(), nil
}

// runSome runs some old tests, or with none named all.
func (t *tests) runSome(ctx context.Context, only []string) (err error) {
	if t.suite, err = t.runBaseline(ctx, only, t.originalIfItMatters); err != nil {
		return err
	}
	return t.watchPrograms(ctx)
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

func (p *pkg) noteNotCompared(why string) {
	p.note(report.Finding{
		Rule: catalog.OldTestsNotCompared, File: p.changedTests[0],
		Message: why + ", so lost kills could not be looked for",
		Fix:     oldfailure.ReadTheDiff,
	})
}

// causes lists the changed files that make an old test, subtest or spec differ from today's.
func (t *tests) causes(name string) []string {
	changed, data := t.pkg.changedTests, t.pkg.changedData()
	change, _ := t.changeOf(name)
	read := t.dataReadBy(name)
	if len(read) == 0 {
		read = t.index.Named(suite.Top(name), data)
	}
	files := slices.DeleteFunc(slices.Concat(change.Files, read), func(file string) bool { return !slices.Contains(changed, file) })
	if len(files) == 0 {
		files = data
	}
	if len(files) == 0 {
		return changed
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
