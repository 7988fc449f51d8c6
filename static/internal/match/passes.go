package match

import (
	"iter"
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/golang"
	"github.com/guardian/guardian/static/internal/term"
)

// Each pass takes the lost checks for which it finds a new one, cheapest pass first.

// matchIdentical pairs checks that say the same after the same steps, which is nearly all of them.
func (m *Matching) matchIdentical() {
	key := func(check *fact.Check) uint64 {
		return term.Mix(check.Key(), term.HashText(check.Case.Helper)) + uint64(check.Timing)
	}
	type home struct {
		key  uint64
		name caseName
	}
	inCase, anywhere := map[home][]*fact.Check{}, map[uint64][]*fact.Check{}
	for _, check := range m.after {
		if canFail(check) && !check.Implied {
			p := home{key(check), nameOf(check.Case)}
			inCase[p], anywhere[p.key] = append(inCase[p], check), append(anywhere[p.key], check)
		}
	}
	m.Lost = slices.DeleteFunc(m.Lost, func(old *fact.Check) bool {
		p := home{key(old), nameOf(old.Case)}
		same := inCase[p]
		if len(same) == 0 {
			return false
		}
		inCase[p] = same[1:]
		return m.take(old, same[0])
	})
	m.Lost = slices.DeleteFunc(m.Lost, func(old *fact.Check) bool {
		same := anywhere[key(old)]
		for len(same) > 1 && m.Taken(same[0]) {
			same = same[1:]
		}
		anywhere[key(old)] = same
		return len(same) > 0 && (!m.Taken(same[0]) || isRepeat(old, m.owners[same[0]][0])) && m.HasSameSubject(old, same[0]) && m.take(old, same[0])
	})
}

// isRepeat reports whether two checks that read the same are also about the same things.
func isRepeat(a, b *fact.Check) bool {
	if differInTypes(a, b) {
		return false
	}
	return a.Case != b.Case || a.Site.Node == b.Site.Node && a.Row != b.Row || rootOf(a.Claim) == rootOf(b.Claim) || areAlternatives(a, b)
}

// differInTypes reports two rows of a Go table that read the same only because terms have no types.
func differInTypes(a, b *fact.Check) bool {
	return a.Case == b.Case && a.Row != b.Row && a.History() == b.History() && a.Case.File.Syntax.Language == language.Go &&
		!slices.Equal(golang.TypeWords(a.Row.Text()), golang.TypeWords(b.Row.Text()))
}

// areAlternatives reports whether two checks stand on opposite sides of a condition.
func areAlternatives(a, b *fact.Check) bool {
	for i := range min(len(a.Given), len(b.Given)) {
		if term.Same(a.Given[i].Condition, term.Not(b.Given[i].Condition)) {
			return true
		}
	}
	return false
}

// rootOf returns the object that a claim's subject is read from.
func rootOf(claim *term.Term) uint32 {
	return Root(fact.AtomOf(claim).Subject).Object
}

// matchMoved finds the same check after the same set-up, whatever else goes on around it.
func (m *Matching) matchMoved(old *fact.Check) bool {
	return !m.from(byClause, clauseKey(old), func(by *fact.Check) bool {
		return m.Taken(by) || !m.canStandIn(old, by) || m.setupOf(by).all != m.setupOf(old).all || !m.HasSameSubject(old, by) || !m.take(old, by)
	})
}

func (m *Matching) matchImplied(old *fact.Check) bool {
	by := m.find(old, nil)
	return by != nil && m.take(old, by)
}

func (m *Matching) matchWhole(old *fact.Check) bool {
	for by := range m.Near(old) {
		if m.canStandIn(old, by) && m.assumed.Keeps(m.prover(old, by, m.assumed)) {
			return m.take(old, by)
		}
	}
	return false
}

func (m *Matching) matchNearby(old *fact.Check) bool {
	by := m.find(old, m.assumed)
	return by != nil && m.take(old, by)
}

