package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/report"
)

func TestProgressWithoutATerminalIsALineEachTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		ticker := time.NewTicker(10 * time.Second)
		p := startProgressLog(&out, time.Now(), ticker.C, ticker.Stop)
		time.Sleep(11 * time.Second)
		p.update(report.CheckMutation, 1, 64)
		p.update(report.CheckMutation, 2, 64)
		time.Sleep(10 * time.Second)
		p.update(report.CheckFuzz, 0, 3)
		time.Sleep(10 * time.Second)
		p.stop()
		time.Sleep(time.Minute)
		const want = "guardian: 10s: building and running the tests\nguardian: 20s: 2 of 64 mutants judged\nguardian: 30s: 0 of 3 targets fuzzed\n"
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Error(diff)
		}
	})
}
