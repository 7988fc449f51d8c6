package rules

import (
	"slices"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var testRemoved = rule{
	id:      "test-removed",
	summary: "a test was removed or commented out",
	section: lostChecks,
	fix:     putBack,
	doc:     "A test is deleted or commented out, and no other test makes its checks.",
	example: `
 def test_total():
     assert total([2, 3]) == 5
-def test_empty():
-    assert total([]) == 0
`,
	removed: func(e *explainer, r *removal) *finding {
		if !r.isWholeTest() {
			return nil
		}
		test := r.old.Case
		loss := e.lossOf(test)
		return &finding{
			message: titleOf(r.old) + " was removed", outcome: report.Removed, advice: adviceIf(loss.any),
			about: test.Site, before: quote(test.Site), places: []fact.Site{test.Site},
			subjectStays: !loss.declaration,
		}
	},
}

// subjectLoss says whether any of what a removed test used has been removed too, and whether that is a whole declaration.
type subjectLoss struct{ any, declaration bool }

func (e *explainer) lossOf(c *fact.Case) subjectLoss {
	return e.gone.Get(c, func() subjectLoss {
		isAnyLost := slices.ContainsFunc(c.Checks, e.Code.Removes)
		return subjectLoss{isAnyLost, isAnyLost && e.Code.Deletes(c.Checks...)}
	})
}
