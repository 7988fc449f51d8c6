package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// isOneKey lets a key of a Go literal gain or lose its package. Without one it reads as a field's name.
func isOneKey(now, then *term.Term) bool {
	isQualified := func(name, field *term.Term) bool {
		return name.Kind == term.Name && name.Path != name.Text && field.Kind == term.String && field.Text == name.Text
	}
	return isQualified(now, then) || isQualified(then, now)
}

func (r *reasoner) sameFields(now, then *term.Term) bool {
	said := func(t *term.Term) []*term.Term {
		return slices.DeleteFunc(slices.Clone(t.Kids), func(kid *term.Term) bool {
			if t.Has(term.Local) && isMethodAnswer(kid) {
				return true
			}
			if kid.Kind == term.Pair {
				kid = kid.Kids[1]
			}
			// What a fake notes down for itself is no part of what it is given.
			return t.Kind == term.Record && (kid.IsZero() || t.Has(term.Local) && kid.Is(term.OpWritten))
		})
	}
	if r.steps -= len(now.Kids); !r.methodsAgree(now, then) {
		return false
	}
	fields := said(now)
	for _, field := range said(then) {
		i := slices.IndexFunc(fields, func(other *term.Term) bool {
			return other.Kind == term.Pair && field.Kind == term.Pair && (term.Same(other.Kids[0], field.Kids[0]) || now.Kind == term.Record && isOneKey(other.Kids[0], field.Kids[0]))
		})
		if i >= 0 && !r.same(fields[i].Kids[1], field.Kids[1]) || r.steps < 0 {
			return false
		}
		if i < 0 {
			i = slices.IndexFunc(fields, func(other *term.Term) bool {
				return r.sameArgument(other, field) || now.Has(term.Local) && other.Kind == term.Pair && field.Kind == term.Pair && (now.Lookup(field.Kids[0]) == nil || then.Lookup(other.Kids[0]) == nil) && r.same(other.Kids[1], field.Kids[1])
			})
			if i < 0 || i > 0 && (field.Kind != term.Pair || fields[i].Kind != term.Pair) {
				return false
			}
		}
		fields = slices.Delete(fields, i, i+1)
	}
	// A field may be added to a fake, or if it is new to the code under test.
	return !slices.ContainsFunc(fields, func(field *term.Term) bool {
		if field.Kind != term.Pair {
			return !now.Has(term.Local)
		}
		if was := then.Lookup(field.Kids[0]); now.Has(term.Local) {
			// One that the fake had all along, and that this test left empty, tells it to behave otherwise.
			wasAnswered := slices.ContainsFunc(then.Kids, func(kid *term.Term) bool { return isMethodAnswer(kid) && term.Same(kid.Kids[1], field.Kids[1]) })
			return was != nil && was.IsZero() && !wasAnswered && now.Text == then.Text && (field.Kids[1].IsScalar() || field.Kids[1].Kind == term.Call)
		}
		existed, exists := r.m.code.Declares(r.next, field.Kids[0].Text)
		return existed || !exists
	})
}
