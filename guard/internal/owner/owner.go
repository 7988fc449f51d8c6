// Package owner tells the person's uncommitted work from the agent's. What was written before the
// session, or between its turns, is the person's, and stays so after the agent has edited it.
package owner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
)

// found is a file in which the person had uncommitted work when the agent took over.
type found struct {
	// Commit was HEAD then.
	Commit string `json:"commit,omitempty"`
	// Staged says that all of that work was in the index.
	Staged bool `json:"staged,omitempty"`
}

// StartSession notes what is uncommitted, unless the session is only resumed.
func StartSession(ctx context.Context, w *workspace.Workspace) {
	if w.ReadSession().Person.Files == "" {
		note(ctx, w)
		EndTurn(ctx, w)
	}
}

// StartTurn notes what the person wrote since the agent stopped.
func StartTurn(ctx context.Context, w *workspace.Workspace) {
	switch person := w.ReadSession().Person; {
	case w.Request.Event.Automatic:
		w.Session(ctx).Person.Since = time.Time{} // A task of the agent's was at work meanwhile.
	case person.Files == "" || !person.Since.IsZero():
		note(ctx, w)
	}
}

// EndTurn hands the files back to the person.
func EndTurn(ctx context.Context, w *workspace.Workspace) { w.Session(ctx).Person.Since = time.Now() }

func note(ctx context.Context, w *workspace.Workspace) {
	w.Commit() // Other hooks must not wait for git.
	status, err := w.Status(ctx)
	session := w.Session(ctx)
	session.Person.EndPause(w.Request.Began)
	if err != nil {
		return // The files' times still tell, and the audit reports the failure.
	}
	work := Of(w)
	for _, path := range status.Dirty {
		if work.wroteLast(w.File(path)) {
			work.files[path] = found{status.Commit, status.IsStaged(path) && !status.IsUnstaged(path)}
		}
	}
	session.Person.Files = state.KeepJSON(w.State(ctx), work.files)
}

// Work is what is known of the person's work in one work tree.
type Work struct {
	w *workspace.Workspace
	// Noted says that the guard saw the work tree before the agent did.
	Noted   bool
	session *state.Session
	files   map[string]found
	// committed gives, for an earlier HEAD, the paths that have been committed since.
	committed map[string][]string
}

// Of reads the session's record. In another work tree than the project's, only the files' times tell.
func Of(w *workspace.Workspace) *Work {
	work := &Work{w: w, session: w.Request.Project().ReadSession(), committed: map[string][]string{}}
	if work.files, work.Noted = state.ReadJSON[map[string]found](w.ReadState(), w.ReadSession().Person.Files); !work.Noted {
		work.files = map[string]found{}
	}
	return work
}

// IsTheirTime reports whether the moment lies before the session or between its turns.
func (k *Work) IsTheirTime(then time.Time) bool {
	return !then.After(k.session.Started) ||
		slices.ContainsFunc(k.session.Person.Pauses, func(s state.Pause) bool { return then.After(s.From) && !then.After(s.To) })
}

func (k *Work) wroteLast(file workspace.File) bool {
	info, err := os.Lstat(file.Abs())
	return err == nil && k.IsTheirTime(info.ModTime())
}

// Had reports whether the person had uncommitted work in the file at the start of any turn.
func (k *Work) Had(path string) bool {
	_, had := k.files[path]
	return had
}

// MayHold is Holds without asking git: it also holds for a file that is as committed.
func (k *Work) MayHold(path string) bool {
	return k.wroteLast(k.w.File(path)) || k.Had(path) && workspace.Exists(k.w.File(path).Abs())
}

// Committed names the content that HEAD has for a file, if that can be told without git: the file was
// clean when the agent took over, and HEAD has not moved since. It is given the file's present content.
func (k *Work) Committed(path string, present []byte) (_ state.Blob, known bool) {
	moved, err := os.Stat(filepath.Join(k.w.Repo.GitDir, "logs", "HEAD"))
	if err != nil || !k.IsTheirTime(moved.ModTime()) {
		return "", false
	}
	if written := k.w.ReadSession().WrittenTo(path); written != nil {
		return written.Committed, written.Committed != ""
	}
	return state.BlobOf(present), k.Noted && !k.Had(path) && k.wroteLast(k.w.File(path))
}

// Holds reports whether a file that differs from HEAD holds work of the person's.
func (k *Work) Holds(ctx context.Context, path string) bool {
	return k.MayHold(path) && (k.wroteLast(k.w.File(path)) || !slices.Contains(k.committedSince(ctx, k.files[path].Commit), path))
}

// IsStaged reports whether the index has all of the person's work in the file.
func (k *Work) IsStaged(status worktree.Status, path string) bool {
	return status.IsStaged(path) && (!status.IsUnstaged(path) || k.files[path].Staged && !k.wroteLast(k.w.File(path)))
}

// committedSince leaves out what a pull or a checkout changed, since a stash may have carried work past that.
func (k *Work) committedSince(ctx context.Context, commit string) []string {
	paths, known := k.committed[commit]
	if status, err := k.w.Status(ctx); !known && err == nil {
		// Where git fails, nothing counts as committed.
		paths, _ = worktree.Between(ctx, k.w.Repo, commit, status.Commit)
		checkedOut, _ := worktree.CheckedOut(ctx, k.w.Repo, commit, status.Commit)
		paths = slices.DeleteFunc(paths, func(path string) bool { return checkedOut[path] != "" })
		k.committed[commit] = paths
	}
	return paths
}
