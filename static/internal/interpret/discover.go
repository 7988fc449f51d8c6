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

// runner finds the tests of a file, and runs them as their framework would.
type runner struct{ *interpreter }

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
func (rn runner) loadMain() {
	m := rn.main
	top := &fact.Case{File: rn.out}
	rn.run = &run{of: top}
	rn.applyMarks(rn.annotations(m.Root.Notes, m.scope))
	rn.topLevel(m)
	rn.declareUnshared()
	rn.group.mocks = rn.run.mocks
	dropAsserted(rn.out.Checks)
	if top.Checks = slices.Clone(rn.out.Checks); rn.run.explicit > 0 {
		rn.out.Cases = append(rn.out.Cases, top)
	}
	rn.flow, rn.failed = onward, false
	rn.discover(m)
}

// declarations lists a module's functions and classes by the names that they ended up under.
func (rn runner) declarations(m *module) (names []string) {
	seen := map[string]bool{}
	syntax.Walk(m.Root, func(n *syntax.Node) bool {
		name := n.Text
		binds := n.X != nil && (n.Kind == syntax.Assign || n.Kind == syntax.Import && rn.functionScope)
		if binds {
			name = n.X.Text
		}
		if (n.Kind == syntax.Func || n.Kind == syntax.Class || binds) && !seen[name] {
			if m.scope.value(name) != nil {
				seen[name], names = true, append(names, name)
			}
		}
		return n.Kind == syntax.Block || n.Kind == syntax.If || n.Kind == syntax.Try || n.Kind == syntax.With || n.Kind == syntax.Error
	})
	return names
}

func (rn runner) discover(m *module) {
	outer := rn.variableMarks(&marks{}, m.scope)
	if name := path.Base(m.Path); path.Ext(name) == ".py" && !rn.table.Has("test-files", name) {
		outer.skips = append(outer.skips, fact.Guard{Condition: term.New(term.Op, term.OpCollected)})
	}
	classes := slices.Clone(m.extended)
	for _, name := range rn.declarations(m) {
		value := m.scope.vars[name].value
		switch ref := value.Ref.(type) {
		case *class:
			if !slices.Contains(m.extended, ref) && ref.scope.module == m {
				classes = append(classes, ref)
			}
		case *closure:
			own := rn.marksOf(ref)
			switch {
			case rn.table.Has("main", name):
				rn.runMain(ref)
			case rn.table.Has("collectors", name) && len(ref.node.List) > 1 && takesOver(ref.node, ref.node.List[0].X.Text, ref.node.List[1].X.Text):
				rn.bypass(ref.site(), name+" leaves out the file's tests")
			case own.before || rn.table.Has("before", name) && rn.functionScope:
				rn.group.before = append(rn.group.before, value)
			case own.after || rn.table.Has("after", name) && rn.functionScope:
				rn.group.after = append(rn.group.after, value)
			case own.fixture == nil && (own.test || rn.table.Has("tests", name)):
				rn.addPlan(plan{name: name, site: ref.site(), body: value, marks: own.inherit(outer)})
			}
		}
	}
	for _, c := range classes {
		rn.discoverClass(c, outer, 0)
	}
}

