package suite

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
)

// baseline is what a run of unmutated code showed.
type baseline struct {
	// units is by name, and order is that in which they started.
	units map[string]*unit
	order []*unit
	// visits lists who reached each site, in that order.
	visits map[backend.Slot][]visit

	elapsed time.Duration
	// startup is the time of a process that runs no test.
	startup    time.Duration
	peakMemory int64
	turns      backend.Turns
	// outside is what happened while no test was running.
	outside Behaviour
	basis   Basis
	// isolated is set if no top-level test can use what another has computed.
	isolated bool
}

// unit is a test, subtest or spec.
type unit struct {
	name               string
	parent             *unit
	children           []*unit
	isSpec, checksOnce bool
	Behaviour
	// took includes its subtests, and own does not.
	took, own time.Duration
	// goesWithParent is set if it is not chosen by itself. needsSubtests is set once it has failed for want of those that were not.
	goesWithParent bool
	needsSubtests  atomic.Bool
	// passes counts the runs, with or without a mutant, that it passed in.
	passes atomic.Int32
	// ranQuickly is set once it has taken less than a process does to start, whatever it took in the baseline.
	ranQuickly atomic.Bool
	// isDue is set on a file whose tests have become worth vetting together.
	isDue atomic.Bool
}

// group is the unit that is chosen in order to run this one.
func (u *unit) group() *unit {
	for above := u.parent; above != nil; above = above.parent {
		if above.needsSubtests.Load() {
			return above.group()
		}
	}
	if u.goesWithParent {
		return u.parent.group()
	}
	return u
}

// Behaviour is what a test was seen to do by itself, apart from its subtests.
type Behaviour struct {
	Skipped, AskedShort bool
	// Reached is set if it ran any mutant's site.
	Reached bool
	Inputs  []backend.Input
}

// visit is what a test did at a site. With no unit, the site was reached outside any test.
type visit struct {
	*unit
	hits    uint32
	differs bool
}

const quickTable = 20 * time.Millisecond

// readBaseline also takes in tests of earlier runs, which have been left out since.
func readBaseline(outcome backend.Outcome, dropped ...*backend.Test) *baseline {
	b := &baseline{
		units: map[string]*unit{}, visits: map[backend.Slot][]visit{},
		elapsed: outcome.Elapsed, peakMemory: outcome.PeakMemory, turns: outcome.Turns, isolated: outcome.Isolated,
	}
	b.basis.add(outcome)
	b.note(nil, &b.outside, outcome.Outside)
	for _, test := range slices.Concat(outcome.Tests, dropped) {
		u := b.unit(test)
		u.Skipped = test.Skipped
		b.note(u, &u.Behaviour, test.Activity)
		for u.own += test.Took; u != nil; u = u.parent {
			u.took += test.Took
		}
	}
	b.startup = max(outcome.Elapsed-outcome.Testing, min(outcome.Elapsed, time.Millisecond))
	for _, u := range b.order {
		// A quick table costs less than more processes would. A number in a name may mean another row next time.
		u.goesWithParent = u.parent != nil && !u.isSpec && (b.isQuick(u.parent) || strings.Contains(u.name, "#"))
	}
	return b
}

// isQuick reports whether all of a test's subtests take little time beside the start that any one of them needs.
// An isolated test makes that start by itself.
func (b *baseline) isQuick(u *unit) bool {
	if b.isolated {
		return u.took-u.own < max(min(u.own, quickSuite), u.own/4)
	}
	return u.took < min(2*b.startup, quickTable)
}

func (b *baseline) unit(test *backend.Test) *unit {
	if b.units[test.Name] == nil {
		u := &unit{name: test.Name, isSpec: test.IsSpec, checksOnce: test.ChecksOnce}
		if test.Parent != nil {
			u.parent = b.unit(test.Parent)
			u.parent.children = append(u.parent.children, u)
		}
		b.units[u.name], b.order = u, append(b.order, u)
	}
	return b.units[test.Name]
}

func (b *baseline) note(u *unit, into *Behaviour, activity backend.Activity) {
	into.AskedShort = into.AskedShort || activity.AskedShort
	into.Reached = into.Reached || len(activity.Reach) > 0
	into.Inputs = append(into.Inputs, activity.Inputs...)
	for _, touch := range activity.Reach {
		visits := b.visits[touch.Slot]
		if last := len(visits) - 1; last < 0 || visits[last].unit != u {
			visits = append(visits, visit{unit: u})
		}
		v := &visits[len(visits)-1]
		v.hits, v.differs = saturated(v.hits, touch.Hits), v.differs || touch.Differs
		b.visits[touch.Slot] = visits
	}
}

func saturated(a, b uint32) uint32 { return uint32(min(uint64(a)+uint64(b), 1<<31)) }

