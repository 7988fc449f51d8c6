package interpret

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// closure is a function of the tests.
type closure struct {
	*declared
	// self is the instance or class that a method was read from.
	self *term.Term
}

// declared is what the bound copies of a function share.
type declared struct {
	node *syntax.Node
	// boundTo is the module's variable that holds a function without a name.
	boundTo string
	scope   *scope
	// notes is the scope in which its annotations are evaluated.
	notes *scope
	class *class
	marks *marks
	// overload is an earlier function of the same name.
	overload *declared
	// memberSources holds a list of the values whose members the function has been given.
	memberSources cell
	// choice is set where a condition decides between this function and another.
	choice *term.Term
}

// native is a block of the interpreter's own, passed to a table as a function.
type native func()

// partial is a function, and the first of its arguments.
type partial []*term.Term

// frame is one running call of a closure.
type frame struct {
	guards   int
	returns  []result
	deferred []func()
	onYield  func(*term.Term) *term.Term
	yielded  *term.Term
	// result is the last statement, where its value is what the caller uses.
	result *syntax.Node
	// site is the call, and caller the frame that made it.
	site   fact.Site
	caller *frame
	// helpers counts the named functions that are running, but for the test itself.
	helpers int
}

// result is a value that a function returns under a condition.
type result struct{ when, value *term.Term }

func (ex *explorer) newFrame() *frame {
	return &frame{guards: len(ex.guards), helpers: ex.frame.helpers}
}

func (in *interpreter) function(n *syntax.Node, sc *scope) *term.Term {
	return (&closure{declared: &declared{node: n, scope: sc, notes: sc}}).term()
}

func (c *closure) term() *term.Term {
	t := term.New(term.Func, "")
	t.Ref = c
	return t
}

func (c *closure) site() fact.Site { return at(c.node, c.scope) }

// chosen is one of two values. Functions look alike until they are run, so the first is made to stand for both.
func chosen(condition, yes, no *term.Term) *term.Term {
	if !areTwoFunctions(yes, no) {
		return term.Apply(term.OpChoice, condition, yes, no)
	}
	first := yes.Ref.(*closure)
	both := *first.declared
	both.choice = term.New(term.Op, term.OpChoice, condition, yes, no)
	return (&closure{&both, first.self}).term()
}

// areTwoFunctions leaves out methods that have yet to be read from an instance.
func areTwoFunctions(a, b *term.Term) bool {
	f, _ := a.Ref.(*closure)
	g, _ := b.Ref.(*closure)
	return f != nil && g != nil && f.declared != g.declared && (f.class == nil || f.self != nil) && (g.class == nil || g.self != nil)
}

// key names a function among all files.
func (c *closure) key() string {
	if c.class != nil {
		return c.scope.module.Path + "#" + c.class.name + "." + c.node.Text
	}
	return c.scope.module.Path + "#" + c.name()
}

func (c *closure) name() string { return cmp.Or(c.node.Text, c.boundTo) }

// params leaves out the parameter that takes the instance.
func (in *interpreter) params(c *closure) (self *syntax.Node, others []*syntax.Node) {
	list := c.node.List
	if len(list) > 0 && (list[0].Has(syntax.Receiver) || in.explicitSelf && c.class != nil && !in.isStatic(c)) {
		return list[0], list[1:]
	}
	return nil, list
}

// callFunction calls a closure as its decorators would have it.
func (in *interpreter) callFunction(c *closure, call *invocation) *term.Term {
	if c.choice != nil {
		return in.enter(c, call)
	}
	if in.typed && in.classBased && (c.class != nil || c.overload != nil) && !call.site.IsZero() {
		meant := in.overloadFor(c, call.args)
		if meant == nil && c.node.Text != syntax.Constructor {
			// The call is for a framework's function, or a base class's, of the same name.
			return in.invoke(term.Named(c.node.Text, term.Bare), call)
		}
		c = cmp.Or(meant, c)
	}
	if in.extensions && c.class != nil && !call.site.IsZero() && in.marksOf(c).test && in.callsSameName(c, call) {
		return in.invoke(term.Named(c.node.Text, term.Bare), call)
	}
	if in.isPatched(c) {
		return in.plainCall(term.Named(c.node.Text, term.Bare|term.Double), call)
	}
	if len(c.node.Notes) == 0 {
		return in.enter(c, call)
	}
	m := in.marksOf(c)
	if m.context {
		return withRef(term.New(term.Ambient, "context"), manager{c, call})
	}
	if len(m.wrappers) == 0 {
		return in.enter(c, call)
	}
	bare := *c.declared
	bare.marks = &marks{static: m.static}
	wrapped := (&closure{&bare, c.self}).term()
	for _, wrapper := range slices.Backward(m.wrappers) {
		wrapped = in.invoke(wrapper, call.with(wrapped))
	}
	return in.invoke(wrapped, call)
}

