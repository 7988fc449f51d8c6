package sandbox

import (
	"context"
	"math/bits"
	"sync"
	"time"
)

const (
	// worthyStarts is how many starts of a runner a run must have lasted before another is likely to pay.
	worthyStarts = 4
	// longestWait lets in a second worker beside a first job that is long.
	longestWait = 5 * time.Second
)

// ramp lets workers with a slow runner in by degrees. Their number doubles each time that a wait has passed.
type ramp struct {
	seats            chan struct{}
	workers          int
	entered, opening sync.Once
}

func newRamp(workers int) *ramp {
	r := &ramp{seats: make(chan struct{}, workers), workers: workers}
	r.seats <- struct{}{}
	return r
}

func (r *ramp) enter(ctx context.Context) error {
	r.entered.Do(func() { time.AfterFunc(longestWait, func() { r.open(0, longestWait/worthyStarts) }) })
	select {
	case <-r.seats:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *ramp) leave() { r.seats <- struct{}{} }

// noteStart takes the time that the first job spent outside its run.
func (r *ramp) noteStart(took time.Duration) { r.open(min(worthyStarts*took, longestWait), took) }

func (r *ramp) open(first, step time.Duration) {
	r.opening.Do(func() {
		for i := 1; i < r.workers; i++ {
			time.AfterFunc(first+time.Duration(bits.Len(uint(i))-1)*step, r.leave)
		}
	})
}