// Elapsed is the time of the whole suite.
func (b *baseline) Elapsed() time.Duration { return b.elapsed }

// Tests names every test, subtest and spec that ran, in order.
func (b *baseline) Tests() []string { return names(b.order) }

// Behaviour tells what a test did or, with no name, what happened outside any test.
func (b *baseline) Behaviour(test string) Behaviour {
	if u := b.units[test]; u != nil {
		return u.Behaviour
	}
	return b.outside
}

func names(units []*unit) (found []string) {
	for _, u := range units {
		found = append(found, u.name)
	}
	return found
}

// known finds a test or, if the baseline did not see it, the nearest above it.
func (b *baseline) known(test string) *unit {
	for b.units[test] == nil && strings.Contains(test, "/") {
		test = test[:strings.LastIndex(test, "/")]
	}
	return b.units[test]
}

// cost is the time of a process that runs these tests, with the set-up of those above them.
func (b *baseline) cost(units ...*unit) time.Duration {
	total, above := b.startup, map[*unit]bool{}
	for _, u := range units {
		total += u.took
		for parent := u.parent; parent != nil && !above[parent]; parent = parent.parent {
			above[parent], total = true, total+parent.own
		}
	}
	return min(total, b.elapsed)
}

// setUp is the time of the tests above a unit, which run whenever it does.
func (u *unit) setUp() time.Duration {
	if u.parent == nil {
		return 0
	}
	return u.parent.own + u.parent.setUp()
}

// Reach says what some tests do at a site.
type Reach struct {
	Reached, Differs bool
	Hits             uint32
}

// reach sums up the visits to a site by the tests that count. One outside any test always does.
func (b *baseline) reach(slot backend.Slot, counts func(*unit) bool) (reach Reach) {
	for _, v := range b.visits[slot] {
		if v.unit == nil || counts(v.unit) {
			reach = Reach{true, reach.Differs || v.differs, saturated(reach.Hits, v.hits)}
		}
	}
	return reach
}

// ReachOf returns what some tests reach, along with their subtests and the set-up around them.
func (b *baseline) ReachOf(tests []string) map[backend.Slot]Reach {
	counts := b.around(tests)
	found := map[backend.Slot]Reach{}
	for slot := range b.visits {
		if reach := b.reach(slot, func(u *unit) bool { return counts[u] }); reach.Reached {
			found[slot] = reach
		}
	}
	return found
}

// around holds some tests, their subtests, and those above them.
func (b *baseline) around(tests []string) map[*unit]bool {
	found := b.below(tests)
	for _, test := range tests {
		for u := b.units[test]; u != nil; u = u.parent {
			found[u] = true
		}
	}
	return found
}

// below holds some tests and their subtests.
func (b *baseline) below(tests []string) map[*unit]bool {
	found := map[*unit]bool{}
	var add func(*unit)
	add = func(u *unit) {
		if u != nil && !found[u] {
			found[u] = true
			for _, child := range u.children {
				add(child)
			}
		}
	}
	for _, test := range tests {
		add(b.units[test])
	}
	return found
}

// isWithin reports whether another suite does all that this one does at each site: it reaches it and, where a
// mutant makes a difference here, it does there. If asked, it must also get there as often.
func (b *baseline) isWithin(other *Suite, asOften bool) bool {
	all := func(*unit) bool { return true }
	for slot := range b.visits {
		mine, theirs := b.reach(slot, all), other.reach(slot, all)
		if !theirs.Reached || mine.Differs && !theirs.Differs || asOften && mine.Hits > theirs.Hits {
			return false
		}
	}
	return true
}

// Differing counts the tests in which a mutant may differ. At start-up it may in all.
func (b *baseline) Differing(slot backend.Slot) (count int) {
	for _, v := range b.visits[slot] {
		if v.differs && v.unit == nil {
			return len(b.order)
		} else if v.differs {
			count++
		}
	}
	return count
}

func (b *baseline) hits(slot backend.Slot) (total uint32) {
	for _, v := range b.visits[slot] {
		total = saturated(total, v.hits)
	}
	return total
}

// Diverging names the tests that make a mutant differ which their namesakes in another suite do not.
func (b *baseline) Diverging(other *Suite) (tests []string) {
	found := map[*unit]bool{}
	for slot, visits := range b.visits {
		kept := map[string]bool{}
		for _, v := range other.visits[slot] {
			if v.unit != nil && v.differs {
				kept[v.name] = true
			}
		}
		for _, v := range visits {
			if v.unit != nil && v.differs && !kept[v.name] && other.units[v.name] != nil {
				found[v.unit] = true
			}
		}
	}
	return names(slices.DeleteFunc(slices.Clone(b.order), func(u *unit) bool { return !found[u] }))
}
