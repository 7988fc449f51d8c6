package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/report"
)

// File is a file or folder that the agent acts on, existing or not.
type File struct {
	Workspace *Workspace
	// Path is relative to the workspace's root, with forward slashes and no symbolic links.
	Path string
}

// File takes a path from the root.
func (w *Workspace) File(path string) File { return File{w, path} }

// Locate finds a path that is absolute, or relative to the agent's working folder.
func (r *Request) Locate(path string) File {
	path = Absolute(r.Event.Dir, path)
	w := r.WorkspaceOf(path)
	resolved, _ := w.Repo.Rel(path)
	if named, ok := nameWithin(w.Repo.Root, path); ok && named != resolved {
		w.linkNames[resolved] = named
	}
	return File{w, resolved}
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

func (f File) Abs() string { return filepath.Join(f.Workspace.Repo.Root, filepath.FromSlash(f.Path)) }

// OnDisk returns the file's present content. Here and throughout the guard, content is clean text,
// and nil means that there is no such file.
func (f File) OnDisk() ([]byte, error) {
	data, err := worktree.ReadFile(f.Abs())
	return CleanText(data), err
}

// AtHead returns the file's committed content.
func (f File) AtHead(ctx context.Context) ([]byte, error) {
	data, err := worktree.AtHead(ctx, f.Workspace.Repo, f.Path)
	return CleanText(data), err
}

// Allowed reports whether the person allowed the file to have this content.
func (f File) Allowed(content []byte) bool { return f.Workspace.ReadState().Allowed(f.Path, content) }

// RestoreCommand is the shell command that gives the file a content which the state holds.
func (f File) RestoreCommand(content state.Blob) string {
	if content == "" {
		return "rm " + ShellWord(f.Abs())
	}
	command := "cp " + ShellWord(f.Workspace.Store.BlobPath(content)) + " " + ShellWord(f.Abs())
	if folder := filepath.Dir(f.Abs()); !Exists(folder) {
		return "mkdir -p " + ShellWord(folder) + " && " + command
	}
	return command
}

// ShellWord quotes a path for a command that the agent is told to run.
func ShellWord(path string) string {
	word, _ := syntax.Quote(filepath.ToSlash(path), syntax.LangBash) // It fails only on a null byte.
	return word
}

// Change is what a call would do, or has done, to one file.
type Change struct {
	File
	Before, After []byte
	// Err says why Before or After is not known.
	Err error
	// Made marks a change that is on disk already, and may be in HEAD too.
	Made bool
	// Source is the commit that Before was read from, if it was.
	Source string
	// Revises marks a correction of the agent's own checks, and Restores a return to an earlier version.
	Revises, Restores bool
	// Provisional marks a change that passes until the end of the turn, when it is judged again.
	Provisional bool
	// Errors holds the objections to the change, and InTask those that the allowed task covers. Orphaned
	// holds the checks that went along with their code, and Unsettled the rewrites that wait to be run.
	Errors, InTask, Orphaned, Unsettled []report.Finding
}

// NewChange starts with the file's present content on both sides.
func NewChange(f File) *Change {
	content, err := f.OnDisk()
	if err != nil {
		err = fmt.Errorf("its present content cannot be read: %w", err)
	}
	return &Change{File: f, Before: content, After: content, Err: err}
}

// MadeChange is the change that has taken a file from an earlier content to its present one.
func MadeChange(f File, before []byte) *Change {
	c := NewChange(f)
	c.Made, c.Before = true, CleanText(before)
	return c
}

// Differs also holds where that cannot be told.
func (c *Change) Differs() bool { return c.Err != nil || !Same(c.Before, c.After) }

// MayRevert reports whether the agent may take the file back to a committed version.
func (c *Change) MayRevert() bool {
	return c.Err == nil && c.After != nil && c.Role() != GuardFile && c.Role() != HostSettings && !c.IsLocked()
}

func Paths(changes []*Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// CleanText gives UTF-8 with LF line ends. Like Same, it keeps an empty file apart from a missing one.
func CleanText(data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	return append([]byte{}, textfile.Decode(data)...)
}

func Same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// Absolute takes a relative path from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// IsUnder reports whether the absolute path is dir or lies below it.
func IsUnder(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Exists does not follow a symbolic link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
