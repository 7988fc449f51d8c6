package source

import "sync"

// memo computes the value for each key once, however many goroutines ask for it.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// result is a value, or the reason why there is none.
type result[V any] struct {
	value V
	err   error
}
