// Package decision turns the findings on a call into its verdict, by guard.on_finding and the
// person's allowances, and records the refusals.
package decision

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/report"
)

// Outcome is what becomes of a call.
type Outcome int

const (
	Passed Outcome = iota
	AllowedOnce
	Asked
	Refused
	// Duplicate is a call that another installation of the hook has answered.
	Duplicate
)

// maxStored bounds the findings that the state holds of one refusal.
const maxStored = 1000

// Make decides on the event's call, which would make the changes.
func Make(ctx context.Context, w *workspace.Workspace, findings []report.Finding, changes []*workspace.Change) (verdict hook.Verdict, _ Outcome) {
	event := w.Request.Event
	once := Once{w, event.Call.ID, changes}
	if once.Answered(ctx) {
		return hook.Verdict{}, Duplicate
	}
	defer func() { once.Mark(ctx, verdict.Decision != hook.Pass) }()
	tx, subject := w.State(ctx), "edit"
	if event.Call.Command != nil {
		subject = "command"
	}
	// A call that comes again is decided anew, and may pass by now.
	tx.DropRefusals(func(r state.Refusal) bool {
		return r.Digest != "" && r.Digest == event.Call.Digest && r.Session == event.Session
	})
	switch {
	case len(findings) == 0:
		return hook.Verdict{}, Passed
	case !Refuses(w.Config, findings):
		w.Log(ctx, finding.LogEntry(state.Warned, findings))
		verdict.Reason = finding.Paragraphs("Guardian let this through, with a warning.", finding.List(findings), finding.Advice(findings))
		if finding.HasError(findings) {
			verdict.Notice = "Guardian warns: " + finding.Headline(finding.First(findings))
		}
		return verdict, Passed
	case tx.TakeAllowance(event.Call.Digest):
		w.Log(ctx, finding.LogEntry(state.LetThrough, findings))
		return hook.Verdict{}, AllowedOnce
	}
	refusal := StoreRefusal(ctx, w, findings, changes)
	if refusal.Asked = w.Config.Guard.OnFinding == config.Ask && event.CanAsk; refusal.Asked {
		tx.Waiting = nil // The person answers each call as it comes.
		w.Log(ctx, finding.LogEntry(state.Asked, findings))
		// The person reads this, or the agent where the host has nobody to ask.
		return hook.Verdict{Decision: hook.Ask, Reason: finding.Paragraphs("Guardian needs the user's approval for this "+subject+".", finding.List(findings))}, Asked
	}
	w.Log(ctx, finding.LogEntry(state.Refused, findings))
	reason := finding.Paragraphs("Guardian refused this "+subject+".", finding.List(refusal.Findings), finding.Advice(refusal.Findings), howToAllow(ctx, w, subject))
	return hook.Verdict{Decision: hook.Deny, Reason: reason}, Refused
}

// Refuses holds self-protection even under on_finding: warn, or the agent could set any policy it liked.
func Refuses(cfg config.Config, findings []report.Finding) bool {
	return finding.HasError(findings) && cfg.Guard.OnFinding != config.Warn ||
		slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Rule == finding.RuleSelfProtection })
}

// StoreRefusal makes the event's call the latest refusal, which the person can allow. Errors come first.
func StoreRefusal(ctx context.Context, w *workspace.Workspace, findings []report.Finding, changes []*workspace.Change) *state.Refusal {
	tx, call := w.State(ctx), w.Request.Event.Call
	findings = append(finding.Errors(findings), slices.DeleteFunc(slices.Clone(findings), finding.IsError)...)
	keepWaiting(ctx, w, findings)
	tx.Refusal = &state.Refusal{
		Time: time.Now().UTC(), Session: w.Request.Event.Session,
		Tool: call.Tool, CallID: call.ID, Digest: call.Digest, Findings: findings[:min(len(findings), maxStored)],
		Task: !slices.ContainsFunc(finding.Errors(findings), func(f report.Finding) bool { return !finding.TaskCovers(w.Config, f) }),
	}
	w.Session(ctx).Refused = true
	if call.Command != nil {
		tx.Refusal.Command = call.Command.Text
	}
	for _, c := range changes {
		if c.Workspace == w && c.Err == nil {
			tx.Refusal.Files = append(tx.Refusal.Files, state.FileChange{Path: c.Path, Before: tx.Keep(c.Before), After: tx.Keep(c.After)})
		}
	}
	return tx.Refusal
}

// EvidenceCommand names the command that can measure what a refused edit would cost, if there is one.
func EvidenceCommand(refusal state.Refusal) string {
	if refusal.Command == "" && !refusal.Made && slices.ContainsFunc(refusal.Paths(), harden.CanRun) {
		return "guardian harden --refused"
	}
	return ""
}

// AcceptAsked is for a call that has run. If the host had asked about it, the person must have said
// yes, and the changes that they thereby allowed are returned.
func AcceptAsked(ctx context.Context, w *workspace.Workspace) (allowed []*workspace.Change) {
	wasAsked := func(r *state.Refusal) bool {
		return r != nil && r.Asked && r.Digest == w.Request.Event.Call.Digest && r.Session == w.Request.Event.Session
	}
	if !wasAsked(w.ReadState().Refusal) || !wasAsked(w.State(ctx).Refusal) {
		return nil
	}
	tx := w.State(ctx)
	for _, file := range tx.Refusal.Files {
		c := workspace.NewChange(w.File(file.Path))
		c.Before, _ = w.Stored(file.Before) // Only what the file holds now is approved.
		c.Errors = finding.In(file.Path, tx.Refusal.Findings)
		allowed = append(allowed, c)
	}
	w.Log(ctx, finding.LogEntry(state.Allowed, tx.Refusal.Findings))
	tx.Refusal = nil
	return allowed
}
