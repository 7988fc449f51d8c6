package guard

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/state"
)

// lockWait leaves time within the deadline to judge without the state.
const lockWait = 10 * time.Second

// workspace is a git work tree, or a project folder outside git, with its config and state.
type workspace struct {
	*request
	// repo has no GitDir outside git.
	repo  git.Repo
	cfg   config.Config
	store state.Store
	tx    *state.Tx
	// linkedTests holds files that are tests by the name through which they were reached.
	linkedTests map[string]bool
}

// findRoot returns the work tree that holds the absolute path. Outside git that is
// the nearest folder that has a config or was guarded before, else the working
// folder, else the whole volume.
func findRoot(path, workDir string) git.Repo {
	if repo, err := git.Open(path); err == nil {
		return repo
	}
	at := git.RealPath(path)
	for ; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, config.FileName)) || exists(state.Open(at, "").Dir()) {
			return git.Repo{Root: at}
		}
	}
	working := git.Repo{Root: git.RealPath(workDir)}
	if _, inside := working.Rel(path); inside {
		return working
	}
	return git.Repo{Root: at}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// home is the workspace of the agent's working folder.
func (r *request) home() *workspace { return r.workspaceOf(r.event.Dir) }

func (r *request) workspaceOf(path string) *workspace {
	repo := findRoot(path, r.event.Dir)
	for _, w := range r.workspaces {
		if w.repo == repo {
			return w
		}
	}
	cfg, err := config.Load(repo.Root)
	if err != nil {
		r.notify("Guardian is using its defaults, because its config is broken: %v", err)
	}
	w := &workspace{request: r, repo: repo, cfg: cfg, store: state.Open(repo.Root, repo.GitDir), linkedTests: map[string]bool{}}
	r.workspaces = append(r.workspaces, w)
	return w
}

func (w *workspace) inGit() bool { return w.repo.GitDir != "" }

// abs is the place on disk of a path from the root.
func (w *workspace) abs(path string) string {
	return filepath.Join(w.repo.Root, filepath.FromSlash(path))
}

func (w *workspace) isTest(path string) bool { return w.linkedTests[path] || w.cfg.IsTest(path) }

// state locks the store on first use, until the request ends. Where it cannot be
// had, the guard goes on with an empty one: stricter, but never a lock-out.
func (w *workspace) state(ctx context.Context) *state.Tx {
	if w.tx != nil {
		return w.tx
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	tx, err := w.store.Begin(ctx)
	if err != nil {
		w.notifyStateless(err)
		tx = &state.Tx{}
	}
	w.tx = tx
	return tx
}

func (w *workspace) commit() {
	if w.tx == nil {
		return
	}
	if err := w.tx.Commit(); err != nil {
		w.notifyStateless(err)
	}
	w.release()
}

func (w *workspace) release() {
	if w.tx != nil {
		w.tx.Close()
		w.tx = nil
	}
}

func (w *workspace) notifyStateless(err error) {
	w.notify("Guardian cannot keep its state, so `guardian allow` and the audit of shell commands are off: %v", err)
}
