package interpret

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// class is a class or struct of the tests.
type class struct {
	name  string
	node  *syntax.Node
	term  *term.Term
	scope *scope
	// names lists the members in the order of their declaration.
	names  []string
	fields []*syntax.Node
	// lineage is the class and the tests' own classes that it extends, nearest first.
	// foreign names the other classes that they extend.
	lineage []*class
	foreign []string
	// marks are those that it was given by calls, as against annotations.
	marks []*term.Term
	// counters names the static fields that its methods step. The code under test may call those at any time.
	counters []string
	// hooks caches [runner.hooksOf].
	hooks *hooks
}

// declares returns a member of the class itself. One that broken syntax left without a value is nil.
func (c *class) declares(name string) *term.Term {
	if value := c.scope.value(name); value != nil {
		return value
	}
	return term.Nil
}

// instance marks a Record that was made from a class of the tests.
type instance struct {
	class  *class
	isTest bool
}

// parent is super: an instance, seen from above one of its classes.
type parent struct {
	self  *term.Term
	class *class
}

func isTestInstance(t *term.Term) bool {
	i, ok := t.Ref.(*instance)
	return ok && i.isTest
}

func (in *interpreter) declareClass(n *syntax.Node, sc *scope) *term.Term {
	if known := sc.module.classes[n]; known != nil && (n.Text == "" || in.anyOrder && sc == sc.module.scope) {
		return known.term
	}
	c := &class{name: n.Text, node: n, scope: sc.child(), term: term.Named(n.Text, term.Local|term.Bare)}
	c.scope.function, c.scope.class, c.scope.self, c.term.Ref = true, c, nil, c
	if sc.module.classes[n] = c; n.Text != "" {
		in.assignName(n.Text, c.term, true, sc)
	}
	if n.Body != nil {
		for _, member := range n.Body.List {
			in.declareMember(c, member)
		}
	}
	return c.term
}

// shape makes a class that has only fields, as a named tuple does.
func (voc vocabulary) shape(name string, fields []string, sc *scope) *term.Term {
	body := &syntax.Node{Kind: syntax.Block}
	for _, field := range fields {
		body.List = append(body.List, &syntax.Node{Kind: syntax.Assign, Flags: syntax.Declare, X: &syntax.Node{Kind: syntax.Name, Text: field}})
	}
	return voc.declareClass(&syntax.Node{Kind: syntax.Class, Text: name, Body: body}, sc)
}

func (in *interpreter) declareMember(c *class, n *syntax.Node) {
	switch {
	case n == nil:
	case isDeclaration(n):
		home := c.scope.parent
		if in.implicitSelf {
			home = c.scope
		}
		in.addMethod(c, &declared{node: n, scope: home, notes: c.scope})
	case n.Kind == syntax.Assign && n.X != nil && n.X.Kind == syntax.Name:
		if !n.Has(syntax.Static) {
			c.fields = append(c.fields, n)
		}
		if n.Has(syntax.Static) && isStepped(c.node, n.X.Text) {
			c.counters = append(c.counters, n.X.Text)
			in.setMember(c, n.X.Text, term.New(term.Op, "counter", term.Named(c.name+"."+n.X.Text, 0), in.fieldValue(n, c.scope)))
		} else if in.explicitSelf || n.Has(syntax.Static) {
			in.setMember(c, n.X.Text, in.fieldValue(n, c.scope))
		}
	default:
		if in.perform(n, c.scope); n.Kind == syntax.Class {
			c.names = append(c.names, n.Text)
		}
	}
}

// isStepped reports whether a class adds to a field of its own.
func isStepped(class *syntax.Node, field string) (found bool) {
	syntax.Walk(class, func(n *syntax.Node) bool {
		found = found || n.Kind == syntax.Assign && n.Text == "+" && n.X != nil && n.X.Text == field
		return !found
	})
	return found
}

// setMember gives a class a value of its own. In Python, a function then becomes a method.
func (ex *explorer) setMember(c *class, name string, value *term.Term) {
	if f, ok := value.Ref.(*closure); ok && ex.explicitSelf && f.class == nil {
		method := *f.declared
		method.class = c
		value = (&closure{declared: &method}).term()
	}
	if c.scope.vars[name] == nil {
		c.names = append(c.names, name)
		c.scope.own(name).value = term.Nil
	}
	ex.write(c.scope.own(name), value)
}

func (lang *dialect) addMethod(c *class, method *declared) {
	method.class = c
	slot := c.scope.own(method.node.Text)
	if slot.value == nil {
		c.names = append(c.names, method.node.Text)
	} else if earlier, ok := slot.value.Ref.(*closure); ok && lang.implicitSelf && !lang.bareCalls {
		method.overload = earlier.declared
	}
	slot.value = (&closure{declared: method}).term()
}

func (in *interpreter) declareFunction(n *syntax.Node, sc *scope) {
	if n.X == nil {
		value := in.decorated(n, sc)
		if earlier := sc.value(n.Text); in.typed && in.classBased && earlier != nil {
			if f, ok := earlier.Ref.(*closure); ok && f.node != n {
				value.Ref.(*closure).overload = f.declared
			}
		}
		in.assignName(n.Text, value, true, sc)
		return
	}
	c, ok := in.lookup(n.X.Text, sc).Ref.(*class)
	if !ok {
		return
	}
	if in.addMethod(c, &declared{node: n, scope: sc, notes: sc}); !slices.Contains(sc.module.extended, c) {
		sc.module.extended = append(sc.module.extended, c)
	}
}

// lineageOf resolves a class's bases, which may be declared after it.
func (in *interpreter) lineageOf(c *class) []*class {
	if c.lineage != nil {
		return c.lineage
	}
	c.lineage = []*class{c}
	for _, n := range c.node.List {
		base := in.eval(n, c.scope.parent)
		own, ok := base.Ref.(*class)
		if !ok {
			c.foreign = append(c.foreign, base.Text)
			continue
		}
		for _, ancestor := range in.lineageOf(own) {
			if !slices.Contains(c.lineage, ancestor) {
				c.lineage = append(c.lineage, ancestor)
			}
		}
		c.foreign = append(c.foreign, lists.First(own.foreign, deepestCall)...)
	}
	return c.lineage
}

func (in *interpreter) classMember(c *class, name string, self *term.Term) *term.Term {
	value := in.memberIn(in.lineageOf(c), name, self)
	if value == nil && in.results && c.name != "" && in.neighbour(c.scope.module, "."+name) != nil {
		return in.memberIn(c.lineage, name, self)
	}
	return value
}

func (mem *memory) memberIn(lineage []*class, name string, self *term.Term) *term.Term {
	for _, c := range lineage {
		if member := c.scope.value(name); member != nil {
			if method, ok := member.Ref.(*closure); ok && method.class != nil {
				return (&closure{method.declared, self}).term()
			}
			return mem.current(member)
		}
	}
	return nil
}

func (in *interpreter) inherited(p parent, name string) *term.Term {
	if p.class == nil {
		return nil
	}
	lineage := in.lineageOf(p.class)
	if i, ok := p.self.Ref.(*instance); ok && slices.Contains(in.lineageOf(i.class), p.class) {
		lineage = i.class.lineage
	}
	if name == "__init__" {
		name = syntax.Constructor
	}
	return in.memberIn(lineage[slices.Index(lineage, p.class)+1:], name, p.self)
}

// isExtension reports whether a class only adds to a type that is declared elsewhere.
func (c *class) isExtension() bool {
	return slices.ContainsFunc(c.node.List, func(base *syntax.Node) bool { return base.Text == syntax.Extended })
}
