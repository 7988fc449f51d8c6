package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/term"
)

// fields compares two records or maps field by field. A record may gain a field that is new to the
// code under test, and a fake may gain any.
var fields = excuse{name: "fields", terms: func(c comparison, now, then *term.Term) bool {
	if now.Kind != then.Kind || now.Kind != term.Record && now.Kind != term.Map {
		return false
	}
	return (now.Text == then.Text || now.Has(term.Local) && then.Has(term.Local) || c.replaces(now.Text, then.Text, false)) && c.sameFields(now, then)
}}

func (c comparison) sameFields(now, then *term.Term) bool {
	said := func(t *term.Term) []*term.Term {
		return lists.Without(t.Kids, func(kid *term.Term) bool {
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
	if !c.Spend(len(now.Kids)) || !c.methodsAgree(now, then) {
		return false
	}
	fields := said(now)
	for _, field := range said(then) {
		i := slices.IndexFunc(fields, func(other *term.Term) bool { return sameKey(other, field) })
		if i >= 0 && !c.same(fields[i].Kids[1], field.Kids[1]) || !c.Spend(0) {
			return false
		}
		if i < 0 {
			i = slices.IndexFunc(fields, func(other *term.Term) bool {
				return c.same(other, field) || now.Has(term.Local) && other.Kind == term.Pair && field.Kind == term.Pair && (now.Lookup(field.Kids[0]) == nil || then.Lookup(other.Kids[0]) == nil) && c.same(other.Kids[1], field.Kids[1])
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
		existed, exists := c.code.Declares(c.newFile(), field.Kids[0].Text)
		return existed || !exists
	})
}

// methodsAgree reports whether no method that two fakes share has another answer. One that was not implemented may be filled in.
func (c comparison) methodsAgree(now, then *term.Term) bool {
	return !slices.ContainsFunc(then.Kids, func(field *term.Term) bool {
		if !isMethodAnswer(field) || isPlaceholder(field.Kids[1]) {
			return false
		}
		answer := now.Lookup(field.Kids[0])
		if answer == nil {
			// It is computed now, unless the method is gone.
			return words.Has(c.newFile().Syntax.Source, strings.TrimSuffix(field.Kids[0].Text, term.Answered)) && now.Text == then.Text
		}
		return (!answer.Is(term.OpRaise) || !field.Kids[1].Is(term.OpRaise)) && !c.same(answer, field.Kids[1])
	})
}

// isPlaceholder recognises the error of a method that has not been written.
func isPlaceholder(answer *term.Term) bool {
	words := strings.ToLower(answer.String())
	return answer.Is(term.OpRaise) && slices.ContainsFunc([]string{"implement", "unsupported", "todo"}, func(word string) bool { return strings.Contains(words, word) })
}

func isMethodAnswer(field *term.Term) bool {
	return field.Kind == term.Pair && strings.HasSuffix(field.Kids[0].Text, term.Answered)
}
