package interpret

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// fixture is a function that a test asks for by a parameter's name.
type fixture struct {
	name      string
	automatic bool
	params    *term.Term
}

// fixturesIn lists the fixtures that a scope holds, by name.
func (in *interpreter) fixturesIn(sc *scope) map[string]*closure {
	if sc.fixtures != nil {
		return sc.fixtures
	}
	sc.fixtures = map[string]*closure{}
	if sc == sc.module.scope {
		for _, star := range sc.module.stars {
			maps.Copy(sc.fixtures, in.fixturesIn(star.scope))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sc.vars)) {
		if value := sc.vars[name].value; value != nil {
			if c, ok := value.Ref.(*closure); ok && in.marksOf(c).fixture != nil {
				sc.fixtures[cmp.Or(c.marks.fixture.name, name)] = c
			}
		}
	}
	return sc.fixtures
}

// fixtureScopes lists where the running test finds its fixtures, nearest first.
func (in *interpreter) fixtureScopes() []*scope {
	if in.run.fixtureScopes != nil {
		return in.run.fixtureScopes
	}
	var scopes []*scope
	if c := in.run.plan.class; c != nil {
		for _, ancestor := range in.lineageOf(c) {
			scopes = append(scopes, ancestor.scope)
		}
	}
	scopes = append(scopes, in.main.scope)
	for _, file := range in.tree.Conftests(in.main.File) {
		scopes = append(scopes, in.load(file).scope)
	}
	for _, sc := range scopes {
		if plugins := sc.vars["pytest_plugins"]; plugins != nil && plugins.value != nil {
			for _, name := range namesIn(plugins.value) {
				if plugin := in.load(in.tree.Import(sc.module.File, name)); plugin != nil {
					scopes = append(scopes, plugin.scope)
				}
			}
		}
	}
	in.run.fixtureScopes = scopes
	return scopes
}

// withGenerated returns a test's marks, with the tables that pytest_generate_tests gives it.
func (in *interpreter) withGenerated(p plan) *marks {
	test, ok := p.body.Ref.(*closure)
	if !in.fixtures || !ok {
		return p.marks
	}
	m := *p.marks
	in.apart(func() {
		in.run.plan = p
		for _, sc := range in.fixtureScopes() {
			if hook := sc.vars["pytest_generate_tests"]; hook != nil && hook.value != nil {
				metafunc := handle{kind: "Metafunc", value: term.New(term.Map, "", in.fixtureNames(test, nil)...)}
				in.invoke(hook.value, &invocation{args: []*term.Term{metafunc.term()}, scope: in.main.scope})
			}
		}
		m.tables = slices.Concat(m.tables, in.run.generated)
	})
	return &m
}

// fixtureNames adds, as the keys of Pairs, the names that a function asks for and those that they do.
func (in *interpreter) fixtureNames(c *closure, names []*term.Term) []*term.Term {
	_, params := in.params(c)
	for _, name := range in.requested(params) {
		if entry := term.New(term.Pair, "", term.Text(name), term.True); !slices.ContainsFunc(names, func(t *term.Term) bool { return term.Same(t, entry) }) {
			names = append(names, entry)
			for _, sc := range in.fixtureScopes() {
				if f := in.fixturesIn(sc)[name]; f != nil {
					names = in.fixtureNames(f, names)
				}
			}
		}
	}
	return names
}

// withFixtures calls test with its arguments, inside the fixtures that it needs.
func (in *interpreter) withFixtures(p plan, r row, test func(args []*term.Term)) {
	c, ok := p.body.Ref.(*closure)
	if !in.fixtures || !ok {
		test(r.args)
		return
	}
	var args []*term.Term
	for _, mock := range slices.Backward(p.marks.mocks) {
		if mock.Kids[1].Kind == term.Null || mock.Kids[1].Has(term.Double) {
			args = append(args, in.object(withRef(mock, mock.Ref)))
		}
	}
	positional, named := splitArguments(r.args)
	args = append(args, positional...)
	for _, pair := range named {
		in.run.values[pair.Kids[0].Text] = pair.Kids[1]
	}
	var needed []string
	for _, sc := range slices.Backward(in.fixtureScopes()) {
		start := len(needed)
		in.run.mocks = append(in.run.mocks, sc.module.mocks...)
		for name, f := range in.fixturesIn(sc) {
			if f.marks.fixture.automatic {
				needed = append(needed, name)
			}
		}
		slices.Sort(needed[start:])
	}
	_, params := in.params(c)
	params = params[min(len(args), len(params)):]
	first := len(in.out.Checks)
	in.provide(slices.Concat(needed, p.marks.uses), nil, nil, func([]*term.Term) {
		in.provide(in.requested(params), nil, nil, func(provided []*term.Term) {
			in.incidental(first)
			test(slices.Concat(args, provided))
			first = len(in.out.Checks)
		})
	})
	in.incidental(first)
}

