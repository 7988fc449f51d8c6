package parallel

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachDoesEveryPieceOnceAndSoManyAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, began := time.Now(), make([]time.Duration, 5)
		err := Each(t.Context(), 2, len(began), func(_ context.Context, i int) error {
			began[i] += 1 + time.Since(start)
			time.Sleep(10 * time.Nanosecond)
			return nil
		})
		if err != nil || !slices.Equal(began, []time.Duration{1, 1, 11, 11, 21}) {
			t.Errorf("got %v, %v", began, err)
		}
	})
}

func TestAFailureEndsTheRest(t *testing.T) {
	for want, fail := range map[string]func() error{
		"no good":                 func() error { return errors.New("no good") },
		"internal error: no good": func() error { panic("no good") },
	} {
		var started atomic.Int32
		err := Each(t.Context(), 2, 100, func(ctx context.Context, i int) error {
			if started.Add(1); i == 1 {
				return fail()
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if err == nil || !strings.HasPrefix(err.Error(), want) || started.Load() != 2 {
			t.Errorf("got %v after %d pieces, want %q", err, started.Load(), want)
		}
	}
}

func TestWorkThatWasCutShortIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := All(ctx, func(context.Context) error { return errors.New("it ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAMemoWorksOutEachValueOnce(t *testing.T) {
	var memo Memo[int, int]
	var computed atomic.Int32
	err := Each(t.Context(), 8, 64, func(_ context.Context, i int) error {
		key := i % 3
		got, err := memo.Get(key, func() (int, error) { computed.Add(1); return 6 / key, nil })
		if (err != nil) != (key == 0) || err == nil && got != 6/key {
			t.Errorf("%d: got %d, %v", key, got, err)
		}
		return nil
	})
	if err != nil || computed.Load() != 3 {
		t.Errorf("worked out %d values, %v", computed.Load(), err)
	}
}
