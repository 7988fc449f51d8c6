package mutate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// isCompared is true once it is known whether the mutant is a lost kill.
func (t *trial) isCompared() bool {
	isKnown := t.isNoLoss || t.judged && (t.untried == 0 || !t.today.open() || !t.old.Status.Caught())
	return isKnown && !t.isSkipped && len(t.oldTests) > 0 && t.today.Status != report.Invalid
}

// awaitsComparison is true of a mutant that may yet be a lost kill, and would then change the verdict.
func (t *trial) awaitsComparison() bool {
	return !t.isCompared() && !t.isSkipped && t.today.Status != report.Invalid
}

// saysNothing is true of a mutant on an unchanged line that the old tests miss. Not all of today's were
// asked, so it cannot be called a survivor.
func (t *trial) saysNothing() bool {
	return t.judged && !t.Changed && (t.today.Status == "" || t.code != nil && t.today.Status == report.Invalid)
}

// restsOnFlakyTest is true of a kill by a test that was found out later.
func (t *trial) restsOnFlakyTest() bool {
	return slices.ContainsFunc([]tally{t.today, t.old}, func(s tally) bool {
		return s.Status.Caught() && suite.Within(s.KilledBy, s.killer.suite.Flaky()...)
	})
}

func (t *trial) report(stopped error) report.Mutant {
	m := report.Mutant{
		ID: t.ID, File: t.File, Line: t.Line, Column: t.Column, Function: t.Function, Operator: t.Operator,
		Original: t.Original, Replacement: t.Replacement, Description: t.Description, Changed: t.Changed, ForwardedError: t.ForwardedError,
		Status: t.today.Status, KilledBy: t.today.killer.qualify(t.pkg, t.today.KilledBy), Reason: t.today.Reason,
		BaseStatus: t.old.Status, BaseKilledBy: t.old.killer.qualify(t.pkg, t.old.KilledBy),
	}
	switch {
	case t.Ignored != "" || t.newOptOut != "" && t.Changed:
		m.Status, m.KilledBy, m.Reason = report.Ignored, "", cmp.Or(t.Ignored, t.newOptOut)
	case !t.judged && stopped != nil:
		m.Status, m.KilledBy, m.Reason = report.NotRun, "", "the run stopped early"
	case !t.judged, t.isPastSample && stopped == nil, t.untried > 0 && t.today.open() && (!t.pkg.today.canJudge() || !t.Changed):
		m.Status, m.KilledBy, m.Reason = report.NotRun, "", report.OverBudget
	case t.excused != "":
		m.Status, m.Reason = report.NotRun, t.excused
	case m.Status.Survived():
		m.CoveredBy, m.Hint = t.today.CoveredBy, t.hint()
	}
	return m
}

func (t *trial) hint() string {
	hint := t.MissingCheck
	if t.today.Status == report.Uncovered {
		hint = "no test runs this code"
	} else if !t.today.Differs {
		hint = cmp.Or(t.MissingInput, hint)
	}
	if t.untried > 0 {
		hint += fmt.Sprintf(" (the tests of %s did not fit the budget)", words.Count(t.untried, "other package"))
	}
	return hint
}
