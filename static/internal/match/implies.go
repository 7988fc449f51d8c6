package match

import (
	"regexp"
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// Implies reports whether every value that passes one claim passes another. Without assumptions,
// it takes only this much for granted: a value that equals a literal has the literal's type, and
// numbers are ordered, which leaves out NaN.
func (p *Prover) Implies(now, then *term.Term) bool {
	switch {
	case !p.Spend(1):
		return false
	case now.Hash == then.Hash:
		return true
	}
	return p.follows(now, then) || p.assumed != nil && p.assumed.Implies(p, now, then)
}

func (p *Prover) follows(now, then *term.Term) bool {
	switch {
	case now.Is(term.OpOr):
		return lists.All(now.Kids, func(option *term.Term) bool { return p.Implies(option, then) })
	case then.Is(term.OpOr) && eitherOf(now) != nil && p.Implies(eitherOf(now), then):
		return true
	case then.Is(term.OpAnd):
		return lists.All(then.Kids, func(part *term.Term) bool { return p.Implies(now, part) })
	case then.Is(term.OpOr):
		return slices.ContainsFunc(then.Kids, func(option *term.Term) bool { return p.Implies(now, option) })
	case now.Is(term.OpAnd):
		return slices.ContainsFunc(now.Kids, func(part *term.Term) bool { return p.Implies(part, then) })
	}
	a, b := p.Atoms(now, then)
	if b.Verb == term.Throws && !b.Not && b.Expected.Kind == term.Null && Demands(a) && p.IsReadFrom(a.Subject, term.New(term.Op, term.OpThrown, b.Subject)) {
		// A claim on the message of an error implies that there is an error.
		return true
	}
	return p.Same(a.Subject, b.Subject) && p.onOneSubject(a, b) || p.bySubstitution(a, b, then) || p.byPresence(a, b) || p.byType(a, b)
}

// eitherOf restates an equality with a value that is picked by a condition as two alternatives. It returns nil for any other claim.
func eitherOf(claim *term.Term) *term.Term {
	a := fact.AtomOf(claim)
	if !a.Expected.Is(term.OpChoice) || !IsEquality(a) || a.Not {
		return nil
	}
	return term.Apply(term.OpOr, term.Relate(a.Verb, a.Subject, a.Expected.Kids[1]), term.Relate(a.Verb, a.Subject, a.Expected.Kids[2]))
}

// Atoms takes two claims apart, and turns the new one round if its subject is on the other side.
func (p *Prover) Atoms(now, then *term.Term) (a, b fact.Atom) {
	a, b = fact.AtomOf(now), fact.AtomOf(then)
	if a.Verb == term.Truthy && a.Subject.Kind == term.List {
		a = fact.Atom{Verb: term.Equal, Not: !a.Not, Subject: term.Apply(term.OpLen, a.Subject), Expected: term.Int(0)}
	}
	if p.Typed() {
		a, b = a.AsEquality(), b.AsEquality()
	}
	if IsEquality(a) && IsEquality(b) && a.Not == b.Not && !p.Same(a.Subject, b.Subject) && p.Same(a.Expected, b.Subject) {
		a.Subject, a.Expected = a.Expected, a.Subject
	}
	if (a.Verb == term.Less || a.Verb == term.Greater) && term.Same(a.Expected, b.Subject) {
		a.Verb, a.Subject, a.Expected = map[term.Verb]term.Verb{term.Less: term.Greater, term.Greater: term.Less}[a.Verb], a.Expected, a.Subject
	}
	return a, b
}

// IsEquality reports whether a claim is an equality of any strictness, or its negation.
func IsEquality(a fact.Atom) bool { return a.Verb.Strictness() > 0 }

func (p *Prover) onOneSubject(a, b fact.Atom) bool {
	isBound := a.Verb == term.Less || a.Verb == term.Greater
	switch {
	case boundsImply(a, b):
		return true
	case IsEquality(a) && IsEquality(b) && !a.Not && !b.Not:
		return a.Verb.Strictness() >= b.Verb.Strictness() && p.satisfies(a.Expected, b.Expected)
	case a.Not && b.Not:
		// Values that differ by a lax equality differ by a strict one.
		isAsLax := IsEquality(a) && a.Verb.Strictness() <= b.Verb.Strictness()
		return (isAsLax || a.Verb == b.Verb && (a.Verb != term.Near || narrower(b.Term, a.Term))) && p.Same(a.Expected, b.Expected)
	case a.Not:
		return false
	case b.Not:
		return isBound && (IsEquality(b) || b.Verb != a.Verb && (b.Verb == term.Less || b.Verb == term.Greater)) && p.Same(a.Expected, b.Expected)
	case b.Verb == term.Throws && a.Verb == term.Throws:
		return b.Expected.Kind == term.Null || p.Same(a.Expected, b.Expected)
	case b.Verb == term.Near:
		return p.Same(a.Expected, b.Expected) && (IsEquality(a) || a.Verb == term.Near && narrower(a.Term, b.Term))
	case b.Verb == term.IsA && IsEquality(a):
		return a.Verb != term.Loose && isInstance(a.Expected, b.Expected)
	case b.Verb == term.Matches && IsEquality(a) && a.Expected.Kind == term.String && b.Expected.Kind == term.String:
		pattern, err := regexp.Compile(b.Expected.Text)
		return err == nil && pattern.MatchString(a.Expected.Text)
	case b.Verb == term.Contains && a.Verb == term.Matches:
		return a.Expected.Kind == term.String && MatchHolds(a.Expected.Text, b.Expected)
	case b.Verb == term.Contains && (a.Verb == term.SameItems || IsEquality(a)) && a.Expected.Kind == term.List:
		return slices.ContainsFunc(a.Expected.Kids, func(item *term.Term) bool { return p.satisfies(item, b.Expected) })
	case a.Verb == b.Verb && p.satisfies(a.Expected, b.Expected):
		return true
	case a.Verb == term.Prefix || a.Verb == term.Suffix:
		return (b.Verb == a.Verb || b.Verb == term.Contains) && HasText(a.Expected, b.Expected, b.Verb)
	}
	// A list that holds a text need not hold its parts.
	return a.Verb == term.Contains && b.Verb == term.Contains && isText(a.Subject) && HasText(a.Expected, b.Expected, term.Contains)
}

// satisfies reports whether expecting now is expecting then, where then may hold matchers.
func (p *Prover) satisfies(now, then *term.Term) bool {
	switch {
	case p.Same(now, then):
		return true
	case then.Kind == term.Pattern && now.Kind == term.Pattern:
		return p.Implies(now.Kids[0], then.Kids[0])
	case then.Kind == term.Pattern:
		return p.Implies(term.New(term.Relation, string(term.Equal), term.Hole, now), then.Kids[0]) || term.Same(then.Kids[0], term.True)
	case now.Kind != then.Kind || then.Has(term.Literal) || len(now.Kids) != len(then.Kids) || !then.IsContainer() || now.Text != then.Text:
		return false
	}
	for i, kid := range then.Kids {
		other := now.Kids[i]
		if kid.Kind == term.Pair {
			kid, other = kid.Kids[1], now.Lookup(kid.Kids[0])
		}
		if other == nil || !p.satisfies(other, kid) {
			return false
		}
	}
	return true
}

// byPresence derives that a value is not nil from a claim that nil would fail.
func (p *Prover) byPresence(a, b fact.Atom) bool {
	if !IsEquality(b) || !b.Not || b.Expected.Kind != term.Null || !Demands(a) {
		return false
	}
	if p.Same(a.Subject, b.Subject) {
		return slices.Contains([]term.Verb{term.Truthy, term.IsA, term.Contains, term.Prefix, term.Suffix, term.Matches}, a.Verb)
	}
	// In Go, an entry of a nil map reads as zero, and a method may be called on nil.
	isRead := a.Subject.Kind == term.Member || a.Subject.Kind == term.Index
	return isRead && IsEquality(a) && a.Expected.Has(term.Literal) && !a.Expected.IsZero() && p.Same(a.Subject.Kids[0], b.Subject)
}

// Demands reports whether a claim asks something of its subject, other than to be nil.
func Demands(a fact.Atom) bool {
	return !a.Not && (a.Verb == term.Truthy || a.Expected.Kind != term.Null)
}

// IsReadFrom reports whether a new subject is a part of an old one, at any depth.
func (p *Prover) IsReadFrom(subject, owner *term.Term) bool {
	for link := range subject.Spine() {
		if link != subject && p.Same(link, owner) {
			return true
		}
		if link.Is(term.OpEach) || link.Is(term.OpResult) || link.Is(term.OpType) || link.Is(term.OpThrown) {
			break
		}
	}
	return false
}
