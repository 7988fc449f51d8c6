package match

import (
	"math"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// clauseOf is a check as one condition: it holds, or it was not made.
func clauseOf(check *fact.Check) *term.Term {
	if len(check.Given) == 0 {
		return check.Claim
	}
	options := []*term.Term{check.Claim}
	for _, g := range check.Given {
		options = append(options, term.Not(g.Condition))
	}
	return term.Apply(term.OpOr, options...)
}

// covers reports whether a test that passes the new check must pass the old one.
func (r *reasoner) covers(by, old *fact.Check) bool {
	clause := clauseOf(old)
	if r.isSortedFor(old, by) {
		return true
	}
	if by.Implied && fact.AtomOf(by.Claim).Verb == term.Runs && fact.AtomOf(old.Claim).Verb != term.Runs {
		return false
	}
	return r.implies(r.claimFor(by, old), clause) && !slices.ContainsFunc(by.Given, func(g fact.Guard) bool { return r.narrows(g.Condition, clause, by, old) })
}

// claimFor leaves out of a new claim the other calls that may raise its error, where the old test let them too.
func (r *reasoner) claimFor(by, old *fact.Check) *term.Term {
	if !old.Expecting || !by.Claim.Is(term.OpOr) {
		return by.Claim
	}
	return term.Apply(term.OpOr, slices.DeleteFunc(slices.Clone(by.Claim.Kids), func(option *term.Term) bool {
		a, b := fact.AtomOf(option), fact.AtomOf(old.Claim)
		if a.Verb != term.Throws || !term.Same(a.Expected, b.Expected) || r.same(a.Subject, b.Subject) {
			return false
		}
		for step, n := old.Setup, 0; step != nil && n < longestHistory; step, n = step.Before, n+1 {
			if term.Same(step.Term, a.Subject) {
				return true
			}
		}
		return false
	})...)
}

// narrows reports whether a condition on a new check leaves out runs that an old one's clause spoke of.
func (r *reasoner) narrows(condition, clause *term.Term, by, old *fact.Check) bool {
	if r.implies(term.Not(condition), clause) {
		return false
	}
	if condition.Is(term.OpAnd) {
		return slices.ContainsFunc(condition.Kids, func(part *term.Term) bool { return r.narrows(part, clause, by, old) })
	}
	return !r.isNewRoute(by, old, condition)
}

// implies is the one order of strictness. Its first operand is always from the new tests.
func (r *reasoner) implies(now, then *term.Term) bool {
	if r.steps--; r.steps < 0 {
		return false
	}
	switch {
	case now.Hash == then.Hash:
		return true
	case now.Is(term.OpOr):
		return !slices.ContainsFunc(now.Kids, func(option *term.Term) bool { return !r.implies(option, then) })
	case then.Is(term.OpAnd):
		return !slices.ContainsFunc(then.Kids, func(part *term.Term) bool { return !r.implies(now, part) })
	case then.Is(term.OpOr):
		return slices.ContainsFunc(then.Kids, func(option *term.Term) bool { return r.implies(now, option) })
	case now.Is(term.OpAnd):
		return slices.ContainsFunc(now.Kids, func(part *term.Term) bool { return r.implies(part, then) })
	}
	a, b := fact.AtomOf(now), fact.AtomOf(then)
	if a.Verb == term.Truthy && a.Subject.Kind == term.List {
		a = fact.Atom{Verb: term.Equal, Not: !a.Not, Subject: term.Apply(term.OpLen, a.Subject), Expected: term.Int(0)}
	}
	if r.typed {
		a, b = a.AsEquality(), b.AsEquality()
	} else if keyRead(a.Subject) != nil && b.Subject.Kind != term.Call && isEquality(a) && a.Not != (a.Expected.Kind == term.Null) {
		// A missing key was an error, and now passes.
		return false
	}
	if isEquality(a) && isEquality(b) && a.Not == b.Not && !r.same(a.Subject, b.Subject) && r.same(a.Expected, b.Subject) {
		a.Subject, a.Expected = a.Expected, a.Subject
	}
	if (a.Verb == term.Less || a.Verb == term.Greater) && term.Same(a.Expected, b.Subject) {
		a.Verb, a.Subject, a.Expected = map[term.Verb]term.Verb{term.Less: term.Greater, term.Greater: term.Less}[a.Verb], a.Expected, a.Subject
	}
	if b.Verb == term.Throws && !b.Not && b.Expected.Kind == term.Null && says(a) && r.reaches(a.Subject, term.New(term.Op, term.OpThrown, b.Subject), false) {
		// What it says of the error holds only if there is one.
		return true
	}
	if b.Verb == term.Contains && !b.Not && isEquality(a) && !a.Not && a.Subject.Kind == term.Index && r.same(a.Subject.Kids[0], b.Subject) {
		return r.satisfies(a.Expected, b.Expected)
	}
	return r.same(a.Subject, b.Subject) && r.onOneSubject(a, b) || r.bySubstitution(a, b, then) || r.byPresence(a, b) || r.byConversion(a, b) || r.byRounding(a, b) ||
		r.byItems(a, then) || r.byType(a, b) || r.byContent(a, b) || r.byNormalising(now, then)
}

func isEquality(a fact.Atom) bool { return a.Verb.Strictness() > 0 }

func (r *reasoner) onOneSubject(a, b fact.Atom) bool {
	switch {
	case boundsImply(a, b):
		return true
	case isEquality(a) && isEquality(b) && a.Not == b.Not:
		stricter := a.Verb.Strictness() >= b.Verb.Strictness()
		if a.Not {
			// That values differ is much the same claim by any equality, but equal ones may still be two objects.
			stricter = a.Verb != term.Identical || b.Verb == term.Identical || b.Verb == term.Loose
		}
		return stricter && (r.satisfies(a.Expected, b.Expected) || b.Verb == term.Loose && !b.Not && spellsNumber(a.Expected, b.Expected))
	case a.Not && b.Not:
		return a.Verb == b.Verb && (r.same(a.Expected, b.Expected) || a.Verb == term.Contains && hasText(b.Expected, a.Expected, term.Contains))
	case a.Not:
		return false
	case b.Not:
		opposite := a.Verb == term.Less && b.Verb == term.Greater || a.Verb == term.Greater && b.Verb == term.Less
		return (opposite || (a.Verb == term.Less || a.Verb == term.Greater) && isEquality(b)) && r.same(a.Expected, b.Expected)
	case b.Verb == term.Throws && a.Verb == term.Throws:
		return b.Expected.Kind == term.Null || r.same(a.Expected, b.Expected)
	case b.Verb == term.IsA && a.Verb == term.IsA && r.table().Has("broad-errors", b.Expected.Text):
		return strings.HasSuffix(a.Expected.Text, "Error") || strings.HasSuffix(a.Expected.Text, "Exception")
	case b.Verb == term.Near && a.Verb == term.Near:
		return r.same(a.Expected, b.Expected) && narrower(a.Term, b.Term)
	case b.Verb == term.Near, b.Verb == term.IsA && isEquality(a):
		return isEquality(a) && (r.same(a.Expected, b.Expected) || b.Verb == term.IsA && isInstance(a.Expected, b.Expected))
	case b.Verb == term.Matches && isEquality(a) && a.Expected.Kind == term.String && b.Expected.Kind == term.String:
		pattern, err := regexp.Compile(b.Expected.Text)
		return err == nil && pattern.MatchString(a.Expected.Text)
	case b.Verb == term.Contains && a.Verb == term.Matches && a.Expected.Kind == term.String:
		return slices.ContainsFunc(literalsIn(withFullStops(a.Expected.Text)), func(part string) bool { return hasText(term.Text(part), b.Expected, term.Contains) })
	case b.Verb == term.Contains && a.Verb == term.Matches:
		return term.Same(a.Expected, b.Expected) && isPlainSentence(a.Expected)
	case b.Verb == term.Contains && (a.Verb == term.SameItems || isEquality(a)) && a.Expected.Kind == term.List:
		return slices.ContainsFunc(a.Expected.Kids, func(item *term.Term) bool { return r.satisfies(item, b.Expected) })
	case a.Verb == b.Verb && r.satisfies(a.Expected, b.Expected):
		return true
	case a.Verb == b.Verb || b.Verb == term.Contains && (a.Verb == term.Prefix || a.Verb == term.Suffix):
		return hasText(a.Expected, b.Expected, b.Verb)
	}
	return false
}

func hasText(whole, part *term.Term, verb term.Verb) bool {
	if whole.Kind != term.String || part.Kind != term.String {
		return false
	}
	holds, known := term.Relate(verb, whole.Closed(), part.Closed()).Truth()
	return known && holds && (verb == term.Contains || verb == term.Prefix || verb == term.Suffix)
}

// literalsIn lists pieces of text that every match of a regular expression holds.
func literalsIn(pattern string) (literals []string) {
	parsed, err := resyntax.Parse(pattern, resyntax.Perl)
	if err != nil {
		return nil
	}
	parts := []*resyntax.Regexp{parsed}
	if parsed.Op == resyntax.OpConcat {
		parts = parsed.Sub
	}
	for _, part := range parts {
		if part.Op == resyntax.OpLiteral && part.Flags&resyntax.FoldCase == 0 {
			literals = append(literals, string(part.Rune))
		}
	}
	return literals
}

// isInstance reports whether a value that is written out is of a class.
func isInstance(value, class *term.Term) bool {
	name := strings.ToLower(class.Text)
	switch value.Kind {
	case term.Call:
		return value.Callee() == class.Text
	case term.Record:
		return value.Text == class.Text
	case term.Number:
		return name == "number" || (name == "int" || name == "integer") != strings.Contains(value.Text, ".")
	}
	names := map[term.Kind][]string{
		term.String: {"str", "string"}, term.Bool: {"bool", "boolean"}, term.List: {"list", "array"}, term.Map: {"dict", "object", "hash"},
	}
	return slices.Contains(names[value.Kind], name)
}

// satisfies reports whether expecting now is expecting then, where then may hold matchers.
func (r *reasoner) satisfies(now, then *term.Term) bool {
	switch {
	case r.same(now, then), now.IsZero() && then.IsZero() && now.Kind != term.Bool && r.table().Has("traits", "zero-values"):
		return true
	case then.Kind == term.Pattern && now.Kind == term.Pattern:
		return r.implies(now.Kids[0], then.Kids[0])
	case then.Kind == term.Pattern:
		return r.implies(term.New(term.Relation, string(term.Equal), term.Hole, now), then.Kids[0]) || term.Same(then.Kids[0], term.True)
	case now.Kind != then.Kind || then.Has(term.Literal) || len(now.Kids) != len(then.Kids) || !then.IsContainer() || now.Text != then.Text:
		return false
	}
	for i, kid := range then.Kids {
		other := now.Kids[i]
		if kid.Kind == term.Pair {
			kid, other = kid.Kids[1], now.Lookup(kid.Kids[0])
		}
		if other == nil || !r.satisfies(other, kid) {
			return false
		}
	}
	return true
}

// bySubstitution puts the value that a new check pins into an old claim, and sees if that is then true.
func (r *reasoner) bySubstitution(a, b fact.Atom, then *term.Term) bool {
	if a.Not || !isEquality(a) && a.Verb != term.SameItems || a.Verb == term.SameItems && !b.Subject.Is(term.OpLen) {
		return false
	}
	for link := range b.Subject.Spine() {
		if !r.same(a.Subject, link) {
			continue
		}
		if link == b.Subject && isEquality(b) && !b.Not || a.Verb == term.Loose && isEquality(b) && b.Verb != term.Loose && !b.Subject.Is(term.OpLen) {
			return false
		}
		if r.typed && a.Expected.Kind == term.Record && b.Subject.Kind == term.Member && b.Subject.Owner() == link && isLeftOut(b.Subject.Text, a.Expected) {
			return isEquality(b) && !b.Not && b.Expected.IsZero()
		}
		if a.Expected.Kind == term.Map && a.Expected.Sized() && b.Subject.Kind == term.Member && b.Subject.Owner() == link && a.Expected.Field(b.Subject.Text) == nil {
			// A key that the whole value lacks reads as nothing.
			isNothing := b.Expected.Kind == term.Null && (b.Expected.Text != "") == r.table().Has("traits", "undefined")
			return isEquality(b) && !b.Not && isNothing && a.Expected.Has(term.Literal)
		}
		rest := then.Replace(link, contentsOf(a.Expected, link, b.Subject))
		if holds, known := rest.Truth(); known {
			return holds
		}
		left := fact.AtomOf(rest)
		return isEquality(left) && !left.Not && a.Verb.Strictness() >= min(b.Verb.Strictness(), term.Equal.Strictness()) &&
			(r.same(left.Subject, left.Expected) || r.same(left.Expected, left.Subject))
	}
	return false
}

// isLeftOut reports whether a record names its fields, but not this one, which is then zero.
func isLeftOut(field string, record *term.Term) bool {
	return record.Field(field) == nil && !slices.ContainsFunc(record.Kids, func(kid *term.Term) bool { return kid.Kind != term.Pair })
}

// contentsOf returns a pinned value as it answers a read of the subject: a constructor holds its arguments.
func contentsOf(pinned, link, subject *term.Term) *term.Term {
	if name := pinned.Callee(); name == "" || !unicode.IsUpper(rune(name[0])) || link == subject {
		return pinned.Closed()
	}
	if slices.ContainsFunc(pinned.Kids, func(kid *term.Term) bool { return kid.Kind == term.Pair }) {
		return term.New(term.Record, pinned.Callee(), pinned.Kids[1:]...)
	}
	if subject.Kind == term.Index {
		return term.New(term.List, "", pinned.Kids[1:]...)
	}
	return pinned
}

// byPresence derives the vague claims: that a value is there, is not empty, or has a key.
func (r *reasoner) byPresence(a, b fact.Atom) bool {
	if a.Verb == term.Runs || a.Verb == term.Throws || a.Verb == term.Unknown {
		return false
	}
	isNil := func(x fact.Atom) bool { return isEquality(x) && x.Expected.Kind == term.Null }
	if now, ok := emptinessOf(a); ok {
		then, ok := emptinessOf(b)
		if ok && a.Not == b.Not && r.same(now, then) {
			return true
		}
		if b.Verb == term.Truthy && a.Not != b.Not && r.same(now, b.Subject) {
			return true
		}
	}
	subject, isFilled := emptinessOf(b)
	switch {
	case isFilled && b.Not:
	case b.Verb == term.Contains && !b.Not && b.Expected.Kind == term.String:
		return says(a) && r.reaches(a.Subject, term.IndexOf(b.Subject, b.Expected), true)
	case b.Verb == term.Truthy && b.Not && isNil(a) && !a.Not:
		return r.same(a.Subject, b.Subject)
	case b.Verb == term.Truthy && !b.Not, isNil(b) && b.Not:
		subject = b.Subject
	default:
		return false
	}
	if _, ok := emptinessOf(a); !says(a) && (!ok || !a.Not) {
		return false
	}
	if r.same(a.Subject, subject) {
		// That it is true, of a class, or holds something. A pinned value was tried by substitution.
		return !a.Expected.Has(term.Literal) && !isFilled || !isEquality(a) && a.Verb != term.Less && a.Verb != term.Greater && a.Verb != term.Near && (a.Verb != term.IsA || !isFilled) || a.Not && !isFilled
	}
	if isFilled {
		owner := a.Subject
		for link := range a.Subject.Spine() {
			if link.Kind == term.Index || link.Is(term.OpLen) {
				owner = link
			}
		}
		return (owner.Kind == term.Index || owner.Is(term.OpLen) && !a.Expected.IsZero() && a.Verb != term.Less) && r.same(owner.Kids[0], subject)
	}
	return r.reaches(a.Subject, subject, false) && (!a.Subject.Is(term.OpLen) || !a.Expected.IsZero() || a.Not || !r.typed && b.Verb != term.Truthy)
}

// says reports whether a claim fails for a value that is missing.
func says(a fact.Atom) bool {
	return !a.Not && (a.Verb == term.Truthy || a.Expected.Kind != term.Null)
}

// reaches reports whether a subject is read from owner.
func (r *reasoner) reaches(subject, owner *term.Term, orIs bool) bool {
	for link := range subject.Spine() {
		if (orIs || link != subject) && r.same(link, owner) {
			return true
		}
		if link.Is(term.OpEach) || link.Is(term.OpResult) || link.Is(term.OpType) || link.Is(term.OpThrown) {
			break
		}
	}
	return false
}

// emptinessOf returns the value that a claim, or its negation, says is empty.
func emptinessOf(a fact.Atom) (*term.Term, bool) {
	switch e := a.Expected; {
	case !isEquality(a):
	case a.Subject.Is(term.OpLen) && e.Kind == term.Number && e.IsZero():
		return a.Subject.Kids[0], true
	case e.Kind == term.String && e.IsZero(), e.Sized() && len(e.Kids) == 0:
		return a.Subject, true
	}
	return nil, false
}

// interval is the numbers that a claim allows.
type interval struct {
	low, high         float64
	lowOpen, highOpen bool
}

func intervalOf(a fact.Atom) (interval, bool) {
	bound, ok := a.Expected.Float()
	all := interval{low: math.Inf(-1), high: math.Inf(1)}
	whole := a.Subject.Is(term.OpLen)
	switch {
	case !ok:
		return all, false
	case a.Verb == term.Less && !a.Not, a.Verb == term.Greater && a.Not:
		if all.high, all.highOpen = bound, !a.Not; whole && all.highOpen {
			all.high, all.highOpen = bound-1, false
		}
	case a.Verb == term.Less, a.Verb == term.Greater:
		if all.low, all.lowOpen = bound, !a.Not; whole && all.lowOpen {
			all.low, all.lowOpen = bound+1, false
		}
	case a.Verb == term.Near && !a.Not:
		margin, known := a.Term.Margin()
		return interval{low: bound - margin, high: bound + margin}, known
	default:
		return all, false
	}
	return all, true
}

func boundsImply(a, b fact.Atom) bool {
	now, ok := intervalOf(a)
	if !ok {
		return false
	}
	if excluded, isNumber := b.Expected.Float(); isNumber && b.Not && isEquality(b) {
		return excluded < now.low || excluded > now.high || excluded == now.low && now.lowOpen || excluded == now.high && now.highOpen
	}
	then, ok := intervalOf(b)
	if a.Verb == term.Near && b.Verb == term.Near && !term.Same(a.Expected, b.Expected) && now.high-now.low >= then.high-then.low {
		return false
	}
	return ok && (now.low > then.low || now.low == then.low && (now.lowOpen || !then.lowOpen)) &&
		(now.high < then.high || now.high == then.high && (now.highOpen || !then.highOpen))
}

// marginSlack allows for frameworks that round their default margins differently.
const marginSlack = 1.000001

// narrower compares the margins of two Near relations.
func narrower(now, then *term.Term) bool {
	if now.HasUsualMargin() && then.HasUsualMargin() {
		return true
	}
	a, okA := now.Margin()
	b, okB := then.Margin()
	if okA && okB {
		return a <= b*marginSlack
	}
	for i := 2; i < 4; i++ {
		a, okA = now.Kids[i].Float()
		b, okB = then.Kids[i].Float()
		if !term.Same(now.Kids[i], then.Kids[i]) && now.Kids[i].Kind != term.Null && (!okA || !okB || a > b) {
			return false
		}
	}
	return true
}
