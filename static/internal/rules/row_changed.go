package rules

import (
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
)

var rowChanged = rule{
	id:      "row-changed",
	summary: "a row of a table of cases was removed or changed",
	section: lostChecks,
	fix:     restore,
	doc: "A row of a table is removed or changed: a Go table, `parametrize`, `test.each`, `InlineData`, a data provider, or any loop " +
		"over values that are written out.",
	example: `
 @pytest.mark.parametrize("weight, fee", [
     (1, 5),
-    (30, 12),
 ])
 def test_fee(weight, fee):
     assert postage(weight) == fee
`,
	edited: func(e *explainer, d *edit) *finding {
		old, by := d.old, d.by
		if old.Row.IsZero() || by.Row.IsZero() || old.Row.ReadsAs(by.Row) || !old.Site.ReadsAs(by.Site) || quote(shown(old)) != quote(shown(by)) {
			return nil
		}
		if d.sameClaim && e.isOtherStep(e.Matching.SetupChange(old, by)) {
			return nil
		}
		f := findingOn(d, "")
		f.keepsExpectation = d.keepsExpectation()
		f.message, f.advice = "a row of "+titleOf(old)+" was changed", e.adviceOn(d)
		f.about, f.via, f.before, f.after, f.places = old.Row, fact.Site{}, quote(old.Row), quote(by.Row), places(old, by, by.Row)
		if f.before == f.after {
			e.contrast(f, old, by, old.Claim, by.Claim)
		}
		return f
	},
	removed: func(e *explainer, r *removal) *finding {
		old := r.old
		if old.Row.IsZero() || !r.hasSite && slices.Contains(e.Edited, old.Site.Path()) {
			return nil
		}
		f := e.describeRemoval(r, "a row of "+titleOf(old)+" was removed")
		if !r.hasRow {
			f.about, f.via, f.before = old.Row, fact.Site{}, quote(old.Row)
			return f
		}
		// The row may still be checked, but not along with every row of another table.
		if left := e.count(r.successor, old.Site, old.Row); !r.unused.IsZero() || old.Case.Helper != "" || left == 0 || left >= e.count(old.Case, old.Site, old.Row) {
			return nil
		}
		if line := e.bestLine(old, r.successor.Checks[0], wordsIn(old.Claim), nil); line.text != "" {
			f.before = words.Line(line.text)
		}
		return f
	},
}

// isOtherStep reports whether a change of set-up is written in a step, and not in the row that the step reads.
func (e *explainer) isOtherStep(change *match.SetupChange) bool {
	return change != nil && (change.Dropped == nil || change.Added == nil || !change.Dropped.Site.ReadsAs(change.Added.Site))
}
