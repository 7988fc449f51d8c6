package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// unknownArguments stands for whatever a function is called with.
func (in *interpreter) unknownArguments(c *closure, kind string) []*term.Term {
	_, params := in.params(c)
	args := make([]*term.Term, len(params))
	for i := range args {
		args[i] = in.object(term.New(term.Op, kind, term.Int(i)))
	}
	if len(args) == 0 && in.implicitSelf && c.node.Text == "" {
		args = append(args, term.New(term.Op, kind, term.Int(0)))
	}
	return args
}

// callback runs a function as the code under test might, and returns a term for what it does.
func (in *interpreter) callback(c *closure) *term.Term {
	// A function may return itself, or an object that holds it.
	if len(in.summarising) > deepestCall || slices.Contains(in.summarising, c.node) {
		return term.New(term.Func, "")
	}
	in.summarising = append(in.summarising, c.node)
	defer func() { in.summarising = in.summarising[:len(in.summarising)-1] }()
	before, last, explicit, first := in.trace, in.last, in.run.explicit, len(in.out.Checks)
	var actions []*term.Term
	signals := in.run.signals
	o := in.speculate(term.True, fact.Site{}, func() *term.Term {
		// No caller can recover from a panic that leaves a goroutine, so that is a failure.
		in.raising, in.inCallback, in.try = !c.node.Has(syntax.Goroutine), true, nil
		value := settle(in.enter(c, &invocation{args: in.unknownArguments(c, term.OpArgument), site: c.site(), scope: c.scope}))
		for step := in.trace; step != before && step != nil; step = step.Before {
			if step.Role != fact.Query && (in.run.explicit == explicit || step.Term.IsReply()) {
				actions = append(actions, step.Term)
			}
		}
		if in.run.explicit > explicit && value.Kind != term.Call && !value.IsAnswer() && !value.Is(term.OpRaise) {
			return term.Nil
		}
		return in.escape(unawaited(value), 1)
	})
	in.trace, in.last = before, last
	if !o.skipped.IsZero() {
		disable(in.out.Checks[first:], fact.Skipped, o.skipped, false)
	}
	if in.run.signals > signals {
		retime(in.out.Checks[first:], fact.Signalled)
	}
	kind := ""
	if in.run.explicit > explicit {
		kind = term.Checking
	}
	summary := in.object(term.New(term.Func, kind, append(actions, o.value)...))
	for _, w := range o.writes {
		in.write(w.cell, widened(w.cell.value, w.value, func(before, after *term.Term) *term.Term {
			if before != nil && after.Kind == term.Bool && !after.IsZero() && term.Same(before, after) {
				// A flag that is raised already shows nothing.
				return before
			}
			written := term.New(term.Op, term.OpWritten, after)
			written.Object = summary.Object
			return written
		}))
	}
	return summary
}
