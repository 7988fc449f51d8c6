package suite

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// firstBatch is the time of the tests that share a process at first.
const firstBatch = 40 * time.Millisecond

// candidates lists the tests in which a mutant may differ, of all or of some.
func (s *Suite) candidates(m Mutant, among []string) []*unit {
	var found, limits []*unit
	for _, test := range among {
		if u := s.units[test]; u != nil {
			limits = append(limits, u)
		}
	}
	inside := s.below(among)
	visits := s.visits[m.Slot]
	if m.Slot == 0 {
		visits = []visit{{differs: true}}
	}
	for _, v := range visits {
		switch {
		case !v.differs:
		case among == nil && v.unit == nil:
			found = append(found, s.tops()...)
		case among == nil:
			found = append(found, v.group())
		case inside[v.unit]:
			found = append(found, v.unit)
		default:
			// Set-up counts for the tests below it.
			found = append(found, slices.DeleteFunc(slices.Clone(limits), func(u *unit) bool { return v.unit != nil && !u.isWithin(v.unit) })...)
		}
	}
	for i, u := range found {
		if among != nil && inside[u.group()] {
			found[i] = u.group()
		}
	}
	leftOut := s.leftOut(m.Binary == nil)
	return slices.DeleteFunc(outermost(found), func(u *unit) bool { return Within(u.name, leftOut...) })
}

// batches splits tests into processes. The likeliest killer goes first and alone, since most mutants
// die there. The pool is all the tests that may be run, or nil for the whole suite. It stands in for
// tests that are most of it, since it is checked only once.
func (s *Suite) batches(m Mutant, candidates, pool []*unit) [][]*unit {
	if len(candidates) == 0 {
		return nil
	}
	poolCost := s.expected(pool)
	if poolCost < s.startup*3/2 || m.LastSurvived && poolCost-s.startup < quickSuite {
		return [][]*unit{pool}
	}
	ranked := s.ranked(m, candidates)
	first, rest := ranked[0], ranked[1:]
	// A part of a long test may do, if it has killed the like before.
	if u := cmp.Or(s.units[m.LastKiller], s.history.lastKiller(m.Function)); u != nil && u.group() != first && u.group().isWithin(first) {
		first, rest = u.group(), ranked
	}
	isMost := poolCost-s.startup < firstBatch && 2*s.cost(rest...) > poolCost
	if len(rest) > 0 && (isMost || len(s.specTexts(names(rest))) > mostSpecs) {
		return [][]*unit{{first}, pool}
	}
	return append([][]*unit{{first}}, s.inBatches(rest)...)
}

// quickerThan picks tests that may catch a mutant, each for a process of its own, which together take under
// half the time of the quickest of some others.
func (s *Suite) quickerThan(m Mutant, others []*unit) (batches [][]*unit) {
	if len(others) == 0 {
		return nil
	}
	room := s.cost(slices.MinFunc(others, func(a, b *unit) int { return cmp.Compare(a.setUp()+a.took, b.setUp()+b.took) })) / 2
	if room < s.startup {
		return nil
	}
	for _, u := range s.ranked(m, s.candidates(m, nil)) {
		if cost := s.cost(u); cost < room {
			batches, room = append(batches, []*unit{u}), room-cost
		}
	}
	return batches
}

// ranked puts first the tests that promise a kill soonest.
func (s *Suite) ranked(m Mutant, tests []*unit) []*unit {
	odds := s.odds(m)
	return slices.SortedStableFunc(slices.Values(tests), func(a, b *unit) int {
		return cmp.Compare(float64(s.startup+a.setUp()+a.took)/odds(a), float64(s.startup+b.setUp()+b.took)/odds(b))
	})
}

// odds returns how much likelier a test is than others to catch a mutant.
func (s *Suite) odds(m Mutant) func(*unit) float64 {
	name := strings.ToLower(m.Function[strings.LastIndex(m.Function, ".")+1:])
	kills := s.history.killsIn(m.Function)
	likely, last := s.around(m.Likely), s.around([]string{m.LastKiller})
	known := map[*unit]float64{}
	return func(u *unit) float64 {
		if known[u] == 0 {
			known[u] = 1 + 4*float64(kills[u])
			if strings.Contains(strings.ToLower(u.name), name) {
				known[u] *= 4
			}
			if likely[u] {
				known[u] *= 16
			}
			if last[u] {
				known[u] *= 1024
			}
		}
		return known[u]
	}
}

// inBatches keeps the order of tests. Each batch may take twice the time of the one before.
func (s *Suite) inBatches(tests []*unit) (batches [][]*unit) {
	for room := max(firstBatch, 2*s.startup); len(tests) > 0; room *= 2 {
		size := 1
		for spent := tests[0].took; size < len(tests) && spent+tests[size].took <= room; size++ {
			spent += tests[size].took
		}
		batches, tests = append(batches, tests[:size]), tests[size:]
	}
	return batches
}
