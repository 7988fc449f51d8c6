package interpret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// suiteWord evaluates the words for what a suite defines and shares.
func (voc vocabulary) suiteWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "definition":
		if value := voc.defined(x.Text); value != nil {
			return value
		}
		if class := voc.defined("described_class"); class != nil && x.Text == "subject" && voc.run.isTest {
			voc.run.values[x.Text] = voc.invoke(class, l.with())
			return voc.run.values[x.Text]
		}
		return term.Named(x.Text, term.Bare)
	case "redefine":
		if voc.run.isTest {
			voc.run.values[x.Text] = args.at(1)
		}
		return args.at(1)
	case "recall":
		return cmp.Or(voc.run.values[x.Text], term.Named(x.Text, term.Bare))
	case "share":
		voc.shared = append(voc.shared, &sharedGroup{name: x, body: args.at(1), site: l.site, group: voc.group})
		return term.Nil
	case "shared":
		for _, s := range slices.Backward(voc.shared) {
			if term.Same(s.name, x) {
				s.used = true
				return s.body
			}
		}
		return term.Nil
	case "required":
		if m, ok := voc.importModule(l.scope.module, x.Text).Ref.(*module); ok {
			l.scope.module.stars = append(l.scope.module.stars, m)
		}
		return term.Nil
	case "ignores":
		f, ok := x.Ref.(*closure)
		return term.Boolean(ok && len(f.node.List) > 0 && f.node.List[0].X != nil && takesOver(f.node, f.node.List[0].X.Text))
	case "compiled":
		return compiled(x)
	}
	return nil
}

// sharedGroup is a set of examples for other groups to include.
type sharedGroup struct {
	name, body *term.Term
	site       fact.Site
	group      *group
	used       bool
}

// declareUnshared runs the top-level shared groups that the file itself does not include, for other files may.
func (rn runner) declareUnshared() {
	outer := rn.group
	for i := 0; i < len(rn.shared); i++ {
		if s := rn.shared[i]; !s.used && s.group.outer == nil && s.site.Path() == rn.main.Path && s.body.Kind == term.Func {
			rn.group = s.group
			f := s.body.Ref.(*closure)
			body := withRef(term.New(term.Func, ""), partial(append([]*term.Term{s.body}, rn.unknownArguments(f, term.OpParameter)...)))
			rn.declareGroup(s.name, body, &marks{}, &invocation{site: s.site, scope: rn.main.scope})
		}
	}
	rn.group = outer
}

// declareSpec runs a class whose initializer declares its tests, as a group.
func (rn runner) declareSpec(c *class, m *marks) {
	body := &syntax.Node{Kind: syntax.Block, List: c.node.Body.List}
	if given := c.node.Y; given != nil && given.Kind == syntax.Func && given.Body != nil {
		body.List = slices.Concat(bodyOf(given), body.List)
	}
	f := &syntax.Node{Kind: syntax.Func, Start: c.node.Start, End: c.node.End, Body: body}
	rn.declareGroup(term.Text(c.name), rn.function(f, c.scope.parent), m, &invocation{site: at(c.node, c.scope), scope: c.scope})
}

// compiled reads a condition of Rust's cfg as it stands in a run of the tests.
func compiled(condition *term.Term) *term.Term {
	if condition.Kind == term.Name && condition.Path == "test" {
		return term.True
	}
	if condition.Kind != term.Call {
		return condition
	}
	var parts []*term.Term
	for _, part := range condition.Kids[1:] {
		parts = append(parts, compiled(part))
	}
	switch condition.Callee() {
	case "all":
		return term.Apply(term.OpAnd, parts...)
	case "any":
		return term.Apply(term.OpOr, parts...)
	case "not":
		return term.Not(term.Apply(term.OpAnd, parts...))
	}
	return condition
}

// modifierMarks gives what the table says of a class that is abstract or not public, and the rows for its constructor.
func (rn runner) modifierMarks(c *class) *marks {
	m := &marks{}
	if !rn.classBased {
		return m
	}
	isInner := c.scope.parent.class != nil && !c.node.Has(syntax.Static) && len(c.node.Notes) == 0
	for _, modifier := range []struct {
		applies bool
		key     string
	}{{c.node.Has(syntax.Abstract), "@<abstract>"}, {c.node.Has(syntax.Private), "@<private>"}, {isInner, "@<inner>"}} {
		if modifier.applies {
			m.add(rn.modifier(modifier.key, c.node, c.scope), 0)
		}
	}
	for _, name := range c.names {
		if f, ok := c.declares(name).Ref.(*closure); ok && rn.marksOf(f).instances {
			rn.apart(func() {
				m.tables = append(m.tables, table{rows: rn.enter(f, &invocation{scope: c.scope}), indirect: true})
			})
		}
	}
	return m
}

