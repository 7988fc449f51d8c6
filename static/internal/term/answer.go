package term

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/lists"
)

// A fake is an input too. What it does is hard to compare, but for the values that it writes out.

// Answered ends the key under which a fake's Record holds the answer of one of its methods.
const Answered = "()"

// IsAnswer reports whether a function's result is a number or text, or data, that is written out.
func (t *Term) IsAnswer() bool {
	return t.Has(Literal) && !t.Has(Local) && (t.Kind == Number || t.Kind == String || len(t.Kids) > 0)
}

// IsReply reports whether a step hands only literals to a callback's own argument, as w.WriteHeader(500) does.
func (t *Term) IsReply() bool {
	return t.Kind == Call && len(t.Kids) > 1 && t.Owner() != nil && t.Owner().Is(OpArgument) && lists.All(t.Kids[1:], func(arg *Term) bool { return arg.Has(Literal) })
}

// IsError reports whether a term is, by its name, a class of errors, a new error or a well-known one.
func (t *Term) IsError() bool {
	if t.Kind == Call {
		t = t.Kids[0]
	}
	name := t.Text
	return (t.Kind == Name || t.Kind == Record) && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception") || t.Path == "errors.New" ||
		t.Path == "io.EOF" || t.Path == "context.Canceled" || t.Path == "context.DeadlineExceeded" ||
		len(name) > 3 && strings.HasPrefix(name, "Err") && unicode.IsUpper(rune(name[3])))
}

// IsRaisable is a laxer [Term.IsError], for a value that is either raised or called: any class or new object
// counts, and so does a list that holds one.
func (t *Term) IsRaisable() bool {
	if t.Kind == List {
		return slices.ContainsFunc(t.Kids, (*Term).IsError)
	}
	name := cmp.Or(t.Callee(), t.Text)
	return t.IsError() || (t.Kind == Name || t.Kind == Call) && strings.IndexFunc(name, unicode.IsUpper) == 0 && name != strings.ToUpper(name)
}

// IsFailure reports whether an answer that [Term.WrittenAnswer] gave raises an error, or returns one.
func (t *Term) IsFailure() bool { return t != nil && (t.Is(OpRaise) || t.Is(opError)) }

const opError = "error"

// failure names an error by its class, where that is known, and leaves out its message.
func failure(operator string, err *Term) *Term {
	switch {
	case !err.IsError():
		return New(Op, operator)
	case err.Kind == Call:
		return New(Op, operator, err.Kids[0])
	}
	return New(Op, operator, err)
}

// WrittenAnswer returns the data or the error that a value, a function or a mock gives, or nil unless that is written out.
func (t *Term) WrittenAnswer() *Term {
	last := len(t.Kids) - 1
	switch {
	case t == Nil || t.Kind == Null && t.Text != "":
		// The value was left out.
	case t.Has(Literal), t.IsFailure() && (last < 0 || t.Kids[0].Kind == Name):
		return t
	case t.Is(OpRaise):
		return failure(OpRaise, t.Kids[0])
	case t.Kind == Call && t.Kids[0].Path == "Promise.reject":
		return failure(OpRaise, t.Kids[last])
	case t.IsError():
		return failure(opError, t)
	case last >= 0 && (t.Kind == Func || t.Kind == List && t.Kids[last].IsError()):
		return t.Kids[last].WrittenAnswer()
	case t.Kind == Op && t.Has(Double):
		for _, kid := range slices.Backward(t.Kids) {
			if answer := kid.WrittenAnswer(); answer != nil {
				return answer
			}
		}
	}
	return nil
}
