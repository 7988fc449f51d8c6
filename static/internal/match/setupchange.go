package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// SetupChange is a way in which the steps before a check no longer give it the same subject.
type SetupChange struct {
	// Dropped is a step that is no longer taken, and Added one that is new. Either may be nil.
	Dropped, Added *fact.Step
	// Tampers is set if the added step edits the very value that is checked.
	Tampers bool
}

func (p *Prover) setupChange() *SetupChange {
	then, now := p.m.setupOf(p.Old), p.m.setupOf(p.New)
	if then.all == now.all {
		return nil
	}
	var unmatched []*fact.Step
	for step := p.New.Setup; step != nil && len(unmatched) < 2*fact.LongestHistory; step = step.Before {
		unmatched = append(unmatched, step)
	}
	counts := func(step *fact.Step, isAdded bool) bool {
		return step.Role != fact.Query && (p.assumed == nil || !p.assumed.Ignores(p, step, isAdded, unmatched))
	}
	var change SetupChange
	for _, step := range then.steps {
		i := slices.IndexFunc(unmatched, func(other *fact.Step) bool { return term.Same(other.Term, step.Term) })
		if i < 0 && step.Role != fact.Query {
			i = slices.IndexFunc(unmatched, func(other *fact.Step) bool { return p.Same(other.Term, step.Term) })
		}
		if i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else if change.Dropped == nil && counts(step, false) {
			change.Dropped = step
		}
	}
	subject := fact.AtomOf(p.New.Claim).Subject
	for _, step := range now.steps {
		switch {
		case step.Role == fact.Query || !slices.Contains(unmatched, step):
		case tampers(step, subject) && (change.Dropped == nil || change.Dropped.Role != fact.Store):
			change.Added, change.Tampers = step, true
			return &change
		case change.Added == nil && (change.Dropped != nil || counts(step, true)):
			change.Added = step
		}
	}
	if change == (SetupChange{}) {
		change.Dropped, change.Added = swapped(p.actionsOf(p.Old), p.actionsOf(p.New))
	}
	if change == (SetupChange{}) {
		return p.changedPatch(then.patches, now.patches)
	}
	return &change
}

// actionsOf lists the actions before one of the two checks that touch what either is about, latest first.
func (p *Prover) actionsOf(check *fact.Check) (actions []*fact.Step) {
	related := slices.Concat(p.m.setupOf(p.Old).steps, p.m.setupOf(p.New).steps)
	for step := range check.Steps(fact.LongestHistory) {
		if step.Role == fact.Action && slices.ContainsFunc(related, func(other *fact.Step) bool { return term.Same(other.Term, step.Term) }) {
			actions = append(actions, step)
		}
	}
	return actions
}

// actsOn reports whether a step calls a method of an object that another step acts on, or is given.
func actsOn(step, other *fact.Step) bool {
	owner := step.Term.Owner()
	return owner != nil && !owner.Has(term.Double) && (term.Same(owner, other.Term.Owner()) || other.Term.Kind == term.Call &&
		owner.Object != 0 && slices.ContainsFunc(other.Term.Kids[1:], func(argument *term.Term) bool { return term.Same(argument, owner) }))
}

// swapped finds two actions on one object that have changed places. It returns the one that came
// last, and the one that does now.
func swapped(then, now []*fact.Step) (was, is *fact.Step) {
	if len(then) != len(now) {
		return nil, nil
	}
	for i, step := range then {
		if other := now[i]; !term.Same(step.Term, other.Term) {
			isMoved := slices.ContainsFunc(now[i:], func(s *fact.Step) bool { return term.Same(s.Term, step.Term) }) &&
				slices.ContainsFunc(then[i:], func(s *fact.Step) bool { return term.Same(s.Term, other.Term) })
			if isMoved && (actsOn(step, other) || actsOn(other, step)) {
				return step, other
			}
		}
	}
	return nil, nil
}

// tampers reports whether a step writes to the subject, or to part of it.
func tampers(step *fact.Step, subject *term.Term) bool {
	if step.Role != fact.Store && step.Role != fact.Tamper {
		return false
	}
	place := step.Term.Kids[0]
	for link := range subject.Spine() {
		if term.Same(link, place) || place.Kind == term.Name && isReadFrom(link, place) {
			return true
		}
	}
	return step.Role == fact.Store && term.Same(place.Owner(), subject)
}

// isReadFrom reports whether a term is a member of a name, or a call of one.
func isReadFrom(t, name *term.Term) bool {
	if t.Kind == term.Call {
		t = t.Kids[0]
	}
	return strings.HasPrefix(t.Path, name.Path+".")
}
