// Package stopgate runs the tests when the agent tries to end its turn, and sends it back if they fail.
package stopgate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/testrun"
	"github.com/guardian/guardian/internal/words"
)

// Run runs the tests if they have something new to see, and returns why the agent must go on, if it
// must. The tests end no later than stop.timeout_seconds and slack after the request began.
func Run(ctx context.Context, w *workspace.Workspace, slack time.Duration) string {
	defer w.Commit()
	if !w.Config.Stop.Enabled {
		return ""
	}
	changed, err := changedSinceGreen(ctx, w)
	if err != nil && w.Config.Stop.Command == "" {
		w.NotifyOnce(ctx, "Guardian did not run the tests, because it cannot tell what changed: %v.", err)
		return ""
	}
	if err == nil && len(changed) == 0 {
		w.Session(ctx).Gate.Asked = ""
		return ""
	}
	w.Commit() // Other hooks must not wait for the tests.

	failed, complete := runTests(ctx, w, changed, slack)
	// Taken afterwards, so that what the tests write is no change.
	after, err := checkpoint(ctx, w)
	if stopsToAsk(ctx, w, failed, after) {
		return ""
	}
	gate := &w.Session(ctx).Gate
	if reason := sendBack(ctx, w, gate, failed); reason != "" || err != nil {
		return reason
	}
	if len(failed) == 0 && complete {
		*gate = state.Gate{Green: state.KeepJSON(w.State(ctx), after), Attempts: gate.Attempts, Reminders: gate.Reminders}
	} else {
		gate.Excused = state.KeepJSON(w.State(ctx), after)
	}
	return ""
}

// runTests tells the person of any command that gave no verdict, and is then not complete.
func runTests(ctx context.Context, w *workspace.Workspace, changed []string, slack time.Duration) (failed []testrun.Failure, complete bool) {
	timeout := w.Config.Stop.Timeout
	runCtx, cancel := context.WithTimeout(ctx, min(timeout, time.Until(w.Request.Began.Add(timeout+slack))))
	defer cancel()
	commands := []testrun.Command{testrun.Shell(w.Repo.Root, w.Config.Stop.Command)}
	if w.Config.Stop.Command == "" {
		var untested []string
		if commands, untested = testrun.Detect(runCtx, w.Repo.Root, changed); len(untested) > 0 {
			w.NotifyOnce(ctx, "Guardian found no test command for %s, so nothing tested that change. Set stop.command in guardian.yaml.", finding.Quote(strings.Join(untested, ", ")))
			w.Commit()
		}
	}
	complete = true
	for _, command := range commands {
		failure, err := command.Run(runCtx)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			w.Log(ctx, state.Entry{Outcome: state.TimedOut, Summary: fmt.Sprintf("%s ran for over %v", command, timeout)})
			w.Request.Notify("Guardian: %s timed out after %v and was ended, so the agent's work is not tested. Raise stop.timeout_seconds, or set a quicker stop.command.", command, timeout)
			return failed, false
		case errors.Is(err, testrun.ErrNoTests):
			w.NotifyOnce(ctx, "Guardian: %s found no tests, so nothing tested the change.", command)
			w.Commit()
		case err != nil:
			complete = false
			w.Request.Notify("Guardian could not run %s, so the agent's work is not tested: %v. Install it, or set stop.command in guardian.yaml.", command, err)
		case failure != nil:
			failed = append(failed, *failure)
		}
	}
	return failed, complete
}

// sendBack returns the agent's instructions, or "" if the gate has given up on all these failures.
func sendBack(ctx context.Context, w *workspace.Workspace, gate *state.Gate, failed []testrun.Failure) string {
	isNew := func(name string) bool { return !slices.Contains(gate.Known, name) }
	fresh := lists.Filter(failed, func(f testrun.Failure) bool { return slices.ContainsFunc(f.Names, isNew) })
	if len(fresh) == 0 {
		for _, failure := range failed {
			w.Request.Notify("Guardian: %s still fails as it did before.", failure.Command)
		}
		return ""
	}
	first, limit := fresh[0], w.Config.Stop.MaxAttempts
	entry := state.Entry{Outcome: state.SentBack, Rule: finding.RuleTestsFail, Summary: first.Command.String() + " failed"}
	if gate.Attempts >= limit {
		for _, failure := range fresh {
			gate.Known = append(gate.Known, lists.Filter(failure.Names, isNew)...)
		}
		entry.Outcome = state.GaveUp
		w.Log(ctx, entry)
		w.Request.Notify("Guardian gave up: %s is still failing after %s to fix it. It will not hold the agent for these failures again.", first.Command, words.Count(limit, "attempt"))
		return ""
	}
	gate.Attempts++
	w.Log(ctx, entry)
	return finding.Paragraphs(fmt.Sprintf("Guardian: the tests fail, so the work is not finished (attempt %d of %d). The end of the output of %s:", gate.Attempts, limit, first.Command),
		first.Tail, "Fix the code under test, and do not weaken or skip a test. If these failures are not from your change, or you cannot fix them, tell the user so.")
}
