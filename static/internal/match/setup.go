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

// SetupChange is a way in which the steps before a check no longer give it the same subject.
type SetupChange struct {
	// Dropped is a step that is no longer taken, and Added one that is new. Either may be nil.
	Dropped, Added *fact.Step
	// Tampers is set if the added step edits the very value that is checked.
	Tampers bool
}

func (p *Prover) setupChange() *SetupChange {
	then, now := p.m.setupOf(p.Old), p.m.setupOf(p.New)
	if then.all == now.all {
		return nil
	}
	var unmatched []*fact.Step
	for step := p.New.Setup; step != nil && len(unmatched) < 2*fact.LongestHistory; step = step.Before {
		unmatched = append(unmatched, step)
	}
	counts := func(step *fact.Step, isAdded bool) bool {
		return step.Role != fact.Query && (p.assumed == nil || !p.assumed.Ignores(p, step, isAdded, unmatched))
	}
	var change SetupChange
	for _, step := range then.steps {
		i := slices.IndexFunc(unmatched, func(other *fact.Step) bool { return term.Same(other.Term, step.Term) })
		if i < 0 && step.Role != fact.Query {
			i = slices.IndexFunc(unmatched, func(other *fact.Step) bool { return p.Same(other.Term, step.Term) })
		}
		if i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else if change.Dropped == nil && counts(step, false) {
			change.Dropped = step
		}
	}
	subject := fact.AtomOf(p.New.Claim).Subject
	for _, step := range now.steps {
		switch {
		case step.Role == fact.Query || !slices.Contains(unmatched, step):
		case tampers(step, subject) && (change.Dropped == nil || change.Dropped.Role != fact.Store):
			change.Added, change.Tampers = step, true
			return &change
		case change.Added == nil && (change.Dropped != nil || counts(step, true)):
			change.Added = step
		}
	}
	if change == (SetupChange{}) {
		change.Dropped, change.Added = swapped(p.actionsOf(p.Old), p.actionsOf(p.New))
	}
	if change == (SetupChange{}) {
		return p.changedPatch(then.patches, now.patches)
	}
	return &change
}

// actionsOf lists the actions before one of the two checks that touch what either is about, latest first.
func (p *Prover) actionsOf(check *fact.Check) (actions []*fact.Step) {
	related := slices.Concat(p.m.setupOf(p.Old).steps, p.m.setupOf(p.New).steps)
	for step := range check.Steps(fact.LongestHistory) {
		if step.Role == fact.Action && slices.ContainsFunc(related, func(other *fact.Step) bool { return term.Same(other.Term, step.Term) }) {
			actions = append(actions, step)
		}
	}
	return actions
}

// actsOn reports whether a step calls a method of an object that another step acts on, or is given.
func actsOn(step, other *fact.Step) bool {
	owner := step.Term.Owner()
	return owner != nil && !owner.Has(term.Double) && (term.Same(owner, other.Term.Owner()) || other.Term.Kind == term.Call &&
		owner.Object != 0 && slices.ContainsFunc(other.Term.Kids[1:], func(argument *term.Term) bool { return term.Same(argument, owner) }))
}

// swapped finds two actions on one object that have changed places. It returns the one that came
// last, and the one that does now.
func swapped(then, now []*fact.Step) (was, is *fact.Step) {
	if len(then) != len(now) {
		return nil, nil
	}
	for i, step := range then {
		if other := now[i]; !term.Same(step.Term, other.Term) {
			isMoved := slices.ContainsFunc(now[i:], func(s *fact.Step) bool { return term.Same(s.Term, step.Term) }) &&
				slices.ContainsFunc(then[i:], func(s *fact.Step) bool { return term.Same(s.Term, other.Term) })
			if isMoved && (actsOn(step, other) || actsOn(other, step)) {
				return step, other
			}
		}
	}
	return nil, nil
}

// tampers reports whether a step writes to the subject, or to part of it.
func tampers(step *fact.Step, subject *term.Term) bool {
	if step.Role != fact.Store && step.Role != fact.Tamper {
		return false
	}
	place := step.Term.Kids[0]
	for link := range subject.Spine() {
		if term.Same(link, place) || place.Kind == term.Name && isReadFrom(link, place) {
			return true
		}
	}
	return step.Role == fact.Store && term.Same(place.Owner(), subject)
}

// isReadFrom reports whether a term is a member of a name, or a call of one.
func isReadFrom(t, name *term.Term) bool {
	if t.Kind == term.Call {
		t = t.Kids[0]
	}
	return strings.HasPrefix(t.Path, name.Path+".")
}

// filesRead lists the paths, where they are written out, of the files that a claim reads. Any action that names one may write it.
func filesRead(claim *term.Term, table *framework.Table) (paths []*term.Term) {
	for part := range claim.Parts() {
		if part.Kind != term.Call || len(part.Kids) < 2 || part.Kids[1].Kind != term.String {
			continue
		}
		if table.Has("loaders", part.Kids[0].Path) {
			paths = append(paths, part.Kids[1])
		}
	}
	return paths
}

// FileWritten returns the path of the file that a step writes or removes, or nil.
func FileWritten(step *fact.Step, table *framework.Table) *term.Term {
	if step.Role == fact.Query {
		return nil
	}
	call := step.Term
	if step.Role == fact.Tamper {
		call = call.Kids[len(call.Kids)-1]
	}
	for link := range call.Spine() {
		switch name, operands := Operation(link); {
		case link.Kind != term.Call:
		case len(operands) > 1 && table.Has("copiers", name):
			return operands[1]
		case len(operands) > 0 && (table.Has("writers", name) || name == "open" && link != call):
			return operands[0]
		}
	}
	return nil
}
