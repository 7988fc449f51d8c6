package pytest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
)

const (
	// loadingLimit ends a server that hangs as it loads the tests.
	loadingLimit = 10 * time.Minute
	// closingLimit is the time that pytest's plugins get in order to clean up.
	closingLimit = 3 * time.Second
	// answerLimit is the time in which a server must see that a job has been killed.
	answerLimit = 10 * time.Second
)

// server is a pytest process that has got to some stage, and forks for each job.
type server struct {
	binary string
	stage  stage
	// loaded is what happened on the way, which counts for every job.
	loaded []event
	// ready is unset if it has ended, or cannot be forked.
	ready bool

	process
	decoder *json.Decoder
}

// process is the line to a server, whose answers end when it does.
type process struct {
	orders  io.WriteCloser
	answers interface {
		io.ReadCloser
		SetReadDeadline(time.Time) error
	}
	// kill may be called again.
	kill func()
}

// startServer forks it from the origin or, with none, starts Python. It is not ready if pytest ends before it gets to the stage.
func (w *worker) startServer(ctx context.Context, from *server, binary backend.Binary, at stage, preload []string) (_ *server, err error) {
	orders := w.orders(backend.Job{Orders: backend.Orders{Record: true}})
	orders.ForkAfter, orders.Preload = at, preload
	if err := w.prepare(orders); err != nil {
		return nil, err
	}
	s, start := &server{binary: binary.Path, stage: at}, time.Now()
	if from != nil {
		if s.process, err = w.branch(ctx, from); err == nil {
			s.loaded = slices.Clone(from.loaded)
		}
	}
	if from == nil || err != nil {
		if s.process, err = w.launch(ctx); err != nil {
			return nil, err
		}
	}
	loading, cancel := context.WithTimeout(ctx, loadingLimit)
	defer cancel()
	defer context.AfterFunc(loading, s.kill)()
	s.decoder = json.NewDecoder(s.answers)
	s.ready = s.decoder.Decode(&answer{}) == nil
	if s.ready {
		w.noteLoading(time.Since(start))
	}
	events, err := w.readLog()
	if s.loaded = append(s.loaded, events...); err != nil || ctx.Err() != nil {
		s.close()
		return nil, errors.Join(err, ctx.Err())
	}
	if !s.ready || w.leftFiles(s.loaded) {
		s.close()
	}
	return s, nil
}

func (w *worker) launch(ctx context.Context) (process, error) {
	theirOrders, ourOrders, err := os.Pipe()
	if err != nil {
		return process{}, err
	}
	ourAnswers, theirAnswers, err := os.Pipe()
	if err != nil {
		return process{}, errors.Join(err, theirOrders.Close(), ourOrders.Close())
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	cmd, ended := w.command(lasting), make(chan struct{})
	cmd.ExtraFiles = []*os.File{theirOrders, theirAnswers}
	go func() {
		defer close(ended)
		_ = w.copy.Run(cmd, 0) // The ordinary run that takes its place will meet the same error.
		_, _ = theirOrders.Close(), theirAnswers.Close()
	}()
	return process{ourOrders, ourAnswers, func() { cancel(); <-ended }}, nil
}

// branch has a server fork another. It fails where a socket cannot be made.
func (w *worker) branch(ctx context.Context, from *server) (process, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(w.dir, lineFile)})
	if err != nil {
		return process{}, err
	}
	defer func() { _ = listener.Close() }() // It has served its one caller.
	pid, err := from.order(branchOrder)
	if err != nil {
		return process{}, err
	}
	release := w.copy.Adopt(context.WithoutCancel(ctx), pid, 0)
	kill := sync.OnceFunc(func() { _ = release() }) // There is no memory cap to have passed.
	line, err := listener.AcceptUnix()
	if err != nil {
		kill()
		return process{}, err
	}
	return process{writingHalf{line}, line, kill}, nil
}

type writingHalf struct{ *net.UnixConn }

func (h writingHalf) Close() error { return h.CloseWrite() }

// leftFiles reports whether loading made files that a reset of the copy will take away.
func (w *worker) leftFiles(loaded []event) bool {
	return slices.ContainsFunc(loaded, func(e event) bool {
		if e.Kind != writeEvent || strings.Contains(e.Name, ".pytest_cache") || e.Name == w.copy.Temp() {
			return false
		}
		_, err := os.Lstat(e.Name)
		return err == nil && (workspace.Within(w.copy.Dir, e.Name) || workspace.Within(w.copy.Temp(), e.Name))
	})
}

// hasReached reports whether a mutant's site has run already, so that it is too late to turn it on.
func (s *server) hasReached(slot backend.Slot) bool {
	return slices.ContainsFunc(s.loaded, func(e event) bool { return e.Hits[slot] > 0 })
}

// standardModules names those that it has imported. They are the same whatever the mutant.
func (s *server) standardModules() []string {
	if at := slices.IndexFunc(s.loaded, func(e event) bool { return e.Kind == standardEvent }); at >= 0 {
		return strings.Fields(s.loaded[at].Text)
	}
	return nil
}

// errServerEnded is no verdict by itself: a test may have killed the server, or something else.
var errServerEnded = errors.New("pytest's process ended")

// order has it fork, and returns the new process.
func (s *server) order(what string) (pid int, err error) {
	var started answer
	if _, err := io.WriteString(s.orders, what); err != nil || s.decoder.Decode(&started) != nil || started.PID <= 1 {
		return 0, errServerEnded
	}
	return started.PID, nil
}

// fork runs the job that has been prepared, until ctx ends.
func (s *server) fork(ctx context.Context, in *workspace.Copy, memoryCap int64) (peakMemory int64, err error) {
	pid, err := s.order(jobOrder)
	if err != nil {
		return 0, err
	}
	var ended answer
	release := in.Adopt(ctx, pid, memoryCap)
	stopWaiting := context.AfterFunc(ctx, func() { _ = s.answers.SetReadDeadline(time.Now().Add(answerLimit)) })
	err = s.decoder.Decode(&ended)
	stopWaiting()
	_ = s.answers.SetReadDeadline(time.Time{}) // A pipe takes a deadline wherever there is a fork.
	if memoryErr := release(); err == nil {
		return ended.Peak, memoryErr
	}
	return 0, errServerEnded
}

// close lets pytest end its session. It may be called again.
func (s *server) close() {
	s.ready = false
	_ = s.orders.Close()
	_ = s.answers.SetReadDeadline(time.Now().Add(closingLimit))
	_, _ = io.Copy(io.Discard, s.answers)
	s.kill()
	_ = s.answers.Close()
}
