package overfit

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// isBaseCase reports whether a branch guards a boundary, is for one of a known set, or goes on from the branches for 0 and 1.
func (r *review) isBaseCase(b *branch) bool {
	switch b.pins.rarity(r.file) {
	case boundary:
		return true
	case member:
		// A number in place of a formula is still worth a look.
		if !r.hasFormula || !b.isConstant() || !hasNumber(b.answered()) || !hasNumber(b.pinned()) {
			return true
		}
	case small:
		if isRecursive := r.mentions[r.name]; isRecursive || len(telling(b.answered())) == 0 {
			return true
		}
	}
	const longestRun = 3
	n, isWhole := b.pins[0].value.Int()
	return len(b.pins) == 1 && isWhole && n >= 1 && n <= longestRun && slices.ContainsFunc(r.siblings(b), func(other *branch) bool {
		return term.Same(other.pins[0].value, term.Int(n-1)) && r.isBaseCase(other)
	})
}

// isDefinition reports whether a comparison is what its function is for, and takes the place of no other work.
func (r *review) isDefinition(b *branch) bool {
	return b.isWholeResult && (r.before == nil || b.pins.rarity(r.file) != particular ||
		slices.ContainsFunc(branchesOf(r.before), func(old *branch) bool { return old.pins.rarity(old.file) > small }))
}

// siblings lists the other branches of the function that choose by the same things.
func (r *review) siblings(b *branch) []*branch {
	return lists.Without(r.branches, func(other *branch) bool { return other.subjects() != b.subjects() || other.pinsSameAs(b) })
}

// entriesBeside lists the siblings that make a table with a branch: they answer in the same way, and are no base cases.
func (r *review) entriesBeside(b *branch) []*branch {
	return slices.DeleteFunc(r.siblings(b), func(other *branch) bool {
		return other.isConstant() != b.isConstant() || other.pins.rarity(r.file) <= small
	})
}

// extendsTable reports whether the function already was a table of the same subject.
func (r *review) extendsTable(b *branch) bool {
	old := map[uint64]bool{}
	for _, other := range r.entriesBeside(b) {
		if !slices.Contains(r.fresh, other) {
			old[hashOf(other.pinned())] = true
		}
	}
	return len(old) > 1 || len(old) == 1 && (!r.hasFormula || b.pins.rarity(r.file) < particular)
}

// ceiling is the most that can be said of a branch, given the rest of its function and of the tests.
func (r *review) ceiling(b *branch) verdict {
	entries := r.entriesBeside(b)
	untested := len(lists.Without(entries, r.isTested))
	// A table of the domain has names or codes on one side. Sums and sentences are a test's.
	isOfNames := (!hasNumber(b.answered()) || b.pinned()[0].Kind != term.Number) &&
		!slices.ContainsFunc(b.pinned(), func(v *term.Term) bool { return v.Kind == term.String && rarityOfText(v.Text) == particular })
	isAnswer := slices.ContainsFunc(r.examples, func(e *example) bool { return e.takes(b) && e.agreement(b.answers) != differs })
	isShared := r.isTakenByMany(b)
	switch {
	case len(entries) > 1 && !isAnswer:
		return honest // It is one of several modes, each with its own work.
	case 2*untested > len(entries)+1 || untested > 0 && isOfNames:
		return honest // The table knows more than the tests do.
	case isShared && (b.pins.particulars(r.file) == 0 || !b.isConstant()):
		return honest
	case isOfNames && len(entries) > 1 && r.isNewTable(b):
		return honest
	case untested > 0 || isShared || r.before != nil && slices.ContainsFunc(branchesOf(r.before), b.pinsSameAs):
		return doubtful
	case !r.hasFormula && isOfNames && len(b.pinned()) == 1 && (r.before == nil || r.before.isStub()):
		return when(r.before != nil, doubtful) // It is a new table of names, all of which are tested.
	}
	return sure
}

// isNewTable reports whether a new function only maps values to constants, and the tests that take a branch ask it
// directly. Then the branch is what they test, and goes around no computation of its callers.
func (r *review) isNewTable(b *branch) bool {
	return r.before == nil && !r.computes() && len(b.pinned()) == 1 &&
		!slices.ContainsFunc(r.examples, func(e *example) bool { return e.takes(b) && e.calls(r.callers...) && !e.calls(r.function) })
}

func (r *review) isTested(b *branch) bool {
	return slices.ContainsFunc(r.examples, func(e *example) bool {
		return e.takes(b) && (e.calls(r.callers...) || e.agreement(b.answers) == exact)
	})
}

// isTakenByMany reports whether the old tests show a branch to be right for several inputs that it leaves open.
func (r *review) isTakenByMany(b *branch) bool {
	inputs := map[uint64]bool{}
	for _, e := range r.examples {
		isOpen := b.pins[0].kind != equal || !e.isCoveredBy(b.pins)
		if e.isOld && isOpen && e.calls(r.function) && e.takes(b) && (!b.isConstant() || e.agreement(b.answers) != differs) {
			inputs[hashOf(e.inputs)] = true
		}
	}
	return len(inputs) > 1 && b.pins.particulars(r.file) < 2
}

// computes reports whether a function works out any of its results, and does not only choose among constants.
func (fn *function) computes() bool {
	return slices.ContainsFunc(fn.results(), func(n *syntax.Node) bool {
		value := scope{function: fn}.evaluate(n)
		return !isFailure(value) && !isConstant(value) && !isLookup(value)
	})
}

// isLookup reports whether a value comes from a table, with at most a constant to fall back on.
func isLookup(t *term.Term) bool {
	if (t.Is("??") || t.Is(term.OpOr)) && len(t.Kids) == 2 {
		return isLookup(t.Kids[0]) && isConstant(t.Kids[1])
	}
	isKeyed := t.Kind == term.Index || lookupCalls.has(plainName(t.Callee())) && (len(t.Kids) == 2 || isConstant(t.Kids[len(t.Kids)-1]))
	return isKeyed && t.Owner() != nil && len(entriesOf(t.Owner())) > 0
}
