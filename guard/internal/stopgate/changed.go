package stopgate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/testrun"
)

// maxHashed is the size past which a file is known by its size and time, not its content.
const maxHashed = 256 << 10

// StartFromDisk takes the tree of a new session as tested. If git fails, here or in StartFromHead,
// the gate compares with HEAD, and reports the failure then.
func StartFromDisk(ctx context.Context, w *workspace.Workspace) {
	if lacksStart(w) {
		if status, err := w.Status(ctx); err == nil {
			w.Session(ctx).Gate.Green = state.KeepJSON(w.State(ctx), checkpointOf(w, status))
		}
	}
}

// StartFromHead is for a session whose start was missed, so that uncommitted work may be the agent's.
func StartFromHead(ctx context.Context, w *workspace.Workspace) {
	if lacksStart(w) && w.InGit() {
		if head, err := w.Head(ctx); err == nil {
			w.Session(ctx).Gate.Green = state.KeepJSON(w.State(ctx), state.Checkpoint{Commit: head})
		}
	}
}

func lacksStart(w *workspace.Workspace) bool {
	return w.Config.Stop.Enabled && w.ReadSession().Gate.Green == ""
}

// checkpoint identifies the content of every uncommitted file that could affect a test.
func checkpoint(ctx context.Context, w *workspace.Workspace) (state.Checkpoint, error) {
	status, err := worktree.ReadStatus(ctx, w.Repo)
	return checkpointOf(w, status), err
}

func checkpointOf(w *workspace.Workspace, status worktree.Status) state.Checkpoint {
	now := state.Checkpoint{Commit: status.Commit, Files: map[string]state.Blob{}}
	for _, path := range affectingTests(w, status.Dirty) {
		now.Files[path] = fingerprint(w.File(path))
	}
	return now
}

func affectingTests(w *workspace.Workspace, paths []string) []string {
	return lists.Filter(paths, func(path string) bool {
		return !w.Request.Hosts.IsSettings(w.File(path).Abs()) && (!testrun.IsDocs(path) || w.File(path).Role().CanWeakenTests())
	})
}

func fingerprint(file workspace.File) state.Blob {
	if info, err := os.Stat(file.Abs()); err == nil && info.Size() > maxHashed {
		return state.BlobOf(fmt.Append(nil, info.Size(), info.ModTime().UnixNano()))
	}
	content, _ := worktree.ReadFile(file.Abs()) // No test can read it either.
	return state.BlobOf(content)
}

// changedSinceGreen lists what the tests have not seen yet, committed or not.
func changedSinceGreen(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	now, err := checkpoint(ctx, w)
	if err != nil {
		return nil, err
	}
	gate := w.ReadSession().Gate
	if excused, ok := state.ReadJSON[state.Checkpoint](w.ReadState(), gate.Excused); ok && excused.Commit == now.Commit && maps.Equal(excused.Files, now.Files) {
		return nil, nil
	}
	green, ok := state.ReadJSON[state.Checkpoint](w.ReadState(), gate.Green)
	if !ok {
		green = state.Checkpoint{Commit: now.Commit}
	}
	paths, err := worktree.Between(ctx, w.Repo, green.Commit, now.Commit)
	paths = lists.Union(affectingTests(w, paths), slices.Collect(maps.Keys(green.Files)), slices.Collect(maps.Keys(now.Files)))
	return lists.Filter(paths, func(path string) bool {
		was, known := green.Files[path]
		return !known || was != fingerprint(w.File(path))
	}), err
}
