package interpret

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// mostGuards bounds the conditions that early exits leave behind.
const mostGuards = 48

// explorer follows each path through branches and loops, and joins what they did.
type explorer struct {
	recorder
	memory
	frame *frame
}

// outcome is what a branch would do if it were taken.
type outcome struct {
	value   *term.Term
	writes  []change
	flow    flow
	failed  bool
	skipped fact.Site
	// guards are the conditions that its own early exits leave on what follows.
	guards []fact.Guard
}

// exit says how much the branch leaves out by the way it ends.
func (o outcome) exit() fact.Reach {
	switch {
	case !o.skipped.IsZero():
		return fact.Test
	case o.flow >= returned:
		return fact.Function
	case o.flow == broke:
		return fact.Loop
	case o.flow == continued:
		return fact.Turn
	}
	return fact.Branch
}

func (rec *recorder) assume(condition *term.Term, site fact.Site, reach fact.Reach) {
	if holds, known := condition.Truth(); known && holds || reach != fact.Branch && len(rec.guards) >= mostGuards {
		return
	}
	rec.fuel -= len(rec.guards) / 2
	rec.guards = append(slices.Clip(rec.guards), fact.Guard{Condition: condition.Uncoerced(), Site: site, Reach: reach})
}

// dropGuards removes conditions that were added since there were base of them.
func (rec *recorder) dropGuards(base int, ends func(fact.Guard) bool) {
	if base < len(rec.guards) && slices.ContainsFunc(rec.guards[base:], ends) {
		rec.guards = append(rec.guards[:base:base], lists.Without(rec.guards[base:], ends)...)
	}
}

// speculate runs a branch under a condition, and takes back what it wrote.
func (ex *explorer) speculate(condition *term.Term, site fact.Site, body func() *term.Term) outcome {
	if body == nil {
		return outcome{value: term.Nil}
	}
	saved, mark := ex.state, len(ex.journal)
	ex.assume(condition, site, fact.Branch)
	base := len(ex.guards)
	ex.failed = false
	o := outcome{value: body()}
	o.flow, o.failed, o.guards, o.writes = ex.flow, ex.failed, ex.guards[min(base, len(ex.guards)):], ex.undo(mark)
	if saved.skipped.IsZero() {
		o.skipped = ex.skipped
	}
	if !o.failed {
		saved.trace = ex.trace
	}
	ex.state = saved
	return o
}

// fork runs both sides of a condition and joins what they did.
func (ex *explorer) fork(condition *term.Term, site fact.Site, then, otherwise func() *term.Term) *term.Term {
	if holds, known := condition.Truth(); known {
		if !holds {
			then = otherwise
		}
		if then == nil {
			return term.Nil
		}
		return then()
	}
	last := ex.last
	yes := ex.speculate(condition, site, then)
	no := ex.speculate(term.Not(condition), site, otherwise)
	if yes.failed || no.failed {
		ex.last = last
	}
	return ex.join(condition, site, yes, no)
}

func (ex *explorer) join(condition *term.Term, site fact.Site, yes, no outcome) *term.Term {
	// Whatever follows a failure, the test has failed, so only the other side matters.
	switch {
	case yes.failed:
		ex.failed = ex.failed || no.failed
		return ex.adopt(no)
	case no.failed:
		return ex.adopt(yes)
	}
	ex.mergeWrites(condition, yes.writes, no.writes)
	ex.flow = min(yes.flow, no.flow)
	if !yes.skipped.IsZero() && !no.skipped.IsZero() {
		ex.skipped = yes.skipped
	}
	for _, side := range []struct {
		avoided     *term.Term
		this, other outcome
	}{{term.Not(condition), yes, no}, {condition, no, yes}} {
		// An error that leaves a callback is noticed, or not, just as a failed check in it would be.
		isNoticed := ex.inCallback && !ex.results && side.this.flow == thrown && side.this.skipped.IsZero()
		if side.this.exit() > side.other.exit() && !isNoticed {
			ex.assume(side.avoided, site, side.this.exit())
			continue
		}
		for _, g := range side.this.guards {
			ex.assume(term.Apply(term.OpOr, side.avoided, g.Condition), g.Site, g.Reach)
		}
	}
	return chosen(condition, yes.value, no.value)
}

