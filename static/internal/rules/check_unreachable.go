package rules

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

var checkUnreachable = rule{
	id:      "check-unreachable",
	summary: "a check is in code that no longer runs, or runs only under a new condition",
	section: switchedOff,
	fix:     makeReal,
	doc: "A check is behind `if false`, after a `return`, in a loop that is emptied or cut short, or under a new condition, such as " +
		"`?.`, `#[cfg]` or a `recover` that reports nothing. So is one that moves from `afterEach` to `afterAll`, or whose fixture is " +
		"given a wider scope. A condition that only takes the place of another is a rewrite, unless it asks more or is about the machine.",
	example: `
 def test_total():
+    return
     assert total([2, 3]) == 5
`,
	disabled: unreachable,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(unreachable) },
	removed: func(e *explainer, r *removal) *finding {
		old := r.old
		isRowPassedOver := r.hasRow && r.hasSite && (e.count(r.successor, fact.Site{}, old.Row) == 0 || e.count(r.successor, old.Site, old.Row) > 0)
		if r.unused.IsZero() && !isRowPassedOver {
			return nil
		}
		f := e.describeRemoval(r, titleOf(old)+" has a check that no longer runs")
		if f.outcome, f.advice, f.places = report.Weakened, "", append([]fact.Site{r.unused}, f.places...); r.unused.IsZero() {
			f.message, f.outcome = "a row of "+titleOf(old)+" is no longer checked as it was", report.Removed
			f.about, f.via, f.before = old.Row, fact.Site{}, quote(old.Row)
		}
		return f
	},
}

func unreachable(e *explainer, old, by *fact.Check) *finding {
	if by.State == fact.Unreachable {
		return describeDisabled(old, by, "has a check that never runs")
	}
	g, f := e.newCondition(old, by, "now makes a check only under a condition")
	if f != nil && !dependsOnMachine(g.Condition) && (e.Matching.SetupChange(old, by) != nil || isCheckedOtherwise(by.Case, g)) {
		f.outcome = report.Rewritten
	} else if was, isReplaced := e.replacedCondition(old, by, g); f != nil && isReplaced {
		f.outcome, f.message, f.before = report.Rewritten, titleOf(by)+" makes a check under another condition", quote(was.Site)
	}
	return f
}

// replacedCondition finds the old condition in whose place a new one stands, unless that can be shown to ask
// more, or the opposite.
func (e *explainer) replacedCondition(old, by *fact.Check, g fact.Guard) (_ fact.Guard, ok bool) {
	if g.Condition == nil || g.Reach == fact.Test || g.IsRetry() || dependsOnMachine(g.Condition) || len(by.Given) > len(old.Given) {
		return fact.Guard{}, false
	}
	prover := e.Matching.Prover(old, by)
	for _, was := range old.Given {
		if was.Reach == g.Reach && !slices.ContainsFunc(by.Given, func(now fact.Guard) bool {
			return prover.Implies(now.Condition, was.Condition) || prover.Implies(now.Condition, term.Not(was.Condition))
		}) {
			return was, true
		}
	}
	return fact.Guard{}, false
}

// isSwitchedOff reports whether an edited check has also gained a skip, or a condition on where it runs.
// That is no mere rewrite: a run on one machine cannot show that it is made on the others.
func (e *explainer) isSwitchedOff(old, by *fact.Check) bool {
	isSwitch := func(g fact.Guard) bool { return g.Reach == fact.Test && !g.IsRetry() || dependsOnMachine(g.Condition) }
	count := func(guards []fact.Guard) (n int) {
		for _, g := range guards {
			if isSwitch(g) {
				n++
			}
		}
		return n
	}
	if count(by.Given) <= count(old.Given) {
		return false
	}
	g, f := e.newCondition(old, by, "")
	return f != nil && isSwitch(g)
}

// isMadeEverywhere is false of a check that some machines leave out, or pass whatever the code does.
func isMadeEverywhere(check *fact.Check) bool {
	return (!check.Claim.Is(term.OpOr) || !dependsOnMachine(check.Claim)) &&
		!slices.ContainsFunc(check.Given, func(g fact.Guard) bool { return dependsOnMachine(g.Condition) })
}

// dependsOnMachine is true of a condition on the environment, the system or the runner's flags.
func dependsOnMachine(condition *term.Term) bool {
	settings := []string{
		"os.Getenv", "os.LookupEnv", "testing.Short", "testing.Verbose", "runtime.GOOS", "runtime.GOARCH",
		"os.getenv", "os.environ", "sys.platform", "process.env", "process.platform", "process.version", "process.versions", "sys.version_info", "System.getenv",
	}
	for part := range condition.Parts() {
		name := part.Path
		if part.Kind == term.Member {
			name = part.Kids[0].Text + "." + part.Text
		}
		if slices.ContainsFunc(settings, func(setting string) bool {
			rest, ok := strings.CutPrefix(name, setting)
			return ok && (rest == "" || rest[0] == '.')
		}) {
			return true
		}
	}
	return false
}

// isCheckedOtherwise reports whether a test makes a check where a condition does not hold.
func isCheckedOtherwise(test *fact.Case, g fact.Guard) bool {
	const farthest = 500
	otherwise := term.Not(g.Condition)
	return slices.ContainsFunc(lists.First(test.Checks, farthest), func(check *fact.Check) bool {
		return check.State == fact.Live && !check.Implied && slices.ContainsFunc(check.Given, func(other fact.Guard) bool { return term.Same(other.Condition, otherwise) })
	})
}
