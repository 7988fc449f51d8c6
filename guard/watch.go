package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
)

const (
	// maxWatched bounds the bytes of uncommitted files that are copied before a command.
	maxWatched = 64 << 20
	// clockSlack allows for coarse time stamps, and for the host's own time around a command.
	clockSlack = 5 * time.Second
	// unreadable stands in a survey for a file that could not be copied.
	unreadable state.Blob = "unreadable"
)

// glance is how the guarded files stand now.
type glance struct {
	worktree.Status
	// files holds the bytes of those that may differ from the commit.
	files  map[string][]byte
	unread []string
}

func (t target) isWatched() bool { return t.role() != unprotected || takesDirectives(t.path) }

// glance starts git, so the state should not be locked yet.
func (w *workspace) glance(ctx context.Context) (glance, bool) {
	if w.recalled().SlowGit {
		return glance{}, false // Waiting again would add the whole limit to every command.
	}
	gitCtx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	status, err := worktree.Look(gitCtx, w.repo)
	if err != nil {
		w.session(ctx).SlowGit = errors.Is(err, context.DeadlineExceeded)
		w.notifyUnaudited(ctx, gitFailure(err))
		return glance{}, false
	}
	// Git is often told to ignore these.
	always := only(append(w.hosts.InProject(), config.FileName), func(path string) bool { return exists(w.abs(path)) })
	now, size := glance{Status: status, files: map[string][]byte{}}, 0
	for _, path := range append(always, status.Dirty...) {
		if !(target{w, path}).isWatched() {
			continue
		}
		content, err := worktree.ReadFile(w.abs(path))
		if size += len(content); size > maxWatched {
			w.notifyUnaudited(ctx, fmt.Errorf("over %d MiB of tests, snapshots and Go code are not committed", maxWatched>>20))
			return glance{}, false
		}
		if err != nil {
			now.unread = append(now.unread, path)
		} else {
			now.files[path] = content
		}
	}
	return now, true
}

func (w *workspace) notifyUnaudited(ctx context.Context, cause error) {
	w.notifyOnce(ctx, fmt.Sprintf("Guardian cannot audit what shell commands do to the tests: %v.", cause))
}

// keep stores a glance. Its blobs outlast the watch, so that the next command need not copy them again.
func (w *workspace) keep(ctx context.Context, now glance) state.Survey {
	tx := w.state(ctx)
	survey := state.Survey{Commit: now.Commit, Pending: now.Pending, Files: map[string]state.Blob{}}
	for path, content := range now.files {
		survey.Files[path] = tx.Keep(content)
	}
	tx.Spare = slices.Sorted(maps.Values(survey.Files))
	for _, path := range now.unread {
		survey.Files[path] = unreadable
	}
	return survey
}

func (r *request) callName() string { return cmp.Or(r.event.Call.ID, r.event.Call.Digest) }

// watch notes how the files stand before the event's command.
func (w *workspace) watch(ctx context.Context, background, allowed bool) {
	defer w.commit()
	now, ok := w.glance(ctx)
	if !ok {
		return
	}
	session := w.session(ctx)
	session.Watches = slices.DeleteFunc(session.Watches, func(old state.Watch) bool { return old.Call == w.callName() && !old.Background })
	session.Watches = append(session.Watches, state.Watch{
		Call: w.callName(), Command: quote(w.event.Call.Command.Text), Before: w.keep(ctx, now),
		Background: background, Allowed: allowed,
	})
	if session.Gate.Green == "" {
		w.setGreen(ctx, state.Survey{Commit: now.Commit})
	}
}

func (r *request) afterTool(ctx context.Context) hook.Verdict {
	var reports []string
	for _, w := range r.afterToolWorkspaces() {
		w.learnAnswer(ctx)
		if r.event.Call.Command != nil {
			reports = append(reports, w.auditCall(ctx))
		}
		if len(w.recalled().Damage) > 0 {
			w.outstandingDamage(ctx)
		}
		w.commit()
	}
	verdict := hook.Verdict{Reason: paragraphs(reports...)}
	if r.caught {
		verdict.Decision = hook.Deny
	}
	return verdict
}

// afterToolWorkspaces adds the place where the command started, which the host may not call the project.
func (r *request) afterToolWorkspaces() []*workspace {
	all := r.visited()
	if command := r.event.Call.Command; command != nil {
		if w := r.workspaceOf(absolute(r.event.Dir, command.Dir)); !slices.Contains(all, w) {
			all = append(all, w)
		}
	}
	return all
}

// learnAnswer takes a call that ran after a question as the person's yes.
func (w *workspace) learnAnswer(ctx context.Context) {
	isAnswered := func(r *state.Refusal) bool {
		return r != nil && r.Asked && r.Digest == w.event.Call.Digest && r.Session == w.event.Session
	}
	if !isAnswered(w.view().Refusal) || !isAnswered(w.state(ctx).Refusal) {
		return
	}
	tx := w.state(ctx)
	for _, file := range tx.Refusal.Files {
		before, _ := w.kept(file.Before) // Only what the file holds now is approved.
		d := newDraft(target{w, file.Path})
		d.before = before
		d.record(ctx, true)
	}
	w.log(ctx, state.Allowed, tx.Refusal.Findings)
	tx.Refusal = nil
}

// auditCall audits the event's command, and returns what the agent must be told.
func (w *workspace) auditCall(ctx context.Context) string {
	isThisCall := func(watch state.Watch) bool { return watch.Call == w.callName() }
	if !slices.ContainsFunc(w.recalled().Watches, isThisCall) {
		return ""
	}
	now, ok := w.glance(ctx)
	session := w.session(ctx)
	at := slices.IndexFunc(session.Watches, isThisCall)
	if !ok || at < 0 {
		return ""
	}
	watch := session.Watches[at]
	session.Watches = slices.Delete(session.Watches, at, at+1)
	drafts := w.effects(ctx, watch.Before, now)
	if ran := w.event.Call.Duration; ran > 0 {
		// The person can edit while the host waits for their permission to run the command.
		drafts = only(drafts, func(d *draft) bool { return !worktree.UntouchedSince(d.abs(), w.began.Add(-ran-clockSlack)) })
	}
	text := paragraphs(w.audit(ctx, watch, drafts), w.auditCommits(ctx, watch, now.Commit))
	if watch.Background || w.event.Call.Command.Background {
		watch.Before, watch.Background = w.keep(ctx, now), true
		session.Watches = append(session.Watches, watch)
	}
	return text
}
