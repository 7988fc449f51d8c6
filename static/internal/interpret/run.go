package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// run is one run of a test, or the loading of a file.
type run struct {
	of     *fact.Case
	plan   plan
	isTest bool
	self   *term.Term
	// values holds the fixtures and lazy values that have been made, and params what tables give them.
	values, params map[string]*term.Term
	cleanups       []*term.Term
	expected       []expectation
	mocks          []replacement
	printed        []*term.Term
	// attempted are the checks in the latest block that was expected to raise an error.
	attempted []*fact.Check
	// tolerated holds those checks once the error has been demanded.
	tolerated caught
	// throwers are the calls that stand as statements in that block, any of which may raise it.
	throwers []*term.Term
	// explicit counts the checks so far, and failures the places that fail the test outright.
	explicit, failures int
	recoveries         int
	exercising         bool
	main               *mainRun
	// detached are the checks whose outcome the test has yet to ask for.
	detached []*fact.Check
	// signals counts the callbacks that say that the test is done. doneEarly is set if the test itself does.
	signals   int
	doneEarly bool
	// caught are the failures that were caught, which the test may have kept for later.
	caught []caught
	// inBody is set while the test's own function runs, and acted once that has called something.
	inBody, acted bool
	// mockUses are the methods of mocks that the test calls itself.
	mockUses      []replacement
	expectedCalls expectedCalls
	// retries are the loops so far that only tried again.
	retries []retryLoop
	// saved is the latest write of a file, while only the standard library has been called since.
	saved *savedFile
	// fixtureScopes caches [runner.fixtureScopes].
	fixtureScopes []*scope
	// generated are the tables that a hook gives a test.
	generated []table
}

func (rn runner) runPlan(p plan, c *fact.Case) {
	saved := rn.state
	rn.state = p.state
	rn.eachRow(rn.withGenerated(p), func(r row) {
		rn.runOnce(c, func() {
			if rn.run.plan = p; !r.site.IsZero() {
				rn.row = r.site
			}
			rn.via = fact.Site{}
			rn.runTest(p, r)
			rn.noteSkip()
		})
	})
	rn.state = saved
}

// runOnce runs body as one run of a case, and leaves nothing of it but its checks.
func (rn runner) runOnce(c *fact.Case, body func()) {
	outer, first, plans := rn.run, len(rn.out.Checks), len(rn.plans)
	rn.run = &run{of: c, isTest: true, values: map[string]*term.Term{}, params: map[string]*term.Term{}}
	rn.frame, rn.last = &frame{}, term.Nil
	rn.isolate(body)
	rn.out.Checks = append(rn.out.Checks, applyCount(rn.out.Checks[first:])...)
	rn.out.Checks = append(rn.out.Checks, joined(rn.out.Checks[first:])...)
	checks := rn.out.Checks[first:]
	markFolded(checks)
	rn.run.disableSelfCalled(checks)
	if dropAsserted(checks); rn.run.explicit == 0 && c.Helper == "" && !slices.ContainsFunc(checks, isUncollected) {
		promoteLastCall(checks)
	}
	c.Checks = append(c.Checks, checks...)
	rn.run, rn.plans = outer, rn.plans[:plans]
}

func isUncollected(check *fact.Check) bool {
	return slices.ContainsFunc(check.Given, func(g fact.Guard) bool { return g.Condition.Is(term.OpCollected) })
}

// promoteLastCall makes a test that asserts nothing claim what it does show: that its last call returns.
func promoteLastCall(checks []*fact.Check) {
	var last *syntax.Node
	for _, check := range slices.Backward(checks) {
		if fact.AtomOf(check.Claim).Verb == term.Runs && !check.Incidental && (last == nil || last == check.Site.Node) {
			last, check.Implied = check.Site.Node, false
		}
	}
}

func (rec *recorder) noteSkip() {
	if rec.run.of.Skip.IsZero() && rec.dead.IsZero() && !slices.ContainsFunc(rec.guards, func(g fact.Guard) bool { return g.Reach == fact.Branch }) {
		rec.run.of.Skip = rec.skipped
	}
}

