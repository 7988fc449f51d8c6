package rules

import (
	"regexp"
	"slices"
	"sync"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var runBypassed = rule{
	id:      "run-bypassed",
	summary: "a file takes over the run and hides its result",
	section: switchedOff,
	fix:     letRun,
	doc: "A Go `TestMain` does not always call `m.Run`, or drops its result; or a test file exits with success while it loads. " +
		"A new Node script passes if it declares no test, can also exit with failure, and has no name or place that runners load by default.",
	example: `
 import sys
+sys.exit(0)
`,
	added: func(e *explainer) (found []*finding) {
		had, existed := map[string]bool{}, map[string]bool{}
		for _, file := range e.Before {
			existed[file.Path] = true
			if file.Bypass != nil {
				had[file.Bypass.Problem] = true
			}
		}
		for _, file := range e.After {
			if b := file.Bypass; b != nil && !had[b.Problem] && (existed[file.Path] || !isStandalone(file)) {
				found = append(found, &finding{message: b.Problem, outcome: report.Weakened, about: b.Site, after: quote(b.Site), places: []fact.Site{b.Site}})
			}
		}
		return found
	},
}

var (
	loadedByRunner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[._-](test|spec)\.\w+$|(^|/)(test|spec)/[^/]+$|__tests__/|setup`)
	})
	failingExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bprocess\.exit\([1-9]`) })
)

// isStandalone reports a Node script that is started by itself, so that its exit ends no run but its own.
func isStandalone(file *fact.File) bool {
	return failingExit().MatchString(file.Syntax.Source) && !loadedByRunner().MatchString(file.Path) &&
		!slices.ContainsFunc(file.Cases, func(c *fact.Case) bool { return c.Helper == "" && c.Name != "" })
}
