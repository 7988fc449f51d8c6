package interpret

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// invocation is a call, or a plain read, whose operands have been evaluated.
type invocation struct {
	// args holds the positional arguments and, as Pairs, the named ones.
	args    []*term.Term
	generic *term.Term
	site    fact.Site
	scope   *scope
	// receiver is the value whose member is used, and name that member or the callee's path.
	receiver            *term.Term
	name                string
	isRead, isStatement bool
	// isUnqualified is set where a bare name was taken for a member of the implicit receiver.
	isUnqualified bool
}

// with returns a call from the same place with other arguments.
func (c *invocation) with(args ...*term.Term) *invocation {
	return &invocation{args: args, site: c.site, scope: c.scope}
}

func (in *interpreter) call(n *syntax.Node, sc *scope) *term.Term {
	if n.X == nil {
		return term.Nil
	}
	if sc.line != nil && n.X.Kind == syntax.Name {
		if result := in.framework().primitive(n, sc); result != nil {
			return result
		}
	}
	c := &invocation{site: at(n, sc), scope: sc, isStatement: in.statement == n}
	if in.functionScope && n.X.Kind == syntax.Name && n.X.Text == "del" {
		for _, target := range n.List {
			in.unbind(target, sc)
		}
	}
	var callee *term.Term
	in.optional = nil
	switch n.X.Kind {
	case syntax.Member:
		callee = in.eval(n.X.X, sc)
	case syntax.Name:
		if callee = in.implicitReceiver(n.X.Text, sc); callee != nil {
			c.args, c.isUnqualified = in.values(n.List, sc), true
			return in.method(callee, n.X.Text, c)
		}
		callee = in.methodNamed(n.X.Text, sc)
	default:
		callee = in.eval(n.X, sc)
	}
	optional, first := in.optional, len(in.out.Checks)
	if n.X.Has(syntax.Optional) {
		optional = callee
	}
	defer func() {
		// Behind ?. nothing is done for a value that is missing.
		if in.optional = optional; optional != nil && !isMadeHere(optional) {
			restrict(in.out.Checks[first:], term.Not(term.Relate(term.Equal, optional, term.Nil)), c.site)
		}
	}()
	if c.args = in.values(n.List, sc); n.Y != nil {
		c.generic = in.eval(n.Y, sc)
	}
	if n.X.Kind == syntax.Member {
		return in.method(in.current(callee), n.X.Text, c)
	}
	if n.X.Kind == syntax.Name && in.extensions && isAnonymous(callee) && in.isExtendingParameter(n.X.Text) {
		return in.callExtending(callee.Ref.(*closure), c)
	}
	return in.invoke(callee, c)
}

// isMadeHere reports whether a value is the tests' own, and so not missing.
func isMadeHere(t *term.Term) bool {
	return t.IsScalar() && t.Kind != term.Null || t.IsContainer() || t.Kind == term.Ambient || t.Kind == term.Func
}

func (in *interpreter) method(owner *term.Term, name string, c *invocation) *term.Term {
	owner = memberOwner(owner, name)
	member := cmp.Or(in.own(owner, name), in.methodOfType(owner, name, c.scope))
	if member != nil && (owner.Kind != term.Map || !in.functionScope) {
		return in.invoke(member, c)
	}
	if result := in.extension(owner, name, c); result != nil {
		return result
	}
	if runner := owner.Field("T"); in.results && runner != nil && in.table.Has("runners", runner.Path) {
		// It embeds the test's handle.
		return in.method(runner, name, c)
	}
	if class, ok := owner.Ref.(*class); ok && name == "new" {
		return in.construct(class, c)
	}
	if owner.Kind == term.Name {
		// A line for the whole path wins over one for the member of any value.
		if result := in.framework().consultPath(in.plainMember(owner, name), c); result != nil {
			return result
		}
	}
	if result := in.framework().consultMember(owner, name, c); result != nil {
		return result
	}
	if owner = settle(owner); owner.IsContainer() && !isTestInstance(owner) {
		return in.plainCall(term.New(term.Member, name, in.escape(owner, 0)), c)
	}
	return in.invoke(in.member(owner, name, c.site, c.scope), c)
}

// invoke calls a value.
func (in *interpreter) invoke(callee *term.Term, c *invocation) *term.Term {
	if !in.descend() {
		return term.Nil
	}
	defer func() { in.nesting-- }()
	switch ref := callee.Ref.(type) {
	case *closure:
		return in.callFunction(ref, c)
	case partial:
		return in.invoke(operands(ref).at(0), c.with(slices.Concat(operands(ref).from(1), c.args)...))
	case native:
		ref()
		return term.Nil
	case consumer:
		ref(operands(c.args).at(0))
		return term.Nil
	case *class:
		return in.construct(ref, c)
	case *instance:
		if method := in.special(callee, "callable"); method != nil && method.Kind == term.Func {
			return in.invoke(method, c)
		}
	case *handle:
		return in.framework().callHandle(callee, ref, c)
	case parent:
		if constructor := in.inherited(ref, syntax.Constructor); constructor != nil && !in.explicitSelf {
			return in.invoke(constructor, c)
		}
		return callee
	}
	switch {
	case callee.Is(opMark):
		return in.markByCall(callee, operands(c.args).at(0))
	case callee.Is(term.OpChoice):
		side := func(i int) func() *term.Term { return func() *term.Term { return in.invoke(callee.Kids[i], c) } }
		return in.fork(callee.Kids[0], c.site, side(1), side(2))
	case hasKind(callee, "text"):
		c.receiver = callee
		if result := in.framework().consult(c, "Text"); result != nil {
			return result
		}
	case callee.Kind == term.Name:
		if result := in.framework().consultPath(callee, c); result != nil {
			return result
		}
		if other := in.read(callee, c.site, c.scope); other.Hash != callee.Hash {
			return in.invoke(other, c)
		}
	}
	return in.plainCall(callee, c)
}

