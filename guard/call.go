package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/approval"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/audit"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/shell"
	"github.com/guardian/guardian/guard/internal/testfirst"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

func beforeEdits(ctx context.Context, r *workspace.Request) hook.Verdict {
	changes := edits.Preview(ctx, r, r.Event.Call.Edits)
	guarded := lists.Filter(changes, func(c *workspace.Change) bool { return c.Role() != workspace.Unprotected })
	if len(guarded) > 0 {
		// Audit first, or recording this edit would accept what a background command did to the file.
		audit.Background(ctx, guarded[0].Workspace)
	}
	findings, w := edits.JudgeAll(ctx, r, changes)
	findings = append(findings, shell.JudgeDeletions(ctx, r, r.Event.Call.Edits)...)
	var untested []*workspace.Change
	if !finding.HasError(findings) {
		untested = testfirst.Untested(ctx, changes)
		findings = append(findings, testfirst.Judge(untested)...)
	}
	if len(findings) == 0 && len(guarded) == 0 {
		return hook.Verdict{}
	}
	verdict, outcome := decision.Make(ctx, w, findings, changes)
	if outcome == decision.Passed || outcome == decision.AllowedOnce {
		for _, c := range changes {
			edits.Record(ctx, c, outcome == decision.AllowedOnce)
		}
		testfirst.Count(ctx, untested)
	}
	return verdict
}

func beforeCommand(ctx context.Context, r *workspace.Request) hook.Verdict {
	command := r.Event.Call.Command
	dir := workspace.Absolute(r.Event.Dir, command.Dir)
	w := r.WorkspaceOf(dir)
	var review shell.Review
	if !command.Opaque {
		review = shell.Judge(ctx, r, command.Text, dir)
	}
	// An allowed task also covers a command that updates snapshots. The audit lists what that changes.
	review.Findings = slices.DeleteFunc(review.Findings, func(f report.Finding) bool { return edits.InTask(w, f) })
	verdict, outcome := hook.Verdict{}, decision.Passed
	if len(review.Findings) > 0 && !audit.OnlyRestores(r, command.Text) {
		verdict, outcome = decision.Make(ctx, w, review.Findings, review.Changes)
	}
	if outcome != decision.Refused && outcome != decision.Duplicate && !review.ReadOnly {
		// A command that the host asks about runs only if the person says yes.
		allowed := outcome == decision.AllowedOnce || outcome == decision.Asked
		audit.Before(ctx, w, command.Background || review.Detaches, allowed)
	}
	return verdict
}

func afterTool(ctx context.Context, r *workspace.Request) (verdict hook.Verdict) {
	all := r.Visited()
	if command := r.Event.Call.Command; command != nil {
		// The host may not call the place where the command started the project.
		if w := r.WorkspaceOf(workspace.Absolute(r.Event.Dir, command.Dir)); !slices.Contains(all, w) {
			all = append(all, w)
		}
	}
	for _, w := range all {
		for _, c := range decision.AcceptAsked(ctx, w) {
			edits.Record(ctx, c, true)
		}
		verdict = verdict.Join(audit.After(ctx, w))
		w.Commit()
	}
	return verdict
}

// allowFromHost serves the person's slash command. It reaches only this session's refusal, so an
// agent cannot allow its own by starting another session.
func allowFromHost(ctx context.Context, r *workspace.Request) hook.Verdict {
	w := r.Project()
	once := decision.Once{Workspace: w, ID: r.Event.Turn}
	if once.Answered(ctx) {
		return hook.Verdict{}
	}
	once.Mark(ctx, true)
	w.Commit()
	queue, err := approval.OpenProject(w.Repo, r.Event.Dir, r.Event.Session)
	var text string
	if err == nil {
		text, err = queue.Give(ctx, parseAnswer(r.Event.File))
	}
	if err != nil {
		return hook.Verdict{Decision: hook.Deny, Reason: "Guardian: " + err.Error()}
	}
	if session := w.Session(ctx); session.Task != nil && !session.Task.Begun {
		session.FollowPrompt(r.Event.Turn) // The command is itself the prompt of the turn that follows.
	}
	return hook.Verdict{Reason: "The user answered Guardian's refusal. " + text, Notice: "Guardian: " + text}
}

// parseAnswer takes the flags out of a slash command's argument. The rest is a path, which may hold spaces.
func parseAnswer(argument string) (answer approval.Answer) {
	var rest []string
	for word := range strings.SplitSeq(argument, " ") {
		switch word {
		case "--task":
			answer.Task = true
		case "--all":
			answer.All = true
		default:
			rest = append(rest, word)
		}
	}
	answer.File = strings.TrimSpace(strings.Join(rest, " "))
	return answer
}
