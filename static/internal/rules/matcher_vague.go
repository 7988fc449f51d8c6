package rules

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

var matcherVague = rule{
	id:      "matcher-vague",
	summary: "an exact check became one that nearly any value passes",
	section: editedChecks,
	fix:     restore,
	doc: "An exact check becomes one that nearly any value passes: truthy, defined, not nil, of a type, or called at all. " +
		"`expect(!!x).toBe(true)` says only that `x` is truthy.",
	example: `
 def test_roles():
-    assert user().roles == ["admin"]
+    assert user().roles is not None
`,
	edited: func(e *explainer, d *edit) *finding {
		if d.asStrict || d.isBroader || d.isDerived || !isVague(d.now) || d.isOpposite(e) || !d.isLooser && !pins(d.then) && isVague(d.then) {
			return nil
		}
		return e.describe(d, "has traded an exact check for a vague one")
	},
}

func isVague(a fact.Atom) bool {
	return a.Verb == term.Truthy || a.Verb == term.IsA || a.Subject.Is(term.OpType) || hasMatcher(a.Expected) ||
		a.Not && a.Verb.Strictness() > 0 && a.Expected.IsZero()
}
