package excuse

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/term"
)

// signature follows a function that takes one more argument or gives one more result wherever the
// file calls it, and lets an argument be passed by name or by position.
var signature = excuse{name: "signature", terms: func(c comparison, now, then *term.Term) bool {
	switch {
	case now.Kind == term.Call && then.Kind == term.Call:
		return len(now.Kids) == len(then.Kids)+1 && !c.isBuiltin(now.Kids[0]) && c.sameCallee(now, then) && c.sameArguments(now, then) && c.gainedArgument(now, then)
	case now.Kind == term.Pair && then.Kind == term.Pair:
		return c.replaces(now.Kids[0].Text, then.Kids[0].Text, false) && c.same(now.Kids[1], then.Kids[1])
	case now.Kind == term.Pair:
		return c.same(now.Kids[1], then)
	case then.Kind == term.Pair:
		return c.same(now, then.Kids[1])
	case now.Is(term.OpParameter) && then.Is(term.OpParameter):
		// A helper that is compared with itself may take its parameters in another order.
		return true
	}
	return now.Is(term.OpResult) != then.Is(term.OpResult) && c.Typed() && c.gainedResult(now, then)
}}

// gainedArgument reports whether a function is given one more argument wherever it is called.
func (c comparison) gainedArgument(now, then *term.Term) bool {
	if c.vocabularyOf(c.newFile()).arities[arity{now.Callee(), len(then.Kids)}] && !c.vocabularyOf(c.oldFile()).arities[arity{then.Callee(), len(then.Kids) - 1}] {
		// A file that follows the code one call at a time has calls of both lengths.
		return c.code.RequiresMore(c.newFile(), now.Callee())
	}
	added := addedArgument(now, then)
	if added == nil {
		return true
	}
	if signatures := c.code.Signatures(c.newFile(), now.Callee()); len(signatures) > 0 {
		return !isNeedless(added, len(then.Kids)-1, signatures)
	}
	if c.Table().Has("tunable", now.Callee()) || c.isInMatcher(now) {
		return isHarmless(added)
	}
	if added.Kind != term.Pair {
		return true
	}
	// An option that the code has had all along changes what is tested.
	existed, _ := c.code.Declares(c.oldFile(), added.Kids[0].Text)
	return !existed || !c.code.IsUnchanged()
}

// isInMatcher reports whether a library's call is part of what a check expects. Its new argument is an option of the comparison.
func (c comparison) isInMatcher(call *term.Term) bool {
	return fact.AtomOf(c.New.Claim).Expected.HasPart(call) && c.code.Ownership(c.newFile(), call.Callee()) == project.Library
}

// addedArgument returns the named or last argument that a call has gained. It is nil if the others moved to make room.
func addedArgument(now, then *term.Term) *term.Term {
	for _, arg := range now.Kids[1:] {
		if arg.Kind == term.Pair && then.Lookup(arg.Kids[0]) == nil {
			return arg
		}
	}
	if last := len(now.Kids) - 1; slices.EqualFunc(now.Kids[1:last], then.Kids[1:], term.Same) {
		return now.Kids[last]
	}
	return nil
}

// isNeedless reports whether a call of count arguments has gained one, other than the default, though the function would still take it without.
func isNeedless(added *term.Term, count int, classes [][]project.Signature) (needless bool) {
	for _, overloads := range classes {
		if !slices.ContainsFunc(overloads, func(s project.Signature) bool { return s.Takes(count + 1) }) {
			continue
		}
		if needless = slices.ContainsFunc(overloads, func(s project.Signature) bool { return s.Takes(count) && !s.SpellsDefault(added, count) }); !needless {
			return false
		}
	}
	return needless
}

// isHarmless reports whether an option only gives a message or a name, sets a time limit, or asks for an exact match.
func isHarmless(option *term.Term) bool {
	switch option.Kind {
	case term.Pair:
		key, value := option.Kids[0].Text, option.Kids[1]
		return key == "timeout" || key == "exact" && term.Same(value, term.True) || value.Kind == term.String
	case term.Map:
		return lists.All(option.Kids, isHarmless)
	}
	return option.Kind == term.String
}

// gainedResult reports whether one term is a call and the other its last result: the function returns more, or less.
func (c comparison) gainedResult(now, then *term.Term) bool {
	if now.Is(term.OpResult) {
		return then.Kind == term.Call && c.same(now.Kids[0], then) && c.resultsChanged(then)
	}
	return now.Kind == term.Call && c.same(now, then.Kids[0]) && c.resultsChanged(now)
}

// resultsChanged reports whether only one side reads several results from a call.
func (c comparison) resultsChanged(call *term.Term) bool {
	return c.vocabularyOf(c.oldFile()).multiValued[call.Callee()] != c.vocabularyOf(c.newFile()).multiValued[call.Callee()]
}
