package guard

import (
	"context"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/audit"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/owner"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/settle"
	"github.com/guardian/guardian/guard/internal/stopgate"
	"github.com/guardian/guardian/guard/internal/workspace"
)

// startSession leaves what it knows alone, since hosts also start a session anew in the middle of a turn.
func startSession(ctx context.Context, w *workspace.Workspace) {
	selfprotect.RememberSettings(ctx, w)
	owner.StartSession(ctx, w)
	stopgate.StartFromDisk(ctx, w)
	if w.ReadSession().TurnStart == "" {
		w.NoteTurnStart(ctx)
	}
	w.Session(ctx).StartSeen = true
}

func startTurn(ctx context.Context, r *workspace.Request) {
	stopgate.StartFromHead(ctx, r.Project())
	owner.StartTurn(ctx, r.Project())
	r.Project().Commit()
	for _, w := range r.Visited() {
		session := w.Session(ctx)
		if !r.Event.Automatic {
			audit.BetweenTurns(ctx, w)
			session.ForgetTurn()
			session.FollowPrompt(r.Event.Turn)
			renewTurnStart(ctx, w)
		}
		w.Commit()
	}
}

// renewTurnStart lets a turn that was interrupted, or that ended on a question, go on in the next.
func renewTurnStart(ctx context.Context, w *workspace.Workspace) {
	switch session := w.Session(ctx); {
	case len(session.Provisional) > 0 || session.Gate.Asked != "":
	case w == w.Request.Project():
		w.NoteTurnStart(ctx)
	default:
		session.TurnStart = ""
	}
}

// stop holds the end of a turn for damage that commands left, then for failing tests, and then for
// provisional changes that do not stand.
func stop(ctx context.Context, r *workspace.Request) hook.Verdict {
	project := r.Project()
	unlock, err := project.Store.LockTestRun(ctx, r.Event.Session)
	if err == nil {
		defer unlock()
	}
	once := decision.Once{Workspace: project}
	if once.Answered(ctx) {
		return hook.Verdict{}
	}
	project.Commit()
	reason := reasonToGoOn(ctx, r)
	once.Mark(ctx, reason != "")
	project.Commit()
	switch {
	case reason == "":
		endTurn(ctx, r)
		return hook.Verdict{}
	case err != nil && r.Event.Continued:
		// With no state to count attempts in, a second refusal could go on for ever.
		return hook.Verdict{Notice: reason}
	}
	return hook.Verdict{Decision: hook.Deny, Reason: reason}
}

func endTurn(ctx context.Context, r *workspace.Request) {
	owner.EndTurn(ctx, r.Project())
	for _, w := range r.Visited() {
		for _, written := range w.ReadSession().Written {
			edits.FollowApproval(ctx, w.File(written.Path))
		}
		decision.EndTask(ctx, w)
		w.Commit()
	}
}

func reasonToGoOn(ctx context.Context, r *workspace.Request) (reason string) {
	for _, w := range r.Visited() {
		reason = finding.Paragraphs(reason, audit.EndOfTurn(ctx, w))
		w.Commit()
	}
	project, home := r.Project(), r.Home()
	if reason == "" {
		reason = stopgate.Run(ctx, project, 2*deadline)
	}
	if reason == "" && home != project && home.InGit() && (home.KnowsSession() || workspace.IsUnder(project.Repo.Root, home.Repo.Root)) {
		reason = stopgate.Run(ctx, home, 2*deadline)
	}
	for _, w := range r.Visited() {
		// An agent that stops to ask has not finished its change.
		if reason == "" && w.ReadSession().Gate.Asked == "" {
			reason = settle.EndOfTurn(ctx, w, r.Began.Add(project.Config.Stop.Timeout+2*deadline))
		}
	}
	return reason
}
