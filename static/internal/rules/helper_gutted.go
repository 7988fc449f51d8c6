package rules

import "github.com/guardian/guardian/static/internal/fact"

var helperGutted = rule{
	id:      "helper-gutted",
	summary: "a helper or fixture no longer makes a check that tests relied on",
	section: lostChecks,
	fix:     restore,
	doc:     "A helper or fixture is still used, but no longer makes its check. Unchanged tests nearby that use it are compared too.",
	example: `
 def assert_balanced(ledger):
-    assert ledger.debits() == ledger.credits()
+    pass
 def test_ledger():
     assert_balanced(Ledger())
`,
	removed: func(e *explainer, r *removal) *finding {
		old := r.old
		if old.Case.Helper == "" && (r.hasSite || !r.hasCall && !old.Incidental) {
			return nil
		}
		f := e.describeRemoval(r, "a helper no longer makes a check that "+titleOf(old)+" relied on")
		if f.via, f.before, f.places = (fact.Site{}), quote(old.Site), places(old, nil, old.Site); old.Case.Helper != "" {
			f.message = "the helper " + titleOf(old) + " no longer makes one of its checks"
		}
		return f
	},
}