// requested names the parameters that fixtures and tables fill.
func (in *interpreter) requested(params []*syntax.Node) []string {
	var names []string
	for _, param := range params {
		if param.X != nil && !param.Has(syntax.Rest|syntax.NamedRest) && (param.Y == nil || in.run.values[param.X.Text] != nil) {
			names = append(names, param.X.Text)
		}
	}
	return names
}

// provide makes the named fixtures, and calls inside with them as named arguments.
func (in *interpreter) provide(names []string, asking []*closure, made []*term.Term, inside func([]*term.Term)) {
	if len(names) == 0 || in.fuel < 0 {
		inside(made)
		return
	}
	in.fixture(names[0], asking, func(value *term.Term) {
		in.provide(names[1:], asking, append(slices.Clip(made), term.New(term.Pair, "", term.Text(names[0]), value)), inside)
	})
}

// fixture makes one fixture. Those that are asking for it are passed over, so one may extend its namesake.
func (in *interpreter) fixture(name string, asking []*closure, inside func(*term.Term)) {
	if value := in.run.values[name]; value != nil {
		inside(in.current(value))
		return
	}
	var found *closure
	for _, sc := range in.fixtureScopes() {
		if c := in.fixturesIn(sc)[name]; found == nil && c != nil && !slices.Contains(asking, c) {
			found = c
		}
	}
	site := in.run.plan.site
	if found == nil || in.run.values == nil || len(asking) > deepestCall {
		in.keep(name, in.read(term.Named(name, term.Bare), site, in.main.scope), inside)
		return
	}
	build := func(param *term.Term) {
		_, params := in.params(found)
		names := in.requested(params)
		in.provide(slices.DeleteFunc(slices.Clone(names), isRequest), append(slices.Clip(asking), found), nil, func(args []*term.Term) {
			if slices.ContainsFunc(names, isRequest) {
				args = append(args, term.New(term.Pair, "", term.Text("request"), handle{kind: "Request", value: param}.term()))
			}
			in.runFixture(found, args, func(value *term.Term) { in.keep(name, value, inside) })
		})
	}
	params := found.marks.fixture.params
	if given := in.run.params[name]; given != nil || params.Kind == term.Null {
		build(cmp.Or(given, term.Nil))
		return
	}
	in.eachRow(&marks{tables: []table{{rows: params, names: []string{name}}}}, func(r row) {
		values := maps.Clone(in.run.values)
		in.isolate(func() {
			if in.applyMarks(r.marks); in.row.IsZero() {
				in.row = r.site
			}
			build(r.args[0].Kids[1])
			in.noteSkip()
		})
		in.run.values = values
	})
}

func isRequest(name string) bool { return name == "request" }

func (in *interpreter) keep(name string, value *term.Term, inside func(*term.Term)) {
	if in.run.values != nil {
		in.run.values[name] = value
	}
	inside(value)
}

func (in *interpreter) runFixture(c *closure, args []*term.Term, inside func(*term.Term)) {
	if c.class != nil {
		c = &closure{c.declared, in.run.self}
	}
	// A test's failure is not thrown into its fixtures, so its checks are kept out of their sight.
	var made []*fact.Check
	first := len(in.out.Checks)
	in.around(c, &invocation{args: args, scope: in.main.scope}, func(value *term.Term) {
		start, try := len(in.out.Checks), in.try
		in.try = nil
		inside(settle(value))
		first, made = start, append(made, in.out.Checks[start:]...)
		in.try, in.out.Checks = try, in.out.Checks[:start]
	})
	if in.marksOf(c).once {
		restrictToLastTest(in.out.Checks[first:], c.site())
	}
	in.out.Checks = slices.Insert(in.out.Checks, first, made...)
}
