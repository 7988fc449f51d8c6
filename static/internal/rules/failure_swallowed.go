package rules

import "github.com/guardian/guardian/static/internal/fact"

var failureSwallowed = rule{
	id:      "failure-swallowed",
	summary: "a check's failure is caught and dropped",
	section: hollowChecks,
	fix:     makeReal,
	doc: "A handler catches a check's failure and neither rethrows it, fails, rejects a promise with it, demands an error that no check" +
		" gives, nor keeps it for a later check, or the check is expected to throw.",
	example: `
 def test_total():
-    assert total([2, 3]) == 5
+    with pytest.raises(AssertionError):
+        assert total([2, 3]) == 5
`,
	disabled: swallowed,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(swallowed) },
}

func swallowed(_ *explainer, old, by *fact.Check) *finding {
	if by.State != fact.Swallowed {
		return nil
	}
	return describeDisabled(old, by, "catches the failure of a check and drops it")
}
