package rules

import (
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var inputChanged = rule{
	id:      "input-changed",
	summary: "a check is made on another input, subject or set-up",
	section: editedChecks,
	fix:     restore,
	doc: "The same value is expected of another input or subject. That includes a new, changed or dropped step that acts on the " +
		"subject, two actions on one object that change places, a Go type or struct tag, and a fake that gives another answer. A function of the same name from" +
		" another module of the project is another subject.",
	example: `
 def test_total():
     cart = Cart()
-    cart.add("tea", 2)
+    cart.add("tea", 3)
     assert cart.total() == 180
`,
	disabled: func(e *explainer, old, by *fact.Check) *finding {
		g, f := e.newCondition(old, by, otherSetup)
		if f == nil || !readsOtherwise(old, g) {
			return nil
		}
		f.outcome, f.advice = report.Rewritten, adviceIf(e.Code.Affects(old, by))
		return f
	},
	added: (*explainer).changedTypes,
	edited: func(e *explainer, d *edit) (f *finding) {
		switch {
		case d.sameClaim:
			f = e.describeSetup(d, e.Matching.SetupChange(d.old, d.by), otherSetup)
		case d.sameSubject || !d.asStrict || d.nowFails():
			return nil
		case d.takesAnySequence():
			f = e.describe(d, "now takes any sequence where it wanted a list")
		default:
			f = e.describe(d, "makes a check on another input or subject")
		}
		f.keepsExpectation = d.keepsExpectation()
		if f.advice = e.adviceOn(d); f.advice == "" {
			f.advice = adviceIf(e.Code.Removes(d.old))
		}
		return f
	},
}

const otherSetup = "makes a check after another set-up"
