package interpret

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/lists"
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
func (rn runner) fixturesIn(sc *scope) map[string]*closure {
	if sc.fixtures != nil {
		return sc.fixtures
	}
	sc.fixtures = map[string]*closure{}
	if sc == sc.module.scope {
		for _, star := range sc.module.stars {
			maps.Copy(sc.fixtures, rn.fixturesIn(star.scope))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sc.vars)) {
		if value := sc.vars[name].value; value != nil {
			if c, ok := value.Ref.(*closure); ok && rn.marksOf(c).fixture != nil {
				sc.fixtures[cmp.Or(c.marks.fixture.name, name)] = c
			}
		}
	}
	return sc.fixtures
}

// fixtureScopes lists where the running test finds its fixtures, nearest first.
func (rn runner) fixtureScopes() []*scope {
	if rn.run.fixtureScopes != nil {
		return rn.run.fixtureScopes
	}
	var scopes []*scope
	if c := rn.run.plan.class; c != nil {
		for _, ancestor := range rn.lineageOf(c) {
			scopes = append(scopes, ancestor.scope)
		}
	}
	scopes = append(scopes, rn.main.scope)
	for _, file := range rn.tree.Conftests(rn.main.File) {
		scopes = append(scopes, rn.load(file).scope)
	}
	for _, sc := range scopes {
		if plugins := sc.value("pytest_plugins"); plugins != nil {
			for _, name := range namesIn(plugins) {
				if plugin := rn.load(rn.tree.Import(sc.module.File, name)); plugin != nil {
					scopes = append(scopes, plugin.scope)
				}
			}
		}
	}
	rn.run.fixtureScopes = scopes
	return scopes
}

// withGenerated returns a test's marks, with the tables that pytest_generate_tests gives it.
func (rn runner) withGenerated(p plan) *marks {
	test, ok := p.body.Ref.(*closure)
	if !rn.fixtures || !ok {
		return p.marks
	}
	m := *p.marks
	rn.apart(func() {
		rn.run.plan = p
		for _, sc := range rn.fixtureScopes() {
			if hook := sc.value("pytest_generate_tests"); hook != nil {
				metafunc := handle{kind: "Metafunc", value: term.New(term.Map, "", rn.fixtureNames(test, nil)...)}
				rn.invoke(hook, &invocation{args: []*term.Term{metafunc.term()}, scope: rn.main.scope})
			}
		}
		m.tables = slices.Concat(m.tables, rn.run.generated)
	})
	return &m
}

// fixtureNames adds, as the keys of Pairs, the names that a function asks for and those that they do.
func (rn runner) fixtureNames(c *closure, names []*term.Term) []*term.Term {
	_, params := rn.params(c)
	for _, name := range rn.requested(params) {
		if entry := term.New(term.Pair, "", term.Text(name), term.True); !slices.ContainsFunc(names, func(t *term.Term) bool { return term.Same(t, entry) }) {
			names = append(names, entry)
			for _, sc := range rn.fixtureScopes() {
				if f := rn.fixturesIn(sc)[name]; f != nil {
					names = rn.fixtureNames(f, names)
				}
			}
		}
	}
	return names
}

// withFixtures calls test with its arguments, inside the fixtures that it needs.
func (rn runner) withFixtures(p plan, r row, test func(args []*term.Term)) {
	c, ok := p.body.Ref.(*closure)
	if !rn.fixtures || !ok {
		test(r.args)
		return
	}
	var args []*term.Term
	for _, mock := range slices.Backward(p.marks.mocks) {
		if mock.Kids[1].Kind == term.Null || mock.Kids[1].Has(term.Double) {
			args = append(args, rn.object(withRef(mock, mock.Ref)))
		}
	}
	positional, named := splitArguments(r.args)
	args = append(args, positional...)
	for _, pair := range named {
		rn.run.values[pair.Kids[0].Text] = pair.Kids[1]
	}
	var needed []string
	for _, sc := range slices.Backward(rn.fixtureScopes()) {
		start := len(needed)
		rn.run.mocks = append(rn.run.mocks, sc.module.mocks...)
		for name, f := range rn.fixturesIn(sc) {
			if f.marks.fixture.automatic {
				needed = append(needed, name)
			}
		}
		slices.Sort(needed[start:])
	}
	_, params := rn.params(c)
	params = params[min(len(args), len(params)):]
	first := len(rn.out.Checks)
	rn.provide(slices.Concat(needed, p.marks.uses), nil, nil, func([]*term.Term) {
		rn.provide(rn.requested(params), nil, nil, func(provided []*term.Term) {
			rn.incidental(first)
			test(slices.Concat(args, provided))
			first = len(rn.out.Checks)
		})
	})
	rn.incidental(first)
}

