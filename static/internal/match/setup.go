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

// identities yields a number for each object in a term, and for each fixture or singleton whose members it uses.
func identities(t *term.Term, yield func(uint64)) {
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
		m.setups[check] = m.footprints.setupOf(check)
	}
	return m.setups[check]
}

// findSetups works out ahead, and in parallel, what will be asked of most of the checks.
func (m *Matching) findSetups(checks []*fact.Check) {
	checks = slices.DeleteFunc(checks, func(check *fact.Check) bool { return m.setups[check] != nil })
	const batch = 200
	setups := make([]*setup, len(checks))
	source.InParallel((len(checks)+batch-1)/batch, func(n int) {
		known := footprints{}
		for i := n * batch; i < min((n+1)*batch, len(checks)); i++ {
			setups[i] = known.setupOf(checks[i])
		}
	})
	for i, check := range checks {
		m.setups[check] = setups[i]
	}
}

func (known footprints) setupOf(check *fact.Check) *setup {
	s := &setup{}
	related, own := map[uint64]bool{}, map[uint32]bool{}
	identities(check.Claim, func(id uint64) { related[id] = true })
	// After cart.add(item), item matters too, but only to a step that may change it.
	given := map[uint64]bool{}
	for part := range check.Claim.Parts() {
		if own[part.Object] = part.Object != 0; part.Kind == term.String {
			related[part.Hash] = true
		}
	}
	table := framework.For(check.Case.File.Syntax.Language)
	files := filesRead(check.Claim, table)
	for step := range check.Steps(fact.LongestHistory) {
		uses := known.of(step, table)
		touches := slices.ContainsFunc(uses.used, func(id uint64) bool { return related[id] }) ||
			slices.ContainsFunc(uses.actedOn, func(id uint64) bool { return given[id] }) ||
			step.Role == fact.Action && slices.ContainsFunc(files, func(file *term.Term) bool { return namesFile(step.Term, file) })
		if (!touches || step.Role == fact.Query) && uses.patch != nil {
			s.patches, s.all = append(s.patches, *uses.patch), term.Mix(s.all, step.Term.Hash)
			continue
		}
		if !touches || own[step.Term.Object] {
			continue
		}
		s.steps, s.all = append(s.steps, step), term.Mix(s.all, step.Term.Hash)
		if step.Role != fact.Query {
			s.effects += step.Term.Hash
			for _, id := range uses.used {
				given[id] = true
			}
		}
	}
	return s
}

// Setup lists the steps before a check that touch what it is about, latest first.
func (m *Matching) Setup(check *fact.Check) []*fact.Step { return m.setupOf(check).steps }

// footprint lists the objects that a step uses, and those of them that it may change.
type footprint struct {
	used, actedOn []uint64
	patch         *patch
}

// footprints keeps the footprint of each step, since every check that follows it asks.
type footprints map[*fact.Step]footprint

func (known footprints) of(step *fact.Step, table *framework.Table) footprint {
	r, ok := known[step]
	if !ok {
		r.used, r.patch = identitiesIn(step.Term), patchOf(step, table)
		// A method of an object may change only that object.
		if r.actedOn = r.used; step.Term.Kind == term.Call && step.Term.Owner() != nil {
			r.actedOn = identitiesIn(term.New(term.List, "", step.Term.Owner()))
		}
		if file := FileWritten(step, table); file != nil && file.Kind == term.String {
			// A file is known by its name.
			r.used = append(slices.Clip(r.used), file.Hash)
		}
		known[step] = r
	}
	return r
}

// identitiesIn lists each of a term's [identities] once. A fixture's value holds the same few many times.
func identitiesIn(t *term.Term) []uint64 {
	found := make([]uint64, 0, 64)
	identities(t, func(id uint64) {
		if !slices.Contains(found, id) {
			found = append(found, id)
		}
	})
	return slices.Clone(found)
}
