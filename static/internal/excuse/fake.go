package excuse

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// fake lets a callback gain checks, which are compared in their own right, if it replies and answers as before.
var fake = excuse{name: "fake", terms: func(c comparison, now, then *term.Term) bool {
	return now.Kind == term.Func && then.Kind == term.Func && now.Text == term.Checking && len(then.Kids) > 0 && c.answersAlike(now, then)
}}

// answersAlike reports whether a callback that makes checks gives no other reply or answer than an old one did.
func (c comparison) answersAlike(now, then *term.Term) bool {
	has := func(steps []*term.Term, step *term.Term) bool {
		return slices.ContainsFunc(steps, func(other *term.Term) bool { return term.Same(other, step) })
	}
	c.Spend(len(then.Kids))
	for _, reply := range then.Kids {
		if !c.Spend(0) || reply.IsReply() && !has(now.Kids, reply) && slices.ContainsFunc(now.Kids, func(other *term.Term) bool {
			return term.Same(other.Owner(), reply.Owner()) && other.Callee() == reply.Callee() && !has(then.Kids, other)
		}) {
			return false
		}
	}
	result, was := now.Kids[len(now.Kids)-1], then.Kids[len(then.Kids)-1]
	if then.Text == term.Checking && (result.Kind == term.Call || was.Kind == term.Call) {
		return c.same(result, was)
	}
	return !c.contradicts(result, was)
}

// contradicts reports whether two functions each give an answer that is written out, and these differ, or whether one raises an error in place of that.
func (c comparison) contradicts(now, then *term.Term) bool {
	isPlain := func(t *term.Term) bool { return t.IsAnswer() || t.Is(term.OpRaise) }
	return isPlain(now) && isPlain(then) && (!now.Is(term.OpRaise) || !then.Is(term.OpRaise)) && !c.same(now, then)
}
