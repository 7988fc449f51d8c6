package mutate

import (
	"context"
	"errors"
	"slices"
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

// roundSurvivors is how many survivors, for each worker, end the first round and any round that is short of time.
const roundSurvivors = 8

// judgeAll works in rounds. Each judges some mutants to the end, other packages' tests included, so
// that what fits the budget is a fair sample.
func (r *run) judgeAll(ctx context.Context, queue []*trial) error {
	all := slices.DeleteFunc(slices.Clone(queue), func(t *trial) bool { return t.Ignored != "" })
	r.total = len(all)
	r.advance(0)
	next := round{run: r, first: true, survivors: roundSurvivors * r.Workers}
	for queue = all; len(queue) > 0; {
		taken, err := next.judge(ctx, queue)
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

func (r *run) advance(by int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done += by; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}
