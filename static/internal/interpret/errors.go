package interpret

import (
	"slices"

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
}

func (in *interpreter) throw(value *term.Term, site fact.Site) {
	switch {
	case !in.skipped.IsZero():
	case in.raising && !in.isFailure(value):
		in.last = term.New(term.Op, "raise", value)
		in.leave(in.last)
	default:
		in.fail(site)
	}
	in.flow = thrown
}

// isFailure reports whether a thrown value is a failed assertion, as against a planted error.
func (in *interpreter) isFailure(value *term.Term) bool {
	if value.Kind == term.Call {
		value = value.Kids[0]
	}
	return value.Kind == term.Name && in.table.Has("failures", value.Text) && !in.table.Has("broad-errors", value.Text)
}

func (in *interpreter) catchesFailures(classes *term.Term) bool {
	if classes.Kind == term.List {
		return len(classes.Kids) == 0 || slices.ContainsFunc(classes.Kids, in.catchesFailures)
	}
	return classes.Kind == term.Null || in.table.Has("failures", classes.Text)
}

// throws states that a call raises one of the classes.
func (in *interpreter) throws(call, classes *term.Term) *term.Term {
	if classes.Kind == term.List && len(classes.Kids) > 0 {
		options := make([]*term.Term, len(classes.Kids))
		for i, class := range classes.Kids {
			options[i] = in.throws(call, class)
		}
		return term.Apply(term.OpOr, options...)
	}
	if classes.Kind == term.List || classes.Kind == term.Null || classes.Kind == term.Name && in.table.Has("broad-errors", classes.Text) {
		classes = term.Nil
	}
	return term.New(term.Relation, string(term.Throws), unawaited(call), classes)
}

func unawaited(t *term.Term) *term.Term {
	if t.Is(term.OpAwait) {
		return t.Kids[0]
	}
	return t
}

func thrownBy(call *term.Term) *term.Term { return term.New(term.Op, term.OpThrown, unawaited(call)) }

// attempt runs code that may raise an error, and returns what would raise it.
func (in *interpreter) attempt(body func()) *term.Term {
	base, raising, try := len(in.guards), in.raising, in.try
	in.raising, in.try, in.last = true, nil, term.Nil
	body()
	in.raising, in.try, in.guards = raising, try, in.guards[:min(base, len(in.guards))]
	if in.flow == thrown {
		in.flow, in.failed = onward, false
	}
	return in.last
}

func (in *interpreter) tryCatch(n *syntax.Node, sc *scope) *term.Term {
	if len(n.List) == 0 {
		value := in.perform(n.Body, sc)
		in.finally(n.Y, sc)
		return value
	}
	first, outer, failed := len(in.out.Checks), in.try, in.failed
	in.last = term.Nil
	try := &attempted{guards: len(in.guards), last: in.last}
	in.try = try
	value := in.perform(n.Body, sc)
	in.try = outer
	inside, call, ended := in.out.Checks[first:len(in.out.Checks):len(in.out.Checks)], in.last, in.flow
	if try.mustThrow != nil {
		call = try.mustThrow
	}
	if in.flow, in.failed = onward, failed; ended == thrown {
		ended = onward
	}
	in.handlers(n, n.List, call, try, inside, ended, sc)
	in.finally(n.Y, sc)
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
	var demanded []*fact.Check
	if try.mustThrow != nil && len(clauses) == len(n.List) {
		first := len(in.out.Checks)
		in.check(condition, try.site)
		demanded = in.out.Checks[first:]
	}
	explicit, failures := in.run.explicit, in.run.failures
	caught := in.speculate(condition, site, func() *term.Term {
		inner := sc.child()
		in.assign(clause.X, thrownBy(call), true, inner)
		return in.perform(clause.Body, inner)
	})
	switch reports := in.run.failures > failures || caught.flow == thrown && caught.skipped.IsZero(); {
	case reports:
	case in.catchesFailures(classes):
		disable(inside, fact.Swallowed, site, true)
		if in.run.explicit == explicit {
			disable(demanded, fact.Swallowed, site, true)
		}
	default:
		restrict(inside, term.Not(condition), site)
	}
	rest := in.speculate(term.Not(condition), site, func() *term.Term {
		in.handlers(n, clauses[1:], call, try, inside, ended, sc)
		return term.Nil
	})
	rest.failed = rest.failed || try.mustThrow != nil
	in.join(condition, site, caught, rest)
}

// rescue gives a promise a handler for its errors, which may include those of its checks.
func (in *interpreter) rescue(value, handler *term.Term, l *line) *term.Term {
	p, _ := value.Ref.(*promise)
	value = settle(value)
	failures := in.run.failures
	in.fork(in.throws(value, term.Nil), l.site, func() *term.Term { return in.await(in.invoke(handler, l.with(thrownBy(value)))) }, nil)
	if p != nil && in.run.failures == failures {
		disable(p.checks, fact.Swallowed, l.site, true)
	}
	return in.later(value, l.first, l.site)
}

func (in *interpreter) finally(block *syntax.Node, sc *scope) {
	if block == nil {
		return
	}
	ended := in.flow
	in.flow = onward
	if in.perform(block, sc); in.flow == onward {
		in.flow = ended
	}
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
		if result := in.consultMember(value, "with", &invocation{args: []*term.Term{block}, site: at(n, sc), scope: sc}); result != nil {
			in.assign(n.X, result, true, sc)
			return
		}
	case manager:
		in.around(ref.closure, ref.call, func(bound *term.Term) { body(bound) })
		return
	}
	mocks := len(in.run.mocks)
	if value.Is(opMock) {
		mocks = max(mocks-1, 0)
	}
	body(value)
	in.run.mocks = in.run.mocks[:min(mocks, len(in.run.mocks))]
}
