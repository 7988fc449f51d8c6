package parallel

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestGoroutinesShareOneComputation(t *testing.T) {
	var s Memo[string, int32]
	var calls atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if got := s.Value("a", func() int32 { return calls.Add(1) }); got != 1 {
				t.Errorf("got the result of call %d", got)
			}
		})
	}
	all.Wait()
}

func TestValuePassesAPanicOn(t *testing.T) {
	var m Memo[string, int]
	defer func() {
		if recover() == nil {
			t.Error("a broken computation passed for zero")
		}
	}()
	m.Value("a", func() int { panic("broken") })
}
