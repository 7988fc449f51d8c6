package interpret

import (
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// attempted is a try block that is being run.
type attempted struct {
	// guards and last are as they were on entry.
	guards int
	last   *term.Term
	// mustThrow is the call after which the block fails the test, and site that failure.
	mustThrow *term.Term
	site      fact.Site
	// demanded is the check that it does throw, and accepted the errors whose handlers let the test go on.
	demanded []*fact.Check
	accepted []*term.Term
}

func (ex *explorer) throw(value *term.Term, site fact.Site) {
	if ex.explicitSelf && value.Kind == term.Call && len(value.Kids) == 1 && value.Kids[0].Kind == term.Name {
		// Python makes an instance of a class that is raised.
		value = value.Kids[0]
	}
	switch {
	case !ex.skipped.IsZero():
	case value.Is(term.OpThrown) && !ex.inCallback && (ex.raising || len(ex.run.expected) > 0):
		// The error that the test expects goes on its way.
		ex.last = value.Kids[0]
		ex.leave(ex.last)
	case ex.raising && !ex.isFailure(value):
		ex.last = term.New(term.Op, term.OpRaise, value)
		ex.leave(ex.last)
	default:
		if ex.fail(site); ex.results {
			ex.last = term.New(term.Op, term.OpRaise, value)
		}
	}
	ex.flow = thrown
}

func unawaited(t *term.Term) *term.Term {
	if t.Is(term.OpAwait) {
		return t.Kids[0]
	}
	return t
}

func thrownBy(call *term.Term) *term.Term { return term.New(term.Op, term.OpThrown, raiser(call)) }

// raiser returns the call behind an error. Awaiting it, or listing what it yields, only brings the error out.
func raiser(call *term.Term) *term.Term {
	if items := call.Listed(); items != nil && items.Kind == term.Call {
		call = items
	}
	return unawaited(call)
}

// attempt runs code that may raise an error, and returns what would raise it.
func (rec *recorder) attempt(body func()) *term.Term {
	base, raising, try := len(rec.guards), rec.raising, rec.try
	rec.raising, rec.try, rec.last, rec.run.throwers = true, nil, term.Nil, nil
	body()
	rec.raising, rec.try, rec.guards = raising, try, rec.guards[:min(base, len(rec.guards))]
	if rec.flow == thrown {
		rec.flow, rec.failed = onward, false
	}
	return rec.last
}

func (in *interpreter) tryCatch(n *syntax.Node, sc *scope) *term.Term {
	first, outer, failed := len(in.out.Checks), in.try, in.failed
	if len(n.List) == 0 {
		value := in.perform(n.Body, sc)
		in.finally(n.Y, first, sc)
		return value
	}
	in.last = term.Nil
	try := &attempted{guards: len(in.guards), last: in.last}
	in.try = try
	value := in.perform(n.Body, sc)
	in.try = outer
	inside, call, ended := in.out.Checks[first:len(in.out.Checks):len(in.out.Checks)], in.last, in.flow
	if try.mustThrow != nil {
		call = try.mustThrow
	} else if call == term.Nil && len(inside) > 0 {
		// Nothing is called, so only a check can raise an error.
		call = term.New(term.Op, "checking", inside[0].Claim)
	}
	if in.flow, in.failed = onward, failed; ended == thrown {
		ended = onward
	}
	in.handlers(n, n.List, call, try, inside, ended, sc)
	in.finally(n.Y, first, sc)
	return value
}

// handlers runs the catch clauses as branches on what the call throws.
func (in *interpreter) handlers(n *syntax.Node, clauses []*syntax.Node, call *term.Term, try *attempted, inside []*fact.Check, ended flow, sc *scope) {
	if len(clauses) == 0 {
		if in.flow = ended; ended == onward {
			in.perform(n.Else, sc)
		}
		return
	}
	clause, site := clauses[0], at(clauses[0], sc)
	classes := term.New(term.List, "", in.values(clause.List, sc)...)
	condition := in.throws(call, classes)
	if try.mustThrow != nil && len(clauses) == len(n.List) {
		first := len(in.out.Checks)
		in.check(condition, try.site)
		try.demanded = in.out.Checks[first:]
	}
	explicit, failures, first := in.run.explicit, in.run.failures, len(in.out.Checks)
	handled := in.speculate(condition, site, func() *term.Term {
		inner := sc.child()
		in.assign(clause.X, thrownBy(call).With(term.Present), true, inner)
		return in.perform(clause.Body, inner)
	})
	if !handled.failed && try.mustThrow != nil {
		try.accepted = append(try.accepted, condition)
		try.demanded[0].Claim = term.Apply(term.OpOr, try.accepted...)
	}
	switch rejection := rejectionIn(in.out.Checks[first:], call); {
	case handled.failed, handled.flow == thrown && handled.skipped.IsZero(), in.rulesOutFailures(in.out.Checks[first:], call, inside):
	case rejection != nil && len(rejection.Given) <= len(in.guards)+1:
	case rejection != nil || in.run.failures > failures:
		// It reports only some failures.
		restrict(inside, term.New(term.Op, "reported"), site)
	case in.catchesFailures(classes):
		if live := lists.Without(inside, func(check *fact.Check) bool { return check.State != fact.Live || check.Implied }); len(live) > 0 && len(in.run.caught) < details[0].turns {
			in.run.caught = append(in.run.caught, caught{call, live, errorSinkOf(in.out.Checks[first:], call)})
		}
		disable(inside, fact.Swallowed, site, true)
		// A language without such errors reports a failure without raising one.
		if in.run.explicit == explicit && len(in.table.Words("failures")) > 0 {
			disable(try.demanded, fact.Swallowed, site, true)
		}
	default:
		restrict(inside, term.Not(condition), site)
	}
	rest := in.speculate(term.Not(condition), site, func() *term.Term {
		in.handlers(n, clauses[1:], call, try, inside, ended, sc)
		return term.Nil
	})
	rest.failed = rest.failed || try.mustThrow != nil
	in.join(condition, site, handled, rest)
}

// rescue gives a promise a handler for its errors, which may include those of its checks.
func (voc vocabulary) rescue(value, handler *term.Term, l *line) *term.Term {
	p, _ := value.Ref.(*promise)
	value = settle(value)
	failures := voc.run.failures
	instead := term.Nil
	voc.fork(voc.throws(value, term.Nil), l.site, func() *term.Term {
		instead = voc.await(voc.invoke(handler, l.with(thrownBy(value))))
		return instead
	}, nil)
	if term.Same(instead, thrownBy(value)) {
		value = instead
	} else if voc.run.failures == failures && (instead.IsContainer() || instead.IsScalar() && instead.Kind != term.Null) {
		value = term.Apply(term.OpChoice, voc.throws(value, term.Nil), instead, value)
	}
	if p != nil && voc.run.failures == failures {
		disable(p.checks, fact.Swallowed, l.site, true)
	}
	return voc.later(value, l.first, l.site)
}

// finally runs the last block of a try. If that jumps away, the failures since first are dropped.
func (in *interpreter) finally(block *syntax.Node, first int, sc *scope) {
	if block == nil {
		return
	}
	ended, inside := in.flow, in.out.Checks[first:]
	in.flow = onward
	if in.perform(block, sc); in.flow == onward {
		in.flow = ended
	} else if in.flow != thrown {
		disable(inside, fact.Swallowed, at(block, sc), true)
	}
}

// postpone runs a deferred call when the function ends. If that recovers from a panic and
// reports nothing, the checks after it are made only where there is none.
func (in *interpreter) postpone(n *syntax.Node, sc *scope) {
	first := len(in.out.Checks)
	in.frame.deferred = append(in.frame.deferred, func() {
		inside, was := in.out.Checks[first:], *in.run
		if in.eval(n.X, sc); in.run.recoveries > was.recoveries && in.run.explicit == was.explicit && in.run.failures == was.failures {
			restrict(inside, term.New(term.Op, "no panic"), at(n, sc))
		}
	})
}

// manager is a call of one of the tests' own context managers, which runs once it is entered.
type manager struct {
	closure *closure
	call    *invocation
}

func (in *interpreter) with(n *syntax.Node, sc *scope) {
	value := in.eval(n.Y, sc)
	body := func(bound *term.Term) *term.Term {
		in.assign(n.X, bound, true, sc)
		return in.perform(n.Body, sc)
	}
	switch ref := value.Ref.(type) {
	case *handle:
		block := withRef(term.New(term.Func, ""), native(func() { body(value) }))
		if result := in.framework().consultMember(value, "with", &invocation{args: []*term.Term{block}, site: at(n, sc), scope: sc}); result != nil {
			in.assign(n.X, result, true, sc)
			return
		}
	case manager:
		in.around(ref.closure, ref.call, func(bound *term.Term) { body(bound) })
		return
	case *instance:
		if in.withObject(value, &invocation{site: at(n, sc), scope: sc}, body) {
			return
		}
	}
	if value.Owner() != nil {
		// Entering an object's context acts on it, even where the block uses what it gives.
		in.takeAsAction(value)
	}
	mocks := len(in.run.mocks)
	if value.Is(opMock) {
		mocks = max(mocks-1, 0)
	}
	body(value)
	in.run.mocks = in.run.mocks[:min(mocks, len(in.run.mocks))]
}

// withObject runs a block inside an instance of the tests' own, if that is a context manager.
func (in *interpreter) withObject(value *term.Term, c *invocation, body func(*term.Term) *term.Term) bool {
	enter, leave := in.special(value, "enter"), in.special(value, "leave")
	if enter == nil || leave == nil {
		return false
	}
	bound := settle(in.invoke(enter, c.with()))
	first := len(in.out.Checks)
	body(bound)
	inside, ended, was := in.out.Checks[first:], in.flow, *in.run
	in.isolate(func() {
		in.flow = onward
		failure := term.Named(in.table.Words("failures")[0], term.Bare|term.Present)
		if mayBeTrue(settle(in.invoke(leave, c.with(failure, failure, failure)))) && !in.failed {
			disable(inside, fact.Swallowed, c.site, false)
		}
	})
	in.out.Checks, in.run.explicit, in.flow = in.out.Checks[:first+len(inside)], was.explicit, onward
	if settle(in.invoke(leave, c.with(term.Nil, term.Nil, term.Nil))); in.flow == onward {
		in.flow = ended
	}
	return true
}

func mayBeTrue(t *term.Term) bool {
	for t.Is(term.OpChoice) && t.Kids[1].IsZero() {
		t = t.Kids[2]
	}
	return !t.IsZero()
}