// matchAnywhere looks for a check that was edited and moved at once. It is left out past mostWork.
func (m *Matching) matchAnywhere(old *fact.Check) bool {
	if m.work > mostWork {
		return false
	}
	by := m.findAmong(old, m.unproven(m.ExpectingAlike(old)), m.assumed)
	return by != nil && m.take(old, by)
}

// unproven passes over the checks that proof has matched. They were not edited, so no guess is about them.
func (m *Matching) unproven(checks iter.Seq[*fact.Check]) iter.Seq[*fact.Check] {
	return func(yield func(*fact.Check) bool) {
		checks(func(by *fact.Check) bool { return m.proven[by] || yield(by) })
	}
}

// matchInParts finds a check for each of the claims that together say what an old one did.
func (m *Matching) matchInParts(old *fact.Check) bool {
	return slices.ContainsFunc(m.assumed.Parts(old), func(claims []*term.Term) bool {
		var found []*fact.Check
		for _, claim := range claims {
			part := *old
			part.Claim = claim
			by := m.find(&part, m.assumed)
			if by == nil {
				return false
			}
			found = append(found, by)
		}
		for _, by := range found {
			m.take(old, by)
		}
		return len(found) > 0
	})
}

// find looks in a check's own case first, so that it takes nothing that another check needs.
func (m *Matching) find(old *fact.Check, assumed Assumptions) *fact.Check {
	if by := m.findAmong(old, m.unproven(m.Near(old)), assumed); by != nil {
		return by
	}
	// Every test has its own copy of a check in a fixture, and one search does for all.
	key := search{old.Site.Node, clauseKey(old), m.setupOf(old).all, assumed != nil}
	if old.Incidental && m.failed[key] {
		return nil
	}
	by := m.findAmong(old, m.About(old), assumed)
	m.failed[key] = by == nil
	return by
}

func (m *Matching) findAmong(old *fact.Check, candidates iter.Seq[*fact.Check], assumed Assumptions) *fact.Check {
	// Past mostWork, few guesses are tried, which can only add findings.
	const fewTries = 8
	tries := 0
	for by := range candidates {
		if tries++; assumed != nil && m.work > mostWork && tries > fewTries {
			break
		}
		// A guess explains an edit, so it cannot make use of what another file checked all along.
		if !m.canStandIn(old, by) || assumed != nil && m.wasElsewhere(old, by) {
			continue
		}
		p := m.prover(old, by, assumed)
		if p.covers() && m.isFreeFor(old, by) && p.setupChange() == nil && !m.isContradicted(old, by) && m.HasSameSubject(old, by) {
			return by
		}
	}
	return nil
}

// isFreeFor reports whether a check can stand for old as well as for those that it already does.
func (m *Matching) isFreeFor(old, by *fact.Check) bool {
	return !slices.ContainsFunc(m.owners[by], func(other *fact.Check) bool {
		a, b := m.setupOf(old), m.setupOf(other)
		if term.Same(old.Claim, other.Claim) {
			return a.all != b.all || old.Effects() != other.Effects() && old.Call.IsZero() || !isRepeat(old, other)
		}
		return a.effects != b.effects
	})
}

// isContradicted reports whether values were swapped: the old set-up is still there, and now expects another.
func (m *Matching) isContradicted(old, by *fact.Check) bool {
	atom := fact.AtomOf(old.Claim)
	if by.History() == old.History() || atom.Not || atom.Verb.Strictness() == 0 {
		return false
	}
	return !m.from(bySubject, atom.Subject.Hash, func(rival *fact.Check) bool {
		other := fact.AtomOf(rival.Claim)
		return rival.History() != old.History() || m.Taken(rival) || rival.State != fact.Live || other.Not || other.Verb.Strictness() == 0 ||
			!term.Same(other.Subject, atom.Subject) || !other.Expected.Has(term.Literal) || term.Same(other.Expected, atom.Expected)
	})
}
