// Package sandbox runs tests, a few jobs at a time and each in a clean copy of the repository.
package sandbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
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
		if w, err := p.take(ctx, ""); err == nil { // The first job will meet the error again.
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
		for _, own := range w.own {
			own.Close()
		}
		w.copy.Close()
	}
}

// Runner runs the jobs of one back end on the workers of a pool.
type Runner struct {
	*Pool
	toolchain backend.Toolchain
	ramp      *ramp
}

// For lets a back end share the pool.
func (p *Pool) For(toolchain backend.Toolchain) Runner {
	return Runner{p, toolchain, newRamp(p.workers)}
}

// Run runs a job on the next free worker. Failing tests are an Outcome, not an error.
func (r Runner) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	r.Warm(ctx)
	if job.SlowToStart {
		if err := r.ramp.enter(ctx); err != nil {
			return backend.Outcome{}, err
		}
		defer r.ramp.leave()
	}
	select {
	case <-r.permits:
		defer func() { r.permits <- struct{}{} }()
	case <-ctx.Done():
		return backend.Outcome{}, ctx.Err()
	}
	outcome, err := r.runHolding(ctx, r.machine.RLocker(), job)
	listens := func(failed backend.Check) bool {
		test, _, _ := strings.Cut(failed.Test, "/")
		return slices.Contains(job.Listeners, test)
	}
	if outcome.End != backend.Passed && (outcome.PortTaken || slices.ContainsFunc(outcome.Failed, listens)) {
		// Another worker may be running the same test.
		return r.runHolding(ctx, &r.machine, job)
	}
	return outcome, err
}

func (r Runner) runHolding(ctx context.Context, lock sync.Locker, job backend.Job) (backend.Outcome, error) {
	lock.Lock()
	defer lock.Unlock()
	w, err := r.take(ctx, job.Path)
	if err != nil {
		return backend.Outcome{}, err
	}
	defer r.giveBack(w)
	if w.own[r.toolchain] == nil {
		own, err := r.toolchain.NewWorker(w.copy)
		if err != nil {
			return backend.Outcome{}, err
		}
		w.own[r.toolchain] = own
	}
	for w.last = job.Path; ; {
		if err := w.copy.Reset(ctx, job.Edits); err != nil {
			return backend.Outcome{}, err
		}
		began := time.Now()
		outcome, err := w.own[r.toolchain].Run(ctx, job)
		if err != nil {
			return backend.Outcome{}, err
		}
		r.ramp.noteStart(time.Since(began) - outcome.Elapsed)
		if again, err := w.copy.Supply(r.placeInputs(w.copy, &outcome)); !again || err != nil {
			return outcome, err
		}
	}
}

// placeInputs makes paths the same for every worker, and drops those of the run's own files. It returns those that are left.
func (p *Pool) placeInputs(in *workspace.Copy, o *backend.Outcome) (paths []string) {
	place := func(activity *backend.Activity) {
		kept := activity.Inputs[:0]
		for _, input := range activity.Inputs {
			o.Spawned = o.Spawned || input.Kind == backend.Exec
			if inside, err := filepath.Rel(in.Dir, input.Name); err == nil && filepath.IsLocal(inside) {
				input.Name = filepath.ToSlash(inside)
			} else if p.workspace.Owns(input.Name) {
				input.Name = ""
			}
			if input.Name != "" || input.Kind == backend.Exec {
				kept = append(kept, input)
			}
			if input.Name != "" && input.Kind != backend.Getenv {
				paths = append(paths, input.Name)
			}
		}
		activity.Inputs = kept
	}
	o.Opened, o.Watched = in.Opened()
	place(&o.Outside)
	for _, test := range o.Tests {
		place(&test.Activity)
	}
	return paths
}

// worker is a copy of the checkout, with what each back end keeps running in it.
type worker struct {
	copy *workspace.Copy
	own  map[backend.Toolchain]backend.Worker
	// last is the binary that it ran last, and whose files it therefore holds.
	last string
}

func (p *Pool) take(ctx context.Context, binary string) (*worker, error) {
	p.mu.Lock()
	if len(p.idle) > 0 {
		defer p.mu.Unlock()
		at := max(slices.IndexFunc(p.idle, func(w *worker) bool { return w.last == binary }), 0)
		w := p.idle[at]
		p.idle = slices.Delete(p.idle, at, at+1)
		return w, nil
	}
	p.mu.Unlock()
	copied, err := p.workspace.NewCopy(ctx)
	return &worker{copy: copied, own: map[backend.Toolchain]backend.Worker{}}, err
}

func (p *Pool) giveBack(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}
