// Package match finds, for each check that tests made, one that they still make and that implies it.
// Its own implications are sound. Guesses come from outside, as [Assumptions].
package match

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// mostTries bounds the candidates that one check is tried against, which keeps the work linear.
const mostTries = 200

// Matching pairs the checks of two sets of files.
type Matching struct {
	// Old lists the checks that must be kept, and Lost those of them that nothing implies any more, in order.
	Old, Lost []*fact.Check

	code   *project.Code
	before []*fact.File
	after  []*fact.Check
	// owners lists the old checks that each new one stands for.
	owners     map[*fact.Check][]*fact.Check
	successors map[*fact.Case]*fact.Case
	// displaced holds the successors of the cases whose names went to other tests.
	displaced map[*fact.Case]*fact.Case

	assumed Assumptions
	// proven holds the new checks that stood for an old one before anything was assumed.
	proven map[*fact.Check]bool
	// failed holds the searches beyond a check's own test that found nothing.
	failed  map[search]bool
	buckets map[uint64]*bucket
	*notes
	// had holds each clause that a file checked before the change. It is filled once a move between files is weighed.
	had map[clauseInFile]bool
	// named and formerly list the new and the old cases of each name. Several may share one.
	named, formerly map[caseName][]*fact.Case
	// ranks gives each old case's place among those of its name.
	ranks map[*fact.Case]int
	// work counts the steps of all comparisons with assumptions so far.
	work int
}

// notes holds what has been worked out about single checks, which any matching of them may share.
type notes struct {
	setups     map[*fact.Check]*setup
	footprints footprints
	clauses    memo.Map[*fact.Check, *term.Term]
	negations  memo.Map[*term.Term, *term.Term]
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
	return files(before, after, code, &notes{setups: map[*fact.Check]*setup{}, footprints: footprints{}})
}

func files(before, after []*fact.File, code *project.Code, known *notes) *Matching {
	m := &Matching{
		code: code, before: before, owners: map[*fact.Check][]*fact.Check{}, successors: map[*fact.Case]*fact.Case{},
		displaced: map[*fact.Case]*fact.Case{}, notes: known, failed: map[search]bool{},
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
			// A helper is compared with itself only if it is still there, and no compared test calls it.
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
	m.findSetups(slices.Concat(m.Lost, lists.Without(m.after, func(check *fact.Check) bool { return check.Implied || m.Taken(check) })))
	m.pairRenamed(after)
	m.Lost = slices.DeleteFunc(slices.DeleteFunc(m.Lost, m.matchMoved), m.matchImplied)
	return m
}

// Assume tries the lost checks again with guesses. All later answers use them too.
func (m *Matching) Assume(assumed Assumptions) {
	if m.assumed = assumed; len(m.Lost) == 0 {
		return
	}
	m.proven = make(map[*fact.Check]bool, len(m.owners))
	for by := range m.owners {
		m.proven[by] = true
	}
	for _, pass := range []func(*fact.Check) bool{m.matchWhole, m.matchNearby, m.matchInParts, m.matchAnywhere} {
		m.Lost = slices.DeleteFunc(m.Lost, pass)
	}
}

// canFail counts a folded check too, since code that was not followed may have a say in its values.
func canFail(check *fact.Check) bool { return check.State == fact.Live || check.Folded }

// KeepIn matches some of the old files again, with other new ones, and counts as kept what proof finds a place for.
func (m *Matching) KeepIn(before, after []*fact.File) {
	other := files(before, after, m.code, m.notes)
	lost := make(map[*fact.Check]bool, len(other.Lost))
	for _, check := range other.Lost {
		lost[check] = true
	}
	m.Lost = slices.DeleteFunc(m.Lost, func(check *fact.Check) bool { return !lost[check] && slices.Contains(before, check.Case.File) })
}

// Taken reports whether a new check stands for an old one.
func (m *Matching) Taken(check *fact.Check) bool { return len(m.owners[check]) > 0 }

// Owners lists the first few old checks that a new one stands for.
func (m *Matching) Owners(check *fact.Check) []*fact.Check { return m.owners[check] }

// Successor returns the new case that carries on an old one, or nil.
func (m *Matching) Successor(old *fact.Case) *fact.Case {
	name, found := nameOf(old), m.successors[old]
	switch sameName := m.named[name]; {
	case m.displaced[old] != nil:
		return m.displaced[old]
	case len(sameName) == 0 || (sameName[0].Helper == "") != (old.Helper == ""):
		return found
	case len(sameName) == len(m.formerly[name]):
		return sameName[m.ranks[old]]
	case found != nil && nameOf(found) == name:
		return found
	default:
		return sameName[min(m.ranks[old], len(sameName)-1)]
	}
}

// Succeeds reports whether a new case is an old one's successor, or has the name of either.
func (m *Matching) Succeeds(now, old *fact.Case) bool {
	successor := m.Successor(old)
	return successor != nil && (nameOf(successor) == nameOf(now) || m.displaced[old] != nil && nameOf(old) == nameOf(now))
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
	isWrappedWhole := old.Expecting && by.State == fact.Swallowed && !by.Blatant && old.History() == by.History()
	return (by.State == fact.Live || old.Folded && by.Folded || isWrappedWhole) && by.Case.Helper == old.Case.Helper && by.Timing.Serves(old.Timing)
}

func clauseKey(check *fact.Check) uint64 {
	key := term.Mix(check.Claim.Hash, term.HashText(check.Case.Helper))
	for _, g := range check.Given {
		key = term.Mix(key, g.Condition.Hash)
	}
	return key
}
