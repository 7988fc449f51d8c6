// Package excuse holds the guesses by which an edited check counts as kept without proof. Each is
// one value in one file. testdata has, for each, an edit that needs it and a cheat that it must refuse.
package excuse

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// excuse is one guess. It sets the functions that it needs; each reports whether the guess applies.
type excuse struct {
	name string
	// needsNoEdit lets it match a check in an unchanged file, as when a move is made in two edits.
	needsNoEdit bool
	// terms compares two values, and callees the functions of two calls.
	terms, callees func(c comparison, now, then *term.Term) bool
	// claims asks whether a new claim implies an old one.
	claims func(c comparison, now, then *term.Term) bool
	// atoms is claims, for those without alternatives.
	atoms func(c comparison, now, then fact.Atom) bool
	// added and dropped ask whether a step of the set-up makes no difference.
	added, dropped func(c comparison, step *fact.Step, unmatched []*fact.Step) bool
	// whole compares two checks of one test, with their set-up.
	whole func(c comparison) bool
	// parts restates a check as several claims.
	parts func(s *Set, old *fact.Check) [][]*term.Term
	// warns is like whole, but leaves a warning with this advice.
	warns  func(c comparison) bool
	advice string
}

func all() []excuse {
	return []excuse{
		renamed, moved, fallible, signature, fields, fake, awaited, respelled, longerLoop, typo, samePath, plumbing,
		sameType, converted, strictEquality, unordered, margin, fullStop, wrapped, inParts,
		observing, immutable, goldenUpdate, tearDown, addedRows, rewired,
	}
}

// mostChecks bounds a search through the checks of one test.
const mostChecks = 1000

// Set is the excuses, as the [match.Assumptions] for one change.
type Set struct {
	excuses  []excuse
	matching *match.Matching
	code     *project.Code

	// These hold the answers so far.
	vocabularies memo.Map[*fact.File, *vocabulary]
	paths        map[uint64]filePath
	skeletons    memo.Map[*fact.File, *skeleton]
	written      memo.Map[[2]*syntax.Node, map[string]bool]
	// answers is keyed by the two files, and then by all else that an excuse may look at to compare two terms.
	answers memo.Map[[2]*fact.File, map[uint64]bool]

	// inInput is set while the terms being compared are given to a call.
	inInput bool
}

// New returns the excuses for what a matching has left over.
func New(matching *match.Matching, code *project.Code) *Set {
	return &Set{excuses: all(), matching: matching, code: code, paths: map[uint64]filePath{}}
}

// comparison is what an excuse sees of one old check and one new.
type comparison struct {
	*Set
	*match.Prover
}

// same is [match.Prover.Same]. Both embedded types have a Same, so that name is ambiguous here.
func (c comparison) same(now, then *term.Term) bool { return c.Prover.Same(now, then) }

func (c comparison) implies(now, then *term.Term) bool { return c.Prover.Implies(now, then) }

func (c comparison) oldFile() *fact.File { return c.Old.Case.File }
func (c comparison) newFile() *fact.File { return c.New.Case.File }

func (c comparison) any(applies func(e *excuse) bool) bool {
	isUnedited := c.oldFile().Path != c.newFile().Path && !c.code.Touches(c.newFile().Path)
	for i := range c.excuses {
		if e := &c.excuses[i]; (e.needsNoEdit || !isUnedited) && applies(e) {
			return true
		}
	}
	return false
}

// Same reports whether two terms are built alike from parts that are the same, or an excuse equates them.
func (s *Set) Same(p *match.Prover, now, then *term.Term) bool {
	c := comparison{s, p}
	answers := s.answers.Get([2]*fact.File{c.oldFile(), c.newFile()}, func() map[uint64]bool { return map[uint64]bool{} })
	key := term.Mix(term.Mix(now.Hash, then.Hash), term.Mix(term.Boolean(s.inInput).Hash, term.Boolean(c.acceptsNil()).Hash))
	same, known := answers[key]
	if !known {
		same = c.builtAlike(now, then) || c.any(func(e *excuse) bool { return e.terms != nil && e.terms(c, now, then) })
		if p.Spend(0) {
			answers[key] = same
		}
	}
	return same
}

