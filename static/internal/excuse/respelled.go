package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// respelled equates the spellings of one value that linters and newer versions of a language exchange.
// Each is the same for the standard types, which the test does not show.
var respelled = excuse{name: "respelled", terms: func(c comparison, now, then *term.Term) bool {
	a, b := c.plainer(now), c.plainer(then)
	switch {
	case isGuardedRead(then) && !now.Is(term.OpAnd):
		return c.same(now, then.Kids[1])
	case then.Is(term.OpFallback) && !now.Is(term.OpFallback) && !c.inInput:
		// What had a default must now be there.
		return c.same(now, then.Kids[0])
	case now.Callee() == "get" && a != now && then.Kind != term.Call && c.acceptsNil():
		return false
	case a != now || b != then:
		return c.same(a, b)
	case listed(now) != nil && listed(then) != nil:
		return c.same(listed(now), listed(then))
	}
	return c.spells(now, then) || c.spells(then, now)
}}

// plainer restates x.get(k), a sum of lists, the length of data that is written out, and a file that is
// opened as UTF-8. It returns any other term.
func (c comparison) plainer(t *term.Term) *term.Term {
	switch {
	case t.Kind == term.Call && slices.ContainsFunc(t.Kids, asksForUTF8) && c.Table().Has("text-files", t.Callee()):
		return term.New(term.Call, t.Text, lists.Without(t.Kids, asksForUTF8)...)
	case t.Callee() == "get" && len(t.Kids) == 2 && t.Owner() != nil:
		return term.IndexOf(t.Owner(), t.Kids[1])
	case t.Is(term.OpLen) && t.Kids[0].Sized() && len(t.Kids[0].Kids) > 0:
		return term.Int(len(t.Kids[0].Kids))
	case t.Is("+") && len(t.Kids) == 2 && c.Spend(1):
		if a, b := c.plainer(t.Kids[0]), c.plainer(t.Kids[1]); a.Kind == term.List && a.Text == "" || b.Kind == term.List && b.Text == "" {
			return term.New(term.List, "", slices.Concat(itemsOf(a), itemsOf(b))...)
		}
	}
	return t
}

func asksForUTF8(argument *term.Term) bool {
	return argument.Kind == term.Pair && argument.Kids[0].Text == "encoding" && argument.Kids[1].Kind == term.String &&
		strings.EqualFold(strings.ReplaceAll(argument.Kids[1].Text, "-", ""), "utf8")
}

// isGuardedRead recognises a && a.b, the long way to write a?.b.
func isGuardedRead(t *term.Term) bool {
	if !t.Is(term.OpAnd) || len(t.Kids) != 2 {
		return false
	}
	owner, read := t.Kids[0], t.Kids[1]
	return term.Same(read.Owner(), owner) || owner.Kind == term.Name && read.Path == owner.Path+"."+read.Text
}

func itemsOf(t *term.Term) []*term.Term {
	if t.Kind == term.List {
		return t.Kids
	}
	return []*term.Term{term.New(term.Op, term.OpSpread, t)}
}

// acceptsNil reports whether the new check passes for a key that is missing, which was an error.
func (c comparison) acceptsNil() bool {
	a := fact.AtomOf(c.New.Claim)
	return !c.Typed() && (a.Verb == term.Truthy && a.Not || match.IsEquality(a) && a.Not != (a.Expected.Kind == term.Null))
}

// spells reports whether one term is the long way to write another.
func (c comparison) spells(long, short *term.Term) bool {
	switch long.Kind {
	case term.String:
		// PHP's ::class gives the full name.
		return short.Kind == term.Name && strings.HasSuffix(long.Text, `\`+short.Text)
	case term.Record:
		// Java's anonymous class for a lambda, and the zero value of a generic helper's type.
		if long.Text == "" && long.Has(term.Local) && short.Kind == term.Func {
			return len(long.Kids) == 0 || len(long.Kids) == 1 && isMethodAnswer(long.Kids[0]) && len(short.Kids) > 0 && term.Same(short.Kids[len(short.Kids)-1], long.Kids[0].Kids[1])
		}
		return short.Kind == term.Record && len(short.Text) == 1 && len(short.Kids) == 0 && !slices.ContainsFunc(long.Kids, isSet)
	}
	return c.onlyCalls(long, short)
}

func isSet(field *term.Term) bool { return field.Kind != term.Pair || !field.Kids[1].IsZero() }

// onlyCalls reports whether a closure hands its arguments to a function, in order, and does nothing
// else. The function may be a method of the first of them.
func (c comparison) onlyCalls(closure, function *term.Term) bool {
	if closure.Kind != term.Func || function.Kind == term.Func || closure.Text != "" || len(closure.Kids) != 1 || closure.Kids[0].Kind != term.Call {
		return false
	}
	call := closure.Kids[0]
	args, isCallee := call.Kids[1:], term.Same(call.Kids[0], function)
	if owner := call.Owner(); owner != nil && owner.Is(term.OpArgument) {
		args, isCallee = append([]*term.Term{owner}, args...), c.Typed() && function.Kind == term.Name && function.Text == call.Callee()
	}
	for i, arg := range args {
		if !term.Same(arg, term.New(term.Op, term.OpArgument, term.Int(i))) {
			return false
		}
	}
	return isCallee
}

// listed returns xs for list(xs) and for [x for x in xs], and otherwise nil.
func listed(t *term.Term) *term.Term {
	if items := t.Listed(); items != nil {
		return items
	}
	if t.Kind != term.List || t.Text != "" || len(t.Kids) != 1 {
		return nil
	}
	t = t.Kids[0]
	for _, operator := range []string{term.OpSpread, term.OpMany, term.OpEach} {
		if !t.Is(operator) {
			return nil
		}
		t = t.Kids[0]
	}
	return t
}
