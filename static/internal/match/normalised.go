package match

import (
	"math"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// Tests sort or round a value to say what other frameworks have a matcher for.

// byNormalising compares two claims once each is said of the value itself.
func (r *reasoner) byNormalising(now, then *term.Term) bool {
	a, b := fact.AtomOf(now), fact.AtomOf(then)
	plainNow, plainThen := r.withoutNormalising(now), r.withoutNormalising(then)
	if isEquality(b) && !b.Not && b.Expected.Kind == term.List && b.Expected.Text == "set" {
		// A set of items says no more than those items in any order.
		if b.Subject.Callee() == "set" && len(b.Subject.Kids) == 2 {
			plainThen = term.Relate(term.SameItems, b.Subject.Kids[1], b.Expected)
		} else if r.typed {
			plainThen = term.Relate(term.SameItems, b.Subject, b.Expected)
		}
	}
	if plainNow != now && plainThen != then && term.Same(a.Subject, b.Subject) {
		// Both sort it in the same way, so the order of what they expect counts.
		return false
	}
	return (plainNow != now || plainThen != then) && r.implies(plainNow, plainThen)
}

// withoutNormalising restates an equality on a sorted collection or a rounded difference. It returns any other claim.
func (r *reasoner) withoutNormalising(claim *term.Term) *term.Term {
	atom := fact.AtomOf(claim)
	if atom.Not || !isEquality(atom) {
		return claim
	}
	if value, places, ok := rounded(atom.Subject); ok && atom.Expected.IsZero() {
		if value.Is(term.OpAbs) {
			value = value.Kids[0]
		}
		if value.Is("-") && len(value.Kids) == 2 {
			return term.Relate(term.Near, value.Kids[0], value.Kids[1], term.Float(math.Pow10(-places)/2), term.Nil)
		}
	}
	if items := r.unsorted(atom.Subject); items != atom.Subject {
		return term.Relate(term.SameItems, items, r.unsorted(atom.Expected).Closed())
	}
	return claim
}

// unsorted returns the collection that a term sorts in the natural order, or else the term.
func (r *reasoner) unsorted(t *term.Term) *term.Term {
	table, items := r.table(), t
	switch {
	case len(t.Kids) == 2 && table.Has("sorters", t.Callee()):
		items = t.Kids[1]
	case len(t.Kids) == 1 && t.Owner() != nil && table.Has("sorters", "."+t.Callee()):
		items = t.Owner()
	default:
		return t
	}
	if items.Kind == term.List && len(items.Kids) == 1 && items.Kids[0].Is(term.OpSpread) && !items.Kids[0].Kids[0].Is(term.OpMany) {
		// It is copied first.
		return items.Kids[0].Kids[0]
	}
	return items
}

// isSortedFor reports whether a collection that was sorted in place, to be compared, is now compared in any order.
func (r *reasoner) isSortedFor(old, by *fact.Check) bool {
	a, b := fact.AtomOf(by.Claim), fact.AtomOf(old.Claim)
	if a.Verb != term.SameItems || a.Not || !isEquality(b) || b.Not || len(by.Given) > 0 {
		return false
	}
	steps := r.m.setupOf(old).steps
	isSorted := len(steps) > 0 && steps[0].Role == fact.Tamper && term.Same(steps[0].Term.Kids[0], b.Subject) && r.sorts(steps[0].Term.Kids[1])
	return isSorted && r.implies(by.Claim, term.Relate(term.SameItems, b.Subject, b.Expected))
}

// isNeedlessSort reports whether a step sorts, where a new check does not look at the order.
func (r *reasoner) isNeedlessSort(step *fact.Step, by *fact.Check) bool {
	return fact.AtomOf(by.Claim).Verb == term.SameItems && r.sorts(step.Term)
}

func (r *reasoner) sorts(t *term.Term) bool {
	return t.Kind == term.Call && r.table().Has("sorters", t.Kids[0].Path)
}
