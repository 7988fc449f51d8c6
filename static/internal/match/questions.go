package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// These answers tell what became of a lost check.

// Repinned returns a new check that pins an old one's subject anew, and that stands only for weaker
// old checks: one exact value may take the place of a prefix and a suffix.
func (m *Matching) Repinned(old *fact.Check) *fact.Check {
	then := fact.AtomOf(old.Claim)
	for by := range m.Near(old) {
		now := fact.AtomOf(by.Claim)
		pins := !now.Not && (now.Verb.Strictness() > 0 || now.Verb == term.Throws && then.Verb == term.Throws)
		if !pins || !m.canStandIn(old, by) || !m.Taken(by) || !term.Same(now.Subject, then.Subject) || m.setupOf(by).effects != m.setupOf(old).effects {
			continue
		}
		if !slices.ContainsFunc(m.owners[by], func(owner *fact.Check) bool {
			weaker := fact.AtomOf(owner.Claim)
			return owner.Case != old.Case || weaker.Verb.Strictness() > 0 && !weaker.Not || weaker.Verb == term.Throws && weaker.Expected.Kind != term.Null
		}) {
			return by
		}
	}
	return nil
}

// Claims reports whether a new check says all that an old one did, if it were made unconditionally.
func (m *Matching) Claims(by, old *fact.Check) bool {
	return m.Prover(old, by).claims()
}

// Loosens reports whether it is proven that a new check follows from an old one, after the same set-up.
func (m *Matching) Loosens(by, old *fact.Check) bool {
	return m.setupOf(old).effects == m.setupOf(by).effects && m.prover(by, old, nil).Implies(old.Claim, by.Claim)
}

// NewCondition returns a condition on a new check that an old one did not have.
func (m *Matching) NewCondition(by, old *fact.Check) (fact.Guard, bool) {
	p, clause := m.Prover(old, by), m.clauseOf(old)
	for _, g := range by.Given {
		if p.narrows(g.Condition, clause) {
			return g, true
		}
	}
	return fact.Guard{}, false
}

// Alike reports whether a new term is taken to stand for an old one.
func (m *Matching) Alike(by, old *fact.Check, now, then *term.Term) bool {
	return m.Prover(old, by).Same(now, then)
}

// SetupChange compares the steps before two checks. It returns nil if they agree.
func (m *Matching) SetupChange(old, by *fact.Check) *SetupChange {
	return m.Prover(old, by).setupChange()
}

// Prover returns a prover for two checks that uses the matching's assumptions.
func (m *Matching) Prover(old, by *fact.Check) *Prover { return m.prover(old, by, m.assumed) }
