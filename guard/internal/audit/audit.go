// Package audit judges what a command really changed, since a script can do what its command line
// does not show. It compares a checkpoint from before the command with a scan after it, and holds
// the agent until any damage is restored or allowed.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
)

// clockSlack allows for coarse time stamps, and for the host's own time around a command.
const clockSlack = 5 * time.Second

// callName is the same before and after a call, also where the host gives calls no id.
func callName(w *workspace.Workspace) string {
	return cmp.Or(w.Request.Event.Call.ID, w.Request.Event.Call.Digest)
}

// Before starts to watch the event's command: in the workspace where it starts, and in every other
// work tree that reading it has opened, with their submodules.
func Before(ctx context.Context, start *workspace.Workspace, background, allowed bool) {
	r := start.Request
	for _, w := range r.Opened {
		w.Commit() // Other hooks must not wait for git.
	}
	openSubmodules(ctx, r)
	watch := state.Watch{Call: callName(start), Command: finding.Quote(r.Event.Call.Command.Text), Background: background, Allowed: allowed}
	for _, w := range r.Opened {
		if w == start || w.InGit() {
			startWatch(ctx, w, watch)
		}
	}
}

func startWatch(ctx context.Context, w *workspace.Workspace, watch state.Watch) {
	defer w.Commit()
	now, ok := scanFiles(ctx, w)
	if !ok {
		watchFromHead(ctx, w, watch)
		return
	}
	watch.Before = now.store(w.State(ctx))
	session := w.Session(ctx)
	session.Watches = append(slices.DeleteFunc(session.Watches, func(old state.Watch) bool { return old.Call == watch.Call && !old.Background && !old.Overdue }), watch)
	if session.Gate.Green == "" {
		// The stop gate has no starting point here yet, and the command may move HEAD.
		session.Gate.Green = state.KeepJSON(w.State(ctx), state.Checkpoint{Commit: now.Commit})
	}
}

// After audits the event's command, if it was watched, and forgets the damage that the call repaired.
func After(ctx context.Context, w *workspace.Workspace) (verdict hook.Verdict) {
	if w.Request.Event.Call.Command != nil {
		verdict = endWatch(ctx, w)
	}
	if len(w.ReadSession().Damage) > 0 {
		recheckDamage(ctx, w)
	}
	return verdict
}

func endWatch(ctx context.Context, w *workspace.Workspace) hook.Verdict {
	isThisCall := func(watch state.Watch) bool { return watch.Call == callName(w) && watch.Since.IsZero() }
	if !slices.ContainsFunc(w.ReadSession().Watches, isThisCall) {
		return hook.Verdict{}
	}
	// This is stored first, since a hook that runs past its deadline stores nothing.
	for i, watch := range w.Session(ctx).Watches {
		w.Session(ctx).Watches[i].Overdue = watch.Overdue || isThisCall(watch)
	}
	w.Commit()
	now, ok := scanFiles(ctx, w)
	session := w.Session(ctx)
	at := slices.IndexFunc(session.Watches, isThisCall)
	if !ok || at < 0 {
		return hook.Verdict{}
	}
	watch, call := session.Watches[at], w.Request.Event.Call
	watch.Overdue = false
	changes, ok := commandChanges(ctx, w, watch, now)
	if !ok {
		return hook.Verdict{}
	}
	session.Watches = slices.Delete(session.Watches, at, at+1)
	if call.Duration > 0 {
		// The person can edit while the host waits for their permission to run the command.
		started := w.Request.Began.Add(-call.Duration - clockSlack)
		changes = slices.DeleteFunc(changes, func(c *workspace.Change) bool { return worktree.UntouchedSince(c.Abs(), started) })
	}
	verdict := judge(ctx, w, watch, changes).Join(judgeCommits(ctx, w, watch, now.Commit))
	if watch.Background || call.Command.Background {
		watch.Before, watch.Background, watch.Ran = now.store(w.State(ctx)), true, true
		session.Watches = append(session.Watches, watch)
	}
	return verdict
}

// EndOfTurn returns why the agent must go on, if it must. After stop.max_attempts reminders it is
// let go, since only then can it ask the person. The next turn is held again.
func EndOfTurn(ctx context.Context, w *workspace.Workspace) string {
	repeatOverdue(ctx, w)
	Background(ctx, w)
	session := w.Session(ctx)
	if !w.Request.Event.Busy {
		session.Watches = nil // A foreground watch that is still open belongs to a command that never ran.
	}
	findings, damaged := recheckDamage(ctx, w)
	if len(damaged) == 0 {
		return holdForClaims(ctx, w)
	}
	refusal := decision.StoreMade(ctx, w, session.DamageTo(damaged[0].Path).Command, findings, damaged)
	if !decision.Remind(ctx, w, findings) {
		w.Request.Notify("Guardian: a command weakened %s, and the agent has not restored it. `guardian status` shows the change, and %s keeps it.",
			finding.Quote(strings.Join(workspace.Paths(damaged), ", ")), w.Request.AllowCommand())
		return ""
	}
	return decision.Demand(ctx, w, fmt.Sprintf("Guardian objects to what changed while `%s` ran.", refusal.Command), findings, session.Damage)
}