func (in *interpreter) enter(c *closure, call *invocation) *term.Term {
	if c.choice != nil {
		return in.invoke(c.choice, call)
	}
	return in.enterWith(c, call, nil)
}

// enterWith runs a closure's body. onYield, if there is one, is what its yield does.
func (in *interpreter) enterWith(c *closure, call *invocation, onYield func(*term.Term) *term.Term) *term.Term {
	isNamed := c.node.Text != ""
	isHelper := isNamed && !call.site.IsZero() && onYield == nil
	if isHelper && in.frame.helpers >= in.detail.helpers && in.detail != details[0] {
		// The function is compared with itself instead, and stands here for all that it says.
		version := term.New(term.Op, "version", term.Text(strconv.FormatUint(c.scope.module.outline().reach(c.node), 16)))
		return in.plainCall(term.New(term.Member, c.node.Text, version), call)
	}
	if c.name() != "" {
		in.out.Used[c.key()] = true
	}
	if c.node.Body == nil || len(in.active) > deepestCall || in.isRecursive(c.node) {
		return term.New(term.Call, "", append([]*term.Term{term.Named("recursion", 0)}, call.args...)...)
	}
	sc := c.scope.child()
	if sc.function = true; c.self != nil {
		sc.self, sc.class = c.self, c.class
	}
	outer, via, first := in.frame, in.via, len(in.out.Checks)
	in.active, in.frame = append(in.active, c.node), in.newFrame()
	if in.frame.site, in.frame.caller = call.site, outer; isHelper {
		in.frame.helpers++
	}
	if in.frame.onYield = onYield; isNamed && via.IsZero() {
		in.via = call.site
	}
	isStatement := call.isStatement
	if in.bareCalls && isNamed {
		call, in.frame.onYield = in.takeBlock(c, call, sc)
	}
	in.bind(c, call, sc)
	if body := bodyOf(c.node); in.implicitReturn && !isStatement && len(body) > 0 {
		in.frame.result = body[len(body)-1]
	}
	value := in.statements(bodyOf(c.node), sc)
	if !in.implicitReturn {
		value = in.absent
	}
	value = in.finish(value)
	if in.flow == thrown && onYield == nil && in.frame.yielded != nil && !in.bareCalls {
		// A generator gets that far only if all its items are read.
		in.flow, in.failed = onward, false
	}
	if onYield == nil && !in.bareCalls && len(in.out.Checks) > first && isGenerator(c.node) {
		value = in.lazy(value, first, c.site())
	}
	in.active, in.frame, in.via = in.active[:len(in.active)-1], outer, via
	if c.node.Has(syntax.Async) && onYield == nil {
		return in.later(settle(value), first, call.site)
	}
	return value
}

// isRecursive lets a function be entered twice, as a helper that runs a callback often is.
func (in *interpreter) isRecursive(function *syntax.Node) bool {
	i := slices.Index(in.active, function)
	return i >= 0 && (i == len(in.active)-1 || slices.Contains(in.active[i+1:], function))
}

func bodyOf(function *syntax.Node) []*syntax.Node {
	if function.Body.Kind == syntax.Block {
		return function.Body.List
	}
	return []*syntax.Node{function.Body}
}

// finish ends the running function and returns its value.
func (ex *explorer) finish(value *term.Term) *term.Term {
	f, ended := ex.frame, ex.flow
	returns := f.returns
	// A function that fails unless it has returned early gives what it returned then.
	returnedEarly := ex.failed && len(returns) > 0
	if last := len(returns) - 1; last >= 0 && (ended >= returned || returnedEarly) {
		value, returns = returns[last].value, returns[:last]
	}
	if returnedEarly {
		ended, ex.failed = returned, false
	}
	for _, r := range slices.Backward(returns) {
		value = ex.either(r.when, r.value, value)
	}
	ex.dropGuards(f.guards, func(g fact.Guard) bool { return g.Reach != fact.Test })
	last := ex.last
	for _, deferred := range slices.Backward(f.deferred) {
		ex.flow, ex.last = onward, last
		deferred()
	}
	if ex.flow, ex.last = onward, last; ended == thrown {
		ex.flow = thrown
	}
	if f.yielded != nil {
		return ex.current(f.yielded)
	}
	return value
}

