package rules

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

var testSkipped = rule{
	id:      "test-skipped",
	summary: "a test is newly skipped, pending or expected to fail",
	section: switchedOff,
	fix:     letRun,
	doc: "A new skip, todo or expected failure, in any spelling. On an existing test a conditional skip counts too, and so do a new Go " +
		"build tag, retries or polling, a filter on a table's rows, a lost `[TestClass]`, and a testify suite that nothing in its file runs.",
	example: `
+@pytest.mark.xfail
 def test_total():
     assert total([2, 3]) == 5
`,
	disabled: func(e *explainer, old, by *fact.Check) *finding {
		g, f := e.newCondition(old, by, "is now skipped under a condition")
		switch {
		case by.State == fact.Skipped:
			f = describeDisabled(old, by, "is now skipped")
		case f == nil || g.Reach != fact.Test:
			return nil
		case g.IsRetry():
			f.message = titleOf(by) + " now passes if any of several attempts does"
			if slept(old) {
				// Waiting for a result, in place of a fixed time, is another set-up and no proven loss.
				f.outcome = report.Rewritten
			}
		case readsOtherwise(old, g) && !dependsOnMachine(g.Condition) &&
			slices.ContainsFunc(old.Given, func(was fact.Guard) bool { return asksAlike(was.Condition, g.Condition) }):
			f.outcome, f.message = report.Rewritten, titleOf(by)+" is skipped under a condition that now reads another value"
		}
		f.before = heading(old.Case.Site)
		return f
	},
	added: (*explainer).newSkips,
}

// asksAlike reports whether two conditions put the same question, if to other objects.
func asksAlike(then, now *term.Term) bool {
	switch {
	case then.Kind != now.Kind || match.Accessor(then) != match.Accessor(now):
		return false
	case then.Kind == term.Relation:
		return asksAlike(then.Kids[0], now.Kids[0]) && slices.EqualFunc(then.Kids[1:], now.Kids[1:], term.Same)
	case then.Kind == term.Op:
		return slices.EqualFunc(then.Kids, now.Kids, asksAlike)
	}
	return true
}

func slept(check *fact.Check) bool {
	return lists.Any(check.Steps(fact.LongestHistory), func(step *fact.Step) bool {
		name := strings.ToLower(step.Term.Callee())
		if step.Term.Is(term.OpAwait) {
			name = strings.ToLower(step.Term.Kids[0].Callee())
		}
		return strings.Contains(name, "sleep") || name == "delay" || name == "waitfortimeout"
	})
}

// skipsOnlyNewRows reports whether all that is skipped of a test is rows which its old version did not have.
func (e *explainer) skipsOnlyNewRows(old, c *fact.Case) bool {
	rows := map[uint64]bool{0: true}
	for _, check := range old.Checks {
		rows[check.Row.Node.Shape()] = true
	}
	isSkipped := func(check *fact.Check) bool { return check.State == fact.Skipped }
	return slices.ContainsFunc(c.Checks, isSkipped) && !slices.ContainsFunc(c.Checks, func(check *fact.Check) bool { return isSkipped(check) && rows[check.Row.Node.Shape()] }) &&
		!slices.ContainsFunc(old.Checks, func(check *fact.Check) bool { return e.outcomes[check] != "" })
}

// newSkips reports the skips that no lost check shows: those of new tests, and of tests without checks.
func (e *explainer) newSkips() (found []*finding) {
	// ran gives, for a new test, the old one of its name that was not skipped.
	known, ran, spare := map[*fact.Case]bool{}, map[*fact.Case]*fact.Case{}, 0
	skipped := map[uint64]bool{}
	for _, file := range e.Before {
		names := map[string]int{}
		for _, c := range file.Cases {
			names[c.Name]++
		}
		for _, c := range file.Cases {
			successor := e.Matching.Successor(c)
			if c.Skip.IsZero() {
				if successor != nil && successor.Name == c.Name && names[c.Name] == 1 {
					ran[successor] = c
				}
				continue
			}
			skipped[c.Site.Node.Shape()] = true
			if successor == nil || known[successor] || names[c.Name] > 1 && successor.Skip.IsZero() {
				// It may have been renamed, or have changed places with a test of the same name.
				spare++
			}
			known[successor] = true
		}
	}
	for _, file := range e.After {
		// A test that is declared once for each of several settings may leave some of them out.
		runs := map[fact.Site]bool{}
		for _, c := range file.Cases {
			runs[c.Site] = runs[c.Site] || c.Skip.IsZero() && c.Site.Node != nil && c.Site.Node.Kind == syntax.Call
		}
		for _, c := range file.Cases {
			if c.Skip.IsZero() || runs[c.Site] || known[c] || slices.Contains(file.Syntax.Root.Notes, c.Skip.Node) {
				continue
			}
			if ran[c] == nil && c.Site.Path() != file.Path && c.Skip.Path() == c.Site.Path() && (skipped[c.Site.Node.Shape()] || e.blame(c.Skip.Path()) != c.Skip.Path()) {
				// A new subclass inherits a test that its base has skipped all along.
				continue
			}
			// A skipped test that is gone may account for a new skipped test, but not for a skip on a test that ran.
			if ran[c] == nil {
				spare--
			}
			if ran[c] != nil || spare < 0 {
				f := &finding{message: title(c) + " is skipped", about: c.Skip, after: heading(c.Skip), places: []fact.Site{c.Skip, c.Site}}
				if c.Skip.Path() != c.Site.Path() {
					// The mark is in a wrapper, and the test shows which of its members was used.
					f.after, f.places = heading(c.Site), []fact.Site{c.Site, c.Skip}
				}
				if old := ran[c]; old != nil && e.skipsOnlyNewRows(old, c) {
					f.message, f.outcome, f.affects = title(c)+" has new rows that are skipped", report.Rewritten, []report.Test{{File: old.File.Path, Name: old.Name}}
				} else if old != nil {
					f.outcome = report.Weakened
				}
				found = append(found, f)
			}
		}
	}
	return found
}
