package pytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/internal/secret"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

const (
	// mostServers is enough for today's tests and the old ones at every stage, and some others.
	mostServers = 9
	// loadingFactor leaves a job that has to load the tests as much slack for that as it has for running them.
	loadingFactor = 5
	// warmUp is the time that a process's first tests spend on copying the memory that they touch, and on filling
	// pytest's caches. Every job pays it, so it is reported as start-up.
	warmUp     = 8 * time.Millisecond
	keptOutput = 4 << 10
)

type worker struct {
	*pytestRunner
	copy *workspace.Copy
	// dir holds the files of the protocol.
	dir    string
	output *os.File
	// servers is in the order of their last use.
	servers []*server
	// origin is nil until it is first wanted.
	origin *server
	shelf  shelf
	// failedPlain holds the builds with no switch in which a test has failed an ordinary, recorded run.
	failedPlain map[string]bool
}

func (r *pytestRunner) NewWorker(c *workspace.Copy) (backend.Worker, error) {
	w := &worker{pytestRunner: r, copy: c, failedPlain: map[string]bool{}, shelf: shelf{kept: map[version]map[string][]byte{}}}
	var err error
	if w.dir, err = os.MkdirTemp(c.Scratch(), "pytest"); err != nil {
		return nil, err
	}
	if err := writeShim(w.lasting()); err != nil {
		return nil, err
	}
	if w.output, err = os.OpenFile(filepath.Join(w.dir, outputFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *worker) Close() {
	for _, s := range w.servers {
		_ = s.orders.Close() // They can all end at once.
	}
	for _, s := range w.servers {
		s.close()
	}
	if w.origin != nil {
		w.origin.close()
	}
	_ = w.output.Close() // It holds nothing of value.
}

func (w *worker) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	w.changeBytecode(job.Binary)
	from, err := w.serverFor(ctx, job)
	if err != nil {
		return backend.Outcome{}, err
	}
	outcome, err := w.runLoadingLeast(ctx, job, from)
	if job.Framework == runner.Plain && job.Record && outcome.End == backend.Failed && outcome.Finished {
		w.failedPlain[job.Path] = true
	}
	if errors.Is(err, errServerEnded) {
		w.drop(from)
		return w.rerun(ctx, job, nil, allFiles)
	}
	if from != nil && from != w.origin && len(w.copy.Missed(nil)) > 0 {
		w.drop(from) // The job will be run again with more files, which the tests may have wanted as they loaded.
	}
	return outcome, err
}

// extent says which test files a job loads, if its server has not loaded them all.
type extent bool

const (
	allFiles    extent = false
	chosenFiles extent = true
)

// runLoadingLeast tries a mutant with only the files of its tests. A test may depend on the import of another
// file, so a failure counts only if the same run passes with no mutant.
func (w *worker) runLoadingLeast(ctx context.Context, job backend.Job, from *server) (backend.Outcome, error) {
	key := fmt.Sprint(job.Path, job.Only, job.Skip)
	standsAlone, isKnown := w.standAlone.Load(key)
	if job.Active == 0 || job.Only == nil || from != nil && from.stage == collection || standsAlone == false {
		return w.run(ctx, job, from, allFiles)
	}
	outcome, err := w.run(ctx, job, from, chosenFiles)
	if err != nil || outcome.End == backend.Passed || isKnown || len(w.copy.Missed(nil)) > 0 {
		return outcome, err
	}
	control := job
	control.Active, control.Limits = 0, backend.Limits{}
	unmutated, err := w.rerun(ctx, control, from, chosenFiles)
	if err != nil {
		return backend.Outcome{}, err
	}
	if w.standAlone.Store(key, unmutated.End == backend.Passed); unmutated.End == backend.Passed {
		return outcome, nil
	}
	return w.rerun(ctx, job, from, allFiles)
}

// rerun is run in a copy that has been used.
func (w *worker) rerun(ctx context.Context, job backend.Job, from *server, load extent) (backend.Outcome, error) {
	if err := w.copy.Reset(ctx, job.Edits); err != nil {
		return backend.Outcome{}, err
	}
	return w.run(ctx, job, from, load)
}

// serverFor gives the server that has done the most of a job, or nil if the job needs a process of its own.
func (w *worker) serverFor(ctx context.Context, job backend.Job) (*server, error) {
	// Each test that fails is recorded once more without the switch, and one change may fail dozens.
	isRepeated := job.Record && w.failedPlain[job.Path]
	if job.Active != 0 {
		w.switchesMutants.Store(true)
	}
	// The plain engine, which switches none on, is the reference: each of its mutants gets a Python of its own.
	if job.Framework == runner.Plain && !job.Record && !w.switchesMutants.Load() || runtime.GOOS == "windows" {
		return nil, nil
	}
	from, err := w.readyOrigin(ctx)
	if err != nil || job.Framework != runner.Switched && !isRepeated {
		return from, err
	}
	var preload []string
	for _, at := range []stage{collection, sessionStart, configuration} {
		s, err := w.server(ctx, from, job.Binary, at, preload)
		if err != nil || s.ready && !s.hasReached(job.Active) {
			return s, err
		}
		preload = s.standardModules()
	}
	return from, nil
}

// readyOrigin is nil if it cannot be forked, or holds code of the project, as when pytest itself imports that.
func (w *worker) readyOrigin(ctx context.Context) (_ *server, err error) {
	if w.origin == nil {
		if w.origin, err = w.startServer(ctx, nil, backend.Binary{}, origin, nil); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(w.origin.loaded, func(e event) bool { return workspace.Within(w.copy.Dir, e.Name) }) {
			w.origin.close()
		}
	}
	if !w.origin.ready {
		return nil, nil
	}
	return w.origin, nil
}

func (w *worker) server(ctx context.Context, from *server, binary backend.Binary, at stage, preload []string) (*server, error) {
	if known := slices.IndexFunc(w.servers, func(s *server) bool { return s.binary == binary.Path && s.stage == at }); known >= 0 {
		s := w.servers[known]
		w.servers = append(slices.Delete(w.servers, known, known+1), s)
		return s, nil
	}
	if len(w.servers) == mostServers {
		w.drop(w.servers[0])
	}
	s, err := w.startServer(ctx, from, binary, at, preload)
	if err != nil {
		return nil, err
	}
	w.servers = append(w.servers, s)
	if !s.ready {
		return s, w.copy.Reset(ctx, binary.Edits)
	}
	return s, nil
}

func (w *worker) drop(s *server) {
	s.close()
	w.servers = slices.DeleteFunc(w.servers, func(other *server) bool { return other == s })
}

func (r *pytestRunner) noteLoading(took time.Duration) {
	r.loading.Store(max(r.loading.Load(), int64(took)))
}

// run runs a job in a fork of a server or, with none, in a new process.
func (w *worker) run(ctx context.Context, job backend.Job, from *server, load extent) (backend.Outcome, error) {
	if from == nil || from.stage != collection {
		// The limits may come from a run that did not have to load the tests.
		loading := time.Duration(w.loading.Load())
		job.Timeout += loadingFactor * loading
		job.Limits.Grace += 2 * loading
		job.Limits.Patience += loadingFactor * loading
	}
	orders := w.orders(job)
	orders.LoadChosen = load == chosenFiles
	if err := w.prepare(orders); err != nil {
		return backend.Outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	var outcome backend.Outcome
	var loaded []event
	var runErr error
	start := time.Now()
	if from != nil {
		loaded = from.loaded
		outcome.PeakMemory, runErr = from.fork(limited, w.copy, job.MemoryCap)
	} else {
		cmd := w.command(limited)
		runErr = w.copy.Run(cmd, job.MemoryCap)
		outcome.PeakMemory = proc.PeakMemory(cmd.ProcessState)
	}
	outcome.Elapsed = time.Since(start)
	events, err := w.readLog()
	if err := cmp.Or(ctx.Err(), err, w.dropBytecode(events)); err != nil {
		return backend.Outcome{}, err
	}
	t := trace(job, w.copy.Dir, loaded, events)
	_, exited := errors.AsType[*exec.ExitError](runErr)
	switch {
	case len(t.Failed) > 0:
		outcome.End = backend.Failed
	case t.ranAway || errors.Is(runErr, proc.ErrMemory):
		outcome.End = backend.Runaway
	case limited.Err() != nil:
		outcome.End = backend.OutOfTime
	case runErr != nil && !exited:
		return backend.Outcome{}, runErr
	case !t.Finished:
		outcome.End = backend.Failed
	}
	outcome.Trace, outcome.WentOn = t.Trace, len(job.GoOn) > 0 && !t.failedFatally
	outcome.Testing -= min(warmUp, outcome.Testing/2)
	if outcome.End != backend.Passed {
		said := cmp.Or(t.failure, w.printed())
		outcome.PortTaken = strings.Contains(strings.ToLower(said), "address already in use") || strings.Contains(said, "one usage of each socket address")
		said = strings.ReplaceAll(secret.Mask(said), t.copyDir, "")
		outcome.Output = strings.ToValidUTF8(strings.TrimSpace(said[:min(len(said), keptOutput)]), "")
	}
	return outcome, nil
}