func (rn runner) addPlan(p plan) {
	if c, ok := p.body.Ref.(*closure); !p.marks.hidden && (!ok || rn.bareCalls || !isGenerator(c.node)) {
		p.group, p.state = rn.group, rn.state
		// A test that is declared in a callback is still run by the runner.
		p.state.raising, p.state.inCallback = false, false
		rn.plans = append(rn.plans, p)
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

func (rn runner) discoverClass(c *class, outer *marks, depth int) {
	lineage := rn.lineageOf(c)
	for _, ancestor := range lineage {
		own := rn.annotations(ancestor.node.Notes, ancestor.scope.parent)
		for _, decorator := range own.wrappers {
			rn.apart(func() { rn.invoke(decorator, &invocation{args: []*term.Term{ancestor.term}, scope: ancestor.scope}) })
		}
		own.add(term.New(term.List, "", ancestor.marks...), 0)
		if own = rn.variableMarks(own, ancestor.scope); ancestor != c {
			own.hidden = false
		}
		outer = own.inherit(outer)
	}
	if c.node.Has(syntax.Abstract) && slices.ContainsFunc(rn.classesOf(rn.main), func(other *class) bool {
		return other != c && slices.Contains(rn.lineageOf(other), c)
	}) {
		return
	}
	// A project's own kind of spec is told by its name, and by the function that it is handed.
	if c.node.Y != nil && strings.HasSuffix(strings.Join(c.foreign, ""), "Spec") || slices.ContainsFunc(c.foreign, func(base string) bool { return rn.table.Has("spec-bases", base) }) {
		rn.declareSpec(c, outer)
		return
	}
	inherited := outer
	outer = rn.modifierMarks(c).inherit(outer)
	if rn.results && c.scope.module == rn.main && slices.Contains(c.foreign, "Suite") && !isMentioned(c) {
		outer.skips = append(outer.skips, unregistered(c))
	}
	extendsTestCase := slices.ContainsFunc(c.foreign, func(base string) bool { return rn.table.Has("test-bases", base) })
	byName := extendsTestCase || rn.table.Has("test-classes", c.name)
	if byName && !extendsTestCase && rn.explicitSelf && rn.memberIn(lineage, syntax.Constructor, nil) != nil {
		// pytest does not collect a class that has a constructor.
		return
	}
	if extendsTestCase && slices.ContainsFunc(rn.table.Words("test-runners"), func(name string) bool {
		method, ok := cmp.Or(rn.memberIn(lineage, name, nil), term.Nil).Ref.(*closure)
		return ok && takesOver(method.node, name)
	}) {
		return
	}
	for _, name := range memberNames(lineage) {
		value := rn.memberIn(lineage, name, nil)
		if value == nil {
			continue
		}
		switch ref := value.Ref.(type) {
		case *class:
			if ref.scope.parent == c.scope && depth < deepestCall && (byName || !rn.explicitSelf) {
				rn.discoverClass(ref, inherited, depth+1)
			}
		case *closure:
			if rn.classBased {
				rn.discoverMethods(c, ref, byName, outer)
				continue
			}
			own := rn.marksOf(ref)
			declaredHere := ref.scope.module == rn.main || !rn.results
			if params := ref.node.List; rn.results && len(c.node.List) == 0 && len(params) > 1 && rn.table.Has("runners", params[1].Text) {
				// No suite runs a plain type's methods.
				continue
			}
			if declaredHere && own.fixture == nil && !own.getter && (own.test || byName && rn.table.Has("test-methods", name)) {
				rn.addPlan(plan{name: c.name + "." + name, site: ref.site(), body: value, marks: own.inherit(outer), class: c})
			}
		}
	}
}

func (rn runner) classesOf(m *module) []*class {
	var classes []*class
	for _, name := range rn.declarations(m) {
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

func (rn runner) declareGroup(name, body *term.Term, m *marks, c *invocation) {
	outer, saved, mocks := rn.group, rn.state, len(rn.run.mocks)
	rn.eachRow(m, func(row row) {
		rn.group, rn.state = &group{outer: outer, name: titleOf(name)}, saved
		if name.Kind == term.Name && !slices.ContainsFunc(outer.definitions, func(d definition) bool { return d.name == "described_class" }) {
			rn.group.definitions = []definition{{"described_class", name}}
		}
		if rn.applyMarks(row.marks.inherit(m)); !row.site.IsZero() {
			rn.row = row.site
		}
		rn.applyMarks(&marks{focus: m.focus})
		if body.Kind == term.Func {
			rn.await(rn.invoke(body, c.with(row.args...)))
		}
		rn.group.mocks, rn.run.mocks = slices.Clone(rn.run.mocks[min(mocks, len(rn.run.mocks)):]), rn.run.mocks[:min(mocks, len(rn.run.mocks))]
	})
	rn.group, rn.state = outer, saved
}

func (rn runner) declareTest(name, body *term.Term, m *marks, c *invocation) {
	if body.Kind == term.Null || body.Kind == term.String {
		m.skips = append(m.skips, fact.Guard{Condition: term.False, Site: c.site})
	}
	if rn.run.isTest {
		rn.eachRow(m, func(row row) {
			rn.subtest(func() {
				rn.applyMarks(m)
				rn.runBody(body, c.with(row.args...))
			})
		})
		return
	}
	title := strings.Join(strings.Fields(rn.group.name+" "+titleOf(name)), " ")
	p := plan{name: title, site: rn.declaredAt(body, c), body: body, marks: m}
	if f, ok := body.Ref.(*closure); ok && rn.bareCalls {
		p.class = f.scope.class
	}
	rn.addPlan(p)
}

// helper is a function of the test file, and the class that it is a method of, if any.
type helper struct {
	*closure
	of *class
}

// helpers lists the named functions and methods of the test file, its tests among them.
func (rn runner) helpers() (found []helper) {
	add := func(value *term.Term, of *class) {
		if c, ok := value.Ref.(*closure); ok && c.scope.module == rn.main && c.name() != "" && !rn.table.Has("benchmarks", c.node.Text) {
			found = append(found, helper{c, of})
		}
	}
	for _, name := range rn.declarations(rn.main) {
		value := rn.main.scope.vars[name].value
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
func (rn runner) runHelper(h helper, as *fact.Case) {
	call := func(c *closure) *term.Term {
		made := rn.enter(c, &invocation{args: rn.unknownArguments(c, term.OpParameter), scope: rn.main.scope})
		rn.await(made)
		return made
	}
	rn.runOnce(as, func() {
		c := h.closure
		if rn.run.isTest = false; h.of != nil {
			c = &closure{c.declared, rn.allocate(h.of, nil, true)}
		}
		if checker, ok := call(c).Ref.(*closure); ok && rn.marksOf(c).fixture != nil {
			// A fixture that gives a function is there for that function's checks.
			call(checker)
		}
	})
}