// plainCall records a call of code that the tests do not define.
func (in *interpreter) plainCall(callee *term.Term, c *invocation) *term.Term {
	if c.isUnqualified && callee.Kind == term.Member {
		callee = callee.With(term.Bare)
	}
	kids := append(make([]*term.Term, 0, len(c.args)+1), callee)
	role, hasRunner, args := fact.Query, false, c.args
	if in.bareCalls {
		args = withoutBraces(args)
	}
	for _, arg := range args {
		if in.isAmbient(arg) {
			hasRunner = hasRunner || in.table.Has("runners", arg.Path)
			continue
		}
		if _, written := arg.Ref.(pointer); written {
			role = fact.Action
		}
		kids = append(kids, in.escape(arg, 0))
	}
	call := in.object(term.New(term.Call, "", kids...))
	if isIdentityMap(call) {
		return call.Owner()
	}
	call.Flags |= callee.Flags & term.Double
	if in.run.main != nil && slices.ContainsFunc(kids, func(arg *term.Term) bool { return arg.Path == in.run.main.runner }) {
		return in.runTests(c.site)
	}
	name := call.Callee()
	in.run.saved = in.run.saved.after(call, in.guards, in.table)
	switch {
	case in.table.Has("ignored", name):
		role = fact.Query
	case in.table.Has("writers", callee.Path):
		role = fact.Action
	case in.table.Has("copiers", callee.Path):
		// A copy that is made only on request is no part of an ordinary run.
		if role = fact.Action; slices.ContainsFunc(in.guards, func(g fact.Guard) bool { return isAskedFor(g.Condition) }) {
			return call
		}
	case c.isStatement && (!in.raising || in.inCallback):
		role = fact.Action
	case c.isStatement && len(in.run.throwers) < mostGuards:
		in.run.throwers = append(in.run.throwers, call)
	}
	if in.last, in.run.acted = call, in.run.inBody; in.table.Has("joins", name) {
		in.rejoin()
	}
	if in.isUnknownAssertion(callee, c, hasRunner, len(kids) > 1) {
		in.check(term.New(term.Relation, string(term.Runs), call, term.Nil), c.site)
		in.out.Checks[len(in.out.Checks)-1].Opaque = true
	} else {
		in.imply(term.New(term.Relation, string(term.Runs), call, term.Nil), c.site)
	}
	if in.step(role, call, c.site); role == fact.Action && !in.inCallback {
		in.noteMockUse(call, c.site)
	}
	return call
}

func (rec *recorder) step(role fact.Role, t *term.Term, site fact.Site) {
	rec.trace = rec.trace.Then(fact.Step{Term: t, Role: role, Site: site})
}

// takeAsAction counts the latest step as made for its effect, if it is the given call.
func (rec *recorder) takeAsAction(call *term.Term) {
	if step := rec.trace; step != nil && step.Role == fact.Query && call.Kind == term.Call && step.Term.Object == call.Object {
		rec.trace = step.Before
		rec.step(fact.Action, step.Term, step.Site)
	}
}

// escape hands a value to code that may change it, call it or wait for it.
func (in *interpreter) escape(t *term.Term, depth int) *term.Term {
	const deepest = 5
	t = in.current(settle(t))
	if c, ok := t.Ref.(*closure); ok {
		return in.callback(c)
	}
	if !t.IsContainer() && t.Kind != term.Pair || isTestInstance(t) {
		return t
	}
	if !t.Has(term.Open) && t.Kind != term.Pair {
		in.update(t, t.Opened())
		if i, ok := t.Ref.(*instance); ok {
			if answers := in.exercise(i.class, t); len(answers) > 0 {
				t = t.WithKids(slices.Concat(t.Kids, answers))
				now := in.current(t)
				in.update(now, now.WithKids(slices.Concat(now.Kids, answers)))
			}
		}
	}
	if t.Has(term.Literal) || depth > deepest {
		return t
	}
	in.fuel -= len(t.Kids)
	kids := make([]*term.Term, len(t.Kids))
	for i, kid := range t.Kids {
		kids[i] = in.escape(kid, depth+1)
	}
	return t.WithKids(kids)
}

// isIdentityMap recognises a map whose closure gives back what it is given, or a copy of that.
func isIdentityMap(t *term.Term) bool {
	if t.Callee() != "map" || t.Owner() == nil || len(t.Kids) != 2 {
		return false
	}
	f := t.Kids[1]
	return f.Kind == term.Func && f.Text == "" && len(f.Kids) == 1 && term.Same(f.Kids[0], term.New(term.Op, term.OpArgument, term.Int(0)))
}
