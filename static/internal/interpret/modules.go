package interpret

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// module is a loaded file of the tests.
type module struct {
	*syntax.File
	scope   *scope
	imports []string
	classes map[*syntax.Node]*class
	// extended lists the classes that the file adds methods to.
	extended []*class
	// pending holds the declarations that have not run yet, where their order does not matter.
	pending map[string]*syntax.Node
	// stars are the modules whose every name is imported.
	stars []*module
	// foreignStars are the paths of such modules that are not the tests' own.
	foreignStars []string
	// mocks are those that it puts in place as it loads.
	mocks []replacement
	// stored holds the members that it assigns to, once sets has been asked.
	stored map[string]bool
	// outlined caches [module.outline].
	outlined *outline
}

// sets reports whether the file assigns to a member of this name, on any object.
func (m *module) sets(member string) bool {
	if m.stored == nil {
		m.stored = map[string]bool{}
		syntax.Walk(m.Root, func(n *syntax.Node) bool {
			if n.Kind == syntax.Assign {
				syntax.Walk(n.X, func(target *syntax.Node) bool {
					m.stored[target.Text] = m.stored[target.Text] || target.Kind == syntax.Member
					return true
				})
			}
			return true
		})
	}
	return m.stored[member]
}

func (in *interpreter) newModule(file *syntax.File) *module {
	m := &module{File: file, classes: map[*syntax.Node]*class{}, pending: map[string]*syntax.Node{}}
	m.scope = &scope{module: m, function: true}
	in.modules[file.Path] = m
	return m
}

// load runs the top level of a helper file, once, apart from whatever test needs it first.
func (in *interpreter) load(file *syntax.File) *module {
	if file == nil {
		return nil
	}
	if m := in.modules[file.Path]; m != nil {
		return m
	}
	m := in.newModule(file)
	in.apart(func() {
		in.topLevel(m)
		for _, name := range in.table.Words("configure") {
			if hook := in.global(m, name); hook != nil {
				in.invoke(hook, &invocation{scope: m.scope})
			}
		}
		m.mocks = in.run.mocks
	})
	return m
}

// apart runs declarations whose effects last, and whose checks and tests belong to no case.
func (in *interpreter) apart(body func()) {
	saved, out := *in, in.out
	in.state, in.journal, in.frame, in.group, in.active = state{}, nil, &frame{}, &group{}, nil
	in.out = &fact.File{Used: out.Used}
	in.run = &run{of: &fact.Case{}}
	// What lasts must not depend on how much of its allowance a test has left.
	in.detail = details[0]
	in.allowAll()
	body()
	in.allow(saved.fuel)
	saved.fuel, saved.reserve, saved.objects, saved.shared = in.fuel, in.reserve, in.objects, in.shared
	*in = saved
}

func (in *interpreter) topLevel(m *module) {
	list := m.Root.List
	if !in.anyOrder {
		in.statements(list, m.scope)
		in.bindDefault(m)
		return
	}
	for _, n := range list {
		switch {
		case n.Kind == syntax.Import:
			in.importName(n, m.scope)
		case n.Kind == syntax.Class:
			m.pending[n.Text] = n
		case n.Kind == syntax.Assign && n.X != nil && n.X.Kind == syntax.Name && n.X.Text != "_":
			if m.pending[n.X.Text] != nil && len(n.Notes) > 0 {
				n = eitherOf(n, m.pending[n.X.Text])
			}
			m.pending[n.X.Text] = n
		case isDeclaration(n) && n.X == nil:
			in.declareFunction(n, m.scope)
		}
	}
	for _, n := range list {
		if isDeclaration(n) && n.X != nil {
			in.declareFunction(n, m.scope)
		}
	}
	for _, n := range list {
		switch {
		case isDeclaration(n) && n.X == nil && in.table.Has("init", n.Text):
			in.invoke(in.function(n, m.scope), &invocation{scope: m.scope})
		case n.Kind == syntax.Class:
			in.globalCell(m, n.Text, 0)
		case n.Kind == syntax.Import || isDeclaration(n):
		case n.Kind != syntax.Assign || n.X == nil || n.X.Kind != syntax.Name || n.X.Text == "_":
			in.perform(n, m.scope)
		}
	}
}

// eitherOf joins two declarations of a name, between which the compiler chooses.
func eitherOf(last, earlier *syntax.Node) *syntax.Node {
	joined := *last
	if note := last.Notes[len(last.Notes)-1]; note.Kind == syntax.Call && note.X.Text == syntax.CompiledIf && len(note.List) > 0 {
		joined.Y = &syntax.Node{Kind: syntax.If, Start: last.Start, End: last.End, X: note.List[0], Body: last.Y, Else: earlier.Y}
	}
	return &joined
}

// bindDefault binds a function that stands alone at the top of a script, as one does after export default.
func (in *interpreter) bindDefault(m *module) {
	for _, n := range m.Root.List {
		if in.scriptTests && n != nil && (n.Kind == syntax.Name || n.Kind == syntax.Func && n.Text == "") {
			if value := in.eval(n, m.scope); value.Kind == term.Func {
				in.write(m.scope.own("default"), value)
			}
		}
	}
}

// global returns what a name stands for at the top of a module, or nil.
func (in *interpreter) global(m *module, name string) *term.Term {
	if c := in.globalCell(m, name, 0); c != nil {
		return in.current(c.value)
	}
	return nil
}

func (in *interpreter) globalCell(m *module, name string, depth int) *cell {
	if n := m.pending[name]; n != nil {
		delete(m.pending, name)
		in.apart(func() { in.eval(n, m.scope) })
		if c := m.scope.vars[name]; c != nil && c.value != nil {
			c.value = in.asTestsFindIt(m, name, c.value)
		}
	}
	if c, _ := m.scope.find(name); c != nil {
		return c
	}
	const deepest = 3
	if depth > deepest {
		return nil
	}
	for _, star := range m.stars {
		if c := in.globalCell(star, name, depth+1); c != nil {
			return c
		}
	}
	if depth == 0 {
		if other := in.neighbour(m, name); other != nil {
			return in.globalCell(other, name, deepest)
		}
	}
	return nil
}

// neighbour loads the file that declares a name for its whole package.
func (in *interpreter) neighbour(m *module, name string) *module {
	if in.classBased && len(in.table.Entries(name)) > 0 && in.table.Has("assertions", name) {
		// An overload of the framework's assertion adds a kind of argument, and does not replace it.
		return nil
	}
	return in.load(in.tree.Neighbour(m.File, name, m.imports))
}
