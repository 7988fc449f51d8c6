package match

import (
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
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

// byConversion reports whether a value is now pinned as it is, where it was converted to be compared.
func (r *reasoner) byConversion(a, b fact.Atom) bool {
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
	return value != nil && framework.For(r.old.Syntax.Language).Has("conversions", name) && r.same(a.Subject, value) && r.same(a.Expected, b.Expected)
}
