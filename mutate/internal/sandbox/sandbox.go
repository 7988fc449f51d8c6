// Package sandbox runs test binaries, each in a clean mirror of the repository.
package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

// Pool is a bounded number of workers, each of which runs one binary at a time.
type Pool struct {
	tree    *mirror.Tree
	name    string
	scratch string
	workers int
	// permits holds one token for each job that may start now.
	permits chan struct{}
	// machine is shared by ordinary runs, and held by one that must run alone.
	machine sync.RWMutex
	warming sync.Once

	mu   sync.Mutex
	idle []*worker
	made int
}

// NewPool prepares workers under scratch. A worker's mirror bears the given name.
func NewPool(tree *mirror.Tree, name, scratch string, workers int) *Pool {
	return &Pool{tree: tree, name: name, scratch: scratch, workers: workers, permits: make(chan struct{}, workers)}
}

// Warm makes the first mirror, unless that has been done. Each further worker is let in once as much
// time has passed again as that took, so that a short run in a large repository makes few copies.
func (p *Pool) Warm() {
	p.warming.Do(func() {
		start := time.Now()
		if w, err := p.take(); err == nil { // The first job will meet the error again.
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
		w.mirror.Close()
		_ = w.control.Close() // It holds nothing of value.
	}
}

// Run runs a job on the next free worker. Failing tests are an Outcome, not an error.
func (p *Pool) Run(ctx context.Context, job Job) (Outcome, error) {
	p.Warm()
	select {
	case <-p.permits:
		defer func() { p.permits <- struct{}{} }()
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	outcome, err := p.runHolding(ctx, p.machine.RLocker(), job)
	listens := func(test string) bool { return slices.Contains(job.Listeners, test) }
	if outcome.End != Passed && (outcome.portTaken || slices.ContainsFunc(outcome.Failed, listens)) {
		// Another worker may be running the same test.
		return p.runHolding(ctx, &p.machine, job)
	}
	return outcome, err
}

func (p *Pool) runHolding(ctx context.Context, lock sync.Locker, job Job) (Outcome, error) {
	lock.Lock()
	defer lock.Unlock()
	w, err := p.take()
	if err != nil {
		return Outcome{}, err
	}
	defer p.giveBack(w)
	if err := errors.Join(w.mirror.Reset(job.Edits), emptyFolder(w.temp)); err != nil {
		return Outcome{}, err
	}
	return w.run(ctx, job)
}

type worker struct {
	mirror  *mirror.Mirror
	temp    string
	control *os.File
	env     []string
}

func (p *Pool) take() (*worker, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	p.made++
	home := filepath.Join(p.scratch, strconv.Itoa(p.made))
	p.mu.Unlock()
	return p.newWorker(home)
}

func (p *Pool) giveBack(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// newWorker nests its folders, so that a mutant that removes a parent of one harms no other worker.
// The names are short because tests put sockets there, whose paths have a limit.
func (p *Pool) newWorker(home string) (*worker, error) {
	copied, err := p.tree.Copy(filepath.Join(home, "m", p.name))
	if err != nil {
		return nil, err
	}
	control, err := os.Create(home + ".control")
	if err != nil {
		copied.Close()
		return nil, err
	}
	temp := filepath.Join(home, "t")
	env := slices.Concat(os.Environ(), []string{
		instrument.ControlEnv + "=" + control.Name(), "TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp, "GOTMPDIR=" + temp,
	})
	return &worker{mirror: copied, temp: temp, control: control, env: env}, nil
}

func emptyFolder(dir string) error {
	if left, err := os.ReadDir(dir); err == nil && len(left) == 0 {
		return nil
	}
	return errors.Join(mirror.RemoveAll(dir), os.MkdirAll(dir, 0o700))
}
