package sandbox

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowStartHoldsBackFurtherWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(nil, 4)
		for range 3 { // The first job holds the other.
			p.permits <- struct{}{}
		}
		p.holdBack(time.Second)
		for second, want := range []int{0, 0, 1, 3} {
			if synctest.Wait(); len(p.permits) != want {
				t.Errorf("after %d s, %d more workers may start, want %d", second, len(p.permits), want)
			}
			time.Sleep(time.Second)
		}
	})
}
