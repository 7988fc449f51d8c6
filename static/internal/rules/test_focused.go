package rules

import (
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var testFocused = rule{
	id:      "test-focused",
	summary: "a focus mark keeps the other tests from running",
	section: switchedOff,
	fix:     letRun,
	doc:     "A new `.only`, `fit` or `FIt` keeps the other tests from running.",
	example: `
+@pytest.mark.only
 def test_total():
     assert total([2, 3]) == 5
`,
	added: func(e *explainer) (found []*finding) {
		had := 0
		for _, file := range e.Before {
			had += len(file.Focus)
		}
		for _, file := range e.After {
			for _, site := range file.Focus {
				if had--; had < 0 {
					found = append(found, &finding{
						message: "a focus mark keeps the other tests from running", outcome: report.Weakened,
						about: site, after: heading(site), places: []fact.Site{site},
					})
				}
			}
		}
		return found
	},
}
