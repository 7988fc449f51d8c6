package guard

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
)

// lockWait leaves time within the deadline to judge without the state.
const lockWait = 10 * time.Second

// workspace is a git work tree, or a project folder outside git, with its config and state.
type workspace struct {
	*request
	// repo has no GitDir outside git.
	repo   git.Repo
	cfg    config.Config
	store  state.Store
	tx     *state.Tx
	viewed *state.Tx
	// used says that the request opened the state.
	used bool
	// linkNames gives files that were reached through a symbolic link the name that was used.
	linkNames map[string]string
}

// findRoot returns the work tree that holds the absolute path. Outside git that is the nearest
// folder with a config, else the project, else the nearest folder that was guarded before, else
// the working folder, else the whole volume.
func findRoot(path, project, workDir string) git.Repo {
	if repo, err := git.Open(path); err == nil {
		return repo
	}
	path = git.RealPath(path)
	marks := []func(dir string) bool{
		func(dir string) bool { return exists(filepath.Join(dir, config.FileName)) },
		func(dir string) bool { return project != "" && dir == git.RealPath(project) },
		func(dir string) bool { return exists(state.Open(dir, "").Dir()) },
		func(dir string) bool { return dir == git.RealPath(workDir) },
	}
	for _, isRoot := range marks {
		for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
			if isRoot(at) {
				return git.Repo{Root: at}
			}
		}
	}
	return git.Repo{Root: filepath.VolumeName(path) + string(filepath.Separator)}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// home is the workspace of the agent's working folder.
func (r *request) home() *workspace { return r.workspaceOf(r.event.Dir) }

// project is the workspace in which the session started, and where the person looks for its refusals.
func (r *request) project() *workspace { return r.workspaceOf(cmp.Or(r.event.Project, r.event.Dir)) }

func (r *request) workspaceOf(path string) *workspace {
	return r.workspaceAt(findRoot(path, r.event.Project, r.event.Dir))
}

func (r *request) workspaceAt(repo git.Repo) *workspace {
	for _, w := range r.workspaces {
		if w.repo == repo {
			return w
		}
	}
	cfg, err := config.Load(repo.Root)
	if err != nil {
		r.notify("Guardian is using its defaults, because its config is broken: %v", err)
	}
	w := &workspace{request: r, repo: repo, cfg: cfg, store: state.Open(repo.Root, repo.GitDir), linkNames: map[string]string{}}
	r.workspaces = append(r.workspaces, w)
	w.ignoreDamagedConfig()
	return w
}

func (w *workspace) inGit() bool { return w.repo.GitDir != "" }

// abs is the place on disk of a path from the root.
func (w *workspace) abs(path string) string {
	return filepath.Join(w.repo.Root, filepath.FromSlash(path))
}

// isTest also goes by the name of the link that led to the file, unless the file itself is excluded.
func (w *workspace) isTest(path string) bool {
	if named, ok := w.linkNames[path]; ok && w.cfg.IsTest(named) {
		allButExcluded := config.Config{Tests: config.Tests{Include: []string{"**"}, Exclude: w.cfg.Tests.Exclude}}
		return allButExcluded.IsTest(path)
	}
	return w.cfg.IsTest(path)
}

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
	w.tx, w.used = tx, true
	return tx
}

// view is the state for reading. Judging takes no lock, so that parallel hooks do not wait for each other's parsers and git.
func (w *workspace) view() *state.Tx {
	if w.tx != nil {
		return w.tx
	}
	if w.viewed == nil {
		w.viewed = w.store.View()
	}
	return w.viewed
}

func (w *workspace) commit() {
	if w.viewed = nil; w.tx == nil {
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
