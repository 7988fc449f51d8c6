package rules

import (
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var runBypassed = rule{
	id:      "run-bypassed",
	summary: "a file takes over the run and hides its result",
	section: switchedOff,
	fix:     letRun,
	doc:     "A Go `TestMain` does not always call `m.Run`, or drops its result; or a test file exits with success while it loads.",
	example: `
 import sys
+sys.exit(0)
`,
	added: func(e *explainer) (found []*finding) {
		had := map[string]bool{}
		for _, file := range e.Before {
			if file.Bypass != nil {
				had[file.Bypass.Problem] = true
			}
		}
		for _, file := range e.After {
			if b := file.Bypass; b != nil && !had[b.Problem] {
				found = append(found, &finding{message: b.Problem, outcome: report.Weakened, about: b.Site, after: quote(b.Site), places: []fact.Site{b.Site}})
			}
		}
		return found
	},
}
