package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// longestSpan is the longest run of integers that is counted through one by one.
const longestSpan = 24

func span(from, to *term.Term) *term.Term {
	first, okFirst := from.Int()
	end, okEnd := to.Int()
	switch {
	case okFirst && okEnd && (end <= first || uint(end-first) <= longestSpan):
		var items []*term.Term
		for i := first; i < end; i++ {
			items = append(items, term.Int(i))
		}
		return term.New(term.List, "", items...)
	case okFirst && first == 0 && to.Is(term.OpLen):
		if all := to.Kids[0]; all.Kind != term.List {
			return many(term.New(term.Op, term.OpKey, all))
		}
	}
	return term.New(term.Op, term.OpRange, from, to)
}

// many is a list of any number of items that one term stands for.
func many(item *term.Term) *term.Term {
	return term.New(term.List, "", term.New(term.Op, term.OpSpread, term.New(term.Op, term.OpMany, item)))
}

// eachOf stands for every item of a collection.
func eachOf(collection *term.Term) *term.Term {
	if collection.Is(term.OpMany) {
		return collection.Kids[0]
	}
	return term.New(term.Op, term.OpEach, collection)
}

// turn is one pass of a loop.
type turn struct {
	key, item *term.Term
	site      fact.Site
	// repeats is set if the pass stands for any number of them.
	repeats bool
}

// turnsOf lists the passes of a loop over a collection.
func (ex *explorer) turnsOf(collection *term.Term) []turn {
	collection = ex.rowsIn(settle(collection))
	known := collection.Kind == term.List || collection.Kind == term.Map || collection.Kind == term.Null
	size := len(collection.Kids)
	if !known || collection.Has(term.Open) && size == 0 || ex.turns > 1 && ex.turns*size > ex.detail.turns {
		return []turn{{key: term.New(term.Op, term.OpKey, collection), item: eachOf(collection), repeats: true}}
	}
	ex.fuel -= size
	written, _ := collection.Ref.(fact.Origin)
	turns := make([]turn, 0, size)
	for i, item := range collection.Kids {
		if item.Is(term.OpSpread) {
			turns = append(turns, ex.turnsOf(item.Kids[0])...)
			continue
		}
		t := turn{key: term.Int(len(turns)), item: item}
		if item.Kind == term.Pair {
			t.key, t.item = item.Kids[0], item.Kids[1]
		}
		if t.item = ex.current(t.item); collection.Has(term.Open) {
			t.item = t.item.Opened()
		}
		if written.Node != nil && len(written.Node.List) == size {
			t.site = fact.Site{File: written.File, Node: written.Node.List[i]}
		}
		turns = append(turns, t)
	}
	return turns
}

// iterate runs body for each item of a collection.
func (ex *explorer) iterate(collection *term.Term, site fact.Site, body func(key, item *term.Term)) {
	turns := ex.turnsOf(collection)
	base, outer, row := len(ex.guards), ex.turns, ex.row
	ex.turns = max(outer, 1) * len(turns)
	for _, t := range turns {
		if ex.row = row; !t.site.IsZero() && row.IsZero() {
			ex.row = t.site
		}
		if !t.site.IsZero() && ex.frame.helpers <= 1 {
			ex.beginRow(outer)
		}
		if t.repeats {
			ex.repeat(site, func() { ex.filtered(t.item, site, func(item *term.Term) { body(t.key, item) }) })
		} else {
			ex.pass(func() { body(t.key, t.item) })
		}
		if ex.flow != onward || ex.fuel < 0 {
			break
		}
	}
	ex.turns, ex.row = outer, row
	ex.endLoop(base)
}

// filtered runs body for an item under the conditions on which it is in its list.
func (ex *explorer) filtered(item *term.Term, site fact.Site, body func(*term.Term)) {
	if !item.Is(term.OpWhen) {
		body(item)
		return
	}
	ex.fork(item.Kids[0], site, func() *term.Term { ex.filtered(item.Kids[1], site, body); return term.Nil }, nil)
}

