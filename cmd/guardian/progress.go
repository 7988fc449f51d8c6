package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/guardian/guardian/report"
)

// progress shows how far a run has come. Failing to show it is no reason to stop, so errors are dropped.
type progress interface {
	update(stage report.Check, done, total int)
	stop()
}

func showProgress(out *os.File) progress {
	if isTerminal(out) {
		return &progressBar{out: out}
	}
	ticker := time.NewTicker(10 * time.Second)
	return startProgressLog(out, time.Now(), ticker.C, ticker.Stop)
}

// progressBar shows the current stage on a terminal.
type progressBar struct {
	out   *os.File
	stage report.Check
	bar   *progressbar.ProgressBar
}

func (p *progressBar) update(stage report.Check, done, total int) {
	if total == 0 {
		return
	}
	if stage != p.stage || total != p.bar.GetMax() {
		p.stop()
		p.stage = stage
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(string(stage)),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = p.bar.Set(done)
}

func (p *progressBar) stop() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// progressLog writes a line at each tick, so that a log shows that the run is alive.
type progressLog struct {
	stopping  chan struct{}
	writing   sync.WaitGroup
	stopTicks func()

	mu    sync.Mutex
	state string
}

func startProgressLog(out io.Writer, started time.Time, ticks <-chan time.Time, stopTicks func()) *progressLog {
	p := &progressLog{stopping: make(chan struct{}), stopTicks: stopTicks, state: "building and running the tests"}
	p.writing.Go(func() {
		for {
			select {
			case <-p.stopping:
				return
			case now := <-ticks:
				p.mu.Lock()
				_, _ = fmt.Fprintf(out, "guardian: %v: %s\n", now.Sub(started).Round(time.Second), p.state)
				p.mu.Unlock()
			}
		}
	})
	return p
}

func (p *progressLog) update(stage report.Check, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = fmt.Sprintf("%d of %d %s", done, total, map[report.Check]string{report.CheckMutation: "mutants judged", report.CheckFuzz: "targets fuzzed"}[stage])
}

func (p *progressLog) stop() {
	p.stopTicks()
	close(p.stopping)
	p.writing.Wait()
}
