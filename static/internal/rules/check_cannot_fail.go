package rules

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

var checkCannotFail = rule{
	id:      "check-cannot-fail",
	summary: "a check is true whatever the code under test does",
	section: hollowChecks,
	fix:     makeReal,
	doc: "A check compares constants, or a value with itself. This holds for new tests too, but one with real checks may also compare a" +
		" value with itself, to test equality. A constant check in a callback passes if the test counts its assertions.",
	example: `
 def test_total():
-    assert total([2, 3]) == 5
+    assert 5 == 5
`,
	disabled: constant,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(constant) },
	edited: func(e *explainer, d *edit) *finding {
		// An alternative that exempts some rows of a table holds for those, and did before.
		isExemption := d.by.Claim.Is(term.OpOr) && !d.by.Row.IsZero() && d.by.Site.ReadsAs(d.old.Site)
		// A value that is read before and after a step reads the same, and did so all along.
		comparesWithItself := !isExemption && match.IsEquality(d.now) && term.Same(d.now.Subject, d.now.Expected) && d.sameSubject && !term.Same(d.then.Subject, d.then.Expected)
		if !comparesWithItself && (d.by.State != fact.Constant || d.by.Folded) {
			return nil
		}
		return cannotFail(d.old, d.by)
	},
}

func constant(_ *explainer, old, by *fact.Check) *finding {
	if by.State != fact.Constant || !by.Cause.IsZero() || old != nil && old.Folded {
		return nil
	}
	return cannotFail(old, by)
}

func cannotFail(old, by *fact.Check) *finding {
	f := describeDisabled(old, by, "has a check that cannot fail")
	f.about, f.via, f.after = by.Site, by.Call, quote(shown(by))
	return f
}
