package guard

import (
	"context"
	"time"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/internal/state"
	"github.com/guardian/guardian/report"
)

// settle turns the findings on a call into its verdict, and records a refusal.
func (w *workspace) settle(ctx context.Context, findings []report.Finding, drafts []*draft) agent.Verdict {
	if len(findings) == 0 {
		return agent.Verdict{}
	}
	if !objects(findings) {
		w.log(ctx, state.Warned, findings)
		return agent.Verdict{Reason: warningText(findings)}
	}
	w.state(ctx).Refusal = w.refusal(ctx, findings, drafts)
	w.log(ctx, state.Refused, findings)
	return agent.Verdict{Decision: agent.Deny, Reason: refusalText(w.event.Call, findings)}
}

func (w *workspace) refusal(ctx context.Context, findings []report.Finding, drafts []*draft) *state.Refusal {
	tx, call := w.state(ctx), w.event.Call
	refusal := &state.Refusal{
		Time: time.Now().UTC().Truncate(time.Second), Session: w.event.Session,
		Tool: call.Tool, CallID: call.ID, Digest: call.Digest, Findings: findings,
	}
	if call.Command != nil {
		refusal.Command = call.Command.Text
	}
	for _, d := range drafts {
		if d.w == w && d.err == nil {
			refusal.Files = append(refusal.Files, state.FileChange{Path: d.path, Before: tx.Keep(d.before), After: tx.Keep(d.after)})
		}
	}
	return refusal
}

func (w *workspace) log(ctx context.Context, outcome state.Outcome, findings []report.Finding) {
	first := findings[0]
	w.state(ctx).Log(state.Entry{
		Outcome: outcome, Session: w.event.Session, Tool: w.event.Call.Tool,
		File: first.File, Rule: first.Rule, Summary: first.Message,
	})
}