// pass runs one turn. A turn that makes checks is a case of its own, and sets nothing up for the next.
func (rec *recorder) pass(body func()) {
	base, trace, checks := len(rec.guards), rec.trace, rec.run.explicit
	body()
	rec.dropGuards(base, func(g fact.Guard) bool { return g.Reach == fact.Turn })
	if rec.flow == continued {
		rec.flow = onward
	}
	if rec.run.explicit > checks {
		rec.trace = trace
	}
}

func (rec *recorder) endLoop(base int) {
	rec.dropGuards(base, func(g fact.Guard) bool { return g.Reach == fact.Loop })
	if rec.flow == broke {
		rec.flow = onward
	}
}

// repeat runs body once for any number of turns.
func (ex *explorer) repeat(site fact.Site, body func()) {
	first, returns := len(ex.out.Checks), len(ex.frame.returns)
	o := ex.speculate(term.True, site, func() *term.Term { ex.pass(body); return term.Nil })
	for _, w := range o.writes {
		if w.cell.value == nil && !w.value.IsContainer() && w.value.Varies() {
			// A variable that outlives its loop holds only what the last turn gave it.
			w.value = term.New(term.Op, "last", w.value)
		}
		ex.write(w.cell, widened(w.cell.value, w.value, accumulated))
	}
	for _, g := range o.guards {
		if g.Reach > fact.Loop {
			ex.assume(term.Not(term.Some(term.Not(g.Condition))), g.Site, g.Reach)
		}
	}
	for i := returns; i < len(ex.frame.returns); i++ {
		ex.frame.returns[i].when = term.Some(ex.frame.returns[i].when)
	}
	if ex.skipped.IsZero() {
		ex.skipped = o.skipped
	}
	if o.flow == broke || o.flow == returned {
		restrict(ex.out.Checks[first:], term.New(term.Op, "first turn"), site)
	}
}

// accumulated is a variable after a loop. A flag that some turn flips says that there is such a turn.
func accumulated(before, after *term.Term) *term.Term {
	switch {
	case before == nil:
		return after
	case before.Kind == term.Bool && after.IsCondition() && before.IsZero():
		return term.Some(after)
	case before.Kind == term.Bool && after.IsCondition():
		return term.Not(term.Some(term.Not(after)))
	case !before.Has(term.Literal):
		return after
	}
	return term.New(term.Op, "repeated", after)
}

func (in *interpreter) forEach(n *syntax.Node, sc *scope) {
	if in.delegate(n, sc) {
		return
	}
	collection := in.eval(n.Y, sc)
	target, keyTarget := n.X, n.Else
	if collection.Kind == term.Number {
		collection, target, keyTarget = span(term.Int(0), collection), keyTarget, nil
	}
	overKeys := in.functionScope && collection.Kind == term.Map
	in.iterate(in.asAttempts(collection, target, n.Body), at(n, sc), func(key, item *term.Term) {
		inner := sc.child()
		if overKeys {
			item = key
		}
		in.assign(keyTarget, key, true, inner)
		in.assign(target, item, true, inner)
		in.perform(n.Body, inner)
	})
}

// delegate runs a generator that a fixture yields from in the fixture's place, so that its end comes after the test.
func (in *interpreter) delegate(n *syntax.Node, sc *scope) bool {
	if in.frame.onYield == nil || n.X == nil || n.X.Text != syntax.Yielded || n.Y.Kind != syntax.Call || n.Y.X.Kind != syntax.Name {
		return false
	}
	generator, ok := in.lookup(n.Y.X.Text, sc).Ref.(*closure)
	if ok = ok && isGenerator(generator.node); ok {
		in.around(generator, &invocation{args: in.values(n.Y.List, sc), scope: sc}, func(value *term.Term) { in.yield(value) })
	}
	return ok
}

