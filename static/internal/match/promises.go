package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// isPromised reports whether a test now awaits what it used to check in a callback, of the same call.
func (r *reasoner) isPromised(now, then *term.Term) bool {
	if !r.lost.InCallback {
		return false
	}
	call, value := r.promised(now)
	if call == nil || !r.same(value, then) || resolvesOtherwise(r.by.Case, value) {
		return false
	}
	was := registration(r.lost)
	if was == nil || len(was.Kids) != len(call.Kids) || !slices.EqualFunc(call.Kids[1:len(call.Kids)-1], was.Kids[1:len(was.Kids)-1], term.Same) {
		return false
	}
	listens := func(t *term.Term) bool { return t.Callee() == "on" || t.Callee() == "once" }
	return term.Same(call.Kids[0], was.Kids[0]) || listens(call) && listens(was) && term.Same(receiverOf(call), receiverOf(was))
}

// promised takes apart an awaited promise that only hands a callback to one call. It returns that
// call, or nil, and the value in terms of the callback's arguments.
func (r *reasoner) promised(t *term.Term) (call, value *term.Term) {
	argument := func(i *term.Term) *term.Term { return term.New(term.Op, term.OpArgument, i) }
	if t.Kind == term.Index && t.Kids[0].Is(term.OpAwait) {
		if wait := t.Kids[0].Kids[0]; wait.Kind == term.Call && len(wait.Kids) == 3 && r.table().Has("event-promises", wait.Kids[0].Path) {
			return term.New(term.Call, "", term.MemberOf(wait.Kids[1], "once"), wait.Kids[2], term.Nil), argument(t.Kids[1])
		}
	}
	if !t.Is(term.OpAwait) || t.Kids[0].Callee() != "Promise" || len(t.Kids[0].Kids) != 2 {
		return nil, nil
	}
	if call = onlyCallIn(t.Kids[0].Kids[1]); call == nil {
		return nil, nil
	}
	resolve, callback := argument(term.Int(0)), call.Kids[len(call.Kids)-1]
	if term.Same(callback, resolve) {
		return call, argument(term.Int(0))
	}
	if inner := onlyCallIn(callback); inner != nil && term.Same(inner.Kids[0], resolve) {
		return call, inner.Kids[1]
	}
	return nil, nil
}

// resolvesOtherwise reports whether a test hands anything else to a resolve, as a timer may.
func resolvesOtherwise(c *fact.Case, value *term.Term) bool {
	return slices.ContainsFunc(c.Checks[:min(len(c.Checks), mostTries)], func(check *fact.Check) bool {
		call := fact.AtomOf(check.Claim).Subject
		return call.Kind == term.Call && call.Kids[0].Is(term.OpArgument) && !term.Same(call.Kids[len(call.Kids)-1], value)
	})
}

// onlyCallIn returns the call, with arguments, that is all which a function does, or nil.
func onlyCallIn(function *term.Term) *term.Term {
	did := slices.DeleteFunc(slices.Clone(function.Kids), func(t *term.Term) bool { return t.Kind == term.Null })
	if function.Kind != term.Func || len(did) != 1 || did[0].Kind != term.Call || len(did[0].Kids) < 2 {
		return nil
	}
	return did[0]
}

// registration returns the call that was given the callback in which a check is made, or nil.
func registration(check *fact.Check) *term.Term {
	for _, other := range check.Case.Checks[:min(len(check.Case.Checks), mostTries)] {
		call := fact.AtomOf(other.Claim).Subject
		if other.Implied && call.Kind == term.Call && len(call.Kids) > 1 && call.Kids[len(call.Kids)-1].Text == term.Checking && other.Site.Contains(check.Site) {
			return call
		}
	}
	return nil
}
