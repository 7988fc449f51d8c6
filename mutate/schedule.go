package mutate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
)

// prepare starts the tests of changed packages, old and new, and finds what there is to compare.
func (r *run) prepare(ctx context.Context, undoings []*trial) error {
	compared := r.sorted((*pkg).needsOldTests)
	var steps []func(context.Context) error
	for _, p := range compared {
		steps = append(steps, p.start, func(ctx context.Context) error { return parallel.All(ctx, p.startOld, p.findFixes) })
	}
	// Packages that would leave mutants less than half the time wait until there is some to spare.
	deadline, limited := ctx.Deadline()
	halfway := time.Now().Add(time.Until(deadline) / 2)
	for _, p := range r.sorted(func(p *pkg) bool { return p.isChanged() && !p.needsOldTests() }) {
		steps = append(steps, func(ctx context.Context) error {
			if limited && time.Now().After(halfway) {
				return nil
			}
			return p.start(ctx)
		})
	}
	// A worker that would be idle gets ahead with a build that is needed later.
	for _, t := range undoings[:min(len(undoings), max(r.Workers-len(steps), 0))] {
		steps = append(steps, t.buildAhead)
	}
	if err := parallel.Each(ctx, r.Workers, len(steps), func(ctx context.Context, i int) error { return steps[i](ctx) }); err != nil {
		return err
	}
	var shallow error
	for _, p := range compared {
		if err := p.planComparison(ctx); errors.Is(err, errTooShallow) {
			shallow = err
		} else if err != nil {
			return err
		}
		p.comparison.planned = true
	}
	return shallow
}

// firstSample is how many mutants of changed lines go before the comparison, so that there is a score.
const firstSample = 32

// queue returns this shard's trials that there is reason to judge, in order. The comparison comes early,
// since a run that leaves it unfinished cannot pass. Functions take turns, so that whatever part of the
// changed lines fits the budget is spread over all of them.
func (r *run) queue() []*trial {
	all := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool { return !t.Changed && len(t.oldTests) == 0 || t.isWaived() })
	slices.SortFunc(all, byID)
	type function struct{ file, name string }
	taken, turn := map[function]int{}, map[*trial]int{}
	var changed, compared []*trial
	for _, t := range all {
		if !t.Changed {
			if r.Shard.holdsID(t.ID) {
				compared = append(compared, t)
			}
			continue
		}
		f := function{t.File, t.Function}
		turn[t], changed = taken[f], append(changed, t)
		taken[f]++
	}
	slices.SortStableFunc(changed, func(a, b *trial) int { return turn[a] - turn[b] })
	sortByPromise(compared)
	var first, sample, waiting []*trial
	for i, t := range changed {
		switch {
		case !r.Shard.holds(i):
		case !t.pkg.today.started.Load():
			waiting = append(waiting, t)
		case len(first) < firstSample:
			first = append(first, t)
		case len(t.oldTests) > 0:
			compared = append(compared, t)
		default:
			sample = append(sample, t)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *trial) int { return cmp.Compare(a.pkg.dir, b.pkg.dir) })
	return slices.Concat(first, compared, sample, waiting)
}

func byID(a, b *trial) int { return cmp.Compare(a.ID, b.ID) }

// sortByPromise puts first the mutants whose kills are likeliest to be lost. It counts the tests of the packages that
// they are compared in, and of some more.
func sortByPromise(compared []*trial, more ...*pkg) {
	rivals := map[*trial]int{}
	for _, t := range compared {
		rivals[t] = t.rivalsAmong(appendNew(t.comparedPackages(), more...)...)
	}
	slices.SortStableFunc(compared, func(a, b *trial) int {
		// A real bug says most, and its builds take longest.
		return cmp.Or(len(b.code)-len(a.code), rivals[a]-rivals[b], a.pkg.distance-b.pkg.distance)
	})
}
