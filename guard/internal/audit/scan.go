package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

const (
	// maxWatched bounds the bytes of uncommitted files that are copied before a command.
	maxWatched = 64 << 20
	// maxWatchedData is the part of that for files that may be data for tests, since a project can hold any amount of other data.
	maxWatchedData = 8 << 20
	// unreadable takes the place, in a checkpoint, of a file that could not be copied.
	unreadable state.Blob = "unreadable"
)

const notAudited = "Guardian cannot audit what shell commands do to the tests: %v."

// scan is the present state of the watched files.
type scan struct {
	worktree.Status
	// files holds the bytes of those that may differ from the commit.
	files  map[string][]byte
	unread []string
}

func isWatched(f workspace.File) bool {
	return f.Role() != workspace.Unprotected || f.IsProductionCode() || selfprotect.TakesDirectives(f.Path)
}

// budget is the bytes of data files that may still be copied.
type budget int64

func (b *budget) admits(f workspace.File) bool {
	const leastCost = 16 << 10
	if f.Role() != workspace.TestData {
		return true
	}
	info, err := os.Stat(f.Abs())
	if err != nil {
		return true
	}
	cost := budget(max(info.Size(), leastCost))
	if cost > *b {
		return false
	}
	*b -= cost
	return true
}

// scanFiles starts git, so the state should not be locked yet. The person is told of a failure.
func scanFiles(ctx context.Context, w *workspace.Workspace) (scan, bool) {
	if w.ReadSession().SlowGit {
		return scan{}, false // Waiting again would add the whole timeout to every command.
	}
	if w.InGit() && !workspace.Exists(w.File(".git").Abs()) {
		w.NotifyOnce(ctx, notAudited, w.Repo.Root+" is no longer checked out") // Git would answer for the repository around it.
		return scan{}, false
	}
	status, err := w.Status(ctx)
	var filtered []string
	if err == nil {
		filtered, err = worktree.Filtered(ctx, w.Repo)
	}
	if err != nil {
		reportFailure(ctx, w, err)
		return scan{}, false
	}
	// Git is often told to ignore the settings and the config, so they are always read.
	always := lists.Filter(append(w.Request.Hosts.InProject(), config.FileName), func(path string) bool { return workspace.Exists(w.File(path).Abs()) })
	now, size := scan{Status: status, files: map[string][]byte{}}, 0
	dataBudget := budget(maxWatchedData)
	for _, path := range slices.Concat(always, filtered, status.Dirty) {
		if !isWatched(w.File(path)) {
			continue
		}
		if !dataBudget.admits(w.File(path)) {
			now.unread = append(now.unread, path)
			continue
		}
		content, err := worktree.ReadFile(w.File(path).Abs())
		if size += len(content); size > maxWatched {
			w.NotifyOnce(ctx, notAudited, fmt.Sprintf("over %d MiB of tests, snapshots and code are not committed", maxWatched>>20))
			return scan{}, false
		}
		if err != nil {
			now.unread = append(now.unread, path)
		} else {
			now.files[path] = content
		}
	}
	return now, true
}

func reportFailure(ctx context.Context, w *workspace.Workspace, err error) {
	isSlow := errors.Is(err, worktree.ErrSlowGit) || errors.Is(err, context.DeadlineExceeded)
	if w.Session(ctx).SlowGit = isSlow; isSlow && w.Request.Event.Kind != hook.Stop {
		w.NotifyOnce(ctx, "Guardian puts off the audit of shell commands until the end of the turn: %v.", worktree.ErrSlowGit)
	} else {
		w.NotifyOnce(ctx, notAudited, err)
	}
}

// store copies the files into the state. The copies outlast the watch, so that the next command
// need not write them again.
func (s scan) store(tx *state.Tx) state.Checkpoint {
	checkpoint := state.Checkpoint{Commit: s.Commit, Pending: s.Pending, Files: map[string]state.Blob{}}
	for path, content := range s.files {
		checkpoint.Files[path] = tx.Keep(content)
	}
	tx.Cached = slices.Sorted(maps.Values(checkpoint.Files))
	for _, path := range s.unread {
		checkpoint.Files[path] = unreadable
	}
	return checkpoint
}
