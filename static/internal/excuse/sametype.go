package excuse

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// sameType takes a subject to be of the type that its checks suggest. Then an empty value and one
// of no length are the same, a value with parts is there, and what holds a sentence holds its words.
var sameType = excuse{name: "same-type", atoms: func(c comparison, now, then fact.Atom) bool {
	if now.Not && now.Verb == term.Identical && now.Expected.Has(term.Literal) {
		// No value is the very object that was just written out, so this says nothing.
		return false
	}
	return c.byEmptiness(now, then) || c.byPresence(now, then) || c.byItem(now, then) || c.byLongerText(now, then) || c.byErrorName(now, then)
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

// byEmptiness equates the ways to say that a value is empty, or that it is not.
func (c comparison) byEmptiness(a, b fact.Atom) bool {
	now, ok := emptinessOf(a)
	if !ok {
		return false
	}
	if then, ok := emptinessOf(b); ok {
		// Two empty literals that differ are of two types.
		return a.Not == b.Not && (now != a.Subject || then != b.Subject) && c.same(now, then)
	}
	return b.Verb == term.Truthy && a.Not != b.Not && (a.Not || !c.Table().Has("traits", "true-if-empty")) && c.same(now, b.Subject)
}

// byPresence derives the vague claims: that a value has a key, is there, is true or is not empty.
func (c comparison) byPresence(a, b fact.Atom) bool {
	_, isEmptiness := emptinessOf(a)
	if a.Verb == term.Runs || a.Verb == term.Throws || a.Verb == term.Unknown || !match.Demands(a) && (!isEmptiness || !a.Not) {
		return false
	}
	switch filled, ok := emptinessOf(b); {
	case ok && b.Not:
		return c.hasItem(a, filled)
	case b.Verb == term.Contains && !b.Not && b.Expected.Kind == term.String:
		entry := term.IndexOf(b.Subject, b.Expected)
		return match.Demands(a) && (c.same(a.Subject, entry) || c.IsReadFrom(a.Subject, entry))
	case b.Verb == term.Truthy && !b.Not:
		return c.isObject(a, b.Subject) || c.hasItem(a, b.Subject) || c.IsReadFrom(a.Subject, b.Subject) && (a.Subject.Kind == term.Member || !mayBeZero(a))
	case match.IsEquality(b) && b.Not && b.Expected.Kind == term.Null:
		// In Go, a nil map has a length and entries.
		mayBeNil := c.Table().Has("traits", "zero-values") && a.Subject.Kind != term.Member && a.Subject.Kind != term.Call && mayBeZero(a)
		return c.isObject(a, b.Subject) || c.hasItem(a, b.Subject) || c.IsReadFrom(a.Subject, b.Subject) && !mayBeNil
	}
	return false
}

// mayBeZero reports whether a claim plainly passes for a subject that is zero.
func mayBeZero(a fact.Atom) bool {
	return !a.Not && (a.Verb == term.Less || match.IsEquality(a) && a.Expected.IsZero())
}

// isObject reports whether a claim says that a value is of a class, or equals a constant or a new object.
func (c comparison) isObject(a fact.Atom, value *term.Term) bool {
	name := match.Accessor(a.Expected)
	isNamed := strings.IndexFunc(name, unicode.IsUpper) == 0 && !slices.Contains([]string{"String", "Number", "Boolean"}, name) && a.Expected.Kind != term.String
	// In Go and C#, any function may have a capital.
	isMade := a.Expected.Kind == term.Record || a.Expected.Sized() && len(a.Expected.Kids) > 0 || isNamed && (a.Expected.Kind != term.Call || !c.Table().Has("traits", "zero-values"))
	return !a.Not && (a.Verb == term.IsA && isNamed || match.IsEquality(a) && isMade) && c.same(a.Subject, value)
}

// hasItem reports whether a claim fails for a collection or text that is empty.
func (c comparison) hasItem(a fact.Atom, whole *term.Term) bool {
	if c.same(a.Subject, whole) {
		switch a.Verb {
		case term.Truthy:
			return true
		case term.Contains, term.Prefix, term.Suffix, term.SameItems, term.Subset:
			return !a.Expected.IsZero() || a.Expected.Kind != term.String
		case term.Matches:
			matchesEmpty, err := regexp.MatchString(a.Expected.Text, "")
			return a.Expected.Kind == term.String && err == nil && !matchesEmpty
		}
		return a.Not
	}
	item := a.Subject
	for link := range a.Subject.Spine() {
		if link.Kind == term.Index || link.Is(term.OpLen) {
			item = link
		}
	}
	return (item.Kind == term.Index || item.Is(term.OpLen)) && (item.Kind == term.Index && item.Kids[1].Kind == term.Number || !mayBeZero(a)) && c.same(item.Kids[0], whole)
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
