// Package match finds, for each check that tests made, one that they still make and that implies it.
// Its own implications are sound. Guesses come from outside, as [Assumptions].
package match

import (
	"iter"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// mostTries bounds the candidates that one check is tried against, which keeps the work linear.
const mostTries = 200

// Matching is the outcome of comparing two sets of files.
type Matching struct {
	// Old lists the checks that must be kept, and Lost those of them that nothing implies any more, in order.
	Old, Lost []*fact.Check

	code       *project.Code
	after      []*fact.Check
	owners     map[*fact.Check][]*fact.Check
	successors map[*fact.Case]*fact.Case

	assumed Assumptions
	// proven holds the new checks that stood for an old one before anything was assumed.
	proven map[*fact.Check]bool
	// failed holds the searches beyond a check's own test that found nothing.
	failed  map[search]bool
	before  []*fact.File
	buckets map[uint64]*bucket
	setups  map[*fact.Check]*setup
	clauses map[*fact.Check]*term.Term
	reaches map[*fact.Step]reach
	// had holds each clause that a file checked before the change, once a check has changed file.
	had map[clauseInFile]bool
	// named and formerly list the new and the old cases of each name. Several may share one.
	named, formerly map[caseName][]*fact.Case
	// ranks gives each old case's place among its namesakes.
	ranks map[*fact.Case]int
	// work counts the steps of all comparisons with assumptions so far.
	work int
}

type search struct {
	site          *syntax.Node
	clause, setup uint64
	isAssuming    bool
}

type caseName struct{ path, name string }

func nameOf(c *fact.Case) caseName { return caseName{c.File.Path, c.Name} }

// Files matches the checks in before with those in after, as far as proof goes.
func Files(before, after []*fact.File, code *project.Code) *Matching {
	m := &Matching{
		code: code, before: before, owners: map[*fact.Check][]*fact.Check{}, successors: map[*fact.Case]*fact.Case{},
		setups: map[*fact.Check]*setup{}, clauses: map[*fact.Check]*term.Term{}, failed: map[search]bool{}, reaches: map[*fact.Step]reach{},
		named: map[caseName][]*fact.Case{}, formerly: map[caseName][]*fact.Case{}, ranks: map[*fact.Case]int{},
	}
	used, helpers := map[string]bool{}, map[string]bool{}
	for _, file := range after {
		m.after = append(m.after, file.Checks...)
		for _, c := range file.Cases {
			m.named[nameOf(c)], helpers[c.Helper] = append(m.named[nameOf(c)], c), true
		}
	}
	for _, file := range before {
		for key := range file.Used {
			used[key] = true
		}
		for _, c := range file.Cases {
			m.ranks[c], m.formerly[nameOf(c)] = len(m.formerly[nameOf(c)]), append(m.formerly[nameOf(c)], c)
		}
	}
	for _, file := range before {
		for _, check := range file.Checks {
			// A helper is compared with itself only if it is still there, and no test in view speaks for it.
			if key := check.Case.Helper; canFail(check) && !check.Implied && (key == "" || helpers[key] && !used[key]) {
				m.Old = append(m.Old, check)
			}
		}
	}
	m.Lost = slices.Clone(m.Old)
	if m.matchIdentical(); len(m.Lost) == 0 {
		return m
	}
	m.index()
	m.pairRenamed(after)
	m.Lost = slices.DeleteFunc(slices.DeleteFunc(m.Lost, m.matchMoved), m.matchImplied)
	return m
}

// Assume tries the lost checks again with guesses. All later answers use them too.
func (m *Matching) Assume(assumed Assumptions) {
	m.assumed, m.proven = assumed, map[*fact.Check]bool{}
	for by := range m.owners {
		m.proven[by] = true
	}
	for _, pass := range []func(*fact.Check) bool{m.matchWhole, m.matchNearby, m.matchInParts, m.matchAnywhere} {
		m.Lost = slices.DeleteFunc(m.Lost, pass)
	}
}

// canFail counts a folded check too, since code that was not followed may have a say in its values.
func canFail(check *fact.Check) bool { return check.State == fact.Live || check.Folded }

// Keep counts as kept the checks that another matching of the same old files found a place for.
func (m *Matching) Keep(other *Matching) {
	lost := make(map[*fact.Check]bool, len(other.Lost))
	for _, check := range other.Lost {
		lost[check] = true
	}
	m.Lost = slices.DeleteFunc(m.Lost, func(check *fact.Check) bool { return !lost[check] })
}

// Taken reports whether a new check stands for an old one.
func (m *Matching) Taken(check *fact.Check) bool { return len(m.owners[check]) > 0 }

// Successor returns the new case that carries on an old one, or nil.
func (m *Matching) Successor(old *fact.Case) *fact.Case {
	name, found := nameOf(old), m.successors[old]
	switch namesakes := m.named[name]; {
	case len(namesakes) == 0 || (namesakes[0].Helper == "") != (old.Helper == ""):
		return found
	case len(namesakes) == len(m.formerly[name]):
		return namesakes[m.ranks[old]]
	case found != nil && nameOf(found) == name:
		return found
	default:
		return namesakes[min(m.ranks[old], len(namesakes)-1)]
	}
}

// Succeeds reports whether a new case is an old one's successor, or cannot be told from that by name.
func (m *Matching) Succeeds(now, old *fact.Case) bool {
	successor := m.Successor(old)
	return successor != nil && nameOf(successor) == nameOf(now)
}

func (m *Matching) take(old, by *fact.Check) bool {
	const mostOwners = 16
	if len(m.owners[by]) == 0 && !old.Incidental && old.Call.IsZero() {
		m.successors[old.Case] = by.Case
	}
	if len(m.owners[by]) < mostOwners {
		m.owners[by] = append(m.owners[by], old)
	}
	return true
}

func (m *Matching) canStandIn(old, by *fact.Check) bool {
	isWrappedWhole := old.Expecting && by.State == fact.Swallowed && !by.Blatant && sameHistory(old, by)
	return (by.State == fact.Live || old.Folded && by.Folded || isWrappedWhole) && by.Case.Helper == old.Case.Helper && by.Timing.Serves(old.Timing)
}

func sameHistory(a, b *fact.Check) bool {
	first, _ := a.Setup.Hashes()
	second, _ := b.Setup.Hashes()
	return first == second
}

func clauseKey(check *fact.Check) uint64 {
	key := term.Mix(check.Claim.Hash, term.HashText(check.Case.Helper))
	for _, g := range check.Given {
		key = term.Mix(key, g.Condition.Hash)
	}
	return key
}

// matchIdentical pairs checks that say the same after the same steps, which is nearly all of them.
func (m *Matching) matchIdentical() {
	key := func(check *fact.Check) uint64 {
		history, _ := check.Setup.Hashes()
		return term.Mix(clauseKey(check), history) + uint64(check.Timing)
	}
	type home struct {
		key  uint64
		name caseName
	}
	inCase, anywhere := map[home][]*fact.Check{}, map[uint64][]*fact.Check{}
	for _, check := range m.after {
		if canFail(check) && !check.Implied {
			p := home{key(check), caseName{check.Case.File.Path, check.Case.Name}}
			inCase[p], anywhere[p.key] = append(inCase[p], check), append(anywhere[p.key], check)
		}
	}
	m.Lost = slices.DeleteFunc(m.Lost, func(old *fact.Check) bool {
		p := home{key(old), caseName{old.Case.File.Path, old.Case.Name}}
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
	return a.Case != b.Case || a.Site.Node == b.Site.Node && a.Row != b.Row || rootOf(a.Claim) == rootOf(b.Claim) || areAlternatives(a, b)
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

// matchAnywhere looks for a check that was edited and moved at once. A change that has taken much work goes without.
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
	// A change that has taken much work gets few guesses, which can only add findings.
	const fewTries = 8
	tries := 0
	for by := range candidates {
		if tries++; assumed != nil && m.work > mostWork && tries > fewTries {
			break
		}
		// A guess explains an edit, so it cannot make use of what another file checked all along.
		if !m.canStandIn(old, by) || assumed != nil && m.WasElsewhere(old, by) {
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
			_, effectsA := old.Setup.Hashes()
			_, effectsB := other.Setup.Hashes()
			return a.all != b.all || effectsA != effectsB && old.Call.IsZero() || !isRepeat(old, other)
		}
		return a.effects != b.effects
	})
}

// isContradicted reports whether values were swapped: the old set-up is still there, and now expects another.
func (m *Matching) isContradicted(old, by *fact.Check) bool {
	atom := fact.AtomOf(old.Claim)
	history, _ := old.Setup.Hashes()
	if own, _ := by.Setup.Hashes(); own == history || atom.Not || atom.Verb.Strictness() == 0 {
		return false
	}
	return !m.from(bySubject, atom.Subject.Hash, func(rival *fact.Check) bool {
		other := fact.AtomOf(rival.Claim)
		own, _ := rival.Setup.Hashes()
		return own != history || m.Taken(rival) || rival.State != fact.Live || other.Not || other.Verb.Strictness() == 0 ||
			!term.Same(other.Subject, atom.Subject) || !other.Expected.Has(term.Literal) || term.Same(other.Expected, atom.Expected)
	})
}
