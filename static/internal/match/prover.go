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

// Once a change has taken mostWork steps, each further pair gets few, which can only add findings.
const mostWork = 1_000_000

// prover is called for every candidate pair, so it must stay small enough to be inlined.
func (m *Matching) prover(old, by *fact.Check, assumed Assumptions) *Prover {
	const ample, scant = 20_000, 60
	mostSteps := ample
	if m.work > mostWork {
		mostSteps = scant
	}
	return &Prover{Old: old, New: by, m: m, assumed: assumed, steps: mostSteps}
}

// Spend counts work, and reports whether this pair may have more.
func (p *Prover) Spend(steps int) bool {
	if p.steps -= steps; p.assumed != nil {
		p.m.work += steps
	}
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
	return p.assumed.Same(p, now, then)
}

// clauseOf is a check as one condition: it holds, or it was not made.
func (m *Matching) clauseOf(check *fact.Check) *term.Term {
	if len(check.Given) == 0 {
		return check.Claim
	}
	return m.clauses.Get(check, func() *term.Term {
		options := []*term.Term{check.Claim}
		for _, g := range check.Given {
			options = append(options, m.not(g.Condition))
		}
		return term.Apply(term.OpOr, options...)
	})
}

// not caches negations, since a condition is negated for every pair of checks under it.
func (m *Matching) not(condition *term.Term) *term.Term {
	return m.negations.Get(condition, func() *term.Term { return term.Not(condition) })
}

// covers reports whether a test that passes the new check must pass the old one.
func (p *Prover) covers() bool {
	if p.New.Implied && fact.AtomOf(p.New.Claim).Verb == term.Runs && fact.AtomOf(p.Old.Claim).Verb != term.Runs {
		return false
	}
	return p.claims() && !slices.ContainsFunc(p.New.Given, func(g fact.Guard) bool { return p.narrows(g.Condition, p.m.clauseOf(p.Old)) })
}

// claims reports whether the new check says all that the old one did, if it were made unconditionally.
func (p *Prover) claims() bool {
	if p.New.Claim.Is(term.OpOr) {
		return p.Implies(p.New.Claim, p.m.clauseOf(p.Old))
	}
	// The new check may also rule out one of the old one's innermost conditions.
	const mostConditions = 2
	given := p.Old.Given
	return p.Implies(p.New.Claim, p.Old.Claim) || slices.ContainsFunc(given[max(0, len(given)-mostConditions):], func(g fact.Guard) bool {
		return p.m.prover(p.Old, p.New, nil).Implies(p.New.Claim, p.m.not(g.Condition))
	})
}

// narrows reports whether a condition on the new check leaves out runs that the old one's clause spoke of.
func (p *Prover) narrows(condition, clause *term.Term) bool {
	return !p.Implies(p.m.not(condition), clause)
}
