package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git/trailer"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// judgeCommits finds the trailers that reading the command could not.
func judgeCommits(ctx context.Context, w *workspace.Workspace, watch state.Watch, head string) hook.Verdict {
	if watch.Allowed {
		return hook.Verdict{}
	}
	gitCtx, cancel := worktree.Limit(ctx)
	defer cancel()
	var findings []report.Finding
	for _, line := range worktree.NewMessageLines(gitCtx, w.Repo, watch.Before.Commit, head) {
		if found := selfprotect.UnapprovedTrailers(w, []string{line}); len(found) > 0 {
			findings = append(findings, found...)
			session := w.Session(ctx)
			session.Claims = append(session.Claims, state.Claim{Line: line, Command: watch.Command, Base: watch.Before.Commit})
		}
	}
	if len(findings) == 0 {
		return hook.Verdict{}
	}
	w.Log(ctx, finding.LogEntry(state.Caught, findings))
	warnOfClaim(w, watch.Command, findings[0].File)
	return hook.Verdict{Decision: hook.Deny, Reason: objectToClaims(ctx, w, "Guardian checked what that command committed, and objects.", findings)}
}

func warnOfClaim(w *workspace.Workspace, command, file string) {
	w.Request.Notify("Guardian: `%s` committed a %s trailer for %s, which you did not allow. CI will take it for your approval unless it is removed.",
		command, trailer.Key, finding.Quote(file))
}

// objectToClaims also stores a refusal, with which the person can approve the files that the trailers name.
func objectToClaims(ctx context.Context, w *workspace.Workspace, opening string, findings []report.Finding) string {
	var named []*workspace.Change
	for _, f := range findings {
		named = append(named, workspace.NewChange(w.File(f.File)))
	}
	decision.StoreMade(ctx, w, w.Session(ctx).Claims[0].Command, findings, named)
	return finding.Paragraphs(opening, finding.List(findings),
		"Reword the commit without the trailer, with `git commit --amend` if it is the latest. You cannot finish until it is gone. "+
			"Only the user approves a change to a test, with "+w.Request.AllowCommand()+".")
}

// holdForClaims is EndOfTurn for the trailers that are still on a branch, and still not approved.
func holdForClaims(ctx context.Context, w *workspace.Workspace) string {
	session := w.Session(ctx)
	var findings []report.Finding
	session.Claims = lists.Filter(session.Claims, func(claim state.Claim) bool {
		found := selfprotect.UnapprovedTrailers(w, []string{claim.Line})
		if len(found) == 0 || !isCommitted(ctx, w, claim) {
			return false
		}
		findings = append(findings, found...)
		return true
	})
	if len(findings) == 0 {
		return ""
	}
	command := session.Claims[0].Command
	reason := objectToClaims(ctx, w, fmt.Sprintf("Guardian objects to what `%s` committed.", command), findings)
	if !decision.Remind(ctx, w, findings) {
		warnOfClaim(w, command, findings[0].File)
		return ""
	}
	return reason
}

// isCommitted also holds where git cannot tell.
func isCommitted(ctx context.Context, w *workspace.Workspace, claim state.Claim) bool {
	// Base is empty before the first commit, and git then ignores it.
	messages, err := worktree.List(ctx, w.Repo, "log", "-z", "--no-show-signature", "--format=%B", "--ignore-missing", "HEAD", "--branches", "--not", claim.Base, "--")
	return err != nil || slices.ContainsFunc(messages, func(message string) bool { return slices.Contains(strings.Split(message, "\n"), claim.Line) })
}
