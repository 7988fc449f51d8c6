// Package parallel spreads work over a few goroutines.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each does n pieces of work, in order and so many at a time, until one fails. A panic becomes an error,
// since nothing further up could catch it, clean up and report.
func Each(ctx context.Context, workers, n int, work func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() (err error) {
			defer Recover(&err)
			for i := int(next.Add(1)) - 1; i < n && err == nil && inner.Err() == nil; i = int(next.Add(1)) - 1 {
				err = work(inner, i)
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// All does some steps at once, until one fails.
func All(ctx context.Context, steps ...func(context.Context) error) error {
	return Each(ctx, len(steps), len(steps), func(ctx context.Context, i int) error { return steps[i](ctx) })
}

// Recover, when deferred, turns a panic into an error.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v; please report it with this trace\n%s", cause, debug.Stack())
	}
}
