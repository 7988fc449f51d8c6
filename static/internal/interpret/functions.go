package interpret

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardian/guardian/static/internal/fact"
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
