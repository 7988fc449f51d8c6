package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/term"
)

// setup is the steps before a check that touch what it is about, latest first.
type setup struct {
	steps []*fact.Step
	// patches holds the other steps that give a fake its answer.
	patches []patch
	// all is a hash of both. effects leaves out those that only read.
	all, effects uint64
}

// things yields the identities in a term: its objects, and the fixtures and singletons whose members it uses.
func things(t *term.Term, yield func(uint64)) {
	for part := range t.Parts() {
		if part.Object != 0 && (!part.Has(term.Literal) || len(part.Kids) == 0 || part.Has(term.Open) || part == t || slices.Contains(t.Kids, part)) {
			yield(uint64(part.Object))
		}
		if part.Kind != term.Name || part.Has(term.Imported|term.Bare) {
			continue
		}
		owner := strings.TrimPrefix(part.Path, "self.")
		if end := strings.IndexByte(owner, '.'); end > 0 {
			yield(term.HashText(owner[:end]))
		}
	}
}

func (m *Matching) setupOf(check *fact.Check) *setup {
	if m.setups[check] == nil {
		m.setups[check] = m.reaches.setupOf(check)
	}
	return m.setups[check]
}

// findSetups works out ahead, and in parallel, what will be asked of most of the checks.
func (m *Matching) findSetups(checks []*fact.Check) {
	checks = slices.DeleteFunc(checks, func(check *fact.Check) bool { return m.setups[check] != nil })
	const batch = 200
	setups := make([]*setup, len(checks))
	source.InParallel((len(checks)+batch-1)/batch, func(n int) {
		known := reaches{}
		for i := n * batch; i < min((n+1)*batch, len(checks)); i++ {
			setups[i] = known.setupOf(checks[i])
		}
	})
	for i, check := range checks {
		m.setups[check] = setups[i]
	}
}

func (known reaches) setupOf(check *fact.Check) *setup {
	s := &setup{}
	related, own := map[uint64]bool{}, map[uint32]bool{}
	things(check.Claim, func(thing uint64) { related[thing] = true })
	// What a related step is given counts too, but only where another step acts on it.
	given := map[uint64]bool{}
	for part := range check.Claim.Parts() {
		if own[part.Object] = part.Object != 0; part.Kind == term.String {
			related[part.Hash] = true
		}
	}
	table := framework.For(check.Case.File.Syntax.Language)
	files := filesRead(check.Claim, table)
	for step := range check.Steps(fact.LongestHistory) {
		reach := known.of(step, table)
		touches := slices.ContainsFunc(reach.used, func(thing uint64) bool { return related[thing] }) ||
			slices.ContainsFunc(reach.actedOn, func(thing uint64) bool { return given[thing] }) ||
			step.Role == fact.Action && slices.ContainsFunc(files, step.Term.HasPart)
		if (!touches || step.Role == fact.Query) && reach.patch != nil {
			s.patches, s.all = append(s.patches, *reach.patch), term.Mix(s.all, step.Term.Hash)
			continue
		}
		if !touches || own[step.Term.Object] {
			continue
		}
		s.steps, s.all = append(s.steps, step), term.Mix(s.all, step.Term.Hash)
		if step.Role != fact.Query {
			s.effects += step.Term.Hash
			for _, thing := range reach.used {
				given[thing] = true
			}
		}
	}
	return s
}

// Setup lists the steps before a check that touch what it is about, latest first.
func (m *Matching) Setup(check *fact.Check) []*fact.Step { return m.setupOf(check).steps }

// reach lists the things that a step uses, and those of them that it may change.
type reach struct {
	used, actedOn []uint64
	patch         *patch
}

// reaches keeps the reach of each step, since every check that follows it asks.
type reaches map[*fact.Step]reach

func (known reaches) of(step *fact.Step, table *framework.Table) reach {
	r, ok := known[step]
	if !ok {
		r.used, r.patch = thingsIn(step.Term), patchOf(step, table)
		// A method of an object may change only that object.
		if r.actedOn = r.used; step.Term.Kind == term.Call && step.Term.Owner() != nil {
			r.actedOn = thingsIn(term.New(term.List, "", step.Term.Owner()))
		}
		if file := FileWritten(step, table); file != nil && file.Kind == term.String {
			// A file is known by its name.
			r.used = append(slices.Clip(r.used), file.Hash)
		}
		known[step] = r
	}
	return r
}

// thingsIn lists each of a term's [things] once. A fixture's value holds the same few many times.
func thingsIn(t *term.Term) []uint64 {
	found := make([]uint64, 0, 64)
	things(t, func(thing uint64) {
		if !slices.Contains(found, thing) {
			found = append(found, thing)
		}
	})
	return slices.Clone(found)
}
