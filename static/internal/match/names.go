package match

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// vocabulary is what a file's tests use of the code under test.
type vocabulary struct {
	names, paths map[string]bool
	arities      map[arity]bool
	// unwrapped names the calls whose result has to be there.
	unwrapped map[string]bool
	// echoes is nil until [Matching.echoesOf] fills it.
	echoes map[string]bool
	// classes is nil until [Matching.classesOf] fills it.
	classes map[string]uint64
}

type arity struct {
	name  string
	count int
}

func (m *Matching) vocabularyOf(file *fact.File) *vocabulary {
	if v := m.vocabularies[file]; v != nil {
		return v
	}
	v := &vocabulary{names: map[string]bool{}, paths: map[string]bool{}, arities: map[arity]bool{}, unwrapped: map[string]bool{}}
	m.vocabularies[file] = v
	seen := map[uint64]bool{}
	var stack []*term.Term
	for _, check := range file.Checks {
		if a := fact.AtomOf(check.Claim); isEquality(a) && a.Not == (a.Expected.Kind == term.Null) {
			v.unwrapped[a.Subject.Callee()] = true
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

func (r *reasoner) sameName(now, then *term.Term, isCalled bool) bool {
	// A check of the other function that was there before does not stand in for a deleted one.
	isForwarded := isCalled && now.Text != then.Text && !r.m.Taken(r.by) && r.m.code.Forwards(r.next, then.Text, now.Text)
	if now.Kind == term.Member {
		return r.same(now.Kids[0], then.Kids[0]) && (now.Text == then.Text || isForwarded || r.renamed(now.Text, then.Text, isCalled) || isCalled && r.isFallibleTwin(now.Text, then.Text))
	}
	if now.Has(term.Local) && then.Has(term.Local) && r.isOwnRename(now.Text, then.Text) {
		return true
	}
	if isForwarded && ownerOf(now) == ownerOf(then) || isCalled && r.isFallibleTwin(now.Text, then.Text) {
		return true
	}
	if a, b := path.Base(now.Text), path.Base(then.Text); a == b && (a == now.Text) != (b == then.Text) {
		// A default export has the name of its file.
		return now.Has(term.Imported) && then.Has(term.Imported) && !r.m.vocabularyOf(r.next).paths[then.Path] && r.m.code.Ownership(r.next, a) == project.Own
	}
	isRestyled := !isCalled && now.Path != now.Text && then.Path != then.Text && spelledAlike(now.Text, then.Text)
	if now.Text != then.Text && !isRestyled && r.m.vocabularyOf(r.next).names[then.Text] {
		return false
	}
	if r.isBuiltin(now) != r.isBuiltin(then) || r.isBuiltin(now) && now.Text != then.Text {
		return false
	}
	if now.Text == then.Text || isRestyled && ownerOf(now) != ownerOf(then) && !r.m.vocabularyOf(r.next).paths[then.Path] {
		if now.Text == then.Text && r.m.code.AreDistinct(r.next, then, now) {
			return false
		}
		// It moved to another module, or is reached by another road.
		return !r.m.vocabularyOf(r.next).paths[then.Path] || !r.m.vocabularyOf(r.old).paths[now.Path] && (now.Has(term.Bare) || then.Has(term.Bare))
	}
	return r.renamed(now.Text, then.Text, isCalled) && !r.leavesProject(now, then)
}

// leavesProject reports whether a name of the project gives way to one that is imported from a library.
func (r *reasoner) leavesProject(now, then *term.Term) bool {
	if !now.Has(term.Imported) || ownerOf(now) == ownerOf(then) {
		return false
	}
	_, remains := r.m.code.Declares(r.old, then.Text)
	return remains && r.isPlumbing(now) || r.m.code.IsUnchanged() && r.m.code.Ownership(r.old, then.Text) == project.Own && r.m.code.Ownership(r.next, now.Text) == project.Library
}

// isOwnRename reports whether a class of the tests has a new name, and nothing has the old one.
func (r *reasoner) isOwnRename(now, then string) bool {
	return !r.m.vocabularyOf(r.next).names[then] && !r.m.vocabularyOf(r.old).names[now] &&
		r.m.classesOf(r.old)[now] == 0 && r.m.classesOf(r.next)[then] == 0 && r.m.classesOf(r.old)[then] != 0 && r.m.classesOf(r.old)[then] == r.m.classesOf(r.next)[now]
}

// classesOf gives each class that a file declares a hash of its bases and members.
func (m *Matching) classesOf(file *fact.File) map[string]uint64 {
	v := m.vocabularyOf(file)
	if v.classes != nil {
		return v.classes
	}
	v.classes = map[string]uint64{}
	syntax.Walk(file.Syntax.Root, func(class *syntax.Node) bool {
		if class.Kind == syntax.Class {
			var hash uint64
			syntax.Walk(class, func(n *syntax.Node) bool {
				if hash = term.Mix(hash, uint64(n.Kind)); n.Text != class.Text {
					hash = term.Mix(hash, term.HashText(n.Text))
				}
				return true
			})
			v.classes[class.Text] += hash
		}
		return true
	})
	return v.classes
}

// spelledAlike reports whether two names differ only in style, as NOT_FOUND and NotFound do.
func spelledAlike(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

func ownerOf(name *term.Term) string { return strings.TrimSuffix(name.Path, name.Text) }

func (r *reasoner) isBuiltin(name *term.Term) bool {
	table := r.table()
	return table.Has("builtins", name.Path) || name.Kind == term.Member && table.Has("builtins", "."+name.Text)
}

// renamed reports whether one name has taken another's place throughout. A function may be renamed
// on the tests' word alone; for any other name the code under test must have just one of the two.
func (r *reasoner) renamed(now, then string, isCalled bool) bool {
	table := r.table()
	if r.m.vocabularyOf(r.next).names[then] || r.m.vocabularyOf(r.old).names[now] || table.Has("builtins", "."+now) || table.Has("builtins", "."+then) {
		return false
	}
	oldExisted, oldRemains := r.m.code.Declares(r.old, then)
	newExisted, newExists := r.m.code.Declares(r.next, now)
	if r.areRivals(now, then) && oldExisted == oldRemains && newExisted == newExists && (oldRemains || !newExists) {
		return false
	}
	if isCalled {
		return (!oldRemains || !newExisted) && !r.m.code.Coexist(r.next, then, now)
	}
	return !oldRemains && newExists || oldExisted && !newExisted
}

// areRivals reports whether a library's name cannot stand for another, as any cannot for all.
func (r *reasoner) areRivals(now, then string) bool {
	return now != then && slices.ContainsFunc(r.table().Words("rivals"), func(group string) bool {
		stricter, laxer, isOrdered := strings.Cut(group, ">")
		if !isOrdered {
			laxer = stricter
		}
		return slices.Contains(strings.Split(laxer, "/"), now) && slices.Contains(strings.Split(stricter, "/"), then)
	})
}
