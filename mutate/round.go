package mutate

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

// round is the plan for the next round.
type round struct {
	*run
	first bool
	// survivors is how many may wait for other packages' tests before the round takes no more mutants.
	survivors int
}

// judge judges the first trials of the queue, at least one, and says how many.
func (r *round) judge(ctx context.Context, queue []*trial) (int, error) {
	if first := queue[0]; first.Changed && !first.pkg.today.started {
		if err := first.pkg.today.startGreen(ctx); err != nil {
			return 0, err
		}
	}
	if waiting := slices.IndexFunc(queue, func(t *trial) bool { return t.Changed && !t.pkg.today.started }); waiting >= 0 {
		queue = queue[:waiting]
	}
	taken, err := r.askNearest(ctx, queue)
	survivors := slices.DeleteFunc(slices.Clone(taken), func(t *trial) bool { return !t.needsOthers() })
	before := r.clock.spent()
	if err == nil {
		err = r.askOthers(ctx, survivors)
	}
	if err != nil {
		for _, t := range survivors {
			t.forget()
		}
		return 0, err
	}
	r.dropUnfinished(taken)
	if len(survivors) > 0 {
		each := max((r.clock.spent()-before)/time.Duration(len(survivors)), time.Microsecond)
		r.first, r.survivors = false, max(roundSurvivors*r.Workers, int((r.Budget-r.clock.spent())/2/each))
	}
	return len(taken), r.confirmLosses(ctx, survivors)
}

// askNearest tries the first trials on the tests at hand. It leaves half the time that is left to other packages.
func (r *round) askNearest(ctx context.Context, queue []*trial) ([]*trial, error) {
	halfway := (r.clock.spent() + r.Budget) / 2
	var next, waiting atomic.Int64
	isFull := func() bool { return r.clock.past(halfway) || r.Budget > 0 && int(waiting.Load()) >= r.survivors }
	err := r.each(ctx, r.Workers, func(ctx context.Context, _ int) error {
		for next.Load() == 0 || !isFull() {
			i := int(next.Add(1)) - 1
			if i >= len(queue) {
				break
			}
			if err := queue[i].askNearest(ctx); err != nil {
				queue[i].forget()
				return err
			}
			if queue[i].needsOthers() {
				waiting.Add(1)
			} else {
				r.advance(1)
			}
		}
		return nil
	})
	return queue[:min(int(next.Load()), len(queue))], err
}

// dropUnfinished keeps a round that ran out of time from bending the score. The sample ends before the
// first survivor that missed some tests, or else kills would stay where survivors go. The first round
// has no sample to fall back on, so it keeps the survivors that their own package's tests were asked about.
func (r *round) dropUnfinished(taken []*trial) {
	ended := false
	for _, t := range taken {
		unfinished := t.untried > 0 && t.today.open()
		ended = ended || unfinished && !r.first
		mayBeLost := t.today.open() && t.old.Status.Caught()
		if t.Changed && !mayBeLost && (ended || unfinished && !t.pkg.today.canJudge()) {
			t.forget()
		}
	}
}

// askOthers tries survivors on the tests of the packages that import theirs, nearest first.
func (r *run) askOthers(ctx context.Context, survivors []*trial) error {
	order, askers, err := testers(ctx, survivors)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(order, r.Workers) {
		for _, p := range some {
			askers[p] = slices.DeleteFunc(askers[p], func(t *trial) bool { return !t.today.open() })
		}
		if err := r.each(ctx, len(some), func(ctx context.Context, i int) error { return r.startOther(ctx, some[i].today, askers[some[i]]) }); err != nil {
			return err
		}
		for _, p := range some {
			if err := r.each(ctx, len(askers[p]), func(ctx context.Context, i int) error { return r.askOther(ctx, askers[p][i], p.today) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// overtime is how far past the budget a survivor may go in order to meet other packages' tests.
func (r *run) overtime() time.Duration { return max(r.Budget, setUpFloor) }

// startOther gives up on tests that outlast the budget, since nobody asked for them.
func (r *run) startOther(ctx context.Context, other *tests, trials []*trial) error {
	if len(trials) == 0 || r.clock.past(r.overtime()) {
		return nil
	}
	limited := ctx
	if r.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.overtime()-r.clock.spent())
		defer cancel()
	}
	err := other.startIfAble(limited)
	if err == nil {
		err = other.surveyFor(limited, trials)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		other.started = false
		return nil
	}
	return err
}

func (r *run) askOther(ctx context.Context, t *trial, other *tests) error {
	if !other.started || r.clock.past(r.overtime()) {
		t.untried++
		return nil
	}
	return t.ask(ctx, &t.today, other)
}

// confirmLosses takes back the verdict of a lost kill that there is no time to confirm, except for the first few.
func (r *run) confirmLosses(ctx context.Context, survivors []*trial) error {
	suspects := slices.DeleteFunc(slices.Clone(survivors), func(t *trial) bool { return !t.today.Status.Survived() || !t.old.Status.Caught() })
	r.advance(len(survivors) - len(suspects))
	confirmed := make([]bool, len(suspects))
	err := r.each(ctx, len(suspects), func(ctx context.Context, i int) error {
		if i >= r.Workers && r.clock.past(r.Budget) {
			return nil
		}
		err := suspects[i].confirmLoss(ctx)
		confirmed[i] = err == nil
		r.advance(1)
		return err
	})
	for i, t := range suspects {
		if !confirmed[i] && !t.Changed {
			t.forget()
		}
	}
	return err
}
