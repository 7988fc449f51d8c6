package decision

import (
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// NeedsPerson leaves out the refusals that tell the agent how to go on by itself.
func NeedsPerson(r state.Refusal) bool { return slices.ContainsFunc(r.Findings, finding.NeedsPerson) }

// MayJoinOthers reports a refusal that the person may answer along with others. Lost work and
// Guardian's own settings each need an answer of their own.
func MayJoinOthers(r state.Refusal) bool {
	return NeedsPerson(r) && !r.Asked && !slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Rule == finding.RuleDestructive || f.Rule == finding.RuleSelfProtection
	})
}

// keepWaiting moves the turn's earlier refusals to the waiting list, before a new one with these findings is
// stored. It drops a first try at the same check, and changes on disk, which the end of the turn finds again.
func keepWaiting(ctx context.Context, w *workspace.Workspace, findings []report.Finding) {
	tx, session := w.State(ctx), w.Session(ctx)
	isTriedAgain := func(old report.Finding) bool {
		return old.Before != "" && slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.File == old.File && f.Before == old.Before && slices.Equal(f.Affects, old.Affects)
		})
	}
	tx.Waiting = lists.Filter(tx.Unanswered(), func(r state.Refusal) bool {
		return session.Refused && r.Session == session.ID && !r.Made && MayJoinOthers(r) && !slices.ContainsFunc(r.Findings, isTriedAgain)
	})
}

// howToAllowAll names the one command that answers several refusals, and is empty where there are not several.
func howToAllowAll(ctx context.Context, w *workspace.Workspace) string {
	all := lists.Filter(w.State(ctx).Unanswered(), MayJoinOthers)
	inTask := lists.Filter(all, func(r state.Refusal) bool { return r.Task })
	flags := []string{"--all", "--task"}
	switch {
	case len(all) < 2:
		return ""
	case len(inTask) == 0:
		flags = flags[:1]
	case len(inTask) == len(all) && w.State(ctx).Refusal != nil && w.State(ctx).Refusal.Task:
		flags = flags[1:]
	}
	return fmt.Sprintf("%d refusals wait. `guardian status` shows them, and if all are right, %s answers them at once.", len(all), w.Request.AllowCommand(flags...))
}

// WhatWaits shows the person some unanswered refusals, and names the commands that fit.
func WhatWaits(ctx context.Context, w *workspace.Workspace, waiting []state.Refusal) string {
	if how := howToAllowAll(ctx, w); how != "" {
		return "These wait for you:\n" + finding.List(Errors(waiting)) + "\n" + how
	}
	refusal, command := waiting[len(waiting)-1], w.Request.AllowCommand
	answers := command() + " lets it through"
	switch latest := w.State(ctx).Refusal; {
	case latest == nil || !latest.Time.Equal(refusal.Time):
		answers = command("--all") + " lets it through"
	case refusal.Task:
		answers = command("--task") + " covers the whole change, and " + command() + " this one"
	}
	return fmt.Sprintf("This refusal waits for you:\n%s\n`guardian status` shows it; %s.", finding.Headline(finding.First(refusal.Findings)), answers)
}

// Errors lists those of all the refusals.
func Errors(refusals []state.Refusal) (errors []report.Finding) {
	for _, r := range refusals {
		errors = append(errors, finding.Errors(r.Findings)...)
	}
	return errors
}

// howToAllow tells the agent which of the person's commands fits a refused call.
func howToAllow(ctx context.Context, w *workspace.Workspace, subject string) string {
	r, refusal := w.Request, *w.State(ctx).Refusal
	text := "If the user agrees with this " + subject + ", they can let it through once with " + r.AllowCommand() + "; then repeat it unchanged."
	if refusal.Task {
		text = "If this is part of a change that the user asked for, stop and ask them for " + r.AllowCommand("--task") +
			", which covers it and the rest of that change: new expected values, rewritten checks, removed tests and snapshots. " +
			r.AllowCommand() + " lets only this " + subject + " through, once. After either, repeat it unchanged."
	}
	if command := EvidenceCommand(refusal); command != "" {
		text += " `" + command + "` shows them which bugs the tests would stop catching."
	}
	if !MayJoinOthers(refusal) {
		return text
	}
	return finding.Paragraphs(text, "Before you stop to ask, try the other edits that the user's request needs. "+
		"Any that are refused wait with this one, so that the user is asked only once.", howToAllowAll(ctx, w))
}
