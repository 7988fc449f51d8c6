package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// opOutcome is the exit status that running all tests gives.
const opOutcome = "outcome"

// mainRun is the run of a function that takes over the running of the tests, such as TestMain.
type mainRun struct {
	// runner is the path of the value that runs them.
	runner string
	ran    bool
	// reported is set once failing tests are sure to have ended the process with an error.
	reported bool
	// start is the trace on entry.
	start *fact.Step
}

func (rn runner) runMain(c *closure) {
	if len(c.node.List) == 0 {
		return
	}
	checks := len(rn.out.Checks)
	rn.runOnce(&fact.Case{File: rn.out}, func() {
		main := &mainRun{runner: c.node.List[0].Text, start: rn.trace}
		rn.run.main = main
		if rn.enter(c, &invocation{scope: c.scope}); !main.ran {
			rn.bypass(c.site(), c.node.Text+" never runs the tests")
		}
	})
	rn.out.Checks = rn.out.Checks[:checks]
}

func (rec *recorder) bypass(site fact.Site, problem string) {
	if rec.out.Bypass == nil && rec.dead.IsZero() {
		rec.out.Bypass = &fact.Bypass{Site: site, Problem: problem}
	}
}

func (rec *recorder) runTests(site fact.Site) *term.Term {
	if main := rec.run.main; main != nil && rec.dead.IsZero() && !main.ran {
		main.ran = true
		if i := slices.IndexFunc(rec.guards, func(g fact.Guard) bool { return g.Reach != fact.Test }); i >= 0 {
			rec.bypass(site, "the tests run only under a condition")
		}
	}
	return term.New(term.Op, opOutcome)
}

func (rec *recorder) exit(code *term.Term, site fact.Site) {
	main := rec.run.main
	status, isNumber := code.Int()
	isOutcome := func(t *term.Term) bool { return t.Any(func(part *term.Term) bool { return part.Is(opOutcome) }) }
	switch {
	case isNumber && status != 0:
		if rec.failed = true; main != nil && len(rec.guards) == 1 && isFailing(rec.guards[0].Condition) {
			main.reported = true
		}
	case main == nil && !rec.run.isTest && len(rec.guards) == 0 && rec.run.of.Helper == "":
		rec.bypass(site, "the run ends, with success, before any test")
	case main == nil:
		rec.skip(site)
	case !main.ran && len(rec.guards) > 0 && hasActions(rec.trace, main.start):
		// The test binary is doing other work, as the child process of a test.
		rec.failed = true
	case !main.ran:
		rec.bypass(site, "the run can end, with success, before any test")
	case main.reported || isOutcome(code) && !onFailure(code).IsZero() && !code.Is("&"):
	case !slices.ContainsFunc(rec.guards, func(g fact.Guard) bool { return isOutcome(g.Condition) && !isFailing(g.Condition) }):
		rec.bypass(site, "the exit status no longer depends on the tests")
	}
	rec.flow = thrown
}

func onFailure(t *term.Term) *term.Term { return t.Replace(term.New(term.Op, opOutcome), term.Int(1)) }

// isFailing reports whether a condition says that the tests failed.
func isFailing(condition *term.Term) bool {
	holds, known := onFailure(condition).Truth()
	return known && holds
}

func hasActions(trace, since *fact.Step) bool {
	for ; trace != since && trace != nil; trace = trace.Before {
		if trace.Role == fact.Action {
			return true
		}
	}
	return false
}
