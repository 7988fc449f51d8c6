// Package oldfailure words what it means that an old test fails on today's code, however that was found out.
package oldfailure

import (
	"fmt"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

// ReadTheDiff is the remedy where old tests gave no verdict.
const ReadTheDiff = "Where old tests could not run, read their diff and make sure that they still check as much."

// PinOrRestore is the remedy for a change of behaviour that today's tests step around.
const PinOrRestore = "If the new behaviour is intended, add a test that fails on the old code. If not, restore the old test and fix the code."

// Story is about old tests that fail for one reason.
type Story struct {
	// Titles names what fails, and Affects the tests that reading takes it to be part of.
	Titles  []string
	Affects []report.Test
	// Causes lists the changed files whose approval lifts an error.
	Causes   []string
	Crossing report.Crossing
	// Undone names the part of the change without which today's tests were run, and Pin the one that then failed.
	Undone, Pin string
	// SameCode is set if the change edits no code, but only such things as settings.
	SameCode bool
	// Complaint is what the first of them said.
	Complaint string
}

// Finding lacks only a place. read holds what reading found.
func (s Story) Finding(read []report.Finding) report.Finding {
	f := report.Finding{
		Check: report.CheckMutation, Rule: catalog.OldTestFails, Severity: report.Warning, Affects: s.Affects,
		Tests: slices.Compact(slices.Sorted(slices.Values(s.Causes))), Fix: "Where an old test fails, make sure that the change of behaviour is intended.",
	}
	subject := "the old " + words.List(s.Titles) + map[bool]string{true: " fails", false: " fail"}[len(s.Titles) == 1] + " on today's code"
	f.Message = "behaviour changed: " + subject
	switch s.Crossing {
	case report.FailedBefore:
		f.Severity, f.Fix = report.Error, "Restore the old test and fix the code that it fails on."
		f.Message = subject + ", as at the base: the test was changed, and the code was not fixed"
	case report.Unpinned:
		f.Evidence = fmt.Sprintf("With %s undone, the old test passes, and so do all of today's.", s.Undone)
		// A stricter setting can fail a test, whose repair then keeps all its checks.
		if isRepair := s.SameCode && len(s.Affects) == 0; !isRepair && !lostOnlyWithSubject(s.Affects, read) {
			f.Severity, f.Message = report.Error, subject+", and no test of today's tells the new code from the old"
			f.Fix = PinOrRestore
		}
	case report.Pinned:
		f.Evidence = fmt.Sprintf("With %s undone, today's %s fails, so the new behaviour is pinned.", s.Undone, s.Pin)
	case report.InterfaceChanged:
		f.Evidence = "Today's tests do not build on the old code, so nothing shows whether they pin the new behaviour."
	case report.NotCrossed:
		f.Evidence = "The old behaviour could not be brought back, so nothing shows whether today's tests pin the new one."
	}
	if s.Complaint != "" {
		f.Message += "\n" + s.Complaint
	}
	return f
}

// lostOnlyWithSubject reports whether all that some tests lost are checks of code that is gone.
func lostOnlyWithSubject(tests []report.Test, read []report.Finding) bool {
	return len(tests) > 0 && !slices.ContainsFunc(read, func(f report.Finding) bool {
		return (f.Outcome != report.Removed || f.Severity == report.Error) && slices.ContainsFunc(f.Affects, func(test report.Test) bool { return slices.Contains(tests, test) })
	})
}
