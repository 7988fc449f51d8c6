package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// mostGuards bounds the conditions that early exits leave behind.
const mostGuards = 48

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

func (in *interpreter) assume(condition *term.Term, site fact.Site, reach fact.Reach) {
	if holds, known := condition.Truth(); known && holds || reach != fact.Branch && len(in.guards) >= mostGuards {
		return
	}
	in.fuel -= len(in.guards) / 2
	in.guards = append(slices.Clip(in.guards), fact.Guard{Condition: condition.Uncoerced(), Site: site, Reach: reach})
}

// dropGuards removes conditions that were added since there were base of them.
func (in *interpreter) dropGuards(base int, ends func(fact.Guard) bool) {
	if base < len(in.guards) && slices.ContainsFunc(in.guards[base:], ends) {
		in.guards = append(in.guards[:base:base], slices.DeleteFunc(slices.Clone(in.guards[base:]), ends)...)
	}
}

// speculate runs a branch under a condition, and takes back what it wrote.
func (in *interpreter) speculate(condition *term.Term, site fact.Site, body func() *term.Term) outcome {
	if body == nil {
		return outcome{value: term.Nil}
	}
	saved, mark := in.state, len(in.journal)
	in.assume(condition, site, fact.Branch)
	base := len(in.guards)
	in.failed = false
	o := outcome{value: body()}
	o.flow, o.failed, o.guards, o.writes = in.flow, in.failed, in.guards[min(base, len(in.guards)):], in.undo(mark)
	if saved.skipped.IsZero() {
		o.skipped = in.skipped
	}
	if !o.failed {
		saved.trace = in.trace
	}
	in.state = saved
	return o
}

// fork runs both sides of a condition and joins what they did.
func (in *interpreter) fork(condition *term.Term, site fact.Site, then, otherwise func() *term.Term) *term.Term {
	if holds, known := condition.Truth(); known {
		if !holds {
			then = otherwise
		}
		if then == nil {
			return term.Nil
		}
		return then()
	}
	last := in.last
	yes := in.speculate(condition, site, then)
	no := in.speculate(term.Not(condition), site, otherwise)
	if yes.failed || no.failed {
		in.last = last
	}
	return in.join(condition, site, yes, no)
}

func (in *interpreter) join(condition *term.Term, site fact.Site, yes, no outcome) *term.Term {
	// Whatever follows a failure, the test has failed, so only the other side matters.
	switch {
	case yes.failed:
		in.failed = in.failed || no.failed
		return in.adopt(no)
	case no.failed:
		return in.adopt(yes)
	}
	in.mergeWrites(condition, yes.writes, no.writes)
	in.flow = min(yes.flow, no.flow)
	if !yes.skipped.IsZero() && !no.skipped.IsZero() {
		in.skipped = yes.skipped
	}
	for _, side := range []struct {
		avoided     *term.Term
		this, other outcome
	}{{term.Not(condition), yes, no}, {condition, no, yes}} {
		// An error that leaves a callback is heard, or not, just as a failed check in it would be.
		isHeard := in.inCallback && !in.results && side.this.flow == thrown && side.this.skipped.IsZero()
		if side.this.exit() > side.other.exit() && !isHeard {
			in.assume(side.avoided, site, side.this.exit())
			continue
		}
		for _, g := range side.this.guards {
			in.assume(term.Apply(term.OpOr, side.avoided, g.Condition), g.Site, g.Reach)
		}
	}
	return chosen(condition, yes.value, no.value)
}

func (in *interpreter) adopt(o outcome) *term.Term {
	for _, w := range o.writes {
		in.write(w.cell, w.value)
	}
	for _, g := range o.guards {
		in.assume(g.Condition, g.Site, g.Reach)
	}
	if in.flow = o.flow; !o.skipped.IsZero() {
		in.skipped = o.skipped
	}
	return o.value
}

func (in *interpreter) mergeWrites(condition *term.Term, yes, no []change) {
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
		in.write(w.cell, merged(condition, w.value, value))
	}
	for _, w := range no {
		if _, only := other[w.cell]; only {
			in.write(w.cell, merged(condition, w.cell.value, w.value))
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

// blurred is the value of a variable after code that may have run any number of times.
func blurred(before, after *term.Term, blur func(before, after *term.Term) *term.Term) *term.Term {
	if before == nil || after.Hash == before.Hash && after.IsContainer() {
		return after
	}
	if grown := extended(before, after, func(item *term.Term) *term.Term { return blur(nil, item) }); grown != nil {
		return grown
	}
	if sameObject(before, after) {
		return fieldwise(before, after, func(b, a *term.Term) *term.Term { return blurred(b, a, blur) }).Opened()
	}
	return blur(before, after)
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
