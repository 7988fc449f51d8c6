package mutate

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/mutate/internal/suite"
)

// runner runs tests. Warm gets it ready, which can overlap with the first build.
type runner interface {
	suite.Runner
	Warm(context.Context)
}

// session is what lasts through one call of Run, for one language.
type session struct {
	Options
	started  time.Time
	checkout fs.FS
	// moves lies over Before, and Changed has been made to fit.
	moves  backend.Moves
	lang   backend.Backend
	runner runner
	// memory is nil where nothing is kept between runs.
	memory   *memory
	reversal parallel.Once[*decls.Reversal]
	// selected reports whether Packages takes in a file.
	selected func(file string) bool
}

// errTooShallow is returned by a run that has raised a depth.
var errTooShallow = errors.New("more code must be mutated")

// execute ends at the deadline, which is no error.
func (s *session) execute(ctx context.Context) (Result, error) {
	r, err := s.newRun(ctx, map[string]depth{})
	if err != nil || len(r.packages) == 0 {
		return r.result(nil, err), err
	}
	if result, found := s.memory.replay(r); found {
		return result, nil
	}
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	if !s.Deadline.IsZero() {
		limited, cancel = context.WithDeadline(limited, s.Deadline)
		defer cancel()
	}
	go s.runner.Warm(limited)
	queue, err := r.judge(limited)
	for errors.Is(err, errTooShallow) {
		if r, err = s.newRun(limited, r.depth); err == nil {
			queue, err = r.judge(limited)
		}
	}
	whole := err == nil
	if errors.Is(err, context.DeadlineExceeded) && limited.Err() != nil && ctx.Err() == nil {
		if err = nil; r.board == nil {
			err = errors.New("the budget ran out before the code had been read; raise --budget")
		}
	}
	result := r.result(queue, err)
	s.memory.save(r, result, whole)
	return result, err
}

// read returns a file of the checkout with the edits on trial laid over it. It is nil for one that is not there.
func (s *session) read(name string) ([]byte, error) { return backend.Read(s.checkout, s.Edits, name) }

func readAll(tree fs.FS, edits backend.Files, names []string) (backend.Files, error) {
	files := backend.Files{}
	for _, name := range names {
		content, err := backend.Read(tree, edits, name)
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	return files, nil
}

func (s *session) relative(name string) string {
	inside, _ := filepath.Rel(s.Root, name)
	return filepath.ToSlash(inside)
}
