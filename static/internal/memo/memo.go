// Package memo keeps the results of functions, for one goroutine. Package parallel has the same for several.
package memo

// Map keeps a value for each key. The zero value is ready for use.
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
