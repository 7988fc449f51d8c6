package node

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/node/warm"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// mostSessions is enough for today's tests and the old ones, and for one of them on the old code.
const mostSessions = 3

// worker keeps a session for each of the builds that it ran last.
type worker struct {
	*project
	copy *workspace.Copy
	// idle has the one that was used last at its end.
	idle []*session
	// unshareable holds the test files that fail where libraries remember an earlier run of them.
	unshareable map[string]bool
	// returns counts, for each build, the times that a session was changed to it.
	returns map[string]int
}

func (p *project) NewWorker(in *workspace.Copy) (backend.Worker, error) {
	return &worker{project: p, copy: in, unshareable: map[string]bool{}, returns: map[string]int{}}, installShims(in)
}

func (w *worker) Close() {
	var closing sync.WaitGroup
	for _, s := range w.idle {
		closing.Go(s.close)
	}
	closing.Wait()
}

// task is a job under way. Its session is replaced whenever a test ends or spoils it.
type task struct {
	*worker
	job     backend.Job
	session *session
	outcome backend.Outcome
	// isWarm is unset for an ordinary run, whose process serves no other job.
	isWarm bool
	// left is what remains of the job's time. Starting the runner takes none of it.
	left time.Duration
}

func (w *worker) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	if len(job.GoOn) > 0 {
		job.Binary = w.goingOn(job)
		if err := w.copy.Reset(ctx, job.Edits); err != nil {
			return backend.Outcome{}, err
		}
	}
	t := &task{worker: w, job: job, left: job.Timeout, isWarm: job.Framework == runner.Switched, outcome: backend.Outcome{Trace: backend.Trace{Finished: true, Isolated: true}}}
	t.outcome.WentOn = len(job.GoOn) > 0
	if t.session = w.takeSession(job); t.session != nil {
		t.isWarm = true
		home, _ := os.Stat(filepath.Join(w.copy.Dir, w.Dir))
		t.session.gone = !os.SameFile(home, t.session.home)
	}
	err := t.run(ctx)
	if t.session != nil {
		// Each test that fails is recorded once more without the switch, and one change may fail dozens.
		t.isWarm = t.isWarm || job.Record && !t.session.start.HasGlobalSetup
		t.release(err)
	}
	return t.outcome, err
}

func (t *task) release(err error) {
	s := t.session
	// Runners leak a little with each run, which is not to be laid to a later mutant.
	held := s.Memory()
	t.outcome.PeakMemory = max(t.outcome.PeakMemory, s.PeakMemory())
	if err != nil || s.gone || s.start.Spent || !t.isWarm || t.job.MemoryCap > 0 && held > t.job.MemoryCap/2 {
		s.close()
		return
	}
	if t.idle = append(t.idle, s); len(t.idle) > mostSessions {
		t.idle[0].close()
		t.idle = t.idle[1:]
	}
}

func (t *task) run(ctx context.Context) error {
	if err := t.needSession(ctx); err != nil {
		return err
	}
	start := t.session.start
	t.outcome.Outside, t.outcome.Marks = start.top.Activity, slices.Clone(start.Marks)
	t.outcome.Outside.Inputs = slices.Clone(start.top.Inputs) // The pool rewrites them.
	if start.End != backend.Passed {
		t.outcome.End, t.outcome.Output, t.outcome.Finished = start.End, start.Output, false
		return nil
	}
	// The runner listed its files in the build that it started with.
	files := slices.DeleteFunc(slices.Clone(t.session.files), func(name string) bool { return !t.has(t.job.Binary, name) })
	for _, o := range commonOrders(t.job, t.copy.Temp()).forEachFile(t.job, files) {
		run, err := t.runFile(ctx, o)
		if err != nil {
			return err
		}
		if t.add(run); run.End != backend.Passed && (t.job.Linger > 0 || !run.Finished) {
			return nil
		}
	}
	return nil
}

func (t *task) needSession(ctx context.Context) (err error) {
	if t.session != nil && !t.session.gone {
		return nil
	}
	if t.session != nil {
		t.session.close()
	}
	t.session, err = t.startSession(ctx, t.copy, t.job)
	return err
}

// runFile lets a mutant meet a file where libraries remember earlier runs, which is far quicker than a new worker.
// A failure is believed there if the same tests then pass without the mutant, and a pass only if the job may share.
func (t *task) runFile(ctx context.Context, o orders) (*fileRun, error) {
	file := o.name
	o.MayShare = (o.Count > 1 && t.job.MayShare || o.Active != 0 && o.StopAtFailure) && !t.unshareable[file]
	left := t.left
	run, err := t.askWithLeastTypes(ctx, o)
	if err != nil || !run.Reused || run.End == backend.Passed && (o.Active == 0 || t.job.MayShare) {
		return run, err
	}
	if run.End != backend.Passed && o.Active != 0 {
		control := o
		control.Active, control.HitLimit, control.TurnLimit = 0, 0, 0
		if _, title := runner.Split(slices.Concat(run.Interrupted, failedTests(run))[0]); title != "" {
			control.Only = []string{title}
		}
		t.left = left
		again, err := t.askWithLeastTypes(ctx, control)
		if err != nil || again.Reused && again.End == backend.Passed {
			return run, err
		}
		t.unshareable[file] = again.Reused && slices.Equal(control.Only, o.Only)
	}
	t.left, o.MayShare = left, false
	return t.askWithLeastTypes(ctx, o)
}

func failedTests(run *fileRun) (names []string) {
	for _, check := range run.Failed {
		names = append(names, check.Test)
	}
	return names
}

func (t *task) ask(ctx context.Context, o orders) (*fileRun, error) {
	if err := t.needSession(ctx); err != nil {
		return nil, err
	}
	s, limits := t.session, warm.Limits{Timeout: t.left, Memory: t.job.MemoryCap}
	if o.File = slices.Index(s.files, o.name); s.gone || o.File < 0 {
		return s.start, nil
	}
	isNew := !s.loaded[o.load()]
	if isNew {
		limits.Timeout += 2 * t.loadTime(0)
	}
	run, err := s.run(ctx, o, limits)
	if err != nil {
		return nil, err
	}
	spent := run.Elapsed
	if isNew && run.End == backend.Passed {
		t.loadTime(run.top.Took)
		spent -= run.top.Took
	}
	t.left -= spent
	t.outcome.PeakMemory = max(t.outcome.PeakMemory, s.PeakMemory())
	s.gone = s.gone || run.Spent
	return run, nil
}

func (t *task) add(run *fileRun) {
	o := &t.outcome
	o.Tests, o.Failed, o.Interrupted = append(o.Tests, run.Tests...), append(o.Failed, run.Failed...), append(o.Interrupted, run.Interrupted...)
	o.Marks, o.Turns.Code = append(o.Marks, run.Marks...), o.Turns.Code+run.Turns.Code
	o.Elapsed, o.Testing = o.Elapsed+run.Elapsed, o.Testing+run.Testing
	o.Finished, o.PortTaken = o.Finished && run.Finished, o.PortTaken || run.PortTaken
	o.WentOn = o.WentOn && !run.failedFatally
	o.Shared = run.Reused || o.Shared && run.End == backend.Passed
	if o.End == backend.Passed && (run.End != backend.Passed || o.Output == "") {
		o.End, o.Output = run.End, run.Output
	}
}
