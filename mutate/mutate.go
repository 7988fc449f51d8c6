// Package mutate makes small changes to code and reports which of them the tests notice. Where tests
// changed, it runs their old versions beside the new. All that it knows of a language comes from a back end.
package mutate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

// Run mutates the code that opts selects and judges each mutant. Tests that the change broke are an
// error. With an error, the result holds what was judged so far.
func Run(ctx context.Context, opts Options) (result Result, err error) {
	err = inSessions(opts, func(sessions []*session) (err error) {
		result, err = executeAll(ctx, sessions)
		return err
	})
	return result, err
}

// inSessions does some work with a session for each language that is concerned. They share a workspace and workers.
func inSessions(opts Options, work func([]*session) error) (err error) {
	if opts, err = opts.complete(); err != nil {
		return err
	}
	concerned := slices.DeleteFunc(opts.languages(), func(l language) bool { return !opts.concerns(l) })
	if len(concerned) == 0 {
		return nil
	}
	started := time.Now()
	w, err := workspace.Open(opts.Root, opts.CopiesDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	pool := sandbox.NewPool(w, opts.Workers)
	defer pool.Close()
	defer parallel.Recover(&err)

	checkout := opts.checkout(os.DirFS(opts.Root), w.Tree.Files())
	var sessions []*session
	for _, l := range concerned {
		s := &session{Options: opts.narrowedTo(l), started: started, checkout: checkout.Tree}
		own, err := s.followMoves(l, checkout)
		if err != nil {
			return err
		}
		s.lang = l.open(own, w)
		s.runner, s.memory = pool.For(s.lang), openMemory(s, w.Tree)
		sessions = append(sessions, s)
	}
	return work(sessions)
}

// executeAll runs the languages side by side. An error in one leaves the others to finish.
func executeAll(ctx context.Context, sessions []*session) (Result, error) {
	sessions, err := narrow(sessions)
	if err != nil {
		return Result{}, err
	}
	results, errs := make([]Result, len(sessions)), make([]error, len(sessions))
	shareProgress(sessions)
	err = parallel.Each(context.WithoutCancel(ctx), len(sessions), len(sessions), func(_ context.Context, i int) error {
		results[i], errs[i] = sessions[i].execute(ctx)
		return nil
	})
	return join(results), errors.Join(append(errs, err)...)
}

// narrow keeps the sessions that have any of the packages, mutants and lines that were named.
func narrow(sessions []*session) ([]*session, error) {
	named := sessions[0].Packages
	for _, pattern := range named {
		if !slices.ContainsFunc(sessions, func(s *session) bool { return s.selectPackages(pattern) == nil }) {
			// A language that the repository has is the likeliest to be meant.
			return nil, sessions[max(slices.IndexFunc(sessions, func(s *session) bool { return len(s.lang.Packages()) > 0 }), 0)].selectPackages(pattern)
		}
	}
	sessions = slices.DeleteFunc(sessions, func(s *session) bool {
		own := slices.DeleteFunc(slices.Clone(named), func(pattern string) bool { return s.selectPackages(pattern) != nil })
		return len(named) > 0 && len(own) == 0 || s.selectPackages(own...) != nil
	})
	return dealPicks(sessions)
}

func shareProgress(sessions []*session) {
	var mu sync.Mutex
	var allDone, allTotal int
	for _, s := range sessions {
		if show, lastDone, lastTotal := s.Progress, 0, 0; show != nil {
			s.Progress = func(done, total int) {
				mu.Lock()
				defer mu.Unlock()
				allDone, allTotal, lastDone, lastTotal = allDone+done-lastDone, allTotal+total-lastTotal, done, total
				show(allDone, allTotal)
			}
		}
	}
}

func join(results []Result) (all Result) {
	replayed := 0
	for _, r := range results {
		all.Mutants, all.Findings, all.OldTests = append(all.Mutants, r.Mutants...), append(all.Findings, r.Findings...), append(all.OldTests, r.OldTests...)
		all.Compared, all.ComparedAcross, all.Waived = all.Compared+r.Compared, all.ComparedAcross+r.ComparedAcross, all.Waived+r.Waived
		all.Reused, all.Functions = all.Reused+r.Reused, all.Functions+r.Functions
		all.Sampled, all.Unfinished = all.Sampled || r.Sampled, strings.TrimSpace(all.Unfinished+" "+r.Unfinished)
		if all.Replayed = all.Replayed || r.Replayed; r.Replayed || len(r.Mutants) == 0 {
			replayed++
		}
	}
	all.Replayed = all.Replayed && replayed == len(results)
	slices.SortFunc(all.Mutants, func(a, b report.Mutant) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.ID, b.ID))
	})
	return all
}

// checkout counts the files that only an edit makes among those of the tree.
func (o Options) checkout(tree fs.FS, files []string) backend.Checkout {
	for name, content := range o.Edits {
		if content != nil && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return backend.Checkout{Root: o.Root, Tree: tree, Files: files, Edits: o.Edits, Changed: o.Changed, Workers: o.Workers}
}
