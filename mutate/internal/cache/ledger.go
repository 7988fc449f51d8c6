package cache

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"
)

// mostEntries bounds a ledger. Those of the latest run stay first.
const mostEntries = 50_000

// Ledger holds many small values in one entry of a store, each with the facts that it rests on. It is
// safe for concurrent use.
type Ledger[T any] struct {
	store   Store
	key     []byte
	observe func(Fact) Digest

	mu sync.Mutex
	// found is what earlier runs left, and holds says which of its groups of facts still stand.
	found page[T]
	holds map[int]bool
	added page[T]
}

// page is the stored form. Entries share groups, and groups share observations.
type page[T any] struct {
	Observations []Observation
	Groups       [][]int
	Entries      map[string]entry[T]

	observationAt map[Observation]int
	groupAt       map[string]int
}

// Observation is how a fact stood.
type Observation struct {
	Fact
	Digest Digest
}

type entry[T any] struct {
	Value  T
	Groups []int
}

// OpenLedger reads a ledger. observe says how facts stand now.
func OpenLedger[T any](store Store, key []byte, observe func(Fact) Digest) *Ledger[T] {
	return &Ledger[T]{store: store, key: key, observe: observe, found: readPage[T](store, key), holds: map[int]bool{}}
}

func readPage[T any](store Store, key []byte) page[T] {
	found, _ := Get[page[T]](store, key)
	beyond := func(indexes []int, size int) bool {
		return slices.ContainsFunc(indexes, func(i int) bool { return i < 0 || i >= size })
	}
	if slices.ContainsFunc(found.Groups, func(group []int) bool { return beyond(group, len(found.Observations)) }) {
		return page[T]{}
	}
	maps.DeleteFunc(found.Entries, func(_ string, e entry[T]) bool { return beyond(e.Groups, len(found.Groups)) })
	return found
}

// Get returns the value that an earlier run left, and whether its facts still stand. One that is out of date may be a good guess.
func (l *Ledger[T]) Get(name string) (value T, current bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, found := l.found.Entries[name]
	return e.Value, found && !slices.ContainsFunc(e.Groups, func(group int) bool {
		if _, known := l.holds[group]; !known {
			l.holds[group] = !slices.ContainsFunc(l.found.Groups[group], func(i int) bool {
				return l.observe(l.found.Observations[i].Fact) != l.found.Observations[i].Digest
			})
		}
		return !l.holds[group]
	})
}

// Group is some facts as they stand now, which any number of values can rest on.
type Group int

// Group observes some facts.
func (l *Ledger[T]) Group(facts []Fact) Group {
	observations := make([]Observation, len(facts))
	for i, fact := range facts {
		observations[i] = Observation{fact, l.observe(fact)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return Group(l.added.group(observations))
}

// Put notes a value, for Save to store.
func (l *Ledger[T]) Put(name string, value T, groups ...Group) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := entry[T]{Value: value}
	for _, group := range groups {
		e.Groups = append(e.Groups, int(group))
	}
	l.added.put(name, e)
}

// Save stores the new values that keep accepts, among those that any run has left by now.
func (l *Ledger[T]) Save(keep func(T) bool) {
	if len(l.added.Entries) == 0 {
		return
	}
	defer l.store.lock()()
	var merged page[T]
	for _, from := range []page[T]{l.added, readPage[T](l.store, l.key)} {
		moved := map[int]int{}
		for name, e := range from.Entries {
			if _, taken := merged.Entries[name]; taken || !keep(e.Value) || len(merged.Entries) >= mostEntries {
				continue
			}
			groups := make([]int, len(e.Groups))
			for i, group := range e.Groups {
				if _, done := moved[group]; !done {
					moved[group] = merged.group(from.observations(group))
				}
				groups[i] = moved[group]
			}
			merged.put(name, entry[T]{e.Value, groups})
		}
	}
	Put(l.store, l.key, merged)
}

func (p *page[T]) observations(group int) (found []Observation) {
	for _, i := range p.Groups[group] {
		found = append(found, p.Observations[i])
	}
	return found
}

func (p *page[T]) put(name string, e entry[T]) {
	if p.Entries == nil {
		p.Entries = map[string]entry[T]{}
	}
	p.Entries[name] = e
}

func (p *page[T]) group(observations []Observation) int {
	if p.groupAt == nil {
		p.groupAt, p.observationAt = map[string]int{}, map[Observation]int{}
	}
	indexes := make([]int, len(observations))
	for i, observation := range observations {
		if _, known := p.observationAt[observation]; !known {
			p.observationAt[observation], p.Observations = len(p.Observations), append(p.Observations, observation)
		}
		indexes[i] = p.observationAt[observation]
	}
	slices.Sort(indexes)
	var key []byte
	for _, i := range indexes {
		key = binary.AppendUvarint(key, uint64(i))
	}
	if _, known := p.groupAt[string(key)]; !known {
		p.groupAt[string(key)], p.Groups = len(p.Groups), append(p.Groups, indexes)
	}
	return p.groupAt[string(key)]
}
