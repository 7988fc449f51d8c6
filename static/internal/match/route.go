package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/term"
)

// A test may reach the same calls of the code under test, with the same inputs, by another route:
// through another library, or past a function that the project has deprecated. Whether the two
// routes do the same cannot be read from the tests, so such a change is neither kept nor lost.

// copiers are what the languages call the making of a copy.
var copiers = []string{"clone", "Clone", "copy", "deepcopy", "dup", "structuredClone"}

// token is one thing that a term spells out.
type token struct {
	text string
	// isCall marks the name of a function, or a qualifier of one. All else is an input.
	isCall bool
}

// spelling lists a term's tokens in the order in which they are evaluated.
type spelling struct {
	tokens []token
	// steps counts down. Below zero the list is not whole.
	steps int
}

func (s *spelling) add(t *term.Term, isCalled bool) {
	if s.steps--; s.steps < 0 {
		return
	}
	for i, kid := range t.Kids {
		s.add(kid, t.Kind == term.Call && i == 0)
	}
	switch {
	case t.Kind == term.Name:
		for word := range strings.SplitSeq(t.Path, ".") {
			s.tokens = append(s.tokens, token{word, isCalled})
		}
	case t.Kind == term.Member:
		s.tokens = append(s.tokens, token{t.Text, isCalled})
	case t.Kind == term.Call, t.Kind == term.Func, t.Kind == term.Ambient, t.Is(term.OpAwait), t.Is(term.OpConcat):
	default:
		s.tokens = append(s.tokens, token{text: string(rune('A'+t.Kind)) + t.Text})
	}
}

// route is what a check spells out, and the steps that lead to it.
type route struct {
	subject, expected []token
	// rest holds the claim's margins and conditions.
	rest  []token
	steps []leg
	// words holds the text of all tokens, and calls that of the ones which are calls.
	words, calls map[string]bool
	// last names the call that gives the subject.
	last string
}

// leg is a step. If it is a call, callee is its name and given the tokens of its arguments.
type leg struct {
	tokens, given []token
	callee        string
}

func (m *Matching) routeOf(check *fact.Check) (r route, whole bool) {
	const mostSteps = 5000
	s := spelling{steps: mostSteps}
	r.words, r.calls, r.last = map[string]bool{}, map[string]bool{}, lastCall(check)
	spell := func(terms ...*term.Term) []token {
		s.tokens = nil
		for _, t := range terms {
			s.add(t, false)
		}
		for _, t := range s.tokens {
			if r.words[t.text] = true; t.isCall {
				r.calls[t.text] = true
			}
		}
		return s.tokens
	}
	atom := fact.AtomOf(check.Claim)
	r.subject, r.expected = spell(atom.Subject), spell(atom.Expected)
	if atom.Term.Kind == term.Relation {
		r.rest = spell(atom.Term.Kids[2:]...)
	}
	for _, g := range check.Given {
		r.rest = append(r.rest, spell(g.Condition)...)
	}
	for _, step := range m.setupOf(check).steps {
		if step.Role == fact.Query {
			continue
		}
		l := leg{tokens: spell(step.Term), callee: step.Term.Callee()}
		if l.callee != "" {
			l.given = spell(step.Term.Kids[1:]...)
		}
		r.steps = append(r.steps, l)
	}
	return r, s.steps >= 0
}

// Rerouted reports whether a new check says what an old one did, of the same inputs in the same
// order, and differs only in calls that are not the project's, or that it has deprecated.
func (m *Matching) Rerouted(old, by *fact.Check) bool {
	if m.callsOtherOfSameName(old, by) {
		return false
	}
	a, b := fact.AtomOf(old.Claim), fact.AtomOf(by.Claim)
	if a.Verb != b.Verb || a.Not != b.Not {
		return false
	}
	then, wholeThen := m.routeOf(old)
	now, wholeNow := m.routeOf(by)
	lost, gained := onlyIn(then.calls, now.words), onlyIn(now.calls, then.words)
	changed := slices.Concat(lost, gained)
	return wholeThen && wholeNow && len(changed) > 0 && sameBut(changed, then, now) && m.mayExchange(old, by, then, now, lost, gained) || m.rewired(old, by)
}

