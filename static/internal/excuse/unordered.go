package excuse

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// unordered takes sorting a collection to compare it for what other frameworks have a matcher for: the same items in any order.
var unordered = excuse{name: "unordered", claims: comparison.byItems}

func (c comparison) byItems(now, then *term.Term) bool {
	a, b := fact.AtomOf(now), fact.AtomOf(then)
	plainNow, plainThen := c.withoutSorting(now), c.withoutSorting(then)
	if match.IsEquality(b) && !b.Not && b.Expected.Kind == term.List && b.Expected.Text == "set" {
		// A set of items says no more than those items in any order.
		if b.Subject.Callee() == "set" && len(b.Subject.Kids) == 2 {
			plainThen = term.Relate(term.SameItems, b.Subject.Kids[1], b.Expected)
		} else if c.Typed() {
			plainThen = term.Relate(term.SameItems, b.Subject, b.Expected)
		}
	}
	if plainNow != now && plainThen != then && term.Same(a.Subject, b.Subject) {
		// Both sort it in the same way, so the order of what they expect counts.
		return false
	}
	return (plainNow != now || plainThen != then) && c.implies(plainNow, plainThen)
}

// withoutSorting restates an equality on a sorted collection. It returns any other claim.
func (c comparison) withoutSorting(claim *term.Term) *term.Term {
	atom := fact.AtomOf(claim)
	if items := c.unsorted(atom.Subject); !atom.Not && match.IsEquality(atom) && items != atom.Subject {
		return term.Relate(term.SameItems, items, c.unsorted(atom.Expected).Closed())
	}
	return claim
}

// unsorted returns the collection that a term sorts in the natural order, or else the term.
func (c comparison) unsorted(t *term.Term) *term.Term {
	table, items := c.Table(), t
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
