package interpret

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// plan is a test that has been found, and is run once the file has loaded.
type plan struct {
	name  string
	site  fact.Site
	body  *term.Term
	marks *marks
	class *class
	group *group
	// state is as it was where the test was declared.
	state state
}

// group is a describe block, or the file.
type group struct {
	outer         *group
	name          string
	before, after []*term.Term
	definitions   []definition
	mocks         []replacement
}

type definition struct {
	name string
	body *term.Term
}

// loadMain runs the top level of the test file, and finds its tests.
func (in *interpreter) loadMain() {
	m := in.main
	top := &fact.Case{File: in.out}
	in.run = &run{of: top}
	in.applyMarks(in.annotations(m.Syntax.Root.Notes, m.scope))
	in.topLevel(m)
	in.declareUnshared()
	in.group.mocks = in.run.mocks
	dropAsserted(in.out.Checks)
	if top.Checks = slices.Clone(in.out.Checks); in.run.explicit > 0 {
		in.out.Cases = append(in.out.Cases, top)
	}
	in.flow, in.failed = onward, false
	in.discover(m)
}

// declarations lists a module's functions and classes by the names that they ended up under.
func (in *interpreter) declarations(m *module) (names []string) {
	seen := map[string]bool{}
	syntax.Walk(m.Syntax.Root, func(n *syntax.Node) bool {
		name := n.Text
		binds := n.X != nil && (n.Kind == syntax.Assign || n.Kind == syntax.Import && in.functionScope)
		if binds {
			name = n.X.Text
		}
		if (n.Kind == syntax.Func || n.Kind == syntax.Class || binds) && !seen[name] {
			if c := m.scope.vars[name]; c != nil && c.value != nil {
				seen[name], names = true, append(names, name)
			}
		}
		return n.Kind == syntax.Block || n.Kind == syntax.If || n.Kind == syntax.Try || n.Kind == syntax.With || n.Kind == syntax.Error
	})
	return names
}

func (in *interpreter) discover(m *module) {
	outer := in.variableMarks(&marks{}, m.scope)
	if name := path.Base(m.Path); path.Ext(name) == ".py" && !in.table.Has("test-files", name) {
		outer.skips = append(outer.skips, fact.Guard{Condition: term.New(term.Op, term.OpCollected)})
	}
	classes := slices.Clone(m.extended)
	for _, name := range in.declarations(m) {
		value := m.scope.vars[name].value
		switch ref := value.Ref.(type) {
		case *class:
			if !slices.Contains(m.extended, ref) && ref.scope.module == m {
				classes = append(classes, ref)
			}
		case *closure:
			own := in.marksOf(ref)
			switch {
			case in.table.Has("main", name):
				in.runMain(ref)
			case in.table.Has("collectors", name) && len(ref.node.List) > 1 && takesOver(ref.node, ref.node.List[0].X.Text, ref.node.List[1].X.Text):
				in.bypass(ref.site(), name+" leaves out the file's tests")
			case own.before || in.table.Has("before", name) && in.functionScope:
				in.group.before = append(in.group.before, value)
			case own.after || in.table.Has("after", name) && in.functionScope:
				in.group.after = append(in.group.after, value)
			case own.fixture == nil && (own.test || in.table.Has("tests", name)):
				in.addPlan(plan{name: name, site: ref.site(), body: value, marks: own.inherit(outer)})
			}
		}
	}
	for _, c := range classes {
		in.discoverClass(c, outer, 0)
	}
}

func (in *interpreter) addPlan(p plan) {
	if c, ok := p.body.Ref.(*closure); !p.marks.hidden && (!ok || in.bareCalls || !isGenerator(c.node)) {
		p.group, p.state = in.group, in.state
		// A test that is declared in a callback is still run by the runner.
		p.state.raising, p.state.inCallback = false, false
		in.plans = append(in.plans, p)
	}
}

// isGenerator reports whether calling a function runs none of it.
func isGenerator(function *syntax.Node) bool {
	yields := false
	syntax.Walk(function.Body, func(n *syntax.Node) bool {
		yields = yields || n.Kind == syntax.Yield
		return n.Kind != syntax.Func && n.Kind != syntax.Comprehension && n.Kind != syntax.Call
	})
	return yields
}

