package excuse

import (
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// sameType takes a subject to be of the type that its checks suggest. Then an empty value and one
// of no length are the same, a value with parts is there, and what holds a sentence holds its words.
var sameType = excuse{name: "same-type", atoms: func(c comparison, now, then fact.Atom) bool {
	return c.byPresence(now, then) || c.byItem(now, then) || c.byLongerText(now, then) || c.byErrorName(now, then)
}}

// byErrorName takes a class that is named as an error for one.
func (c comparison) byErrorName(a, b fact.Atom) bool {
	return a.Verb == term.IsA && b.Verb == term.IsA && !a.Not && !b.Not && c.Table().Has("broad-errors", b.Expected.Text) &&
		(strings.HasSuffix(a.Expected.Text, "Error") || strings.HasSuffix(a.Expected.Text, "Exception")) && c.same(a.Subject, b.Subject)
}

// byItem derives that a collection holds a value from where it holds it.
func (c comparison) byItem(a, b fact.Atom) bool {
	// Java's Optional holds just one.
	gives := func(get, contains fact.Atom) bool {
		return get.Verb == term.Equal && get.Subject.Callee() == "get" && len(get.Subject.Kids) == 1 && contains.Verb == term.Contains && term.Same(contains.Subject, get.Subject.Owner())
	}
	if c.Typed() && !a.Not && !b.Not && (gives(a, b) || gives(b, a)) {
		return c.same(a.Expected, b.Expected)
	}
	return b.Verb == term.Contains && !b.Not && match.IsEquality(a) && !a.Not && a.Subject.Kind == term.Index && c.same(a.Subject.Kids[0], b.Subject) &&
		c.implies(term.Relate(a.Verb, term.Hole, a.Expected), term.Relate(term.Equal, term.Hole, b.Expected))
}

// byLongerText takes what is said to hold several words for a text, and not for a list of texts.
func (c comparison) byLongerText(a, b fact.Atom) bool {
	longer, shorter := a.Expected, b.Expected
	if a.Not {
		longer, shorter = shorter, longer
	}
	return a.Verb == term.Contains && b.Verb == term.Contains && a.Not == b.Not && match.HasText(longer, shorter, term.Contains) &&
		len(wordsIn(longer.Text)) > 1 && c.same(a.Subject, b.Subject)
}

// byPresence derives the vague claims: that a value is there, is not empty, or has a key.
func (c comparison) byPresence(a, b fact.Atom) bool {
	if a.Verb == term.Runs || a.Verb == term.Throws || a.Verb == term.Unknown {
		return false
	}
	isNil := func(x fact.Atom) bool { return match.IsEquality(x) && x.Expected.Kind == term.Null }
	if now, ok := emptinessOf(a); ok {
		then, ok := emptinessOf(b)
		if ok && a.Not == b.Not && c.same(now, then) {
			return true
		}
		if b.Verb == term.Truthy && a.Not != b.Not && c.same(now, b.Subject) {
			return true
		}
	}
	subject, isFilled := emptinessOf(b)
	switch {
	case isFilled && b.Not:
	case b.Verb == term.Contains && !b.Not && b.Expected.Kind == term.String:
		entry := term.IndexOf(b.Subject, b.Expected)
		return match.Demands(a) && (c.same(a.Subject, entry) || c.IsReadFrom(a.Subject, entry))
	case b.Verb == term.Truthy && !b.Not, isNil(b) && b.Not:
		subject = b.Subject
	default:
		return false
	}
	if _, ok := emptinessOf(a); !match.Demands(a) && (!ok || !a.Not) {
		return false
	}
	if c.same(a.Subject, subject) {
		// That it is true, of a class, or holds something. A pinned value was tried by substitution.
		return !a.Expected.Has(term.Literal) && !isFilled || !match.IsEquality(a) && a.Verb != term.Less && a.Verb != term.Greater && a.Verb != term.Near && (a.Verb != term.IsA || !isFilled) || a.Not && !isFilled
	}
	if isFilled {
		owner := a.Subject
		for link := range a.Subject.Spine() {
			if link.Kind == term.Index || link.Is(term.OpLen) {
				owner = link
			}
		}
		return (owner.Kind == term.Index || owner.Is(term.OpLen) && !a.Expected.IsZero() && a.Verb != term.Less) && c.same(owner.Kids[0], subject)
	}
	return c.IsReadFrom(a.Subject, subject) && (!a.Subject.Is(term.OpLen) || !a.Expected.IsZero() || a.Not || !c.Typed() && b.Verb != term.Truthy)
}

// emptinessOf returns the value that a claim, or its negation, says is empty.
func emptinessOf(a fact.Atom) (*term.Term, bool) {
	switch e := a.Expected; {
	case !match.IsEquality(a):
	case a.Subject.Is(term.OpLen) && e.Kind == term.Number && e.IsZero():
		return a.Subject.Kids[0], true
	case e.Kind == term.String && e.IsZero(), e.Sized() && len(e.Kids) == 0:
		return a.Subject, true
	}
	return nil, false
}
