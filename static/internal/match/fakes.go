package match

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// patch is a step that says what a mock or a variable of the environment gives. The test does not show
// which code asks for that, so the answer counts as an input of every later check.
type patch struct {
	step *fact.Step
	// target is a hash of whose answer it is. answer is nil unless that is written out.
	target uint64
	answer *term.Term
}

// patchOf takes a step apart. It returns nil unless that is a patch.
func patchOf(step *fact.Step, table *framework.Table) *patch {
	t := step.Term
	switch {
	case step.Role == fact.Store:
		place, value := t.Kids[0], t.Kids[1]
		if value.Kind != term.Func && !value.Has(term.Double) && !Root(place).Has(term.Double) && !table.Has("patchers", place.Path) {
			break
		}
		if value.IsRaisable() && table.Has("raisers", "."+place.Text) {
			value = term.New(term.Op, term.OpRaise, value)
		}
		if place.Kind == term.Member && table.Has("answers", place.Text) {
			place = place.Kids[0]
		}
		return &patch{step, place.Hash, value.WrittenAnswer()}
	case t.Is(term.OpAnswer):
		return &patch{step, t.Kids[0].Hash, t.Kids[1].WrittenAnswer()}
	case t.Kind == term.Call:
		// The answer ends a chain, as in when(f()).thenReturn(1), or starts it, as in doReturn(1).when(x).f().
		for _, call := range [...]*term.Term{t, Root(t)} {
			if call.Kind != term.Call || len(call.Kids) < 2 || !table.Has("patchers", "."+call.Callee()) && !table.Has("patchers", call.Kids[0].Path) {
				continue
			}
			keys, value := splitAnswer(call.Kids[1:])
			whose := slices.Concat(call.Kids[0].Kids, keys)
			if table.Has("raisers", "."+call.Callee()) {
				value = term.New(term.Op, term.OpRaise, value)
			}
			return &patch{step, t.Replace(call, term.New(term.List, "", whose...)).Hash, value.WrittenAnswer()}
		}
	}
	return nil
}

// splitAnswer parts a patch's arguments into those that say whose answer it is, and the answer:
// ("HOME", "/tmp") into "HOME" and "/tmp", and ("/a", 500, "down") into "/a" and the other two.
func splitAnswer(args []*term.Term) (keys []*term.Term, answer *term.Term) {
	first := slices.IndexFunc(args, func(arg *term.Term) bool { return arg.Kind != term.String && arg.Has(term.Literal) })
	if last := len(args) - 1; first < 0 || first == last {
		return args[:last], args[last]
	}
	return args[:first], term.New(term.List, "", args[first:]...)
}

// changedPatch finds a patch whose answer was written out, and is now another. To add or drop one is no such
// change, unless it was a failure.
func (p *Prover) changedPatch(then, now []patch) *SetupChange {
	unmatched := func(patches, others []patch) []patch {
		return lists.Without(patches, func(one patch) bool {
			return slices.ContainsFunc(others, func(other patch) bool { return term.Same(other.step.Term, one.step.Term) })
		})
	}
	added := unmatched(now, then)
	for _, was := range unmatched(then, now) {
		rivals := lists.Without(added, func(other patch) bool { return other.target != was.target })
		if len(rivals) > 0 && !slices.ContainsFunc(rivals, func(other patch) bool { return p.mayAgree(other.answer, was.answer) }) {
			return &SetupChange{Dropped: was.step, Added: rivals[0].step}
		}
		if was.answer.IsFailure() && !slices.ContainsFunc(now, func(other patch) bool { return other.answer.IsFailure() }) {
			return &SetupChange{Dropped: was.step}
		}
	}
	return nil
}

// mayAgree reports whether two answers may be the same. One that is not written out may be any value, but no failure.
func (p *Prover) mayAgree(now, then *term.Term) bool {
	switch {
	case now.IsFailure() != then.IsFailure():
		return false
	case now.IsFailure() && now.Text == then.Text && len(now.Kids) != len(then.Kids):
		// The class of one error is not known.
		return true
	}
	return now == nil || then == nil || p.Same(now, then)
}
