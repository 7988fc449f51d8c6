// Package sandbox runs test binaries, each in a clean copy of the repository.
package sandbox

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

// Pool is a bounded number of workers, each of which runs one binary at a time.
type Pool struct {
	workspace *workspace.Workspace
	workers   int
	// permits holds one token for each job that may start now.
	permits chan struct{}
	// machine is shared by ordinary runs, and held by one that must run alone.
	machine sync.RWMutex
	warming sync.Once

	mu   sync.Mutex
	idle []*worker
}

// NewPool makes no copy until one is needed.
func NewPool(w *workspace.Workspace, workers int) *Pool {
	return &Pool{workspace: w, workers: workers, permits: make(chan struct{}, workers)}
}

// Warm gets the first copy ready, unless that has been done. Each further worker is let in once as much
// time has passed again as that took, so that a short run in a large repository makes few copies.
func (p *Pool) Warm(ctx context.Context) {
	p.warming.Do(func() {
		start := time.Now()
		if w, err := p.take(ctx); err == nil { // The first job will meet the error again.
			p.giveBack(w)
		}
		took := time.Since(start)
		for i := range p.workers {
			time.AfterFunc(time.Duration(i)*took, func() { p.permits <- struct{}{} })
		}
	})
}

// Close releases the workers, once all runs have ended.
func (p *Pool) Close() {
	p.warming.Do(func() {})
	for _, w := range p.idle {
		w.copy.Close()
		_ = w.control.Close() // It holds nothing of value.
	}
}

// Run runs a job on the next free worker. Failing tests are an Outcome, not an error.
func (p *Pool) Run(ctx context.Context, job Job) (Outcome, error) {
	p.Warm(ctx)
	select {
	case <-p.permits:
		defer func() { p.permits <- struct{}{} }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	outcome, err := p.runHolding(ctx, p.machine.RLocker(), job)
	listens := func(failed instrument.Check) bool {
		test, _, _ := strings.Cut(failed.Test, "/")
		return slices.Contains(job.Listeners, test)
	}
	if outcome.End != Passed && (outcome.portTaken || slices.ContainsFunc(outcome.Failed, listens)) {
		// Another worker may be running the same test.
		return p.runHolding(ctx, &p.machine, job)
	}
	return outcome, err
}

func (p *Pool) runHolding(ctx context.Context, lock sync.Locker, job Job) (Outcome, error) {
	lock.Lock()
	defer lock.Unlock()
	w, err := p.take(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer p.giveBack(w)
	for {
		if err := w.copy.Reset(ctx, job.Edits); err != nil {
			return Outcome{}, err
		}
		outcome, err := w.run(ctx, job)
		if err != nil {
			return Outcome{}, err
		}
		if again, err := w.copy.Supply(outcome.paths()); !again || err != nil {
			return outcome, err
		}
	}
}

type worker struct {
	workspace *workspace.Workspace
	copy      *workspace.Copy
	control   *os.File
	jobs      uint32
}

func (p *Pool) take(ctx context.Context) (*worker, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	p.mu.Unlock()
	control, err := os.CreateTemp(p.workspace.Scratch, "control")
	if err != nil {
		return nil, err
	}
	w := &worker{workspace: p.workspace, control: control}
	if err = control.Truncate(instrument.ControlSize); err == nil {
		w.copy, err = p.workspace.NewCopy(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, control.Close())
	}
	return w, nil
}

func (p *Pool) giveBack(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}