func (rn runner) runTest(p plan, r row) {
	c := &invocation{site: p.site, scope: rn.main.scope}
	rn.applyMarks(p.marks)
	rn.applyMarks(r.marks)
	for _, pair := range r.indirect {
		if pair.Kind == term.Pair {
			rn.run.params[pair.Kids[0].Text] = pair.Kids[1]
		} else {
			c.args = append(c.args, pair)
		}
	}
	body := p.body
	var before, after []*term.Term
	for g := p.group; g != nil; g = g.outer {
		before, after = slices.Concat(g.before, before), slices.Concat(after, g.after)
		rn.run.mocks = append(rn.run.mocks, g.mocks...)
	}
	if p.class == nil {
		rn.run.self = rn.object(withRef(term.New(term.Record, ""), &instance{&class{lineage: []*class{}}, true}))
	} else {
		rn.run.self = rn.testInstance(p.class, c)
		body = (&closure{body.Ref.(*closure).declared, rn.run.self}).term()
		for _, level := range rn.enclosing(p.class) {
			h := rn.hooksOf(level)
			before, after = append(before, rn.methodsOf(level, h.before)...), append(rn.methodsOf(level, h.after), after...)
		}
	}
	rn.withFixtures(p, r, func(args []*term.Term) {
		for _, hook := range before {
			rn.runHook(hook, c)
		}
		rn.last = term.Nil
		first := len(rn.out.Checks)
		rn.run.inBody = true
		returned := rn.runExtended(p.marks.provided, body, c.with(rn.fitRow(body, args)...))
		if rn.run.inBody = false; rn.isNeverAwaited(p) {
			rn.detach(first)
		}
		if want := r.marks.inherit(p.marks).returns; want != nil {
			rn.check(term.Relate(term.Equal, returned, want), p.site)
		}
		rn.expectErrors(first)
		for _, check := range rn.out.Checks[first:] {
			check.Expecting = len(p.marks.expected) > 0
		}
		for i := len(rn.run.cleanups) - 1; i >= 0; i-- {
			rn.runHook(rn.run.cleanups[i], c)
		}
		for _, hook := range after {
			rn.runTearDown(hook, c)
		}
	})
}

// runBody calls a test or hook as its runner would.
func (rn runner) runBody(body *term.Term, c *invocation) *term.Term {
	first, takesDone, returned := len(rn.out.Checks), false, term.Nil
	if f, ok := body.Ref.(*closure); ok && rn.scriptTests && len(f.node.List) > len(c.args) {
		param := f.node.List[len(c.args)]
		takesDone = !f.node.Has(syntax.Async) && param.X != nil && param.X.Kind == syntax.Name
		// node:test passes done after its context.
		c.args = append(slices.Clip(c.args), slices.Repeat([]*term.Term{term.Named("Context", 0)}, min(len(f.node.List)-len(c.args), 2))...)
	}
	if body.Kind != term.Null && body.Kind != term.String {
		c.site, c.isStatement, rn.run.doneEarly = fact.Site{}, true, false
		returned = rn.invoke(body, c)
		if rn.scriptTests && (takesDone && rn.run.doneEarly || !takesDone && returned == rn.absent) {
			retime(rn.out.Checks[first:], fact.Unwatched)
		}
		returned = rn.await(returned)
	}
	for _, check := range rn.out.Checks[first:] {
		// The runner waits until the test says that it is done.
		if takesDone && check.State == fact.Unawaited {
			check.State, check.Cause = fact.Live, fact.Site{}
		}
		check.Blatant = check.Blatant || check.State == fact.Unawaited && check.Call.IsZero()
	}
	rn.flow, rn.failed = onward, false
	return returned
}

// subtest runs part of a test that is skipped, and fails, on its own.
func (ex *explorer) subtest(body func()) {
	saved, first, explicit, objects := ex.state, len(ex.out.Checks), ex.run.explicit, ex.objects
	body()
	if ex.noteSkip(); ex.run.explicit == explicit {
		saved.trace = ex.trace
	} else if ex.row.IsZero() {
		saved.trace = withSharedSteps(saved.trace, ex.trace, objects)
	}
	dropAsserted(ex.out.Checks[first:])
	ex.state = saved
}

// withSharedSteps adds to a history what a subtest did to the objects that were made before it. Those
// steps become queries: the subtests that follow may depend on them, but do not require them.
func withSharedSteps(history, end *fact.Step, objects uint32) *fact.Step {
	var steps []fact.Step
	for step := end; step != history && step != nil; step = step.Before {
		for part := range step.Term.Parts() {
			if step.Role != fact.Query && part.Object != 0 && part.Object <= objects {
				steps = append(steps, fact.Step{Term: step.Term, Role: fact.Query, Site: step.Site})
				break
			}
		}
	}
	for _, step := range slices.Backward(steps) {
		history = history.Then(step)
	}
	return history
}

// defined returns a lazy value of the running test's groups, or nil.
func (in *interpreter) defined(name string) *term.Term {
	if value := in.run.values[name]; value != nil && in.bareCalls {
		return in.current(value)
	}
	g := in.group
	if in.run.isTest {
		g = in.run.plan.group
	}
	for ; g != nil; g = g.outer {
		for _, d := range slices.Backward(g.definitions) {
			if d.name != name {
				continue
			}
			if !in.run.isTest && len(in.table.Entries(name)) > 0 {
				// It is being defined anew.
				return nil
			}
			if d.body.Kind != term.Func || !in.run.isTest {
				return d.body
			}
			in.run.values[name] = term.Named(name, term.Bare)
			in.run.values[name] = in.invoke(d.body, &invocation{scope: in.main.scope})
			return in.run.values[name]
		}
	}
	return nil
}
