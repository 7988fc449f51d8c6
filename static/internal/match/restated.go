package match

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// sameConstant reports whether one term is a constant of the code under test, and the other its
// value. An expected value may only go the way that pins it.
func (r *reasoner) sameConstant(now, then *term.Term) bool {
	isConstant := func(t *term.Term) bool {
		return t.Kind == term.Name && t.Text != "" && unicode.IsUpper(rune(t.Text[0]))
	}
	switch {
	case namesClass(now, then) || namesClass(then, now):
		return true
	case now.IsScalar() && isConstant(then):
		return !r.m.vocabularyOf(r.next).paths[then.Path] && term.Same(r.m.code.Constant(r.old, then.Text), now)
	case then.IsScalar() && isConstant(now):
		return r.inInput && !r.m.vocabularyOf(r.old).paths[now.Path] && term.Same(r.m.code.Constant(r.next, now.Text), then)
	}
	return false
}

// namesClass reports whether a string is the full name of a class, as PHP's ::class gives it.
func namesClass(text, class *term.Term) bool {
	return text.Kind == term.String && class.Kind == term.Name && strings.HasSuffix(text.Text, `\`+class.Text)
}

// isGuardedRead recognises a && a.b, the long way to write a?.b.
func isGuardedRead(t *term.Term) bool {
	if !t.Is(term.OpAnd) || len(t.Kids) != 2 {
		return false
	}
	owner, read := t.Kids[0], t.Kids[1]
	return term.Same(read.Owner(), owner) || owner.Kind == term.Name && read.Path == owner.Path+"."+read.Text
}

// isTighter reports whether a comparison within a value or callback only became strict, as from == to ===.
func (r *reasoner) isTighter(now, then *term.Term) bool {
	return term.Verb(then.Text) == term.Loose && term.Verb(now.Text).Strictness() > 0 &&
		r.same(now.Kids[0], then.Kids[0]) && r.same(now.Kids[1], then.Kids[1])
}

// spellsNumber reports whether one value is a number and the other its digits, which loose equality cannot tell apart.
func spellsNumber(a, b *term.Term) bool {
	return a.Text == b.Text && (a.Kind == term.Number && b.Kind == term.String || a.Kind == term.String && b.Kind == term.Number)
}

// byConversion reports whether a value is now pinned as it is, where it was converted to be compared.
// Loose equality with a text converts by itself, so there the conversion may be written out.
func (r *reasoner) byConversion(a, b fact.Atom) bool {
	if b.Verb == term.Loose && !b.Not && isEquality(a) && !a.Not && b.Expected.Kind == term.String && a.Subject.Callee() == "(string)" && len(a.Subject.Kids) == 2 {
		return r.same(a.Subject.Kids[1], b.Subject) && term.Same(a.Expected, b.Expected)
	}
	call := b.Subject
	if a.Not || b.Not || !isEquality(a) || a.Verb.Strictness() < b.Verb.Strictness() || !isEquality(b) || call.Kind != term.Call {
		return false
	}
	name, value := "."+call.Callee(), call.Owner()
	if value == nil && len(call.Kids) == 2 {
		name, value = call.Callee(), call.Kids[1]
	} else if len(call.Kids) > 1 {
		return false
	}
	return value != nil && r.table().Has("conversions", name) && r.same(a.Subject, value) && r.same(a.Expected, b.Expected)
}

// byType reports whether a value's type follows from the value, or from another way to name the type.
func (r *reasoner) byType(a, b fact.Atom) bool {
	names := func(exact, kind fact.Atom) bool {
		return isEquality(exact) && exact.Subject.Is(term.OpType) && kind.Verb == term.IsA && term.Same(exact.Subject.Kids[0], kind.Subject) &&
			(term.Same(exact.Expected, kind.Expected) || exact.Expected.Kind == term.String && strings.EqualFold(exact.Expected.Text, kind.Expected.Text))
	}
	switch {
	case a.Not || b.Not:
		return false
	case names(a, b), names(b, a) && b.Expected.Kind == term.String:
		return true
	}
	return a.Verb.Strictness() >= term.Equal.Strictness() && isEquality(b) && b.Subject.Is(term.OpType) &&
		r.same(a.Subject, b.Subject.Kids[0]) && isInstance(a.Expected, b.Expected)
}

// byContent reports whether a holder of one value, such as Java's Optional, is now said to contain what it gave.
func (r *reasoner) byContent(a, b fact.Atom) bool {
	if a.Not || b.Not || !r.typed {
		return false
	}
	holds := func(contains, gives fact.Atom) bool {
		return contains.Verb == term.Contains && gives.Verb == term.Equal && gives.Subject.Callee() == "get" && len(gives.Subject.Kids) == 1 &&
			term.Same(contains.Subject, gives.Subject.Owner())
	}
	return (holds(a, b) || holds(b, a)) && r.same(a.Expected, b.Expected)
}

// withFullStops reads the dots that end the sentences of a regular expression as their writer
// meant them. A dot within a word or a number still stands for any character.
func withFullStops(pattern string) string {
	var out strings.Builder
	for i := range len(pattern) {
		if pattern[i] == '.' && i > 0 && pattern[i-1] != '\\' && pattern[i-1] != '.' && pattern[i-1] != ' ' && (i+1 == len(pattern) || pattern[i+1] == ' ') {
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}

// isPlainSentence reports whether a text that is put together from literals, some of them quoted
// by repr, means the same as a regular expression.
func isPlainSentence(t *term.Term) bool {
	if !t.Is(term.OpConcat) {
		return false
	}
	var text strings.Builder
	for _, piece := range t.Kids {
		switch {
		case piece.Kind == term.String:
			text.WriteString(piece.Text)
		case piece.Callee() == "repr" && len(piece.Kids) == 2 && piece.Kids[1].IsScalar():
			text.WriteString("'" + piece.Kids[1].Text + "'")
		default:
			return false
		}
	}
	return slices.Equal(literalsIn(withFullStops(text.String())), []string{text.String()})
}

// byRounding reports whether a value that was rounded to be compared is now held as close without that.
func (r *reasoner) byRounding(a, b fact.Atom) bool {
	value, places, ok := rounded(b.Subject)
	if !ok || a.Not || b.Not || !isEquality(b) || !r.same(a.Subject, value) {
		return false
	}
	expected := b.Expected
	if inner, alike, ok := rounded(expected); ok && alike == places {
		expected = inner
	}
	if !r.same(a.Expected, expected) {
		return false
	}
	if a.Verb != term.Near {
		return isEquality(a) && a.Verb != term.Loose
	}
	margin, known := a.Term.Margin()
	return known && margin <= math.Pow10(-places)/2*marginSlack
}

// rounded takes apart round(value, places) and value.round(places).
func rounded(t *term.Term) (value *term.Term, places int, ok bool) {
	if !strings.EqualFold(t.Callee(), "round") {
		return nil, 0, false
	}
	operands := t.Kids[1:]
	if owner := t.Owner(); owner != nil {
		operands = append([]*term.Term{owner}, operands...)
	}
	if len(operands) != 2 {
		return nil, 0, false
	}
	places, ok = operands[1].Int()
	return operands[0], places, ok
}

// isForwarded reports whether one term names a function, and the other is a closure that only calls it.
func (r *reasoner) isForwarded(now, then *term.Term) bool {
	if callee, isMethod := forwardee(now); callee != nil && then.Kind != term.Func {
		return isMethod && r.typed && then.Kind == term.Name && then.Text == callee.Text || term.Same(callee, then)
	}
	if callee, isMethod := forwardee(then); callee != nil && now.Kind != term.Func {
		return isMethod && r.typed && now.Kind == term.Name && now.Text == callee.Text || term.Same(callee, now)
	}
	return false
}

// forwardee returns what a closure hands its arguments to, in order, if it does nothing else.
// That may be a method of the first of them.
func forwardee(t *term.Term) (callee *term.Term, isMethod bool) {
	if t.Kind != term.Func || t.Text != "" || len(t.Kids) != 1 || t.Kids[0].Kind != term.Call {
		return nil, false
	}
	call := t.Kids[0]
	args := call.Kids[1:]
	if owner := call.Owner(); owner != nil && owner.Is(term.OpArgument) {
		args, isMethod = append([]*term.Term{owner}, args...), true
	}
	for i, arg := range args {
		if !term.Same(arg, term.New(term.Op, term.OpArgument, term.Int(i))) {
			return nil, false
		}
	}
	return call.Kids[0], isMethod
}

// isJoinedAlike reports whether one term adds lists, and the other spreads the same ones into a list.
func (r *reasoner) isJoinedAlike(now, then *term.Term) bool {
	if now.Kind != term.List && then.Kind != term.List || !now.Is("+") && !then.Is("+") || now.Text == "set" || then.Text == "set" {
		return false
	}
	return slices.EqualFunc(r.itemsOf(now), r.itemsOf(then), r.same)
}

func (r *reasoner) itemsOf(t *term.Term) []*term.Term {
	switch r.steps--; {
	case t.Kind == term.List:
		return t.Kids
	case t.Is("+") && len(t.Kids) == 2 && r.steps >= 0:
		return slices.Concat(r.itemsOf(t.Kids[0]), r.itemsOf(t.Kids[1]))
	}
	return []*term.Term{term.New(term.Op, term.OpSpread, t)}
}

// unprinted returns x for x.toString(), which a piece of a longer text undergoes anyway.
func unprinted(piece *term.Term) *term.Term {
	if len(piece.Kids) == 1 && piece.Owner() != nil && (spelledAlike(piece.Callee(), "toString") || piece.Callee() == "to_s") {
		return piece.Owner()
	}
	return piece
}

// isFallibleTwin reports whether a Rust function gives way to the one that returns its failure in
// place of panicking, and is unwrapped.
func (r *reasoner) isFallibleTwin(now, then string) bool {
	return r.old.Syntax.Language == language.Rust && (now == "try_"+then || now == then+"_opt") && r.m.vocabularyOf(r.next).unwrapped[now]
}

// watched returns the function behind a mock that only records the calls of it, or else the term.
func watched(t *term.Term) *term.Term {
	if t.Kind == term.Op && t.Has(term.Double) && len(t.Kids) == 1 {
		return t.Kids[0]
	}
	return t
}

// isRequired reports whether a value that falls back on nil is one that its test fails without.
func (r *reasoner) isRequired(value *term.Term) bool {
	isThere, checks := term.Not(term.Relate(term.Equal, value, term.Nil)), r.by.Case.Checks
	return value.Kids[1].Kind == term.Null && slices.ContainsFunc(checks[:min(len(checks), mostTries)], func(check *fact.Check) bool {
		return check.State == fact.Live && len(check.Given) == 0 && term.Same(check.Claim, isThere) &&
			fact.AtomOf(check.Claim).Subject.Kids[0].Object == value.Kids[0].Object
	})
}
