package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/term"
)

// answersAlike reports whether a callback that makes checks gives no other reply or answer than an old one did.
func (r *reasoner) answersAlike(now, then *term.Term) bool {
	has := func(steps []*term.Term, step *term.Term) bool {
		return slices.ContainsFunc(steps, func(other *term.Term) bool { return term.Same(other, step) })
	}
	r.steps -= len(then.Kids)
	for _, reply := range then.Kids {
		if r.steps < 0 || reply.IsReply() && !has(now.Kids, reply) && slices.ContainsFunc(now.Kids, func(other *term.Term) bool {
			return term.Same(other.Owner(), reply.Owner()) && other.Callee() == reply.Callee() && !has(then.Kids, other)
		}) {
			return false
		}
	}
	result, was := now.Kids[len(now.Kids)-1], then.Kids[len(then.Kids)-1]
	if then.Text == term.Checking && (result.Kind == term.Call || was.Kind == term.Call) {
		return r.same(result, was)
	}
	return !r.contradicts(result, was)
}

// contradicts reports whether two functions each give an answer that is written out, and these differ, or whether one raises an error in place of that.
func (r *reasoner) contradicts(now, then *term.Term) bool {
	isPlain := func(t *term.Term) bool { return t.IsAnswer() || t.Is(term.OpRaise) }
	return isPlain(now) && isPlain(then) && (!now.Is(term.OpRaise) || !then.Is(term.OpRaise)) && !r.same(now, then)
}

// isPlaceholder recognises the error of a method that has not been written.
func isPlaceholder(answer *term.Term) bool {
	words := strings.ToLower(answer.String())
	return answer.Is(term.OpRaise) && slices.ContainsFunc([]string{"implement", "unsupported", "todo"}, func(word string) bool { return strings.Contains(words, word) })
}

func isMethodAnswer(field *term.Term) bool {
	return field.Kind == term.Pair && strings.HasSuffix(field.Kids[0].Text, term.Answered)
}

// methodsAgree reports whether no method that two fakes share has another answer. One may have been filled in for new checks.
func (r *reasoner) methodsAgree(now, then *term.Term) bool {
	return r.next.Explicit > r.old.Explicit || !slices.ContainsFunc(then.Kids, func(field *term.Term) bool {
		return isMethodAnswer(field) && !isPlaceholder(field.Kids[1]) && now.Lookup(field.Kids[0]) != nil && r.contradicts(now.Lookup(field.Kids[0]), field.Kids[1])
	})
}

// isLonghand reports whether an object is the long way to write a function, as in Java.
func (r *reasoner) isLonghand(object, function *term.Term) bool {
	if function.Kind != term.Func || object.Kind != term.Record || object.Text != "" || !object.Has(term.Local) {
		return false
	}
	return len(object.Kids) == 0 ||
		len(object.Kids) == 1 && isMethodAnswer(object.Kids[0]) && (len(function.Kids) == 0 || !r.contradicts(function.Kids[len(function.Kids)-1], object.Kids[0].Kids[1]))
}
