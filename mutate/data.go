package mutate

import (
	"context"
	"path"
	"slices"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
)

func (p *pkg) changedData() []string {
	return slices.DeleteFunc(slices.Clone(p.changedTests), p.lang.IsTest)
}

// isDataCompiledIn reports whether changed data may get into the tests where no log shows who uses it.
func (p *pkg) isDataCompiledIn() bool {
	return p.usesHelpers() || p.lang.CompilesIn(p.dir, p.changedData())
}

func (p *pkg) usesHelpers() bool {
	return len(without(p.changedTests, p.Helpers)) < len(p.changedTests)
}

// reads reports whether a test's own code asked for a file, or started a program while one opened it.
func (t *tests) reads(test, file string) bool {
	return t.asksFor(test, file) || t.startsProgram(test) && t.suite.Basis().MayHaveOpened(file) && !slices.Contains(t.openNoData, test)
}

func (t *tests) asksFor(test string, files ...string) bool {
	return slices.ContainsFunc(t.suite.Behaviour(test).Inputs, func(input backend.Input) bool {
		return input.Kind != backend.Getenv && slices.Contains(files, input.Name)
	})
}

func (t *tests) startsProgram(test string) bool {
	return slices.ContainsFunc(t.suite.Behaviour(test).Inputs, func(input backend.Input) bool { return input.Kind == backend.Exec })
}

// watchPrograms runs by themselves the tests that start programs, where others open changed data. A run shows that a
// file was opened, but not by which process.
func (t *tests) watchPrograms(ctx context.Context) error {
	data := t.pkg.changedData()
	if len(data) == 0 || !t.canJudge() || t.suite.Basis().Unwatched {
		return nil
	}
	askers := slices.DeleteFunc(t.suite.Tests(), func(test string) bool { return !t.asksFor(test, data...) })
	starters := slices.DeleteFunc(t.suite.Tests(), func(test string) bool {
		return !t.startsProgram(test) || !t.suite.Trusts(test) || len(overlap(askers, []string{test})) > 0
	})
	if len(askers) == 0 || len(starters) == 0 {
		return nil
	}
	alone, err := t.suite.Narrow(ctx, starters)
	if err == nil && !slices.ContainsFunc(data, alone.Basis().MayHaveOpened) {
		t.openNoData = starters
	}
	return err
}

// readers names the tests and subtests that read any of some files. All do what is read before them.
func (t *tests) readers(files []string) []string {
	readsAny := func(test string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return t.reads(test, file) })
	}
	if readsAny("") {
		return t.suite.Tests()
	}
	return slices.DeleteFunc(t.suite.Tests(), func(test string) bool { return !readsAny(test) })
}

// skippedReaders names the tests that were skipped, and look as if they would read any of some files.
func (t *tests) skippedReaders(files []string) []string {
	return slices.DeleteFunc(t.suite.Tests(), func(test string) bool {
		return !t.suite.Behaviour(test).Skipped || !t.index.PointsAt(suite.Top(test), files)
	})
}

// expectsReaders reports whether it looks, before any test has run, as if an old one reads changed data.
func (p *pkg) expectsReaders() bool {
	return len(p.replacedData) > 0 && (p.isDataCompiledIn() ||
		slices.ContainsFunc(p.old.index.Tests(), func(test string) bool { return p.old.index.PointsAt(test, p.replacedData) }))
}

// dataReadBy lists the changed data that a test, its subtests or those above it read.
func (t *tests) dataReadBy(name string) []string {
	related := slices.DeleteFunc(t.suite.Tests(), func(test string) bool { return !suite.Within(test, name) && !suite.Within(name, test) })
	return slices.DeleteFunc(t.pkg.changedData(), func(file string) bool {
		return !slices.ContainsFunc(related, func(test string) bool { return t.reads(test, file) })
	})
}

// testsOfChangedData names the top-level tests to run on the base's data, going by what today's read.
// Where that cannot be told, it is all of them.
func (p *pkg) testsOfChangedData() (tests []string) {
	today, replaced := p.today, without(p.replacedData, p.Helpers)
	var readers []string
	if p.usesHelpers() {
		for _, test := range p.doubtedIn(p.dir) {
			readers = append(readers, test.Name)
		}
	}
	isUnseen := func(file string) bool {
		// A file that is gone was found by its name, or by listing a folder that is still there.
		for gone, _ := p.read(file); ; file = path.Dir(file) {
			found := today.readers([]string{file})
			if readers = append(readers, found...); len(found) > 0 || gone != nil || !p.lang.IsData(file) {
				return len(found) == 0 && (gone == nil || today.suite.Basis().MayHaveOpened(file))
			}
		}
	}
	if len(replaced) > 0 && (!today.canJudge() || p.lang.CompilesIn(p.dir, p.changedData()) || slices.ContainsFunc(replaced, isUnseen)) {
		readers = append(readers, p.old.index.Tests()...)
	} else if len(replaced) > 0 {
		readers = append(readers, today.skippedReaders(replaced)...)
	}
	for _, name := range slices.Concat(readers, p.oldReadersOfNewData()) {
		if test := suite.Top(name); !slices.Contains(tests, test) && slices.Contains(p.old.index.Tests(), test) {
			tests = append(tests, test)
		}
	}
	return tests
}

// oldReadersOfNewData names the tests that are as they were, and now read a file that is new.
func (p *pkg) oldReadersOfNewData() []string {
	if !p.today.canJudge() {
		return nil
	}
	added := slices.DeleteFunc(p.changedData(), func(file string) bool { return slices.Contains(p.replacedData, file) })
	changed := p.today.changedUnits()
	return slices.DeleteFunc(p.today.readers(added), func(test string) bool { return suite.Within(test, changed...) })
}

// dataSuspects names the old tests and subtests that changed data may have weakened.
func (p *pkg) dataSuspects(tested []string) (suspects []string) {
	for _, file := range p.replacedData {
		readers := p.old.readers([]string{file})
		if len(readers) == 0 && (p.isDataCompiledIn() || !p.today.canJudge() || len(p.today.readers([]string{file})) == 0) {
			if readers = tested; !p.isDataCompiledIn() && !p.old.suite.Basis().MayHaveOpened(file) {
				readers = p.old.skippedReaders([]string{file})
			}
		}
		suspects = append(suspects, readers...)
	}
	// A new file that comes with a new subtest is one more case, and takes nothing from the others.
	oldNames := p.old.suite.Tests()
	for _, test := range p.oldReadersOfNewData() {
		isNew := func(name string) bool { return suite.Within(name, test) && !slices.Contains(oldNames, name) }
		if !slices.ContainsFunc(p.today.suite.Tests(), isNew) {
			suspects = append(suspects, test)
		}
	}
	return suspects
}