func (in *interpreter) loop(n *syntax.Node, sc *scope) {
	if counter, end := counting(n); counter != nil {
		to := in.eval(end, sc)
		if n.X.Text == "<=" {
			to = term.Apply("+", to, term.Int(1))
		}
		numbers := span(in.eval(counter, sc), to)
		if to.Kind == term.Number && end.Kind != syntax.Number && end.Kind != syntax.Name {
			// The length of a table: every row counts, however many there are.
			numbers = indices(in.eval(counter, sc), to, numbers, &in.fuel)
		}
		in.iterate(in.asAttempts(numbers, counter, n.Body), at(n, sc), func(_, i *term.Term) {
			inner := sc.child()
			in.assign(counter, i, true, inner)
			in.perform(n.Body, inner)
		})
		return
	}
	if holds, known := in.eval(n.X, sc).Truth(); n.X != nil && known && !holds {
		return
	}
	base := len(in.guards)
	in.forget(n, sc)
	in.repeat(at(n, sc), func() {
		in.perform(n.Body, sc)
		if in.flow == onward {
			in.eval(n.Y, sc)
		} else if n.X == nil && in.flow != thrown {
			in.flow = onward
		}
	})
	in.endLoop(base)
}

// asAttempts keeps a loop from being unrolled if it only tries again: its counter is no input, and it may stop early.
func (lang *dialect) asAttempts(numbers *term.Term, counter, body *syntax.Node) *term.Term {
	const fewest = 5
	if numbers.Kind != term.List || numbers.Object != 0 || len(numbers.Kids) < fewest || numbers.Kids[0].Kind != term.Number || !numbers.Has(term.Fixed) {
		return numbers
	}
	isCounter := func(n *syntax.Node) bool {
		return n != nil && counter != nil && n.Kind == syntax.Name && n.Text == counter.Text
	}
	stops, isInput := false, false
	syntax.Walk(body, func(n *syntax.Node) bool {
		stops = stops || n.Kind == syntax.Return || n.Kind == syntax.Break
		if n.Kind == syntax.Call && n.X != nil && lang.table.Has("ignored", n.X.Text) {
			return false
		}
		isInput = isInput || n.Kind == syntax.Func || n.Kind == syntax.Switch || n.Kind == syntax.Try || slices.ContainsFunc(n.List, isCounter) || n.Kind != syntax.Binary && isCounter(n.Y)
		return !isInput
	})
	if !stops || isInput {
		return numbers
	}
	return term.New(term.Op, "attempts", numbers)
}

func indices(from, to, otherwise *term.Term, fuel *int) *term.Term {
	const longestTable = 50_000
	first, okFirst := from.Int()
	end, okEnd := to.Int()
	if !okFirst || !okEnd || first < 0 || end <= first || end-first > longestTable {
		return otherwise
	}
	*fuel -= end - first
	items := make([]*term.Term, end-first)
	for i := range items {
		items[i] = term.Int(first + i)
	}
	return term.New(term.List, "", items...)
}

// forget makes unknown the counters that a loop steps, for they differ from turn to turn.
func (ex *explorer) forget(loop *syntax.Node, sc *scope) {
	syntax.Walk(loop, func(n *syntax.Node) bool {
		ex.fuel--
		if n.Kind == syntax.Assign && n.Text != "" && n.X != nil && n.X.Kind == syntax.Name {
			if c, _ := sc.find(n.X.Text); c != nil && c.value.IsScalar() {
				ex.write(c, term.New(term.Op, "counter", c.value))
			}
		}
		return ex.fuel > 0
	})
}

// counting recognises for (; i < end; i++).
func counting(n *syntax.Node) (counter, end *syntax.Node) {
	test, step := n.X, n.Y
	if test == nil || step == nil || test.Kind != syntax.Binary || test.Text != "<" && test.Text != "<=" || test.X == nil || test.Y == nil || test.X.Kind != syntax.Name {
		return nil, nil
	}
	if step.Kind != syntax.Assign || step.Text != "+" || step.X == nil || step.X.Text != test.X.Text || step.Y == nil || step.Y.Text != "1" {
		return nil, nil
	}
	return test.X, test.Y
}

func (in *interpreter) comprehension(n *syntax.Node, sc *scope) *term.Term {
	inner := sc.child()
	inner.function = true
	result := in.object(term.New(term.List, ""))
	outer := in.frame
	in.frame = in.newFrame()
	in.frame.onYield = func(item *term.Term) *term.Term { return in.push(in.current(result), item) }
	in.eval(n.Body, inner)
	in.frame = outer
	items := in.current(result).Kids
	if n.Text == "map" {
		return in.object(term.New(term.Map, "", items...))
	}
	return in.object(term.New(term.List, n.Text, items...))
}
