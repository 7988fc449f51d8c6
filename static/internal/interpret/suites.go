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
func (in *interpreter) suiteWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "definition":
		if value := in.defined(x.Text); value != nil {
			return value
		}
		if class := in.defined("described_class"); class != nil && x.Text == "subject" && in.run.isTest {
			in.run.values[x.Text] = in.invoke(class, l.with())
			return in.run.values[x.Text]
		}
		return term.Named(x.Text, term.Bare)
	case "redefine":
		if in.run.isTest {
			in.run.values[x.Text] = args.at(1)
		}
		return args.at(1)
	case "recall":
		return cmp.Or(in.run.values[x.Text], term.Named(x.Text, term.Bare))
	case "share":
		in.shared = append(in.shared, &sharedGroup{name: x, body: args.at(1), site: l.site, group: in.group})
		return term.Nil
	case "shared":
		for _, s := range slices.Backward(in.shared) {
			if term.Same(s.name, x) {
				s.used = true
				return s.body
			}
		}
		return term.Nil
	case "required":
		if m, ok := in.importModule(l.scope.module, x.Text).Ref.(*module); ok {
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
func (in *interpreter) declareUnshared() {
	outer := in.group
	for i := 0; i < len(in.shared); i++ {
		if s := in.shared[i]; !s.used && s.group.outer == nil && s.site.Path == in.main.Path && s.body.Kind == term.Func {
			in.group = s.group
			f := s.body.Ref.(*closure)
			body := withRef(term.New(term.Func, ""), partial(append([]*term.Term{s.body}, in.unknownArguments(f, term.OpParameter)...)))
			in.declareGroup(s.name, body, &marks{}, &invocation{site: s.site, scope: in.main.scope})
		}
	}
	in.group = outer
}

// declareSpec runs a class whose initializer declares its tests, as a group.
func (in *interpreter) declareSpec(c *class, m *marks) {
	body := &syntax.Node{Kind: syntax.Block, List: c.node.Body.List}
	if given := c.node.Y; given != nil && given.Kind == syntax.Func && given.Body != nil {
		body.List = slices.Concat(bodyOf(given), body.List)
	}
	f := &syntax.Node{Kind: syntax.Func, Start: c.node.Start, End: c.node.End, Body: body}
	in.declareGroup(term.Text(c.name), in.function(f, c.scope.parent), m, &invocation{site: at(c.node, c.scope), scope: c.scope})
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
func (in *interpreter) modifierMarks(c *class) *marks {
	m := &marks{}
	if !in.classBased {
		return m
	}
	isInner := c.scope.parent.class != nil && !c.node.Has(syntax.Static) && len(c.node.Notes) == 0
	for _, modifier := range []struct {
		applies bool
		key     string
	}{{c.node.Has(syntax.Abstract), "@<abstract>"}, {c.node.Has(syntax.Private), "@<private>"}, {isInner, "@<inner>"}} {
		if modifier.applies {
			m.add(in.modifier(modifier.key, c.node, c.scope), 0)
		}
	}
	for _, name := range c.names {
		if f, ok := c.declares(name).Ref.(*closure); ok && in.marksOf(f).instances {
			in.apart(func() {
				m.tables = append(m.tables, table{rows: in.enter(f, &invocation{scope: c.scope}), indirect: true})
			})
		}
	}
	return m
}

// modifier returns what the table says of a modifier on a declaration.
func (in *interpreter) modifier(key string, n *syntax.Node, sc *scope) *term.Term {
	return cmp.Or(in.consult(&invocation{site: at(n, sc), scope: sc}, key), term.Nil)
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
func (in *interpreter) enclosing(c *class) []*class {
	classes := []*class{c}
	for in.classBased && classes[0].scope.parent.class != nil && len(classes) < deepestCall {
		classes = slices.Insert(classes, 0, classes[0].scope.parent.class)
	}
	return classes
}

// testInstance makes the object that a test runs on. That of a nested class has the outer ones' members too.
func (in *interpreter) testInstance(c *class, call *invocation) *term.Term {
	classes := in.enclosing(c)
	if len(classes) == 1 {
		return in.instantiate(c, call, true)
	}
	joined := *c
	joined.lineage = nil
	for _, level := range slices.Backward(classes) {
		joined.lineage = append(joined.lineage, in.lineageOf(level)...)
	}
	return in.instantiate(&joined, call, true)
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

// discoverMethods plans a method and its namesakes, if they are tests.
func (in *interpreter) discoverMethods(c *class, method *closure, byName bool, outer *marks) {
	name := method.node.Text
	for d := method.declared; d != nil; d = d.overload {
		f := &closure{declared: d}
		own := in.marksOf(f)
		named := byName && in.table.Has("test-methods", name) && (len(d.node.List) == 0 || !in.typed)
		visible := !in.publicTests || !d.node.Has(syntax.Private) || own.test && in.labels
		if d.node.Has(syntax.Static) && (!own.test || !in.labels) && in.collect(in.modifier("@<static>", d.node, d.scope)).hidden {
			continue
		}
		if visible && (own.test || named) && (!own.void || !d.node.Has(syntax.Valued)) {
			m := own.inherit(outer)
			if m.contained && !m.container {
				m.skips = append(m.skips, unclaimed(c))
			}
			in.addPlan(plan{name: c.name + "." + name, site: f.site(), body: f.term(), marks: m, class: c})
		}
	}
}

// unclaimed is the condition on the tests of a class that nothing in its file hands to the runner. Another file may.
func unclaimed(c *class) fact.Guard {
	return fact.Guard{Condition: term.New(term.Op, "run from elsewhere"), Site: at(c.node, c.scope), Reach: fact.Test}
}

// isMentioned reports whether a Go file uses a type anywhere but in its own methods.
func isMentioned(c *class) (found bool) {
	syntax.Walk(c.scope.module.Syntax.Root, func(n *syntax.Node) bool {
		found = found || n.Kind == syntax.Name && n.Text == c.name
		return !found && n != c.node && (n.Kind != syntax.Func || n.X == nil || n.X.Text != c.name)
	})
	return found
}