func (in *interpreter) discoverClass(c *class, outer *marks, depth int) {
	lineage := in.lineageOf(c)
	for _, ancestor := range lineage {
		own := in.annotations(ancestor.node.Notes, ancestor.scope.parent)
		for _, decorator := range own.wrappers {
			in.apart(func() { in.invoke(decorator, &invocation{args: []*term.Term{ancestor.term}, scope: ancestor.scope}) })
		}
		own.add(term.New(term.List, "", ancestor.marks...), 0)
		if own = in.variableMarks(own, ancestor.scope); ancestor != c {
			own.hidden = false
		}
		outer = own.inherit(outer)
	}
	if c.node.Has(syntax.Abstract) && slices.ContainsFunc(in.classesOf(in.main), func(other *class) bool {
		return other != c && slices.Contains(in.lineageOf(other), c)
	}) {
		return
	}
	// A project's own kind of spec is told by its name, and by the function that it is handed.
	if c.node.Y != nil && strings.HasSuffix(strings.Join(c.foreign, ""), "Spec") || slices.ContainsFunc(c.foreign, func(base string) bool { return in.table.Has("spec-bases", base) }) {
		in.declareSpec(c, outer)
		return
	}
	inherited := outer
	outer = in.modifierMarks(c).inherit(outer)
	if in.results && c.scope.module == in.main && slices.Contains(c.foreign, "Suite") && !isMentioned(c) {
		outer.skips = append(outer.skips, unclaimed(c))
	}
	extendsTestCase := slices.ContainsFunc(c.foreign, func(base string) bool { return in.table.Has("test-bases", base) })
	byName := extendsTestCase || in.table.Has("test-classes", c.name)
	if byName && !extendsTestCase && in.explicitSelf && in.memberIn(lineage, syntax.Constructor, nil) != nil {
		// pytest does not collect a class that has a constructor.
		return
	}
	if extendsTestCase && slices.ContainsFunc(in.table.Words("test-runners"), func(name string) bool {
		method, ok := cmp.Or(in.memberIn(lineage, name, nil), term.Nil).Ref.(*closure)
		return ok && takesOver(method.node, name)
	}) {
		return
	}
	for _, name := range memberNames(lineage) {
		value := in.memberIn(lineage, name, nil)
		if value == nil {
			continue
		}
		switch ref := value.Ref.(type) {
		case *class:
			if ref.scope.parent == c.scope && depth < deepestCall && (byName || !in.explicitSelf) {
				in.discoverClass(ref, inherited, depth+1)
			}
		case *closure:
			if in.classBased {
				in.discoverMethods(c, ref, byName, outer)
				continue
			}
			own := in.marksOf(ref)
			declaredHere := ref.scope.module == in.main || !in.results
			if params := ref.node.List; in.results && len(c.node.List) == 0 && len(params) > 1 && in.table.Has("runners", params[1].Text) {
				// No suite runs a plain type's methods.
				continue
			}
			if declaredHere && own.fixture == nil && !own.getter && (own.test || byName && in.table.Has("test-methods", name)) {
				in.addPlan(plan{name: c.name + "." + name, site: ref.site(), body: value, marks: own.inherit(outer), class: c})
			}
		}
	}
}

func (in *interpreter) classesOf(m *module) []*class {
	var classes []*class
	for _, name := range in.declarations(m) {
		if c, ok := m.scope.vars[name].value.Ref.(*class); ok {
			classes = append(classes, c)
		}
	}
	return classes
}

// memberNames lists the members of a class and its bases, those of the bases first.
func memberNames(lineage []*class) []string {
	var names []string
	seen := map[string]bool{}
	for _, c := range slices.Backward(lineage) {
		for _, name := range c.names {
			if !seen[name] {
				seen[name], names = true, append(names, name)
			}
		}
	}
	return names
}

func titleOf(name *term.Term) string {
	if name.Kind == term.String || name.Kind == term.Name {
		return name.Text
	}
	title := ""
	for _, part := range name.Kids {
		if part.Kind == term.String {
			title += part.Text
		}
	}
	return title
}

func (in *interpreter) declareGroup(name, body *term.Term, m *marks, c *invocation) {
	outer, saved, mocks := in.group, in.state, len(in.run.mocks)
	in.eachRow(m, func(row row) {
		in.group, in.state = &group{outer: outer, name: titleOf(name)}, saved
		if name.Kind == term.Name && !slices.ContainsFunc(outer.definitions, func(d definition) bool { return d.name == "described_class" }) {
			in.group.definitions = []definition{{"described_class", name}}
		}
		if in.applyMarks(row.marks.inherit(m)); !row.site.IsZero() {
			in.row = row.site
		}
		in.applyMarks(&marks{focus: m.focus})
		if body.Kind == term.Func {
			in.await(in.invoke(body, c.with(row.args...)))
		}
		in.group.mocks, in.run.mocks = slices.Clone(in.run.mocks[min(mocks, len(in.run.mocks)):]), in.run.mocks[:min(mocks, len(in.run.mocks))]
	})
	in.group, in.state = outer, saved
}

func (in *interpreter) declareTest(name, body *term.Term, m *marks, c *invocation) {
	if body.Kind == term.Null || body.Kind == term.String {
		m.skips = append(m.skips, fact.Guard{Condition: term.False, Site: c.site})
	}
	if in.run.isTest {
		in.eachRow(m, func(row row) {
			in.subtest(func() {
				in.applyMarks(m)
				in.runBody(body, c.with(row.args...))
			})
		})
		return
	}
	title := strings.Join(strings.Fields(in.group.name+" "+titleOf(name)), " ")
	p := plan{name: title, site: in.declaredAt(body, c), body: body, marks: m}
	if f, ok := body.Ref.(*closure); ok && in.bareCalls {
		p.class = f.scope.class
	}
	in.addPlan(p)
}

// helper is a function of the test file, and the class that it is a method of, if any.
type helper struct {
	*closure
	of *class
}

// helpers lists the named functions and methods of the test file, its tests among them.
func (in *interpreter) helpers() (found []helper) {
	add := func(value *term.Term, of *class) {
		if c, ok := value.Ref.(*closure); ok && c.scope.module == in.main && c.node.Text != "" && !in.table.Has("benchmarks", c.node.Text) {
			found = append(found, helper{c, of})
		}
	}
	for _, name := range in.declarations(in.main) {
		value := in.main.scope.vars[name].value
		if c, ok := value.Ref.(*class); ok {
			for _, member := range c.names {
				add(c.declares(member), c)
			}
		}
		add(value, nil)
	}
	return found
}

// runHelper runs a function on unknown arguments, as a test in another file may.
func (in *interpreter) runHelper(h helper, as *fact.Case) {
	call := func(c *closure) *term.Term {
		made := in.enter(c, &invocation{args: in.unknownArguments(c, term.OpParameter), scope: in.main.scope})
		in.await(made)
		return made
	}
	in.runOnce(as, func() {
		c := h.closure
		if in.run.isTest = false; h.of != nil {
			c = &closure{c.declared, in.allocate(h.of, nil, true)}
		}
		if checker, ok := call(c).Ref.(*closure); ok && in.marksOf(c).fixture != nil {
			// A fixture that gives a function is there for that function's checks.
			call(checker)
		}
	})
}