func (c comparison) builtAlike(now, then *term.Term) bool {
	switch {
	case now.Kind != then.Kind || now.Text != then.Text || len(now.Kids) == 0 || len(now.Kids) != len(then.Kids) || now.Kind == term.Record || now.Kind == term.Map:
		return false
	case now.Kind == term.Call:
		return c.sameCallee(now, then) && c.sameArguments(now, then)
	}
	return slices.EqualFunc(now.Kids, then.Kids, c.same)
}

func (c comparison) sameCallee(now, then *term.Term) bool {
	callee, was := now.Kids[0], then.Kids[0]
	return c.same(callee, was) || c.any(func(e *excuse) bool { return e.callees != nil && e.callees(c, callee, was) })
}

// sameArguments reports whether a call is given all that an old one was. Named arguments may come in any order.
func (c comparison) sameArguments(now, then *term.Term) bool {
	defer func(outer bool) { c.inInput = outer }(c.inInput)
	c.inInput = true
	args := slices.Clone(now.Kids[1:])
	for _, arg := range then.Kids[1:] {
		if i := slices.IndexFunc(args, func(other *term.Term) bool { return sameKey(other, arg) }); i >= 0 {
			if !c.same(args[i].Kids[1], arg.Kids[1]) {
				return false
			}
			args = slices.Delete(args, i, i+1)
			continue
		}
		i := slices.IndexFunc(args[:min(len(args), len(now.Kids)-len(then.Kids)+1)], func(other *term.Term) bool { return c.same(other, arg) })
		if i < 0 {
			return false
		}
		args = args[i+1:]
	}
	return true
}

func sameKey(a, b *term.Term) bool {
	return a.Kind == term.Pair && b.Kind == term.Pair && term.Same(a.Kids[0], b.Kids[0])
}

// Implies reports whether an excuse takes a new claim to imply an old one.
func (s *Set) Implies(p *match.Prover, now, then *term.Term) bool {
	c := comparison{s, p}
	if c.any(func(e *excuse) bool { return e.claims != nil && e.claims(c, now, then) }) {
		return true
	}
	if now.Is(term.OpOr) || now.Is(term.OpAnd) || then.Is(term.OpOr) || then.Is(term.OpAnd) {
		return false
	}
	a, b := p.Atoms(now, then)
	return c.any(func(e *excuse) bool { return e.atoms != nil && e.atoms(c, a, b) })
}

// Ignores reports whether an excuse takes a step that was added or dropped to make no difference.
func (s *Set) Ignores(p *match.Prover, step *fact.Step, isAdded bool, unmatched []*fact.Step) bool {
	c := comparison{s, p}
	return c.any(func(e *excuse) bool {
		applies := e.dropped
		if isAdded {
			applies = e.added
		}
		return applies != nil && applies(c, step, unmatched)
	})
}

// Keeps reports whether an excuse takes a new check for an old one as a whole.
func (s *Set) Keeps(p *match.Prover) bool {
	c := comparison{s, p}
	return c.any(func(e *excuse) bool { return e.whole != nil && e.whole(c) })
}

// Parts lists the ways in which the excuses restate a check as several claims.
func (s *Set) Parts(old *fact.Check) (ways [][]*term.Term) {
	for _, e := range s.excuses {
		if e.parts != nil {
			ways = append(ways, e.parts(s, old)...)
		}
	}
	return ways
}

// Advice returns what to tell the user, if an excuse makes the rewrite of a check no more than a warning.
func (s *Set) Advice(old, by *fact.Check) string {
	for _, e := range s.excuses {
		if e.warns != nil && e.warns(comparison{s, s.matching.Prover(old, by)}) {
			return e.advice
		}
	}
	return ""
}
