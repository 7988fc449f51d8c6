package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

// lateGitTimeout is git's timeout at the end of a turn, when only one wait is left.
const lateGitTimeout = 20 * time.Second

func isOverdue(watch state.Watch) bool { return watch.Overdue }

// watchFromHead stands in for the watches that a slow git prevents. One serves the rest of the turn.
func watchFromHead(ctx context.Context, w *workspace.Workspace, watch state.Watch) {
	if session := w.ReadSession(); !session.SlowGit || slices.ContainsFunc(session.Watches, isOverdue) {
		return
	}
	w.Commit()
	head, _ := w.Head(ctx) // Without it, the HEAD of the turn's end will do.
	watch.Before.Commit, watch.Overdue, watch.Allowed, watch.Since = head, true, false, w.Request.Began
	session := w.Session(ctx)
	session.Watches = append(session.Watches, watch)
}

// repeatOverdue repeats the audits that ran out of time, and records their damage.
func repeatOverdue(ctx context.Context, w *workspace.Workspace) {
	overdue := lists.Filter(w.ReadSession().Watches, isOverdue)
	if len(overdue) == 0 {
		return
	}
	// They are dropped first: one that ran out of time again would otherwise do so at every stop.
	session := w.Session(ctx)
	session.Watches, session.SlowGit = slices.DeleteFunc(session.Watches, isOverdue), false
	w.Commit()
	ctx = worktree.WithGitTimeout(ctx, lateGitTimeout)
	now, scanned := scanFiles(ctx, w)
	for _, watch := range overdue {
		if !scanned || !auditLate(ctx, w, watch, now) {
			w.Request.Notify("Guardian never learnt what `%s` did to the tests. Run `guardian check` to see.", watch.Command)
		}
	}
}

func auditLate(ctx context.Context, w *workspace.Workspace, watch state.Watch, now scan) (done bool) {
	hasOnlyHead := !watch.Since.IsZero()
	if hasOnlyHead {
		watch.Before.Commit = cmp.Or(watch.Before.Commit, now.Commit)
	}
	changes, done := commandChanges(ctx, w, watch, now)
	if hasOnlyHead {
		changes = slices.DeleteFunc(changes, func(c *workspace.Change) bool { return worktree.UntouchedSince(c.Abs(), watch.Since) })
	}
	judge(ctx, w, watch, changes)
	judgeCommits(ctx, w, watch, now.Commit)
	return done
}
