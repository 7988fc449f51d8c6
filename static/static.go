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
	"sync"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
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
	return source.Readable(name) && source.MayHelp(name) || holdsTests(name, isTest) || runconfig.Reads(name)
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
	names := c.testFiles()
	old, current := c.readBoth(names)
	if more := c.dependents(current); len(more) > 0 {
		moreOld, moreCurrent := c.readBoth(more)
		names, old, current = append(names, more...), append(old, moreOld...), append(current, moreCurrent...)
	}
	for i, name := range names {
		isEdited := slices.Contains(c.edited, name)
		var refused source.SyntaxError
		switch err := errors.Join(old[i].err, current[i].err); {
		case errors.As(err, &refused) || errors.Is(err, interpret.ErrTooMuchWork):
			if isEdited {
				result.Findings = append(result.Findings, unreadable(name, old[i].err, current[i].err))
			}
		case err != nil:
			return result, fmt.Errorf("read %s: %w", name, err)
		default:
			before, after = append(before, old[i].facts...), append(after, current[i].facts...)
		}
		if isEdited {
			result.Files++
		}
	}
	code := project.New(c.old, c.current, c.Changed, c.ExcuseChangedCode)
	matching := match.Files(before, slices.Concat(after, c.standIns(c.Elsewhere)), code)
	if duplicates := c.duplicates(matching, names); len(duplicates) > 0 {
		matching.Keep(match.Files(before, slices.Concat(after, c.standIns(duplicates)), code))
	}
	result.Findings = append(result.Findings, rules.Findings(before, after, matching, code, c.edited)...)
	return result, nil
}

// testFiles lists the changed files that hold tests or support them. A helper is compared even if no caller is in view.
func (c *comparison) testFiles() []string {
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
		c.edited = append(c.edited, name)
	}
	return slices.Clone(c.edited)
}

// reading holds the facts of a file, or none if it is not there.
type reading struct {
	facts []*fact.File
	err   error
}

func read(tree *source.Tree, name string) reading {
	file, err := tree.Read(name)
	if file == nil {
		return reading{err: err}
	}
	facts, err := interpret.File(tree, file)
	if err != nil {
		return reading{err: err}
	}
	return reading{facts: []*fact.File{facts}}
}

// readBoth reads the two sides at the same time. A panic in either reaches the caller.
func (c *comparison) readBoth(names []string) (old, current []reading) {
	readAll := func(tree *source.Tree) []reading {
		readings := make([]reading, len(names))
		for i, name := range names {
			readings[i] = read(tree, name)
		}
		return readings
	}
	readOld := sync.OnceValue(func() []reading { return readAll(c.old) })
	go func() {
		// The call below raises it again.
		defer func() { _ = recover() }()
		readOld()
	}()
	current = readAll(c.current)
	return readOld(), current
}

// standIns reads files that did not change. One that cannot be read holds no check.
func (c *comparison) standIns(names []string) []*fact.File {
	var files []*fact.File
	for _, name := range names {
		if !slices.Contains(c.Changed, name) {
			files = append(files, read(c.current, name).facts...)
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
