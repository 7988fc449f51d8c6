package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// consumer is the function through which a script's fixture hands its value to the test.
type consumer func(*term.Term)

// runExtended runs a test inside the fixtures of test.extend that it asks for.
func (rn runner) runExtended(provided []*term.Term, body *term.Term, c *invocation) *term.Term {
	names := askedFor(body, len(c.args))
	if len(provided) == 0 || len(names) == 0 {
		return rn.runBody(body, c)
	}
	returned, first := term.Nil, len(rn.out.Checks)
	rn.supply(provided, names, nil, c, func(made []*term.Term) {
		rn.incidental(first)
		returned = rn.runBody(body, c.with(append(slices.Clip(c.args), term.New(term.Map, "", made...))...))
		first = len(rn.out.Checks)
	})
	rn.incidental(first)
	return returned
}

// askedFor lists the names into which a function takes one of its parameters apart.
func askedFor(function *term.Term, position int) (names []string) {
	f, ok := function.Ref.(*closure)
	if !ok || position >= len(f.node.List) || f.node.List[position].X == nil || f.node.List[position].X.Kind != syntax.Map {
		return nil
	}
	for _, entry := range f.node.List[position].X.List {
		if entry.Kind == syntax.Pair && entry.X != nil {
			names = append(names, entry.X.Text)
		}
	}
	return names
}

// supply adds the named fixtures to those that are made, as Pairs, and calls inside with them all.
func (rn runner) supply(provided []*term.Term, names []string, made []*term.Term, c *invocation, inside func([]*term.Term)) {
	if len(names) == 0 || rn.fuel < 0 {
		inside(made)
		return
	}
	name := term.Text(names[0])
	isNamed := func(pair *term.Term) bool { return term.Same(pair.Kids[0], name) }
	next := func(made []*term.Term, value *term.Term) {
		rn.supply(provided, names[1:], append(slices.Clip(made), term.New(term.Pair, "", name, value)), c, inside)
	}
	i := slices.IndexFunc(provided, isNamed)
	switch {
	case slices.ContainsFunc(made, isNamed):
		rn.supply(provided, names[1:], made, c, inside)
	case i < 0:
		// It is one of the runner's own.
		next(made, rn.take(term.Named("Context", 0), name.Text, c.site, c.scope))
	case provided[i].Kids[1].Kind != term.Func:
		next(made, provided[i].Kids[1])
	default:
		fixture := provided[i].Kids[1]
		rn.supply(slices.Delete(slices.Clone(provided), i, i+1), askedFor(fixture, 0), made, c, func(made []*term.Term) {
			rn.useFixture(fixture, made, c, func(value *term.Term) { next(made, value) })
		})
	}
}

// useFixture runs a script's fixture, with inside in the place of its call of use.
func (rn runner) useFixture(fixture *term.Term, made []*term.Term, c *invocation, inside func(*term.Term)) {
	outer, via, depth, isUsed := rn.frame, rn.via, len(rn.active), false
	use := withRef(term.New(term.Func, ""), consumer(func(value *term.Term) {
		if !isUsed {
			own, ownVia, active := rn.frame, rn.via, rn.active
			isUsed, rn.frame, rn.via, rn.active = true, outer, via, slices.Clip(active[:depth])
			inside(value)
			rn.frame, rn.via, rn.active = own, ownVia, active
		}
	}))
	rn.await(rn.invoke(fixture, c.with(term.New(term.Map, "", made...), use)))
}
