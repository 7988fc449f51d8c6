package parallel

import "sync"

// Once is a value that its first caller works out, while others wait. The zero value is ready for use.
type Once[T any] struct {
	claim sync.Once
	done  chan struct{}
	value T
	err   error
}

// Get returns the value, or the error in working it out.
func (o *Once[T]) Get(compute func() (T, error)) (T, error) {
	first := false
	o.claim.Do(func() { first, o.done = true, make(chan struct{}) })
	if first {
		func() {
			defer close(o.done)
			defer Recover(&o.err)
			o.value, o.err = compute()
		}()
	}
	<-o.done
	return o.value, o.err
}

// Memo is a Once for each key.
type Memo[K comparable, V any] struct{ values sync.Map }

// Get returns the value of a key, or the error in working it out.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	once, known := m.values.Load(key)
	if !known {
		once, _ = m.values.LoadOrStore(key, new(Once[V]))
	}
	return once.(*Once[V]).Get(compute)
}

// Value is Get for work that cannot fail. If it panics, so does each caller.
func (m *Memo[K, V]) Value(key K, compute func() V) V {
	value, err := m.Get(key, func() (V, error) { return compute(), nil })
	if err != nil {
		panic(err)
	}
	return value
}
