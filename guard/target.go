package guard

import (
	"path/filepath"

	"github.com/guardian/guardian/internal/git"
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
	if named, ok := nameWithin(w.repo.Root, path); ok && named != resolved {
		w.linkNames[resolved] = named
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

// isUnder reports whether the absolute path is dir or lies below it.
func isUnder(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func (t target) abs() string { return t.w.abs(t.path) }

// allowed reports whether the person allowed the file to have this content, nil for none.
func (t target) allowed(content []byte) bool {
	return t.w.view().Allowed(t.path, content)
}
