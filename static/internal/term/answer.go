package term

import "slices"

// A fake is an input too. What it does is hard to compare, but for the values that it writes out.

// Answered ends the key under which a fake's Record holds the answer of one of its methods.
const Answered = "()"

// IsAnswer reports whether a function's result is a number or text, or data, that is written out.
func (t *Term) IsAnswer() bool {
	return t.Has(Literal) && !t.Has(Local) && (t.Kind == Number || t.Kind == String || len(t.Kids) > 0)
}

// IsReply reports whether a step hands only literals to a callback's own argument, as w.WriteHeader(500) does.
func (t *Term) IsReply() bool {
	return t.Kind == Call && len(t.Kids) > 1 && t.Owner() != nil && t.Owner().Is(OpArgument) && !slices.ContainsFunc(t.Kids[1:], func(arg *Term) bool { return !arg.Has(Literal) })
}
