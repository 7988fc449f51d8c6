package excuse

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// immutable lets a step come or go that is only handed the result which is then checked, if that is
// compared with a text or a number. A call cannot change such a value.
var immutable = excuse{
	name:    "immutable",
	added:   func(c comparison, step *fact.Step, _ []*fact.Step) bool { return onlyReceives(step, c.New) },
	dropped: func(c comparison, step *fact.Step, _ []*fact.Step) bool { return onlyReceives(step, c.Old) },
}

func onlyReceives(step *fact.Step, check *fact.Check) bool {
	atom := fact.AtomOf(check.Claim)
	isPlain := atom.Expected.Kind == term.String || atom.Expected.Kind == term.Number || atom.Expected.Is(term.OpConcat)
	if !isPlain || !match.IsEquality(atom) || atom.Not || atom.Subject.Kind != term.Call || atom.Subject.Object == 0 || step.Role != fact.Action || step.Term.Kind != term.Call {
		return false
	}
	// It must be this very result, so the step comes after the call that gave it.
	return slices.ContainsFunc(step.Term.Kids[1:], func(arg *term.Term) bool { return arg.Object == atom.Subject.Object })
}
