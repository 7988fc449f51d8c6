package sandbox

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowStartHoldsBackFurtherWorkers(t *testing.T) {
	for name, c := range map[string]struct {
		start time.Duration
		// more is how many further workers may start after each second.
		more []int
	}{
		"a short first job": {time.Second, []int{0, 0, 0, 0, 1, 3, 3, 3}},
		"a long first job":  {0, []int{0, 0, 0, 0, 0, 1, 1, 3}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRamp(4)
			if err := r.enter(t.Context()); err != nil {
				t.Fatal(err)
			}
			if c.start > 0 {
				r.noteStart(c.start)
			}
			var more []int
			for range c.more {
				synctest.Wait()
				more = append(more, len(r.seats))
				time.Sleep(time.Second)
			}
			if !slices.Equal(more, c.more) {
				t.Errorf("after %s, further workers came as %v, want %v", name, more, c.more)
			}
		})
	}
}
