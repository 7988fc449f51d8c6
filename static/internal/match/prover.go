package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// Assumptions are guesses that a [Prover] may use where proof fails.
type Assumptions interface {
	// Same reports whether a new term is taken to stand for an old one that is written differently.
	Same(p *Prover, now, then *term.Term) bool
	// Implies reports whether a new claim is taken to imply an old one.
	Implies(p *Prover, now, then *term.Term) bool
	// Ignores reports whether a step that only one of the two checks follows makes no difference.
	// The new steps that stand for no old one are given with it.
	Ignores(p *Prover, step *fact.Step, isAdded bool, unmatched []*fact.Step) bool
	// Keeps reports whether the new check is taken for the old one as a whole, with its set-up.
	Keeps(p *Prover) bool
	// Parts lists ways to restate a check as several claims that together say as much.
	Parts(old *fact.Check) [][]*term.Term
}

// Prover compares a new check with an old one. Of two operands, the first is always from the new check.
type Prover struct {
	Old, New *fact.Check

	m *Matching
	// assumed is nil if only proof counts.
	assumed Assumptions
	steps   int
}

// prover is called for every candidate pair, so it must stay small enough to be inlined.
func (m *Matching) prover(old, by *fact.Check, assumed Assumptions) *Prover {
	// Once a change has taken this much work, each further pair gets little, which can only add findings.
	const ample, scant, mostWork = 20_000, 60, 3_000_000
	mostSteps := ample
	if m.work > mostWork {
		mostSteps = scant
	}
	return &Prover{Old: old, New: by, m: m, assumed: assumed, steps: mostSteps}
}

// Spend counts work, and reports whether this pair may have more.
func (p *Prover) Spend(steps int) bool {
	p.steps -= steps
	return p.steps >= 0
}

// Table holds what is known of the old check's language.
func (p *Prover) Table() *framework.Table { return framework.For(p.Old.Case.File.Syntax.Language) }

// Typed reports whether only a boolean can be true or false.
func (p *Prover) Typed() bool { return p.Old.Case.File.Typed }

// Same reports whether a new term stands for an old one.
func (p *Prover) Same(now, then *term.Term) bool {
	if now.Hash == then.Hash {
		return true
	}
	if p.assumed == nil || !p.Spend(1) {
		return false
	}
	p.m.work++
	return p.assumed.Same(p, now, then)
}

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
func (p *Prover) covers() bool {
	if p.New.Implied && fact.AtomOf(p.New.Claim).Verb == term.Runs && fact.AtomOf(p.Old.Claim).Verb != term.Runs {
		return false
	}
	clause := clauseOf(p.Old)
	return p.Implies(p.New.Claim, clause) && !slices.ContainsFunc(p.New.Given, func(g fact.Guard) bool { return p.narrows(g.Condition, clause) })
}

// narrows reports whether a condition on the new check leaves out runs that the old one's clause spoke of.
func (p *Prover) narrows(condition, clause *term.Term) bool {
	return !p.Implies(term.Not(condition), clause)
}