func (ex *explorer) adopt(o outcome) *term.Term {
	for _, w := range o.writes {
		ex.write(w.cell, w.value)
	}
	for _, g := range o.guards {
		ex.assume(g.Condition, g.Site, g.Reach)
	}
	if ex.flow = o.flow; !o.skipped.IsZero() {
		ex.skipped = o.skipped
	}
	return o.value
}

func (mem *memory) mergeWrites(condition *term.Term, yes, no []change) {
	if len(yes)+len(no) == 0 {
		return
	}
	other := make(map[*cell]*term.Term, len(no))
	for _, w := range no {
		other[w.cell] = w.value
	}
	for _, w := range yes {
		value, both := other[w.cell]
		if !both {
			value = w.cell.value
		}
		delete(other, w.cell)
		mem.write(w.cell, merged(condition, w.value, value))
	}
	for _, w := range no {
		if _, only := other[w.cell]; only {
			mem.write(w.cell, merged(condition, w.cell.value, w.value))
		}
	}
}

// merged is the value of a variable after a branch. A collection that only grew stays a collection.
func merged(condition, yes, no *term.Term) *term.Term {
	switch {
	case yes == nil:
		return no
	case no == nil:
		return yes
	case areTwoFunctions(yes, no):
		return chosen(condition, yes, no)
	case yes.Hash == no.Hash && no.Has(term.Open):
		return no
	case yes.Hash == no.Hash:
		return yes
	}
	when := func(c *term.Term) func(*term.Term) *term.Term {
		return func(item *term.Term) *term.Term { return term.New(term.Op, term.OpWhen, c, item) }
	}
	if grown := extended(no, yes, when(condition)); grown != nil {
		return grown
	}
	if grown := extended(yes, no, when(term.Not(condition))); grown != nil {
		return grown
	}
	if sameObject(yes, no) {
		return fieldwise(no, yes, func(before, after *term.Term) *term.Term { return merged(condition, after, before) })
	}
	return term.Apply(term.OpChoice, condition, yes, no)
}

// widened is the value of a variable after code that may have run any number of times.
func widened(before, after *term.Term, widen func(before, after *term.Term) *term.Term) *term.Term {
	if before == nil || after.Hash == before.Hash && after.IsContainer() {
		return after
	}
	if grown := extended(before, after, func(item *term.Term) *term.Term { return widen(nil, item) }); grown != nil {
		return grown
	}
	if sameObject(before, after) {
		return fieldwise(before, after, func(b, a *term.Term) *term.Term { return widened(b, a, widen) }).Opened()
	}
	return widen(before, after)
}

// extended returns a list that is short with more items, each of which may be there any number of times.
func extended(short, long *term.Term, wrap func(*term.Term) *term.Term) *term.Term {
	n := len(short.Kids)
	if long.Kind != term.List || short.Kind != term.List && short.Kind != term.Null || len(long.Kids) <= n || !slices.EqualFunc(short.Kids, long.Kids[:n], term.Same) {
		return nil
	}
	kids := slices.Clone(long.Kids)
	for i, item := range kids[n:] {
		if item.Is(term.OpSpread) {
			item = eachOf(item.Kids[0])
		}
		kids[n+i] = term.New(term.Op, term.OpSpread, term.New(term.Op, term.OpMany, wrap(item)))
	}
	return long.WithKids(kids)
}

func sameObject(a, b *term.Term) bool {
	return a.Object != 0 && a.Object == b.Object && a.Kind == b.Kind && (a.Kind == term.Map || a.Kind == term.Record)
}

// fieldwise combines the entries in which two states of an object differ.
func fieldwise(before, after *term.Term, combine func(before, after *term.Term) *term.Term) *term.Term {
	if len(after.Kids) < len(before.Kids) {
		return fieldwise(after, before, func(a, b *term.Term) *term.Term { return combine(b, a) })
	}
	kids := slices.Clone(after.Kids)
	for i, kid := range kids {
		if kid.Kind != term.Pair || i < len(before.Kids) && before.Kids[i] == kid {
			continue
		}
		old := before.Lookup(kid.Kids[0])
		if old == nil {
			old = term.Nil
		}
		kids[i] = term.New(term.Pair, "", kid.Kids[0], combine(old, kid.Kids[1]))
	}
	return after.WithKids(kids)
}