// either is the value of a function that returns early under a condition.
func (lang *dialect) either(when, early, late *term.Term) *term.Term {
	atom := fact.AtomOf(when)
	onError := lang.results && atom.Not && atom.Verb == term.Equal && atom.Expected.Kind == term.Null
	switch {
	case onError && early.Kind == term.List && len(early.Kids) > 1 && late.Kind == term.List && len(early.Kids) == len(late.Kids):
		// What comes with an error is not looked at.
		items, last := slices.Clone(late.Kids), len(late.Kids)-1
		items[last] = lang.either(when, early.Kids[last], late.Kids[last])
		return term.New(term.List, "", items...)
	case onError && term.Same(early, atom.Subject) && late.Kind == term.Null:
		return early
	}
	return chosen(when, early, late)
}

func (ex *explorer) leave(value *term.Term) {
	if ex.flow == thrown {
		return
	}
	if ex.flow = returned; ex.failed {
		return
	}
	conditions := []*term.Term{term.True}
	for _, g := range ex.guards[min(ex.frame.guards, len(ex.guards)):] {
		if g.Reach == fact.Branch {
			conditions = append(conditions, g.Condition)
		}
	}
	ex.frame.returns = append(ex.frame.returns, result{term.Apply(term.OpAnd, conditions...), value})
}

func (ex *explorer) yield(value *term.Term) *term.Term {
	f := ex.frame
	if f.onYield != nil {
		return f.onYield(value)
	}
	if f.yielded == nil {
		f.yielded = ex.object(term.New(term.List, ""))
	}
	ex.push(ex.current(f.yielded), value)
	return term.Nil
}

// around runs a fixture or context manager, with inside in the place of its yield or after its return.
func (in *interpreter) around(c *closure, call *invocation, inside func(*term.Term)) {
	outer, via, depth, done := in.frame, in.via, len(in.active), false
	ended := onward
	value := in.enterWith(c, call, func(value *term.Term) *term.Term {
		if !done {
			own, ownVia, active := in.frame, in.via, in.active
			done, in.frame, in.via, in.active = true, outer, via, slices.Clip(active[:depth])
			inside(value)
			ended, in.flow, in.frame, in.via, in.active = in.flow, onward, own, ownVia, active
		}
		return term.Nil
	})
	if !done {
		inside(value)
	} else if ended != thrown {
		in.flow = ended
	}
}

func (in *interpreter) bind(c *closure, call *invocation, sc *scope) {
	positional, named := splitArguments(call.args)
	self, params := in.params(c)
	switch {
	case self != nil && c.self != nil && (c.self.Kind != term.Name || in.isClassMethod(c)):
		in.assign(self.X, c.self, true, sc)
	case self != nil && len(positional) > 0:
		sc.self, sc.class = positional[0], c.class
		in.assign(self.X, positional[0], true, sc)
		positional = positional[1:]
	case len(params) == 0 && len(positional) > 0 && in.implicitSelf && c.node.Text == "":
		for i, arg := range positional {
			sc.own("$"+strconv.Itoa(i)).value, sc.own("_"+strconv.Itoa(i+1)).value = arg, arg
		}
		sc.own("it").value = positional[0]
	}
	if len(params) > 1 && len(positional) == 1 && positional[0].Kind == term.List && (in.results || in.bareCalls) && !params[1].Has(syntax.Rest) {
		positional = positional[0].Kids
	}
	if in.results && len(params) > 1 && len(positional) == 1 && positional[0].Kind == term.Call && !params[1].Has(syntax.Rest) {
		// One call's results are another's arguments.
		for i := 1; i < len(params); i++ {
			positional = append(slices.Clip(positional), term.New(term.Op, term.OpResult, positional[0], term.Int(i-len(params))))
		}
	}
	unclaimed := func(arg *term.Term) bool {
		return !slices.ContainsFunc(params, func(param *syntax.Node) bool { return param.X.Text == arg.Kids[0].Text })
	}
	for _, param := range params {
		var value *term.Term
		given := slices.IndexFunc(named, func(arg *term.Term) bool { return param.X != nil && arg.Kids[0].Text == param.X.Text })
		switch {
		case param.Has(syntax.Rest) && in.typed && in.classBased && len(positional) == 1 && positional[0].Kind == term.List:
			// An array may be passed for the variable arguments.
			value, positional = positional[0], nil
		case param.Has(syntax.Rest):
			value, positional = in.object(term.New(term.List, "", positional...)), nil
		case param.Has(syntax.NamedRest) && len(positional) == 1 && positional[0].Is(term.OpArgument):
			// The code under test calls it, with names that are not known.
			value, positional = positional[0], nil
		case param.Has(syntax.NamedRest):
			value, named = in.object(term.New(term.Map, "", named...)), nil
		case given >= 0:
			value = named[given].Kids[1]
			named = slices.Delete(named, given, given+1)
		case len(positional) > 0 && positional[0].Is(term.OpSpread):
			all := positional[0].Kids[0]
			value = term.IndexOf(all, term.Int(slices.Index(params, param)))
		case len(positional) > 0:
			value, positional = positional[0], positional[1:]
		case in.bareCalls && slices.ContainsFunc(named, unclaimed) && !slices.ContainsFunc(params, func(p *syntax.Node) bool { return p.Has(syntax.NamedRest) }):
			value = in.object(term.New(term.Map, "", lists.Without(named, func(arg *term.Term) bool { return !unclaimed(arg) })...))
			named = slices.DeleteFunc(named, unclaimed)
		case len(named) > 0 && param.Y == nil && in.classBased && !in.bareCalls:
			value, named = named[0].Kids[1], named[1:]
		}
		if param.Y != nil && (value == nil || value.Text == "undefined" && value.Kind == term.Null) {
			value = in.eval(param.Y, sc)
		}
		kind := param.Text
		if imported := in.starred(sc.module, kind); imported != nil {
			kind = imported.Path
		}
		if in.table.Has("runners", kind) && (value == nil || value.Kind != term.Record) {
			value = in.read(term.Named(kind, 0), call.site, sc)
		} else if value == nil {
			value = in.absent
		}
		in.assign(param.X, value, true, sc)
	}
}

