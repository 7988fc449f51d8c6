package project

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// AffectsRecord reports whether the change touches code that a test can reach, or data that the code
// ships and that has the words of a new record. The record may be nil.
func (c *Code) AffectsRecord(test *fact.Case, record *term.Term) bool {
	return c.Affects(checkOn(test, term.Nil)) || record != nil && c.shipsWordsOf(record, test.File)
}

// RemovesRecord reports whether the change removed code that a test uses, or a name or string among some texts of a record.
func (c *Code) RemovesRecord(test *fact.Case, texts *term.Term) bool {
	return c.Removes(checkOn(test, texts))
}

// checkOn makes one check of all that a test does, and of a record that it reads.
func checkOn(test *fact.Case, record *term.Term) *fact.Check {
	const mostChecks, mostSteps = 50, 100
	parts := []*term.Term{record}
	for _, check := range lists.First(test.Checks, mostChecks) {
		parts = append(parts, check.Claim)
		for step, n := check.Setup, 0; step != nil && n < mostSteps && !slices.Contains(parts, step.Term); step, n = step.Before, n+1 {
			parts = append(parts, step.Term)
		}
	}
	return &fact.Check{Case: test, Claim: term.New(term.List, "", parts...)}
}
