package interpret

import (
	"path"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/golang"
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

// importModule returns a module as a value: one of the tests' own, or a Name.
func (in *interpreter) importModule(from *module, written string) *term.Term {
	from.imports = append(from.imports, written)
	if from == in.main {
		in.out.Imports = append(in.out.Imports, written)
	}
	name := written
	switch from.Language {
	case language.Go:
		name = golang.PackageName(written)
	case language.JavaScript:
		// The file that a module is in may move. Its name says which it is.
		if strings.HasPrefix(written, ".") {
			name = "./" + strings.TrimSuffix(path.Base(written), path.Ext(written))
		}
		name = strings.ReplaceAll(name, ".", "")
	}
	value := term.Named(name, term.Imported)
	in.homes.note(name, from.File, written)
	if m := in.load(in.tree.Import(from.File, written)); m != nil {
		value.Ref = m
	}
	return value
}

func (in *interpreter) importName(n *syntax.Node, sc *scope) {
	value := in.importModule(sc.module, n.Text)
	if in.classBased && in.importFromClass(n, sc) {
		return
	}
	if in.classBased && n.X != nil && n.Y != nil && n.Text != "super" {
		// Such a name goes without its module.
		in.homes.note(n.Y.Text, sc.module.File, n.Text)
	}
	m, isOurs := value.Ref.(*module)
	if in.functionScope {
		value = in.canonical(value, at(n, sc), sc)
	}
	switch {
	case n.X == nil:
		if isOurs {
			sc.module.stars = append(sc.module.stars, m)
		} else if !in.classBased {
			sc.module.foreignStars = append(sc.module.foreignStars, value.Path)
		}
		return
	case n.Y != nil:
		if in.functionScope && (!isOurs || in.global(m, n.Y.Text) == nil) {
			if inner := in.load(in.tree.Import(sc.module.File, strings.TrimSuffix(n.Text, ".")+"."+n.Y.Text)); inner != nil {
				in.assignName(n.X.Text, withRef(term.Named(n.Y.Text, term.Imported), inner), true, sc)
				return
			}
		}
		if value = in.take(value, n.Y.Text, at(n, sc), sc); value.Kind == term.Member {
			value = term.Named(n.Y.Text, term.Bare|term.Imported)
		}
	case isOurs && in.global(m, "default") != nil:
		value = in.global(m, "default")
	case isOurs && in.scriptTests && in.global(m, n.X.Text) != nil:
		// A default export that is declared with a name is most often imported by that name.
		value = in.global(m, n.X.Text)
	case in.functionScope && strings.HasPrefix(n.Text, n.X.Text+"."):
		value = term.Named(n.X.Text, term.Imported)
	case in.table.Has("globals", n.X.Text) && len(in.table.Entries(value.Path)) == 0:
		value = term.Named(n.X.Text, term.Bare)
	}
	in.assignName(n.X.Text, value, true, sc)
}

// importFromClass binds one of the tests' own classes, or its static members. It reports whether the import was of those.
func (in *interpreter) importFromClass(n *syntax.Node, sc *scope) bool {
	named := func(dotted string) *term.Term {
		if m := in.load(in.tree.Class(sc.module.File, dotted)); m != nil {
			return in.global(m, dotted[strings.LastIndexByte(dotted, '.')+1:])
		}
		return nil
	}
	owner := named(n.Text)
	if n.X != nil && n.Y != nil {
		value := named(n.Text + "." + n.Y.Text)
		if owner != nil {
			value = in.own(owner, n.Y.Text)
		}
		if value != nil {
			in.assignName(n.X.Text, value, true, sc)
		}
		return value != nil
	}
	if n.X != nil || owner == nil {
		return false
	}
	c, ok := owner.Ref.(*class)
	if !ok {
		return false
	}
	for _, name := range c.names {
		if value := in.own(owner, name); value != nil && sc.vars[name] == nil {
			in.assignName(name, value, true, sc)
		}
	}
	return true
}

// canonical returns a module under the name by which the table knows it.
func (in *interpreter) canonical(module *term.Term, site fact.Site, sc *scope) *term.Term {
	if module.Kind == term.Name && module.Ref == nil && module.Has(term.Imported) {
		if alias := in.read(module, site, sc); alias.Kind == term.Name {
			return term.Named(alias.Path, term.Imported)
		}
	}
	return module
}

// export binds what a CommonJS module assigns to its exports. It reports whether that is all there is
// to do: an anonymous function is compared only through the assignment.
func (in *interpreter) export(m *module, owner *term.Term, name string, value *term.Term) bool {
	if m == nil || !in.scriptTests {
		return false
	}
	var exported []*term.Term
	switch isWhole := owner.Path == "module" && name == "exports"; {
	case isWhole && value.Kind == term.Map:
		exported = value.Kids
	case isWhole:
		exported = []*term.Term{term.New(term.Pair, "", term.Text("default"), value)}
	case owner.Path == "exports" || owner.Path == "module.exports":
		exported = []*term.Term{term.New(term.Pair, "", term.Text(name), value)}
	default:
		return false
	}
	isDone := true
	for _, entry := range exported {
		if entry.Kind == term.Pair {
			in.write(m.scope.own(entry.Kids[0].Text), entry.Kids[1])
			isDone = isDone && (m != in.main || !isAnonymous(entry.Kids[1]))
		}
	}
	return isDone
}
