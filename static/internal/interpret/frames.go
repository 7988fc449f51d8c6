package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// frame is one running call of a closure.
type frame struct {
	guards   int
	returns  []result
	deferred []func()
	onYield  func(*term.Term) *term.Term
	yielded  *term.Term
	// result is the last statement, where its value is what the caller uses.
	result *syntax.Node
	// site is the call, and caller the frame that made it.
	site   fact.Site
	caller *frame
	// helpers counts the named functions that are running, but for the test itself.
	helpers int
}

// result is a value that a function returns under a condition.
type result struct{ when, value *term.Term }

func (ex *explorer) newFrame() *frame {
	return &frame{guards: len(ex.guards), helpers: ex.frame.helpers}
}

// finish ends the running function and returns its value.
func (ex *explorer) finish(value *term.Term) *term.Term {
	f, ended := ex.frame, ex.flow
	returns := f.returns
	// A function that fails unless it has returned early gives what it returned then.
	returnedEarly := ex.failed && len(returns) > 0
	if last := len(returns) - 1; last >= 0 && (ended >= returned || returnedEarly) {
		value, returns = returns[last].value, returns[:last]
	}
	if returnedEarly {
		ended, ex.failed = returned, false
	}
	for _, r := range slices.Backward(returns) {
		value = ex.either(r.when, r.value, value)
	}
	ex.dropGuards(f.guards, func(g fact.Guard) bool { return g.Reach != fact.Test })
	last := ex.last
	for _, deferred := range slices.Backward(f.deferred) {
		ex.flow, ex.last = onward, last
		deferred()
	}
	if ex.flow, ex.last = onward, last; ended == thrown {
		ex.flow = thrown
	}
	if f.yielded != nil {
		return ex.current(f.yielded)
	}
	return value
}

// either is the value of a function that returns early under a condition.
func (lang *dialect) either(when, early, late *term.Term) *term.Term {
	atom := fact.AtomOf(when)
	onError := lang.results && atom.Not && atom.Verb == term.Equal && atom.Expected.Kind == term.Null
	switch {
	case onError && early.Kind == term.List && len(early.Kids) > 1 && late.Kind == term.List && len(early.Kids) == len(late.Kids):
		// What comes with an error is not looked at.
		items, last := slices.Clone(late.Kids), len(late.Kids)-1
		items[last] = lang.either(when, early.Kids[last], late.Kids[last])
		return term.New(term.List, "", items...)
	case onError && term.Same(early, atom.Subject) && late.Kind == term.Null:
		return early
	}
	return chosen(when, early, late)
}

func (ex *explorer) leave(value *term.Term) {
	if ex.flow == thrown {
		return
	}
	if ex.flow = returned; ex.failed {
		return
	}
	conditions := []*term.Term{term.True}
	for _, g := range ex.guards[min(ex.frame.guards, len(ex.guards)):] {
		if g.Reach == fact.Branch {
			conditions = append(conditions, g.Condition)
		}
	}
	ex.frame.returns = append(ex.frame.returns, result{term.Apply(term.OpAnd, conditions...), value})
}

func (ex *explorer) yield(value *term.Term) *term.Term {
	f := ex.frame
	if f.onYield != nil {
		return f.onYield(value)
	}
	if f.yielded == nil {
		f.yielded = ex.object(term.New(term.List, ""))
	}
	ex.push(ex.current(f.yielded), value)
	return term.Nil
}

// around runs a fixture or context manager, with inside in the place of its yield or after its return.
func (in *interpreter) around(c *closure, call *invocation, inside func(*term.Term)) {
	outer, via, depth, done := in.frame, in.via, len(in.active), false
	ended := onward
	value := in.enterWith(c, call, func(value *term.Term) *term.Term {
		if !done {
			own, ownVia, active := in.frame, in.via, in.active
			done, in.frame, in.via, in.active = true, outer, via, slices.Clip(active[:depth])
			inside(value)
			ended, in.flow, in.frame, in.via, in.active = in.flow, onward, own, ownVia, active
		}
		return term.Nil
	})
	if !done {
		inside(value)
	} else if ended != thrown {
		in.flow = ended
	}
}
