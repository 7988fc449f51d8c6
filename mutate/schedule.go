package mutate

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

// clock keeps the budget. With none, no time is ever up.
type clock struct {
	now    func() time.Time
	start  time.Time
	budget time.Duration
}

// setUpFloor is the time that builds and baselines may take, however small the budget.
const setUpFloor = 30 * time.Second

func (c *clock) spent() time.Duration { return c.now().Sub(c.start) }

func (c *clock) past(limit time.Duration) bool { return c.budget > 0 && c.spent() >= limit }

// excuseSetUp leaves mutants at least half the budget, however slow the first builds were.
func (c *clock) excuseSetUp() { c.start = c.start.Add(max(0, c.spent()-c.budget/2)) }

// prepare starts the tests of changed packages, and returns the trials that there is reason to judge.
func (r *run) prepare(ctx context.Context, queue []*trial) ([]*trial, error) {
	onChangedLines := slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return !t.Changed })
	var edited, mutated []*pkg
	for _, m := range r.modules {
		edited = append(edited, m.sorted(func(p *pkg) bool { return p.distance == 1 })...)
		mutated = append(mutated, m.sorted(func(p *pkg) bool { return p.distance != 1 && len(p.changedCode) > 0 })...)
	}
	var steps []func(context.Context) error
	for _, p := range edited {
		steps = append(steps, p.today.startGreen, p.startOld)
	}
	for _, p := range mutated {
		steps = append(steps, func(ctx context.Context) error {
			if r.clock.past(max(r.Budget/2, setUpFloor)) {
				return nil
			}
			if err := p.today.startGreen(ctx); err != nil {
				return err
			}
			return p.today.surveyFor(ctx, queue)
		})
	}
	if err := r.each(ctx, len(steps), func(ctx context.Context, i int) error { return steps[i](ctx) }); err != nil {
		return onChangedLines, err
	}
	for _, p := range edited {
		if err := errors.Join(p.findOldFailures(ctx), p.markWitnessed(ctx)); err != nil {
			return onChangedLines, err
		}
	}
	r.clock.excuseSetUp()
	queue = slices.DeleteFunc(queue, func(t *trial) bool { return !t.Changed && len(t.witnesses) == 0 })
	// Packages that there was no time to start go last.
	waits := func(t *trial) int { return map[bool]int{true: 1}[t.Changed && !t.pkg.today.started] }
	slices.SortStableFunc(queue, func(a, b *trial) int { return waits(a) - waits(b) })
	return queue, nil
}

// surveyFor learns what each test reaches, unless none reaches any of the trials.
func (t *tests) surveyFor(ctx context.Context, trials []*trial) error {
	if t.canJudge() && slices.ContainsFunc(trials, func(tr *trial) bool {
		return tr.pkg.module == t.pkg.module && (tr.slot == 0 || t.suite.Reaches(tr.slot))
	}) {
		return t.suite.Survey(ctx)
	}
	return nil
}

// judgeAll works in rounds, each of which takes half the time that is left, so that the survivors of
// a round still have time to meet the tests of other packages.
func (r *run) judgeAll(ctx context.Context, queue []*trial) error {
	all := slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return t.Ignored != "" })
	r.total = len(all)
	r.advance(0)
	for queue = all; len(queue) > 0; {
		taken, err := r.round(ctx, queue)
		if err != nil {
			return err
		}
		queue = queue[taken:]
		for _, t := range all {
			if t.restsOnFlakyTest() {
				t.forget()
				r.advance(-1)
				queue = slices.Concat([]*trial{t}, queue)
			}
		}
		if r.clock.past(r.Budget) {
			break
		}
	}
	return nil
}

// round judges the first trials of the queue, at least one, and says how many.
func (r *run) round(ctx context.Context, queue []*trial) (int, error) {
	if first := queue[0]; first.Changed && !first.pkg.today.started {
		if err := first.pkg.today.startGreen(ctx); err != nil {
			return 0, err
		}
	}
	if waiting := slices.IndexFunc(queue, func(t *trial) bool { return t.Changed && !t.pkg.today.started }); waiting >= 0 {
		queue = queue[:waiting]
	}
	halfway := (r.clock.spent() + r.Budget) / 2
	var next atomic.Int64
	err := r.each(ctx, r.Workers, func(ctx context.Context, _ int) error {
		for next.Load() == 0 || !r.clock.past(halfway) {
			i := int(next.Add(1)) - 1
			if i >= len(queue) {
				break
			}
			if err := queue[i].askNearest(ctx); err != nil {
				queue[i].forget()
				return err
			}
			if !queue[i].needsOthers() {
				r.advance(1)
			}
		}
		return nil
	})
	taken := min(int(next.Load()), len(queue))
	survivors := slices.DeleteFunc(slices.Clone(queue[:taken]), func(t *trial) bool { return !t.needsOthers() })
	if err == nil {
		err = r.askOthers(ctx, survivors)
	}
	if err != nil {
		for _, t := range survivors {
			t.forget()
		}
		return 0, err
	}
	return taken, r.confirmLosses(ctx, survivors)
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

func (r *run) advance(by int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done += by; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}
