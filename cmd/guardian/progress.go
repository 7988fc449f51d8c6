package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/guardian/guardian/report"
)

// progressBar shows the current stage on a terminal, and nothing elsewhere. A bar that cannot be
// drawn is no reason to stop, so its errors are dropped.
type progressBar struct {
	out   *os.File
	stage report.Check
	bar   *progressbar.ProgressBar
}

func newProgressBar(out *os.File) *progressBar { return &progressBar{out: out} }

func (p *progressBar) update(stage report.Check, done, total int) {
	if total == 0 || !isTerminal(p.out) {
		return
	}
	if stage != p.stage || total != p.bar.GetMax() {
		p.clear()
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

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
