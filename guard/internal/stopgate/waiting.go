package stopgate

import (
	"context"
	"strings"

	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/testrun"
)

// stopsToAsk lets the agent stop with failing tests while a refusal waits for the person, and tells
// them of both. A refusal of an earlier turn counts only while the tree is as the agent left it then.
func stopsToAsk(ctx context.Context, w *workspace.Workspace, failed []testrun.Failure, now state.Checkpoint) bool {
	tx, session := w.State(ctx), w.Session(ctx)
	tree := state.KeepJSON(tx, now)
	waiting := lists.Filter(tx.Unanswered(), func(r state.Refusal) bool { return r.Session == session.ID && decision.NeedsPerson(r) })
	if len(failed) == 0 || len(waiting) == 0 || !session.Refused && session.Gate.Asked != tree {
		session.Gate.Asked = ""
		return false
	}
	session.Gate.Asked = tree
	var red []string
	for _, failure := range failed {
		red = append(red, whatFails(failure))
	}
	w.Log(ctx, finding.LogEntry(state.Waiting, waiting[len(waiting)-1].Findings))
	w.Request.Notify("Guardian: the agent stopped while %s. %s", strings.Join(red, " and "), decision.WhatWaits(ctx, w, waiting))
	return true
}

// whatFails leaves out the folder that starts each name, and the hash that stands in where no test is named.
func whatFails(failure testrun.Failure) string {
	var tests []string
	for _, name := range failure.Names {
		if _, test, _ := strings.Cut(name, ": "); strings.Contains(failure.Tail, test) {
			tests = append(tests, test)
		}
	}
	if len(tests) == 0 {
		return failure.Command.String() + " fails"
	}
	return failure.Command.String() + " fails (" + finding.Quote(strings.Join(tests, ", ")) + ")"
}
