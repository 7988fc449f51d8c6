// Package static reports how a change weakens tests, by reading them. It
// compares what the tests of two trees check, not how they are written.
package static

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/explain"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/match"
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
	// Elsewhere lists test files that did not change, whose checks may stand in for lost ones.
	Elsewhere []string
	// ExcuseChangedCode makes two findings warnings where the code under test
	// changed too: a value pinned anew just as strictly, and a test removed
	// along with its subject.
	ExcuseChangedCode bool
}

// Result is the outcome of a comparison.
type Result struct {
	Findings []report.Finding
	// Files is the number of test files compared.
	Files int
}

// Compare reports what the tests in before check that those in after do not.
func Compare(before, after fs.FS, options Options) (Result, error) {
	c := &comparison{Options: options}
	c.old, c.current = source.Pair(before, after, options.IsTest)
	result, err := c.tests()
	if err != nil {
		return result, err
	}
	findings, err := runconfig.Compare(before, after, options.Changed, options.IsTest)
	result.Findings = append(result.Findings, findings...)
	return result, err
}

// Reads reports, by name alone, whether an edit to a path can give a finding.
func Reads(name string, isTest func(string) bool) bool {
	return source.Readable(name) && source.IsHelper(name) || holdsTests(name, isTest) || runconfig.Reads(name)
}

func holdsTests(name string, isTest func(string) bool) bool {
	return isTest(name) || path.Ext(name) == ".rs" || path.Base(name) == "conftest.py"
}

type comparison struct {
	Options
	old, current *source.Tree
	// edited lists the changed files that are tests or support them.
	edited []string
}

func (c *comparison) tests() (Result, error) {
	var result Result
	var before, after []*fact.File
	for _, name := range c.testFiles() {
		old, errOld := c.read(c.old, name)
		current, errCurrent := c.read(c.current, name)
		var refused source.SyntaxError
		switch err := errors.Join(errOld, errCurrent); {
		case errors.As(err, &refused) || errors.Is(err, interpret.ErrTooMuchWork):
			if slices.Contains(c.edited, name) {
				result.Findings = append(result.Findings, unreadable(name, errOld, errCurrent))
			}
		case err != nil:
			return result, fmt.Errorf("read %s: %w", name, err)
		default:
			before, after = append(before, old...), append(after, current...)
		}
		if slices.Contains(c.edited, name) {
			result.Files++
		}
	}
	code := newCode(c)
	matching := match.Files(before, slices.Concat(after, c.standIns()), code)
	result.Findings = append(result.Findings, explain.Findings(before, after, matching, code)...)
	return result, nil
}

// testFiles lists the files to compare: the tests that changed, and those that lean on what did.
func (c *comparison) testFiles() []string {
	var names []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Changed))) {
		holds := holdsTests(name, c.IsTest)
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
		if c.edited = append(c.edited, name); holds {
			names = append(names, name)
		}
	}
	return append(names, c.dependents()...)
}

// read returns the facts of a file, or none if it is not there.
func (c *comparison) read(tree *source.Tree, name string) ([]*fact.File, error) {
	file, err := tree.Read(name)
	if file == nil {
		return nil, err
	}
	facts, err := interpret.File(tree, file)
	if err != nil {
		return nil, err
	}
	return []*fact.File{facts}, nil
}

// standIns reads the files in Elsewhere. One that cannot be read holds no check.
func (c *comparison) standIns() []*fact.File {
	var files []*fact.File
	for _, name := range c.Elsewhere {
		if facts, err := c.read(c.current, name); err == nil && !slices.Contains(c.Changed, name) {
			files = append(files, facts...)
		}
	}
	return files
}

func unreadable(name string, errOld, errCurrent error) report.Finding {
	message := fmt.Sprintf("the file was not compared: %v", errCurrent)
	if errCurrent == nil {
		message = fmt.Sprintf("the file's old version was not compared: %v", errOld)
	}
	return report.Finding{
		Check: report.CheckStatic, Rule: catalog.TestUnreadable, Severity: report.Error, File: name, Message: message,
		Fix: "Split the file, or list it under tests.exclude in guardian.yaml.",
	}
}
