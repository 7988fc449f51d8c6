package memo

import "testing"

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
