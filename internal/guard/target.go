package guard

import (
	"context"
	"path/filepath"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/static"
)

// target is a file or folder that the agent acts on, existing or not.
type target struct {
	w *workspace
	// path is relative to the workspace's root, with forward slashes and no symbolic links.
	path string
}

// locate finds a path that is absolute, or relative to the agent's working folder.
func (r *request) locate(path string) target {
	path = absolute(r.event.Dir, path)
	w := r.workspaceOf(path)
	resolved, _ := w.repo.Rel(path)
	if named, ok := nameWithin(w.repo.Root, path); ok && named != resolved && w.cfg.IsTest(named) {
		w.linkedTests[resolved] = true
	}
	return target{w, resolved}
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// nameWithin is path from root, keeping the links that lie below root.
func nameWithin(root, path string) (string, bool) {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if at == root || git.RealPath(at) == root {
			rel, err := filepath.Rel(at, path)
			return filepath.ToSlash(rel), err == nil
		}
	}
	return "", false
}

func (t target) abs() string { return t.w.abs(t.path) }

// role is the reason for which a file is protected.
type role int

const (
	// unprotected files are none of the guard's business.
	unprotected role = iota
	// holdsChecks is a file that is no test, but can hold tests or narrow their
	// run. Only its content can tell whether a change matters.
	holdsChecks
	testFile
	// guardFile is the guard's config or state, which the agent may never change.
	guardFile
)

// role goes by the name alone.
func (t target) role() role {
	switch {
	case t.path == config.FileName:
		return guardFile
	case t.w.isTest(t.path):
		return testFile
	case static.Reads(t.path, t.w.isTest):
		return holdsChecks
	}
	return unprotected
}

// allowed reports whether the person allowed the file to have this content, nil for none.
func (t target) allowed(ctx context.Context, content []byte) bool {
	return t.w.state(ctx).Allowed(t.path, content)
}
