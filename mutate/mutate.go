// Package mutate makes small changes to Go code and reports which of them the tests notice.
package mutate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// Run mutates the code that opts selects and judges each mutant. Failing tests are an error. With an
// error, the result holds what was judged so far.
func Run(ctx context.Context, opts Options) (result Result, err error) {
	if opts, err = opts.complete(); err != nil || !opts.concernsGo() {
		return Result{}, err
	}
	tree, err := mirror.Scan(opts.Root)
	if err != nil {
		return Result{}, err
	}
	scratch, err := os.MkdirTemp("", "guardian")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, mirror.RemoveAll(scratch)) }()
	pool := sandbox.NewPool(tree, filepath.Base(opts.Root), scratch, opts.Workers)
	defer pool.Close()

	r := newRun(opts, os.DirFS(opts.Root), tree.Files(), pool)
	err = r.plan(func(dir string) (toolchain, error) { return gotool.Open(ctx, dir, scratch, opts.Tags) })
	if err != nil {
		return Result{}, err
	}
	return r.executeOnce(ctx, tree)
}

// toolchain is the go command, set up for one module.
type toolchain interface {
	Settings() gotool.Settings
	List(ctx context.Context, overlay gotool.Overlay, patterns ...string) ([]gotool.Package, error)
	Exports(ctx context.Context, importPaths []string) (map[string]string, error)
	Check(pkg gotool.Package, goVersion string, exports map[string]string) (gotool.Checked, error)
	BuildTests(ctx context.Context, build gotool.Build) (string, error)
}

// runner runs test binaries. Warm gets it ready, which can overlap with the first build.
type runner interface {
	suite.Runner
	Warm()
}

// run is the state of one call of Run.
type run struct {
	Options
	checkout fs.FS
	layout   *scope.Layout
	runner   runner
	clock    clock
	// selected reports whether Packages takes in a folder.
	selected func(dir string) bool
	modules  []*module

	mu          sync.Mutex
	findings    []report.Finding
	done, total int
}

func newRun(opts Options, checkout fs.FS, files []string, runner runner) *run {
	for name, content := range opts.Edits {
		if content != nil && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return &run{
		Options: opts, checkout: checkout, runner: runner, layout: scope.Read(checkout, files),
		clock: clock{now: time.Now, start: time.Now(), budget: opts.Budget},
	}
}

func (r *run) execute(ctx context.Context) (Result, error) {
	if len(r.modules) > 0 {
		go r.runner.Warm()
	}
	var queue []*trial
	err := r.each(ctx, len(r.modules), func(ctx context.Context, i int) error { return r.modules[i].load(ctx) })
	if err == nil {
		queue = r.share()
		queue, err = r.prepare(ctx, queue)
	}
	if err == nil {
		err = r.judgeAll(ctx, queue)
	}
	if err == nil {
		err = r.findIdleTests(ctx)
	}
	return r.result(queue, err), err
}

func (r *run) result(queue []*trial, stopped error) Result {
	var result Result
	for _, t := range queue {
		if t.saysNothing() {
			continue
		}
		m := t.report(stopped)
		result.Mutants = append(result.Mutants, m)
		result.Sampled = result.Sampled || stopped == nil && m.Status == report.NotRun
		if t.lost {
			r.note(t.lostKill())
		}
	}
	slices.SortFunc(result.Mutants, func(a, b report.Mutant) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.ID, b.ID))
	})
	for _, m := range r.modules {
		for _, dir := range slices.Sorted(maps.Keys(m.packages)) {
			result.Functions += m.packages[dir].functions
			m.packages[dir].noteFlakyTests()
		}
	}
	result.Findings = slices.SortedFunc(slices.Values(r.findings), func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Mutant, b.Mutant))
	})
	return result
}

func (r *run) note(finding report.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	finding.Check, finding.Severity = report.CheckMutation, cmp.Or(finding.Severity, report.Warning)
	r.findings = append(r.findings, finding)
}

// each does n pieces of work, in order and a few at a time, until one fails.
func (r *run) each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(r.Workers)
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error { return work(inner, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *run) absolute(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

func (r *run) relative(name string) string {
	inside, _ := filepath.Rel(r.Root, name)
	return filepath.ToSlash(inside)
}

func (r *run) overlay(edits map[string][]byte) gotool.Overlay {
	overlay := gotool.Overlay{}
	for name, content := range edits {
		overlay[r.absolute(name)] = content
	}
	return overlay
}

// complete fills in the defaults.
func (o Options) complete() (_ Options, err error) {
	switch {
	case o.Engine != "" && o.Engine != Switch && o.Engine != Plain:
		return o, errors.New("the engine must be switch or plain")
	case o.Shard != Shard{} && (o.Shard.Index < 1 || o.Shard.Index > o.Shard.Count):
		return o, errors.New("a shard's index must run from 1 to the number of shards")
	case !filepath.IsAbs(o.Root):
		return o, errors.New("the repository's root must be an absolute path")
	}
	if o.Root, err = filepath.EvalSymlinks(o.Root); err != nil {
		return o, err
	}
	if o.Dir, err = filepath.EvalSymlinks(cmp.Or(o.Dir, o.Root)); err != nil {
		return o, err
	}
	if o.Workers < 1 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if len(o.Edits) > 0 && o.Before == nil {
		o.Before = os.DirFS(o.Root)
	}
	o.Changed = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(o.Changed), maps.Keys(o.Edits)))))
	return o, nil
}

// concernsGo spares a change to other files the listing of the checkout.
func (o Options) concernsGo() bool {
	return o.All || len(o.Packages) > 0 || len(o.Lines) > 0 ||
		slices.ContainsFunc(o.Changed, func(name string) bool { return scope.IsTest(name) || scope.IsTestdata(name) })
}