func splitArguments(args []*term.Term) (positional, named []*term.Term) {
	isNamed := func(arg *term.Term) bool { return arg.Kind == term.Pair }
	if !slices.ContainsFunc(args, isNamed) {
		return args, nil
	}
	for _, arg := range args {
		if isNamed(arg) {
			named = append(named, arg)
		} else {
			positional = append(positional, arg)
		}
	}
	return positional, named
}

// unknownArguments stands for whatever a function is called with.
func (in *interpreter) unknownArguments(c *closure, kind string) []*term.Term {
	_, params := in.params(c)
	args := make([]*term.Term, len(params))
	for i := range args {
		args[i] = in.object(term.New(term.Op, kind, term.Int(i)))
	}
	if len(args) == 0 && in.implicitSelf && c.node.Text == "" {
		args = append(args, term.New(term.Op, kind, term.Int(0)))
	}
	return args
}

// callback runs a function as the code under test might, and returns a term for what it does.
func (in *interpreter) callback(c *closure) *term.Term {
	// A function may return itself, or an object that holds it.
	if len(in.summarising) > deepestCall || slices.Contains(in.summarising, c.node) {
		return term.New(term.Func, "")
	}
	in.summarising = append(in.summarising, c.node)
	defer func() { in.summarising = in.summarising[:len(in.summarising)-1] }()
	before, last, explicit, first := in.trace, in.last, in.run.explicit, len(in.out.Checks)
	var actions []*term.Term
	signals := in.run.signals
	o := in.speculate(term.True, fact.Site{}, func() *term.Term {
		in.raising, in.inCallback, in.try = true, true, nil
		value := settle(in.enter(c, &invocation{args: in.unknownArguments(c, term.OpArgument), site: c.site(), scope: c.scope}))
		for step := in.trace; step != before && step != nil; step = step.Before {
			if step.Role != fact.Query && (in.run.explicit == explicit || step.Term.IsReply()) {
				actions = append(actions, step.Term)
			}
		}
		if in.run.explicit > explicit && value.Kind != term.Call && !value.IsAnswer() && !value.Is(term.OpRaise) {
			return term.Nil
		}
		return in.escape(unawaited(value), 1)
	})
	in.trace, in.last = before, last
	if !o.skipped.IsZero() {
		disable(in.out.Checks[first:], fact.Skipped, o.skipped, false)
	}
	if in.run.signals > signals {
		retime(in.out.Checks[first:], fact.Signalled)
	}
	kind := ""
	if in.run.explicit > explicit {
		kind = term.Checking
	}
	summary := in.object(term.New(term.Func, kind, append(actions, o.value)...))
	for _, w := range o.writes {
		in.write(w.cell, widened(w.cell.value, w.value, func(before, after *term.Term) *term.Term {
			if before != nil && after.Kind == term.Bool && !after.IsZero() && term.Same(before, after) {
				// A flag that is raised already shows nothing.
				return before
			}
			written := term.New(term.Op, term.OpWritten, after)
			written.Object = summary.Object
			return written
		}))
	}
	return summary
}
