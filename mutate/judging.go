package mutate

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
)

// compareAhead ends the comparison before the score. A run can pass on a sample of the changed lines, but not on
// part of a comparison.
func (r *run) compareAhead(ctx context.Context, queue []*trial) error {
	compared := slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return len(t.oldTests) == 0 })
	changed := slices.DeleteFunc(slices.Clone(compared), func(t *trial) bool { return !t.Changed || t.Ignored != "" })
	if err := each(ctx, r, changed, (*trial).ruleOutLoss); err != nil {
		return err
	}
	if err := r.judgeAll(ctx, slices.DeleteFunc(compared, (*trial).isCompared)); err != nil {
		return err
	}
	return r.reviewAll(ctx, queue)
}

// surelyFits reports whether there is time for each mutant of a changed line to meet the tests of all changed packages.
func (r *run) surelyFits(ctx context.Context, queue []*trial, changed []*pkg) bool {
	deadline, limited := ctx.Deadline()
	var suites time.Duration
	for _, p := range changed {
		if !p.today.started.Load() {
			return !limited
		}
		if p.today.canJudge() {
			suites += p.today.suite.Elapsed()
		}
	}
	mutants := len(slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return !t.Changed }))
	return !limited || suites*time.Duration(mutants)/time.Duration(r.Workers) < time.Until(deadline)
}

// judgeAll judges what is left of the queue, and then again each kill by a test that has since been found flaky.
func (r *run) judgeAll(ctx context.Context, queue []*trial) (err error) {
	all := slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return t.Ignored != "" })
	queue = slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return t.judged })
	for r.total += len(queue); err == nil && len(queue) > 0; {
		r.advance(0)
		for err == nil && len(queue) > 0 {
			queue, err = r.judgeSome(ctx, queue)
		}
		queue = slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return !t.restsOnFlakyTest() })
		if slices.ContainsFunc(queue, func(t *trial) bool { return t.lost }) {
			queue = append(queue, forgetLosses(all)...)
		}
		for _, t := range queue {
			t.progress = progress{}
			r.advance(-1)
		}
	}
	return err
}

// judgeSome returns what is left of the queue. Survivors that await other packages' tests let the rest go first,
// for up to a quarter of the time. One that looks like a lost kill waits less, since it may spare the rest.
func (r *run) judgeSome(ctx context.Context, queue []*trial) ([]*trial, error) {
	judge := func(t *trial, ctx context.Context) error {
		err := t.judge(ctx)
		if t.judged {
			r.advance(1)
		}
		return err
	}
	deadline, limited := ctx.Deadline()
	turn := time.Now().Add(time.Until(deadline) / 4)
	var taken atomic.Int64
	var isAwaited, isLossAwaited atomic.Bool
	err := parallel.Each(ctx, r.Workers, len(queue), func(ctx context.Context, _ int) error {
		if limited && isAwaited.Load() && time.Now().After(turn) || isLossAwaited.Load() && r.judgedSoFar() >= shortComparison {
			return nil
		}
		t := queue[taken.Add(1)-1]
		err := judge(t, ctx)
		isAwaited.CompareAndSwap(false, len(t.awaited) > 0)
		isLossAwaited.CompareAndSwap(false, len(t.awaited) > 0 && t.old.Status.Caught())
		return err
	})
	if err == nil {
		err = r.resume(ctx, queue[:taken.Load()], judge)
	}
	// A sample ends at the first of them that had no time, since the kills that went ahead would flatter it.
	if end := slices.IndexFunc(queue, func(t *trial) bool { return t.Changed && !t.judged }); err != nil && isAwaited.Load() && end >= 0 {
		for _, t := range queue[end:] {
			t.isPastSample = t.Changed && !t.lost
		}
	}
	return queue[taken.Load():], err
}

// resume starts the tests that some trials await, the nearest first and a few side by side, and goes on with
// those trials until none awaits any.
func (r *run) resume(ctx context.Context, trials []*trial, goOn func(*trial, context.Context) error) error {
	for {
		trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return len(t.awaited) == 0 })
		if len(trials) == 0 {
			return nil
		}
		var next []*pkg
		for rank := range r.Workers {
			for _, t := range trials {
				if rank < len(t.awaited) && len(next) < r.Workers {
					next = appendNew(next, t.awaited[rank])
				}
			}
		}
		if err := each(ctx, r, next, (*pkg).start); err != nil {
			return err
		}
		if err := each(ctx, r, trials, goOn); err != nil {
			return err
		}
	}
}

func (r *run) advance(by int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done += by; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

func (r *run) judgedSoFar() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.done
}
