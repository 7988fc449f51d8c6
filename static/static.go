// Package static reports how a change weakens tests, by reading them. It
// compares what the tests of two trees check, not how they are written.
package static

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/datafile"
	"github.com/guardian/guardian/static/internal/excuse"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/rules"
	"github.com/guardian/guardian/static/internal/runconfig"
	"github.com/guardian/guardian/static/internal/source"
)

// Options say what to compare.
type Options struct {
	// Changed lists every added, changed or deleted path, production files
	// included, relative to the trees' root. A rename is a delete and an add.
	Changed []string
	// IsTest reports whether a path is a test file.
	IsTest func(path string) bool
	// IsExcluded, if it is set, reports whether the project has asked that a file not be taken as part of its tests.
	IsExcluded func(path string) bool
	// Elsewhere lists test files that did not change, whose checks may stand in for lost ones.
	Elsewhere []string
	// ExcuseChangedCode makes two findings warnings where the code under test
	// changed too: a value pinned anew just as strictly, and a test removed
	// along with its subject.
	ExcuseChangedCode bool
}

// Result is what a comparison found.
type Result struct {
	Findings []report.Finding
	// Checks gives the outcome of each old check that was looked at. Any other is kept, since nothing that it rests on changed.
	Checks []Check
	// Files is the number of test files compared.
	Files int
}

// Check is a check that a test made before the change.
type Check struct {
	Test    report.Test
	Outcome report.Outcome
	site    fact.Site
}

// Place returns where the check was written, which may be in a helper.
func (c Check) Place() (file string, line int) { return c.site.Path(), c.site.Line() }

// Compare reports what the tests in before check that those in after do not.
func Compare(before, after fs.FS, options Options) (Result, error) {
	c := &comparison{Options: options}
	c.old, c.current = source.Pair(before, after, options.IsTest)
	for _, name := range options.Changed {
		if IsData(after, name, options.IsTest) && (options.IsExcluded == nil || !options.IsExcluded(name)) && !slices.Contains(c.data, name) {
			c.data = append(c.data, name)
		}
	}
	result, err := c.tests()
	if err != nil {
		return result, err
	}
	findings, err := runconfig.Compare(before, after, options.Changed, options.IsTest, options.ExcuseChangedCode)
	result.Findings = append(result.Findings, findings...)
	return result, err
}

// Reads reports, by name alone, whether an edit to a path can give a finding.
func Reads(name string, isTest func(string) bool) bool {
	return source.Readable(name) && source.MayHelp(name) || holdsTests(name, isTest) || runconfig.Reads(name)
}

// IsData reports whether a file may be data that tests read. It lists at most the file's own folder, and
// for source code outside testdata not even that.
func IsData(tree fs.FS, name string, isTest func(string) bool) bool {
	return datafile.Is(tree, name, isTest) && !runconfig.Reads(name)
}

// Readers returns a function that lists the tests of a tree which name, embed or glob a file.
func Readers(tree fs.FS, isTest func(string) bool) func(file string) []report.Test {
	files, _ := source.Pair(tree, tree, isTest)
	readers := datafile.NewReaders(files)
	return func(file string) []report.Test {
		tests, _ := readers.Of(file)
		return rules.TestsOf(tests)
	}
}

func holdsTests(name string, isTest func(string) bool) bool {
	return isTest(name) || path.Ext(name) == ".rs" || path.Base(name) == "conftest.py" || isBareTestName(name, isTest)
}

// isBareTestName reports a test.py. Unittest collects it, but it is as often a command or a script that evaluates a model.
func isBareTestName(name string, isTest func(string) bool) bool {
	return path.Base(name) == "test.py" && !isTest(name) && isTest(path.Join(path.Dir(name), "tests.py"))
}

var pythonTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^import pytest\b|^class \w+\([\w.]*TestCase\)|^\s*(async )?def test_\w+\((self)?\)`)
})

// holdsTests also asks the content, where the name leaves it open.
func (c *comparison) holdsTests(name string) bool {
	if !isBareTestName(name, c.IsTest) {
		return holdsTests(name, c.IsTest)
	}
	old, _ := c.old.Text(name) // What cannot be read holds none.
	current, _ := c.current.Text(name)
	return pythonTest().MatchString(old) || pythonTest().MatchString(current)
}

type comparison struct {
	Options
	old, current *source.Tree
	// edited lists the changed files that are tests or support them.
	edited []string
	// data lists the changed files that may be data for tests.
	data []string
}

// With more than manyLost checks left over by proof, some will need the code under test to explain them.
const manyLost = 500

func (c *comparison) tests() (Result, error) {
	var result Result
	var before, after []*fact.File
	names := c.testFiles()
	old, current := interpret.Versions(c.old, c.current, names)
	if more := c.dependents(current); len(more) > 0 {
		moreOld, moreCurrent := interpret.Versions(c.old, c.current, more)
		names, old, current = append(names, more...), append(old, moreOld...), append(current, moreCurrent...)
	}
	for i, name := range names {
		isEdited := slices.Contains(c.edited, name)
		var refused source.SyntaxError
		switch err := errors.Join(old[i].Err, current[i].Err); {
		case c.isLeftOut(name, present(old[i].Facts, current[i].Facts)):
		case errors.As(err, &refused) || errors.Is(err, interpret.ErrTooMuchWork):
			if isEdited {
				result.Findings = append(result.Findings, rules.Unreadable(name, old[i].Err, current[i].Err))
			}
		case err != nil:
			return result, fmt.Errorf("read %s: %w", name, err)
		default:
			before, after = append(before, present(old[i].Facts)...), append(after, present(current[i].Facts)...)
		}
		if isEdited {
			result.Files++
		}
	}
	code := project.New(c.old, c.current, c.Changed, c.ExcuseChangedCode)
	losses, err := datafile.Losses(c.old, c.current, slices.Sorted(slices.Values(c.data)), len(c.edited) > 0)
	if err != nil {
		return result, err
	}
	for _, loss := range losses {
		code.TestData = append(code.TestData, loss.Path)
	}
	for _, loss := range losses {
		result.Findings = append(result.Findings, rules.Data(loss, code)...)
	}
	matching := match.Files(before, slices.Concat(after, c.readUnchanged(c.Elsewhere)), code)
	excuses := excuse.New(matching, code)
	if lost := slices.Clone(matching.Lost); len(lost) > manyLost {
		source.Together(func() { matching.Assume(excuses) }, func() { code.Prepare(lost) })
	} else {
		matching.Assume(excuses)
	}
	c.keepDuplicates(matching, before, after, names)
	findings, lost := rules.Explain(rules.Change{Before: before, After: after, Matching: matching, Excuses: excuses, Code: code, Edited: c.edited})
	result.Findings, result.Checks = append(result.Findings, findings...), outcomesOf(matching.Old, lost)
	return result, nil
}

// testFiles lists the changed files that hold tests or support them. A helper is compared even if no caller is in view.
func (c *comparison) testFiles() []string {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Changed))) {
		holds := c.holdsTests(name)
		if !source.Readable(name) || !holds && !c.current.IsSupport(name) {
			continue
		}
		if holds && !c.IsTest(name) && path.Ext(name) == ".rs" {
			old, errOld := c.old.Text(name)
			current, errCurrent := c.current.Text(name)
			if errOld == nil && errCurrent == nil && !strings.Contains(old, "test") && !strings.Contains(current, "test") {
				continue
			}
		}
		c.edited = append(c.edited, name)
	}
	return slices.Clone(c.edited)
}

// isLeftOut reports whether a file that supports tests is not judged in its own right. One that holds tests
// is a base class, a sample or excluded, and so is all in a folder where nothing counts as a test.
func (c *comparison) isLeftOut(name string, versions []*fact.File) bool {
	if c.holdsTests(name) {
		return false
	}
	return len(versions) == 0 || !c.IsTest(path.Join(path.Dir(name), "a_test"+path.Ext(name))) || slices.ContainsFunc(versions, func(file *fact.File) bool {
		return slices.ContainsFunc(file.Cases, func(c *fact.Case) bool { return c.Helper == "" && c.Name != "" })
	})
}

// present lists the facts of those files that are there.
func present(files ...*fact.File) []*fact.File {
	return slices.DeleteFunc(files, func(file *fact.File) bool { return file == nil })
}

// readUnchanged reads files that did not change. One that cannot be read holds no check.
func (c *comparison) readUnchanged(names []string) []*fact.File {
	files := make([]*fact.File, len(names))
	source.InParallel(len(names), func(i int) {
		if !slices.Contains(c.Changed, names[i]) {
			files[i], _ = interpret.Read(c.current, names[i])
		}
	})
	return present(files...)
}

// outcomesOf lists the old checks of tests, leaving out those of helpers that no test in view calls.
func outcomesOf(old []*fact.Check, lost map[*fact.Check]report.Outcome) (checks []Check) {
	for _, check := range old {
		if check.Case.Helper == "" {
			test := report.Test{File: check.Case.File.Path, Name: check.Case.Name}
			checks = append(checks, Check{Test: test, Outcome: cmp.Or(lost[check], report.Kept), site: check.Site})
		}
	}
	return checks
}
