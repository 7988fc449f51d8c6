package rules

import "fmt"

var expectedChanged = rule{
	id:      "expected-changed",
	summary: "a check expects another value, or the opposite",
	section: editedChecks,
	fix:     restore,
	doc: "The expected value or the polarity changes, also through a variable, or by swapping values between tests. A check that is " +
		"rewritten in a way which reading cannot rank is reported here too.",
	example: `
-TOTAL = 180
+TOTAL = 190
 def test_total():
     assert cart().total() == TOTAL
`,
	edited: func(e *explainer, d *edit) *finding {
		then, now := d.then.Expected, d.now.Expected
		message := "now expects another value"
		switch {
		case d.isOpposite(e):
			message = "now expects the opposite"
		case !d.asStrict:
			message = "has a rewritten check, which may say less than before"
		case isPlain(then) && isPlain(now) && then.String() != now.String():
			message = fmt.Sprintf("expected %s and now expects %s", then, now)
		}
		f := e.describe(d, message)
		f.advice = e.adviceOn(d)
		return f
	},
}
