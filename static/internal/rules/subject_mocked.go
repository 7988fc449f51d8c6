package rules

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

var subjectMocked = rule{
	id:      "subject-mocked",
	summary: "the value that is checked now comes from a mock, or from the test itself",
	section: hollowChecks,
	fix:     makeReal,
	doc: "The function whose result is checked is replaced by a mock, or the test writes the value that it then checks. Mocking a " +
		"collaborator passes.",
	example: `
 def test_total(monkeypatch):
+    monkeypatch.setattr(shop, "total", lambda items: 5)
     assert shop.total([2, 3]) == 5
`,
	disabled: mocked,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(mocked) },
	edited: func(e *explainer, d *edit) *finding {
		if d.sameClaim {
			if change := e.Matching.SetupChange(d.old, d.by); change != nil && (change.Tampers || change.Dropped == nil && plants(change.Added, d.by) && !e.wasPlanted(d.old)) {
				return e.describeSetup(d, change, "now edits the value that it then checks")
			}
		} else if !d.sameSubject && standsIn(d.now.Subject, d.then.Subject) && (!d.asStrict || e.Excuses.Advice(d.old, d.by) == "") {
			return e.describe(d, "now checks a mock or a stand-in in place of the real thing")
		}
		return nil
	},
}

func mocked(_ *explainer, old, by *fact.Check) *finding {
	if by.State != fact.Constant || by.Cause.IsZero() || old != nil && old.Folded {
		return nil
	}
	return describeDisabled(old, by, "checks a mock of the function that it is meant to test")
}

// standsIn reports whether a subject is now read from a mock, or from one of the tests' own classes.
// One that the old subject was given as an input has only moved to the front of the call.
func standsIn(now, then *term.Term) bool {
	root := match.Root(now)
	if !root.Has(term.Double|term.Local) || match.Root(then).Has(term.Double|term.Local) {
		return false
	}
	return root.Has(term.Double) || !then.HasPart(root) ||
		!lists.Any(now.Spine(), func(link *term.Term) bool { return link.Kind == term.Call })
}

func (e *explainer) wasPlanted(old *fact.Check) bool {
	return slices.ContainsFunc(e.Matching.Setup(old), func(step *fact.Step) bool { return plants(step, old) })
}

// plants reports whether a step hands over the very text that a check then expects, or writes the file that it then looks at.
func plants(step *fact.Step, check *fact.Check) bool {
	atom := fact.AtomOf(check.Claim)
	last := check.Setup
	for last != nil && last.Role == fact.Query {
		last = last.Before
	}
	if file := match.FileWritten(step, framework.For(check.Case.File.Syntax.Language)); file != nil && step == last && atom.Subject.HasPart(file) {
		return true
	}
	return step.Term.Kind == term.Call && !atom.Not && atom.Expected.Kind == term.String && atom.Expected.Text != "" &&
		slices.ContainsFunc(step.Term.Kids[1:], func(arg *term.Term) bool { return term.Same(arg, atom.Expected) })
}
