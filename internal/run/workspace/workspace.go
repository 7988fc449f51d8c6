// Package workspace gives a run all that it needs in order to start a project's tests safely: a
// scratch folder, copies of the checkout that last from run to run, and a supervisor for its processes.
package workspace

import (
	"errors"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/internal/run/proc"
)

// Workspace serves one run on one checkout. It is safe for concurrent use.
type Workspace struct {
	// Root is the checkout, and Scratch a folder that goes when the run ends.
	Root, Scratch string
	Tree          *mirror.Tree

	// home holds the copies of this checkout.
	home       string
	supervisor *proc.Supervisor
	// caches holds the folders inside the checkout that tools keep their own files in.
	caches  []string
	locks   []*flock.Flock
	tidying sync.WaitGroup
	// recalled brings in the bulky files that earlier runs needed.
	recalled func() error
}

// Open lists the checkout at root, an absolute path without symbolic links. Copies last in copiesDir,
// or only for this run if that is empty or cannot be written.
func Open(root, copiesDir string) (_ *Workspace, err error) {
	w := &Workspace{Root: root}
	defer func() {
		if err != nil {
			err = errors.Join(err, w.Close())
		}
	}()
	if err := w.makeScratch(); err != nil {
		return nil, err
	}
	if copiesDir == "" || w.claimHome(copiesDir) != nil {
		w.home = filepath.Join(w.Scratch, "copies")
	}
	w.tidying.Go(func() { clearAbandoned(copiesDir) })
	w.caches = cachesWithin(root, copiesDir)
	w.recalled = sync.OnceValue(w.recall)
	if w.Tree, err = mirror.Scan(root, w.caches...); err != nil {
		return nil, err
	}
	supervisor, err := proc.Supervise(w.Scratch, w.fence())
	if err != nil {
		return nil, err
	}
	w.supervisor = supervisor
	return w, nil
}

// Close ends the run's processes and removes its scratch folder.
func (w *Workspace) Close() (err error) {
	if w.supervisor != nil {
		w.supervisor.Close()
	}
	w.tidying.Wait()
	for _, lock := range w.locks {
		err = errors.Join(err, lock.Close())
	}
	if w.Scratch != "" {
		err = errors.Join(err, mirror.RemoveAll(w.Scratch))
	}
	return err
}

// Run runs a trusted tool, such as the go command.
func (w *Workspace) Run(cmd *exec.Cmd) error { return w.supervisor.Run(cmd) }

// Owns reports whether a path lies in the run's own folders.
func (w *Workspace) Owns(name string) bool { return Within(w.Scratch, name) || Within(w.home, name) }

// Within reports whether an absolute path is a folder or lies in it.
func Within(dir, name string) bool {
	inside, err := filepath.Rel(dir, name)
	return dir != "" && err == nil && filepath.IsLocal(inside)
}

func (w *Workspace) fence() proc.Fence {
	fence := proc.Fence{ReadOnly: []string{w.Root}, Except: w.caches}
	if repo, err := git.Open(w.Root); err == nil && repo.Root == w.Root {
		own, common := mirror.GitFolders(repo)
		for _, dir := range []string{git.RealPath(common), git.RealPath(own)} {
			if !slices.ContainsFunc(fence.ReadOnly, func(fenced string) bool { return Within(fenced, dir) }) {
				fence.ReadOnly = append(fence.ReadOnly, dir)
			}
		}
	}
	return fence
}

// cachesWithin finds the caches that a CI service had to put inside the checkout in order to keep them.
func cachesWithin(root, copiesDir string) (within []string) {
	userCache, _ := os.UserCacheDir()
	candidates := []string{copiesDir, userCache, os.TempDir(), os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")}
	for _, gopath := range filepath.SplitList(build.Default.GOPATH) {
		candidates = append(candidates, filepath.Join(gopath, "pkg", "mod"))
	}
	for _, dir := range candidates {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) && dir != root && Within(root, dir) {
			within = append(within, dir)
		}
	}
	return within
}
