package memo

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestAZeroValueIsKeptToo(t *testing.T) {
	var m Map[string, bool]
	calls := 0
	for range 2 {
		m.Get("a", func() bool { calls++; return false })
	}
	if calls != 1 {
		t.Errorf("computed %d times", calls)
	}
}

func TestOneValueMayBeComputedFromAnother(t *testing.T) {
	var m Map[int, int]
	var factorial func(int) int
	factorial = func(n int) int {
		return m.Get(n, func() int {
			if n == 0 {
				return 1
			}
			return n * factorial(n-1)
		})
	}
	if got := factorial(5); got != 120 || len(m) != 6 {
		t.Errorf("got %d, and kept %v", got, m)
	}
}

func TestGoroutinesShareOneComputation(t *testing.T) {
	var s Shared[string, int32]
	var calls atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if got := s.Get("a", func() int32 { return calls.Add(1) }); got != 1 {
				t.Errorf("got the result of call %d", got)
			}
		})
	}
	all.Wait()
}
