package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// vocabulary is what a file's tests use of the code under test.
type vocabulary struct {
	names, paths map[string]bool
	arities      map[arity]bool
	// unwrapped names the calls whose result has to be there, and multiValued those of whose several results one is checked.
	unwrapped, multiValued map[string]bool
	// echoes is nil until echoesOf fills it.
	echoes map[string]bool
	// classes is nil until classesOf fills it.
	classes map[string]uint64
}

type arity struct {
	name  string
	count int
}

func (s *Set) vocabularyOf(file *fact.File) *vocabulary {
	return s.vocabularies.Get(file, func() *vocabulary { return newVocabulary(file) })
}

func newVocabulary(file *fact.File) *vocabulary {
	v := &vocabulary{names: map[string]bool{}, paths: map[string]bool{}, arities: map[arity]bool{}, unwrapped: map[string]bool{}, multiValued: map[string]bool{}}
	seen := map[uint64]bool{}
	var stack []*term.Term
	for _, check := range file.Checks {
		if a := fact.AtomOf(check.Claim); match.IsEquality(a) && a.Not == (a.Expected.Kind == term.Null) {
			v.unwrapped[a.Subject.Callee()] = true
		}
		if subject := fact.AtomOf(check.Claim).Subject; !check.Implied && subject.Is(term.OpResult) {
			v.multiValued[subject.Kids[0].Callee()] = true
		}
		if stack = append(stack, check.Claim); check.Setup != nil {
			stack = append(stack, check.Setup.Term)
		}
	}
	for len(stack) > 0 {
		t := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[t.Hash] {
			continue
		}
		seen[t.Hash], stack = true, append(stack, t.Kids...)
		switch t.Kind {
		case term.Name, term.Member, term.Record:
			v.names[t.Text], v.paths[t.Path] = true, true
		case term.Pair:
			v.names[t.Kids[0].Text] = true
		case term.Call:
			v.arities[arity{t.Callee(), len(t.Kids)}] = true
		}
	}
	return v
}

func ownerOf(name *term.Term) string { return strings.TrimSuffix(name.Path, name.Text) }

func (c comparison) isBuiltin(name *term.Term) bool {
	table := c.Table()
	return table.Has("builtins", name.Path) || name.Kind == term.Member && table.Has("builtins", "."+name.Text)
}

// areRivals reports whether a library's name cannot stand for another, as any cannot for all.
func (c comparison) areRivals(now, then string) bool {
	return now != then && slices.ContainsFunc(c.Table().Words("rivals"), func(group string) bool {
		stricter, laxer, isOrdered := strings.Cut(group, ">")
		if !isOrdered {
			laxer = stricter
		}
		return strings.Contains(laxer, now) && slices.Contains(strings.Split(laxer, "/"), now) && slices.Contains(strings.Split(stricter, "/"), then)
	})
}