func onlyIn(a, b map[string]bool) (names []string) {
	for name := range a {
		if !b[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// sameBut reports whether two routes are the same once the calls of some names are left out.
func sameBut(names []string, then, now route) bool {
	kept := func(tokens []token) []token {
		return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.isCall && slices.Contains(names, t.text) })
	}
	same := func(a, b []token) bool {
		return slices.EqualFunc(kept(a), kept(b), func(x, y token) bool { return x.text == y.text })
	}
	// Of a call that is left out, only what it is given counts.
	legs := func(r route) (whole, given [][]token) {
		for _, l := range r.steps {
			if slices.Contains(names, l.callee) {
				if len(kept(l.given)) > 0 {
					given = append(given, l.given)
				}
			} else {
				whole = append(whole, l.tokens)
			}
		}
		// One call may have become two that are given the same.
		return whole, slices.CompactFunc(given, same)
	}
	wholeThen, givenThen := legs(then)
	wholeNow, givenNow := legs(now)
	return same(then.subject, now.subject) && same(then.expected, now.expected) && same(then.rest, now.rest) &&
		slices.EqualFunc(givenThen, givenNow, same) && slices.EqualFunc(wholeThen, wholeNow, same)
}

// mayExchange reports whether the calls that a route lost and gained only lead to what is checked.
func (m *Matching) mayExchange(old, by *fact.Check, then, now route, lost, gained []string) bool {
	table := framework.For(old.Case.File.Syntax.Language)
	ownership := func(name string) project.Ownership { return m.code.Ownership(old.Case.File, name) }
	has := func(tokens []token, name string) bool { return slices.Contains(tokens, token{name, true}) }
	for _, name := range slices.Concat(lost, gained) {
		if table.Has("builtins", name) || table.Has("builtins", "."+name) {
			return false
		}
	}
	if len(lost) == 0 {
		// Nothing was exchanged, so something more is done. That may only be to copy what is expected.
		return len(gained) == 1 && slices.Contains(copiers, gained[0]) && !has(now.subject, gained[0]) && len(then.steps) == len(now.steps) && ownership(gained[0]) != project.Unknown
	}
	retires := false
	for _, name := range lost {
		// A library call that the file's other tests still make was not dropped for the library's sake.
		switch s := ownership(name); {
		case s == project.Deprecated:
			retires = true
		case s != project.Library || m.vocabularyOf(by.Case.File).names[name]:
			return false
		}
	}
	if retires {
		return len(gained) > 0
	}
	// What is read last, and what is expected, stay as they are.
	for _, side := range []struct {
		route
		names []string
	}{{then, lost}, {now, gained}} {
		for _, name := range side.names {
			if ownership(name) != project.Library || has(side.expected, name) && !has(side.subject, name) || name == side.last {
				return false
			}
		}
	}
	return true
}

// lastCall names the call that gives a check its subject.
func lastCall(check *fact.Check) string {
	for link := range fact.AtomOf(check.Claim).Subject.Spine() {
		if link.Kind != term.Op {
			return link.Callee()
		}
	}
	return ""
}

// callsOtherOfSameName reports whether a new check's subject comes from another of the project's functions of the same name.
func (m *Matching) callsOtherOfSameName(old, by *fact.Check) bool {
	for then := range fact.AtomOf(old.Claim).Subject.Parts() {
		for now := range fact.AtomOf(by.Claim).Subject.Parts() {
			if then.Kind == term.Name && now.Kind == term.Name && then.Text == now.Text && m.code.AreDistinct(by.Case.File, then, now) {
				return true
			}
		}
	}
	return false
}
