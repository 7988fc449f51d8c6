package rules

import (
	"slices"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

var testHidden = rule{
	id:      "test-hidden",
	summary: "a test is still there, but its runner no longer finds it",
	section: switchedOff,
	fix:     letRun,
	doc: "A test is still in the file, but its runner no longer finds it: it lost its name or annotation, it is a JUnit test that " +
		"gained a return type, another of its name shadows it, it moved to a file that pytest does not collect, or `//go:build ignore`" +
		" drops the file.",
	example: `
-def test_total():
+def check_total():
     assert total([2, 3]) == 5
`,
	disabled: func(e *explainer, old, by *fact.Check) *finding {
		if by.State == fact.Skipped && by.Cause.Node != nil && slices.Contains(by.Case.File.Syntax.Root.Notes, by.Cause.Node) {
			f := describeDisabled(old, by, "")
			f.message, f.before = "the file is left out of the build, so its tests do not run", heading(old.Case.Site)
			return f
		}
		g, f := e.newCondition(old, by, "is now in a file that pytest does not collect")
		if f == nil || !g.Condition.Is(term.OpCollected) {
			return nil
		}
		f.about, f.before, f.after = by.Case.Site, heading(old.Case.Site), by.Case.File.Path
		return f
	},
	removed: func(e *explainer, r *removal) *finding {
		test := r.old.Case
		if !r.isWholeTest() || !e.isHidden(test) {
			return nil
		}
		f := &finding{
			message: titleOf(r.old) + " is still there, but no longer runs as a test", outcome: report.Weakened,
			about: test.Site, before: heading(test.Site), places: []fact.Site{r.unused, test.Site},
		}
		if r.old.Incidental {
			f.places = f.places[1:]
		}
		return f
	},
}

// isHidden reports whether the first check of a test that no longer runs is still in the file.
func (e *explainer) isHidden(c *fact.Case) bool {
	i := slices.IndexFunc(c.Checks, func(check *fact.Check) bool { return !check.Implied && !check.Incidental })
	return i >= 0 && !e.unused(shown(c.Checks[i])).IsZero()
}