// modifier returns what the table says of a modifier on a declaration.
func (rn runner) modifier(key string, n *syntax.Node, sc *scope) *term.Term {
	return cmp.Or(rn.framework().consult(&invocation{site: at(n, sc), scope: sc}, key), term.Nil)
}

// parameterMarks adds the values that annotations give single parameters.
func (in *interpreter) parameterMarks(c *closure, m *marks) {
	for _, param := range c.node.List {
		for _, values := range in.annotations(param.Notes, c.notes).tables {
			values.names = []string{param.X.Text}
			m.tables = append(m.tables, values)
		}
	}
}

// enclosing lists a class and those that it is nested in, outermost first.
func (rn runner) enclosing(c *class) []*class {
	classes := []*class{c}
	for rn.classBased && classes[0].scope.parent.class != nil && len(classes) < deepestCall {
		classes = slices.Insert(classes, 0, classes[0].scope.parent.class)
	}
	return classes
}

// testInstance makes the object that a test runs on. That of a nested class has the outer ones' members too.
func (rn runner) testInstance(c *class, call *invocation) *term.Term {
	classes := rn.enclosing(c)
	if len(classes) == 1 {
		return rn.instantiate(c, call, true)
	}
	joined := *c
	joined.lineage = nil
	for _, level := range slices.Backward(classes) {
		joined.lineage = append(joined.lineage, rn.lineageOf(level)...)
	}
	return rn.instantiate(&joined, call, true)
}

// fieldValue is what a field starts out as. One with an annotation and no value is filled by a
// framework, and one that its file never sets may be by a trait or a base class.
func (in *interpreter) fieldValue(field *syntax.Node, sc *scope) *term.Term {
	isAnnotation := func(note *syntax.Node) bool { return note.X == nil || !strings.HasPrefix(note.X.Text, "doc:") }
	if field.Y != nil || !slices.ContainsFunc(field.Notes, isAnnotation) && (in.typed || !in.classBased || sc.module.sets(field.X.Text)) {
		return in.eval(field.Y, sc)
	}
	injected := in.object(term.New(term.Op, "injected", term.Named(field.X.Text, term.Bare)))
	if in.annotations(field.Notes, sc).double {
		injected = in.object(term.New(term.Op, opDouble))
		injected.Flags |= term.Double
	}
	return injected
}

// discoverMethods plans a method and its overloads, if they are tests.
func (rn runner) discoverMethods(c *class, method *closure, byName bool, outer *marks) {
	name := method.node.Text
	for d := method.declared; d != nil; d = d.overload {
		f := &closure{declared: d}
		own := rn.marksOf(f)
		named := byName && rn.table.Has("test-methods", name) && (len(d.node.List) == 0 || !rn.typed)
		visible := !rn.publicTests || !d.node.Has(syntax.Private) || own.test && rn.labels
		if d.node.Has(syntax.Static) && (!own.test || !rn.labels) && rn.collect(rn.modifier("@<static>", d.node, d.scope)).hidden {
			continue
		}
		if visible && (own.test || named) && (!own.void || !d.node.Has(syntax.Valued)) {
			m := own.inherit(outer)
			if m.contained && !m.container {
				m.skips = append(m.skips, unregistered(c))
			}
			rn.addPlan(plan{name: c.name + "." + name, site: f.site(), body: f.term(), marks: m, class: c})
		}
	}
}

// unregistered is the condition on the tests of a class that nothing in its file hands to the runner. Another file may.
func unregistered(c *class) fact.Guard {
	return fact.Guard{Condition: term.New(term.Op, "run from elsewhere"), Site: at(c.node, c.scope), Reach: fact.Test}
}

// isMentioned reports whether a Go file uses a type anywhere but in its own methods.
func isMentioned(c *class) (found bool) {
	syntax.Walk(c.scope.module.Root, func(n *syntax.Node) bool {
		found = found || n.Kind == syntax.Name && n.Text == c.name
		return !found && n != c.node && (n.Kind != syntax.Func || n.X == nil || n.X.Text != c.name)
	})
	return found
}
