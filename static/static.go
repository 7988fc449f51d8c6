// Package static reports how a change weakens tests, by reading them. It
// compares what the tests of two trees check, not how they are written.
package static

import (
	"errors"
	"io/fs"
	"path"

	"github.com/guardian/guardian/report"
)

// Options say what to compare.
type Options struct {
	// Changed lists every added, changed or deleted path, production files
	// included, relative to the trees' root. A rename is a delete and an add.
	Changed []string
	// IsTest reports whether a path is a test file.
	IsTest func(path string) bool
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
func Compare(_, _ fs.FS, _ Options) (Result, error) {
	return Result{}, errors.New("the static comparison is not built yet")
}

// Reads reports, by name alone, whether an edit to a path can give a finding.
func Reads(name string, isTest func(string) bool) bool {
	return isTest(name) || path.Ext(name) == ".rs" || path.Base(name) == "conftest.py"
}
