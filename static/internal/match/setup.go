package match

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// longestHistory bounds how far back the steps before a check are looked at.
const longestHistory = 100

// setup is the steps before a check that touch what it is about, latest first.
type setup struct {
	steps []*fact.Step
	// all is a hash of the steps. effects leaves out those that only read.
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
	if s := m.setups[check]; s != nil {
		return s
	}
	s := &setup{}
	m.setups[check] = s
	related, own := map[uint64]bool{}, map[uint32]bool{}
	things(check.Claim, func(thing uint64) { related[thing] = true })
	// What a related step is given counts too, but only where another step acts on it.
	given := map[uint64]bool{}
	for part := range check.Claim.Parts() {
		if own[part.Object] = part.Object != 0; part.Kind == term.String {
			related[part.Hash] = true
		}
	}
	for step, n := check.Setup, 0; step != nil && n < longestHistory; step, n = step.Before, n+1 {
		reach := m.reachOf(step, framework.For(check.Case.File.Syntax.Language))
		touches := slices.ContainsFunc(reach.used, func(thing uint64) bool { return related[thing] }) ||
			slices.ContainsFunc(reach.actedOn, func(thing uint64) bool { return given[thing] })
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

// reach lists the things that a step uses, and those of them that it may change.
type reach struct{ used, actedOn []uint64 }

// reachOf is kept, for every check that follows a step asks about it.
func (m *Matching) reachOf(step *fact.Step, table *framework.Table) reach {
	r, ok := m.reaches[step]
	if !ok {
		things(step.Term, func(thing uint64) { r.used = append(r.used, thing) })
		things(actedOn(step), func(thing uint64) { r.actedOn = append(r.actedOn, thing) })
		if file := fileWritten(step, table); file != nil && file.Kind == term.String {
			// A file is known by its name.
			r.used = append(r.used, file.Hash)
		}
		slices.Sort(r.used)
		slices.Sort(r.actedOn)
		r = reach{slices.Compact(r.used), slices.Compact(r.actedOn)}
		m.reaches[step] = r
	}
	return r
}

// actedOn returns the part of a step that it may change: for a method of an object, that object.
func actedOn(step *fact.Step) *term.Term {
	if owner := step.Term.Owner(); step.Term.Kind == term.Call && owner != nil {
		return term.New(term.List, "", owner)
	}
	return step.Term
}

// SetupChange is a way in which the steps before a check no longer give it the same subject.
type SetupChange struct {
	// Dropped is a step that is no longer taken, and Added one that is new. Either may be nil.
	Dropped, Added *fact.Step
	// Tampers is set if the added step edits the very value that is checked.
	Tampers bool
}

// SetupChange compares the steps before two checks. It returns nil if they agree.
func (m *Matching) SetupChange(old, by *fact.Check) *SetupChange {
	return m.setupChange(old, by, m.reasoner(old, by, true))
}

func (m *Matching) setupChange(old, by *fact.Check, r *reasoner) *SetupChange {
	then, now := m.setupOf(old), m.setupOf(by)
	if then.all == now.all {
		return nil
	}
	var free []*fact.Step
	for step := by.Setup; step != nil && len(free) < 2*longestHistory; step = step.Before {
		free = append(free, step)
	}
	var change SetupChange
	for _, step := range then.steps {
		i := slices.IndexFunc(free, func(other *fact.Step) bool { return term.Same(other.Term, step.Term) })
		if i < 0 && step.Role != fact.Query {
			i = slices.IndexFunc(free, func(other *fact.Step) bool {
				return r.sameStep(other.Term, step.Term) || r.supersedes(other.Term, step.Term)
			})
		}
		if i >= 0 {
			free = slices.Delete(free, i, i+1)
		} else if step.Role != fact.Query && step.Role != fact.Tamper && change.Dropped == nil && !r.isNeedlessSort(step, by) && !r.isReplumbed(step, by, free) {
			change.Dropped = step
		}
	}
	subject := fact.AtomOf(by.Claim).Subject
	for _, step := range now.steps {
		switch {
		case step.Role == fact.Query || !slices.Contains(free, step):
		case tampers(step, subject) && (change.Dropped == nil || change.Dropped.Role != fact.Store):
			change.Added, change.Tampers = step, true
			return &change
		case change.Dropped != nil && change.Added == nil:
			change.Added = step
		case change.Added == nil && actsOn(step, subject) && !r.isPlumbing(step.Term) && m.isNovel(step) && by.Case.Explicit <= old.Case.Explicit && (by.Case.Site.Contains(step.Site) || r.next.Explicit <= r.old.Explicit):
			// A new step that comes with no new check is there for the sake of the old ones.
			change.Added = step
		case change.Added == nil && (plants(step, by) && !plantedIn(then.steps, old) || r.forges(step, now.steps, subject)) && m.isNovel(step) && by.Case.Explicit <= old.Case.Explicit:
			change.Added, change.Tampers = step, true
		}
	}
	if change == (SetupChange{}) {
		change.Dropped, change.Added = swapped(then.steps, now.steps)
	}
	if change == (SetupChange{}) {
		return nil
	}
	return &change
}

// plants reports whether a step is a call that is given the very text which a check then expects.
// Waiting for that text does not bring it about.
func plants(step *fact.Step, check *fact.Check) bool {
	atom := fact.AtomOf(check.Claim)
	return step.Term.Kind == term.Call && verbOf(step.Term.Callee()) != "wait" && !atom.Not && atom.Expected.Kind == term.String && atom.Expected.Text != "" &&
		slices.ContainsFunc(step.Term.Kids[1:], func(arg *term.Term) bool { return term.Same(arg, atom.Expected) })
}

func plantedIn(steps []*fact.Step, check *fact.Check) bool {
	return slices.ContainsFunc(steps, func(step *fact.Step) bool { return plants(step, check) })
}

// swapped finds two actions on one object that have changed places. It returns the one that came
// last, and the one that does now.
func swapped(then, now []*fact.Step) (was, is *fact.Step) {
	isQuery := func(step *fact.Step) bool { return step.Role != fact.Action }
	then, now = slices.DeleteFunc(slices.Clone(then), isQuery), slices.DeleteFunc(slices.Clone(now), isQuery)
	if len(then) != len(now) {
		return nil, nil
	}
	for i, step := range then {
		if other := now[i]; !term.Same(step.Term, other.Term) {
			isMoved := slices.ContainsFunc(now[i:], func(s *fact.Step) bool { return term.Same(s.Term, step.Term) }) &&
				slices.ContainsFunc(then[i:], func(s *fact.Step) bool { return term.Same(s.Term, other.Term) })
			if isMoved && !commute(step.Term, other.Term) {
				return step, other
			}
		}
	}
	return nil, nil
}

// commute reports whether two calls are taken to do the same in either order: they are on different
// objects or on a mock, they are of one kind, as addItem and addFee are, or one only configures.
func commute(a, b *term.Term) bool {
	owner := a.Owner()
	if owner == nil || b.Owner() == nil || !term.Same(owner, b.Owner()) || owner.Has(term.Double) {
		return true
	}
	x, y := verbOf(a.Callee()), verbOf(b.Callee())
	return x == y || slices.Contains(configuring, x) || slices.Contains(configuring, y)
}

var configuring = []string{"set", "with", "use", "on", "register", "enable", "disable"}

// verbOf returns the first word of a method's name.
func verbOf(name string) string {
	for i, r := range name {
		if i > 0 && !unicode.IsLower(r) {
			return strings.ToLower(name[:i])
		}
	}
	return strings.ToLower(name)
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

// actsOn reports whether a step is a method call on, or a store into, something that the subject is read from.
func actsOn(step *fact.Step, subject *term.Term) bool {
	target := step.Term
	if step.Role == fact.Store {
		target = target.Kids[0]
	}
	owner := target.Owner()
	for link := range subject.Spine() {
		if owner != nil && owner.Object != 0 && link.Object == owner.Object && !owner.Has(term.Double) {
			return true
		}
	}
	return false
}

func (m *Matching) isNovel(step *fact.Step) bool {
	if m.steps == nil {
		m.steps = map[uint64]bool{}
		seen := map[*fact.Step]bool{}
		for _, file := range m.before {
			for _, check := range file.Checks {
				for s := check.Setup; s != nil && !seen[s]; s = s.Before {
					seen[s], m.steps[s.Term.Hash] = true, true
				}
			}
		}
	}
	return !m.steps[step.Term.Hash]
}
