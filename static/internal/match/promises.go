package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// isPromised reports whether a test now awaits what it used to check in a callback.
func (r *reasoner) isPromised(now, then *term.Term) bool {
	if !r.fromCallback {
		return false
	}
	if now.Kind == term.Index && now.Kids[0].Is(term.OpAwait) && r.table.Has("event-promises", calleePath(now.Kids[0].Kids[0])) {
		return then.Is(term.OpArgument) && term.Same(now.Kids[1], then.Kids[0])
	}
	if !now.Is(term.OpAwait) || calleePath(now.Kids[0]) != "Promise" {
		return false
	}
	resolve := term.New(term.Op, term.OpArgument, term.Int(0))
	return slices.ContainsFunc(slices.Collect(now.Parts()), func(call *term.Term) bool {
		if call.Kind != term.Call || len(call.Kids) < 2 {
			return false
		}
		last := call.Kids[len(call.Kids)-1]
		// Handed on as the callback, it is given the first argument.
		return term.Same(call.Kids[0], resolve) && r.same(last, then) || term.Same(last, resolve) && term.Same(then, resolve)
	})
}

func calleePath(t *term.Term) string {
	if t.Kind != term.Call {
		return ""
	}
	return t.Kids[0].Path
}
