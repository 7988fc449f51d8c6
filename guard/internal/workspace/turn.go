package workspace

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
)

// maxTurnStart bounds the bytes of uncommitted source that are copied at a prompt.
const maxTurnStart = 16 << 20

// isSource picks the files that a comparison of old and new tests needs in both versions.
func (f File) isSource() bool {
	return language.Of(f.Path) != language.None || f.Role().CanWeakenTests() || strings.Contains("/"+f.Path, "/testdata/") ||
		slices.Contains([]string{"go.mod", "go.sum", "go.work"}, path.Base(f.Path))
}

// NoteTurnStart copies the uncommitted source. A failure only leaves TurnStart less exact.
func (w *Workspace) NoteTurnStart(ctx context.Context) {
	w.Commit() // Other hooks must not wait for git.
	var copied state.Blob
	if start, ok := w.readSource(ctx); ok {
		copied = state.KeepJSON(w.State(ctx), start)
	}
	w.Session(ctx).TurnStart = copied
}

func (w *Workspace) readSource(ctx context.Context) (tree state.Tree, ok bool) {
	status, err := w.Status(ctx)
	if err != nil {
		return tree, false
	}
	tree, size := state.Tree{Commit: status.Commit, Files: map[string][]byte{}}, 0
	for _, name := range status.Dirty {
		if file := w.File(name); file.isSource() {
			tree.Files[name], _ = worktree.ReadFile(file.Abs()) // What cannot be read counts as missing, now and later.
			if size += len(tree.Files[name]); size > maxTurnStart {
				return tree, false
			}
		}
	}
	return tree, true
}

// TurnStart returns the source as it was before the agent's changes of this turn. For want of a copy,
// that is the commit from which the stop gate counts, or HEAD. Outside git it is then not known.
func (w *Workspace) TurnStart(ctx context.Context) (tree state.Tree, known bool) {
	tx, session := w.ReadState(), w.ReadSession()
	if tree, known = state.ReadJSON[state.Tree](tx, session.TurnStart); known || !w.InGit() {
		return tree, known
	}
	if green, ok := state.ReadJSON[state.Checkpoint](tx, session.Gate.Green); ok {
		return state.Tree{Commit: green.Commit}, true
	}
	head, err := w.Head(ctx)
	return state.Tree{Commit: head}, err == nil
}

// KeepTurnStart sees to it that TurnStart gives the same at the end of the turn, wherever HEAD is by then.
func (w *Workspace) KeepTurnStart(ctx context.Context) {
	if session := w.Session(ctx); session.TurnStart == "" {
		if tree, known := w.TurnStart(ctx); known {
			session.TurnStart = state.KeepJSON(w.State(ctx), tree)
		}
	}
}

// ChangedInTurn is ChangedSince for the turn's start.
func (w *Workspace) ChangedInTurn(ctx context.Context, wanted func(File) bool) (map[string][]byte, error) {
	start, known := w.TurnStart(ctx)
	if !known {
		return nil, errors.New("the code as it was before this turn is not known")
	}
	return w.ChangedSince(ctx, start, wanted)
}

// ChangedSince gives the old bytes of each wanted source file that now differs from a tree.
func (w *Workspace) ChangedSince(ctx context.Context, tree state.Tree, wanted func(File) bool) (map[string][]byte, error) {
	now, err := w.Status(ctx)
	if err != nil {
		return nil, err
	}
	committed, err := worktree.Between(ctx, w.Repo, tree.Commit, now.Commit)
	if err != nil {
		return nil, err
	}
	names := lists.Filter(slices.Concat(committed, now.Dirty, slices.Collect(maps.Keys(tree.Files))), func(name string) bool {
		return wanted(w.File(name)) && w.File(name).isSource()
	})
	old, _, err := worktree.Committed(ctx, w.Repo, tree.Commit, names)
	if err != nil {
		return nil, err
	}
	maps.Copy(old, tree.Files)
	changed := map[string][]byte{}
	for _, name := range names {
		if present, _ := worktree.ReadFile(w.File(name).Abs()); !Same(old[name], present) {
			changed[name] = old[name]
		}
	}
	return changed, nil
}
