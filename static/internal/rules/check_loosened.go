package rules

import "github.com/guardian/guardian/static/internal/term"

var checkLoosened = rule{
	id:      "check-loosened",
	summary: "a check accepts more: a bound, a wider margin, a looser equality or a broader error",
	section: editedChecks,
	fix:     restore,
	doc: "A check accepts more: a bound for a value, a wider margin, `toEqual` for `toStrictEqual`, a broader exception, or part of a " +
		"value for all of it.",
	example: `
 def test_rate():
-    assert rate() == pytest.approx(0.21, abs=1e-9)
+    assert rate() == pytest.approx(0.21, abs=0.05)
`,
	edited: func(e *explainer, d *edit) *finding {
		switch {
		case d.isBroader:
			return e.describe(d, "now accepts a broader class of errors")
		case d.isDerived:
			return e.describe(d, "now checks only something derived from the value")
		case d.isLooser:
			return e.describe(d, "has a check that now accepts more")
		case d.asStrict || d.isOpposite(e):
			return nil
		case alternatives(d.by.Claim) > alternatives(d.old.Claim), options(d.by.Claim) > options(d.old.Claim),
			d.then.Verb == d.now.Verb && admitsMore(d.then, d.now), pins(d.then) && (d.sameSubject || !pins(d.now)) && d.now.Verb != term.Unknown:
			return e.describe(d, "has a check that is now of a looser kind")
		}
		return nil
	},
}
