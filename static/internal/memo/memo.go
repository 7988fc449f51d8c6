// Package memo keeps the results of functions. The zero value of each type is ready for use.
package memo

import "sync"

// Map keeps a value for each key.
type Map[K comparable, V any] map[K]V

// Get returns the value for a key, and computes it on first use.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, ok := (*m)[key]
	if !ok {
		if value = compute(); *m == nil {
			*m = Map[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}

// Shared is a [Map] for concurrent use.
type Shared[K comparable, V any] struct {
	mu      sync.Mutex
	entries Map[K, *entry[V]]
}

type entry[V any] struct {
	once  sync.Once
	value V
}

// Get computes the value for a key once, however many goroutines ask. compute must not ask for the same key.
func (s *Shared[K, V]) Get(key K, compute func() V) V {
	s.mu.Lock()
	e := s.entries.Get(key, func() *entry[V] { return new(entry[V]) })
	s.mu.Unlock()
	e.once.Do(func() { e.value = compute() })
	return e.value
}
