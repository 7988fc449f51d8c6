package guard

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

// fate is what becomes of a call.
type fate int

const (
	passed fate = iota
	allowedOnce
	asked
	refused
	// leftToTwin is a call that another installation of the hook has answered.
	leftToTwin
)

// settle turns the findings on a call into its verdict, and records it.
func (w *workspace) settle(ctx context.Context, findings []report.Finding, drafts []*draft) (hook.Verdict, fate) {
	if w.answeredAlready(ctx, w.event.Call.ID, drafts) {
		return hook.Verdict{}, leftToTwin
	}
	verdict, fate := w.answer(ctx, findings, drafts)
	w.markAnswered(ctx, w.event.Call.ID, drafts, verdict.Decision != hook.Pass)
	return verdict, fate
}

func (w *workspace) answer(ctx context.Context, findings []report.Finding, drafts []*draft) (hook.Verdict, fate) {
	tx, call := w.state(ctx), w.event.Call
	switch {
	case len(findings) == 0:
		return hook.Verdict{}, passed
	case !w.refuses(findings):
		w.log(ctx, state.Warned, findings)
		verdict := hook.Verdict{Reason: warningText(findings)}
		if objects(findings) {
			verdict.Notice = "Guardian warns: " + headline(leading(findings))
		}
		return verdict, passed
	case tx.TakeAllowance(call.Digest):
		w.log(ctx, state.LetThrough, findings)
		return hook.Verdict{}, allowedOnce
	}
	tx.Refusal = w.refusal(ctx, findings, drafts)
	if w.cfg.Guard.OnFinding == config.Ask && w.event.CanAsk {
		tx.Refusal.Asked = true
		w.log(ctx, state.Asked, findings)
		return hook.Verdict{Decision: hook.Ask, Reason: questionText(call, findings)}, asked
	}
	w.log(ctx, state.Refused, findings)
	return hook.Verdict{Decision: hook.Deny, Reason: w.refusalText(tx.Refusal)}, refused
}

// refuses holds self-protection even under on_finding: warn, or the agent could set any policy it liked.
func (w *workspace) refuses(findings []report.Finding) bool {
	return objects(findings) && w.cfg.Guard.OnFinding != config.Warn || slices.ContainsFunc(findings, isSelfProtection)
}

// maxStored bounds the findings that the state holds of one refusal.
const maxStored = 1000

func (w *workspace) refusal(ctx context.Context, findings []report.Finding, drafts []*draft) *state.Refusal {
	tx, call := w.state(ctx), w.event.Call
	findings = append(only(findings, isError), only(findings, func(f report.Finding) bool { return !isError(f) })...)
	refusal := &state.Refusal{
		Time: time.Now().UTC(), Session: w.event.Session,
		Tool: call.Tool, CallID: call.ID, Digest: call.Digest, Findings: findings[:min(len(findings), maxStored)],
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

// leading is the first error, or failing that the first finding.
func leading(findings []report.Finding) report.Finding {
	return findings[max(0, slices.IndexFunc(findings, isError))]
}

func entryOf(outcome state.Outcome, findings []report.Finding) state.Entry {
	first := leading(findings)
	return state.Entry{Outcome: outcome, File: first.File, Rule: first.Rule, Summary: quote(first.Message)}
}

func (w *workspace) log(ctx context.Context, outcome state.Outcome, findings []report.Finding) {
	w.logEntry(ctx, entryOf(outcome, findings))
}

func (w *workspace) logEntry(ctx context.Context, entry state.Entry) {
	entry.Session, entry.Tool = w.event.Session, w.event.Call.Tool
	w.state(ctx).Log(entry)
}
