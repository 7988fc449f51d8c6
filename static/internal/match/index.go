package match

import (
	"iter"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// bucket is a list of new checks, with a cursor past those at its start that are taken.
type bucket struct {
	checks []*fact.Check
	cursor int
}

// The kinds of key in the index.
const (
	byClause uint64 = iota + 1
	bySubject
	byOwner
	byCase
	byExpected
)

func (m *Matching) index() {
	m.buckets = map[uint64]*bucket{}
	for _, check := range m.after {
		add := func(kind, key uint64) {
			b := m.buckets[term.Mix(kind, key)]
			if b == nil {
				b = &bucket{}
				m.buckets[term.Mix(kind, key)] = b
			}
			if n := len(b.checks); n == 0 || b.checks[n-1] != check {
				b.checks = append(b.checks, check)
			}
		}
		add(byClause, clauseKey(check))
		add(byCase, caseKey(check.Case, check.Claim))
		add(byExpected, expectedKey(check.Claim))
		for _, atom := range atomsOf(check.Claim) {
			add(bySubject, atom.Subject.Hash)
			if atom.Verb.Strictness() > 0 && atom.Expected.Certainty() < 3 {
				add(bySubject, atom.Expected.Hash)
			}
			for link := range atom.Subject.Spine() {
				if !check.Implied && link != atom.Subject {
					add(byOwner, link.Hash)
				}
			}
		}
	}
}

// caseKey files a test's claims that a call returns apart from its other claims, which they would crowd out.
func caseKey(c *fact.Case, claim *term.Term) uint64 {
	key := term.Mix(term.HashText(c.File.Path), term.HashText(c.Name))
	if fact.AtomOf(claim).Verb == term.Runs {
		key++
	}
	return key
}

func expectedKey(claim *term.Term) uint64 {
	atom := fact.AtomOf(claim)
	if atom.Expected.Has(term.Literal) {
		return term.Mix(term.HashText(string(atom.Verb)), atom.Expected.Hash)
	}
	return term.HashText(string(atom.Verb))
}

// atomsOf takes apart each alternative of a claim.
func atomsOf(claim *term.Term) []fact.Atom {
	if !claim.Is(term.OpOr) && !claim.Is(term.OpAnd) {
		return []fact.Atom{fact.AtomOf(claim)}
	}
	atoms := make([]fact.Atom, len(claim.Kids))
	for i, kid := range claim.Kids {
		atoms[i] = fact.AtomOf(kid)
	}
	return atoms
}

// from yields the checks under a key: first those that are free, and then those that are taken.
func (m *Matching) from(kind, key uint64, yield func(*fact.Check) bool) bool {
	b := m.buckets[term.Mix(kind, key)]
	if b == nil {
		return true
	}
	for b.cursor < len(b.checks) && m.Taken(b.checks[b.cursor]) {
		b.cursor++
	}
	const farthest = 8 * mostTries
	tries := 0
	for _, check := range b.checks[b.cursor:min(len(b.checks), b.cursor+farthest)] {
		if m.Taken(check) {
			continue
		}
		if !yield(check) {
			return false
		}
		if tries++; tries == mostTries {
			break
		}
	}
	for _, check := range lists.First(b.checks, mostTries) {
		if m.Taken(check) && !yield(check) {
			return false
		}
	}
	return true
}

// About yields the new checks, live or not, on an old one's subject, its parts or what it is part of.
func (m *Matching) About(old *fact.Check) iter.Seq[*fact.Check] {
	return func(yield func(*fact.Check) bool) {
		for _, atom := range atomsOf(old.Claim) {
			for link := range atom.Subject.Spine() {
				if !m.from(bySubject, link.Hash, yield) {
					return
				}
			}
			subject := atom.Subject
			if subject.Is(term.OpLen) {
				subject = subject.Kids[0]
			}
			if !m.from(byOwner, subject.Hash, yield) || atom.Expected.Certainty() < 3 && !m.from(bySubject, atom.Expected.Hash, yield) {
				return
			}
		}
	}
}

// Near yields the new checks, live or not, of the case that carries on an old check's own.
func (m *Matching) Near(old *fact.Check) iter.Seq[*fact.Check] {
	return func(yield func(*fact.Check) bool) {
		if successor := m.Successor(old.Case); successor != nil && m.from(byCase, caseKey(successor, old.Claim), yield) && m.displaced[old.Case] != nil {
			m.from(byCase, caseKey(old.Case, old.Claim), yield)
		}
	}
}

// ExpectingAlike yields the new checks anywhere that expect what an old one did. It passes over those
// that make the same call on another literal, which is far cheaper to see than to try every rule.
func (m *Matching) ExpectingAlike(old *fact.Check) iter.Seq[*fact.Check] {
	then := fact.AtomOf(old.Claim)
	return func(yield func(*fact.Check) bool) {
		m.from(byExpected, expectedKey(old.Claim), func(by *fact.Check) bool {
			now := fact.AtomOf(by.Claim)
			// Otherwise the new check may speak of the old one's condition, or have its sides swapped.
			isPlain := len(old.Given) == 0 && (now.Expected.Has(term.Literal) || now.Expected.Kind == term.Name)
			return isPlain && differInLiteral(now.Subject, then.Subject) || yield(by)
		})
	}
}

// differInLiteral follows two chains of calls and reads while they agree, in search of a literal argument that does not.
func differInLiteral(now, then *term.Term) bool {
	if now.Hash == then.Hash || now.Kind != then.Kind || now.Text != then.Text || len(now.Kids) != len(then.Kids) {
		return false
	}
	if now.Kind == term.Member || now.Is(term.OpAwait) || now.Is(term.OpResult) || now.Is(term.OpLen) || now.Is(term.OpThrown) {
		return differInLiteral(now.Kids[0], then.Kids[0])
	}
	if now.Kind != term.Call {
		return false
	}
	if !term.Same(now.Kids[0], then.Kids[0]) {
		return differInLiteral(now.Kids[0], then.Kids[0])
	}
	for i := 1; i < len(now.Kids) && now.Kids[i].Kind != term.Pair && then.Kids[i].Kind != term.Pair; i++ {
		if arg, was := now.Kids[i], then.Kids[i]; arg.IsScalar() && was.IsScalar() && arg.Hash != was.Hash {
			return true
		}
	}
	return false
}