// requested names the parameters that fixtures and tables fill.
func (rn runner) requested(params []*syntax.Node) []string {
	var names []string
	for _, param := range params {
		if param.X != nil && !param.Has(syntax.Rest|syntax.NamedRest) && (param.Y == nil || rn.run.values[param.X.Text] != nil) {
			names = append(names, param.X.Text)
		}
	}
	return names
}

// provide makes the named fixtures, and calls inside with them as named arguments.
func (rn runner) provide(names []string, asking []*closure, made []*term.Term, inside func([]*term.Term)) {
	if len(names) == 0 || rn.fuel < 0 {
		inside(made)
		return
	}
	rn.fixture(names[0], asking, func(value *term.Term) {
		rn.provide(names[1:], asking, append(slices.Clip(made), term.New(term.Pair, "", rn.text(names[0]), value)), inside)
	})
}

// fixture makes one fixture. Those that are asking for it are passed over, so one may extend another of the same name.
func (rn runner) fixture(name string, asking []*closure, inside func(*term.Term)) {
	if value := rn.run.values[name]; value != nil {
		inside(rn.current(value))
		return
	}
	var found *closure
	for _, sc := range rn.fixtureScopes() {
		if c := rn.fixturesIn(sc)[name]; found == nil && c != nil && !slices.Contains(asking, c) {
			found = c
		}
	}
	site := rn.run.plan.site
	if found == nil || rn.run.values == nil || len(asking) > deepestCall {
		rn.keep(name, rn.read(term.Named(name, term.Bare), site, rn.main.scope), inside)
		return
	}
	build := func(param *term.Term) {
		_, params := rn.params(found)
		names := rn.requested(params)
		rn.provide(lists.Without(names, isRequest), append(slices.Clip(asking), found), nil, func(args []*term.Term) {
			if slices.ContainsFunc(names, isRequest) {
				args = append(args, term.New(term.Pair, "", term.Text("request"), handle{kind: "Request", value: param}.term()))
			}
			rn.runFixture(found, args, func(value *term.Term) { rn.keep(name, value, inside) })
		})
	}
	params := found.marks.fixture.params
	if given := rn.run.params[name]; given != nil || params.Kind == term.Null {
		build(cmp.Or(given, term.Nil))
		return
	}
	rn.eachRow(&marks{tables: []table{{rows: params, names: []string{name}}}}, func(r row) {
		values := maps.Clone(rn.run.values)
		rn.isolate(func() {
			if rn.applyMarks(r.marks); rn.row.IsZero() {
				rn.row = r.site
			}
			build(r.args[0].Kids[1])
			rn.noteSkip()
		})
		rn.run.values = values
	})
}

func isRequest(name string) bool { return name == "request" }

func (rn runner) keep(name string, value *term.Term, inside func(*term.Term)) {
	if rn.run.values != nil {
		rn.run.values[name] = value
	}
	inside(value)
}

func (rn runner) runFixture(c *closure, args []*term.Term, inside func(*term.Term)) {
	if c.class != nil {
		c = &closure{c.declared, rn.run.self}
	}
	// A test's failure is not thrown into its fixtures, so its checks are kept out of their sight.
	var made []*fact.Check
	first := len(rn.out.Checks)
	rn.around(c, &invocation{args: args, scope: rn.main.scope}, func(value *term.Term) {
		start, try := len(rn.out.Checks), rn.try
		rn.try = nil
		inside(settle(value))
		first, made = start, append(made, rn.out.Checks[start:]...)
		rn.try, rn.out.Checks = try, rn.out.Checks[:start]
	})
	if rn.marksOf(c).once {
		restrictToLastTest(rn.out.Checks[first:], c.site())
	}
	rn.out.Checks = slices.Insert(rn.out.Checks, first, made...)
}
