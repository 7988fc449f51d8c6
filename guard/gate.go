package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/run/testrun"
	"github.com/guardian/guardian/internal/words"
)

// maxHashed is the size past which a file is known by its size and time, not its content.
const maxHashed = 256 << 10

// armGate gives a session that has none its starting point: the tree as it is, or, if the agent
// may have been at work already, only HEAD.
func (w *workspace) armGate(ctx context.Context, untouched bool) {
	if !w.cfg.Stop.Enabled || w.recalled().Gate.Green != "" {
		return
	}
	// Without a starting point the gate compares with HEAD, and reports a failing git then.
	if untouched {
		if now, err := w.fingerprint(ctx); err == nil {
			w.setGreen(ctx, now)
		}
	} else if w.inGit() {
		gitCtx, cancel := context.WithTimeout(ctx, gitLimit)
		defer cancel()
		if head, err := w.repo.Commit(gitCtx, "HEAD"); err == nil {
			w.setGreen(ctx, state.Survey{Commit: head})
		}
	}
}

func (w *workspace) setGreen(ctx context.Context, survey state.Survey) {
	w.session(ctx).Gate.Green = state.KeepJSON(w.state(ctx), survey)
}

// fingerprint names the content of every uncommitted file that could affect a test.
func (w *workspace) fingerprint(ctx context.Context) (state.Survey, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	status, err := worktree.Look(ctx, w.repo)
	survey := state.Survey{Commit: status.Commit, Files: map[string]state.Blob{}}
	for _, path := range only(status.Dirty, w.affectsTests) {
		survey.Files[path] = w.stamp(path)
	}
	return survey, gitFailure(err)
}

func (w *workspace) affectsTests(path string) bool {
	return !w.hosts.IsSettings(w.abs(path)) && (!testrun.IsDocs(path) || (target{w, path}).role().guardsTests())
}

func (w *workspace) stamp(path string) state.Blob {
	if info, err := os.Stat(w.abs(path)); err == nil && info.Size() > maxHashed {
		return state.BlobOf(fmt.Append(nil, info.Size(), info.ModTime().UnixNano()))
	}
	content, _ := worktree.ReadFile(w.abs(path)) // No test can read it either.
	return state.BlobOf(content)
}

// changedSinceGreen lists what the tests have not seen yet, committed or not.
func (w *workspace) changedSinceGreen(ctx context.Context) ([]string, error) {
	now, err := w.fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	gate := w.recalled().Gate
	if excused, ok := state.ReadJSON[state.Survey](w.view(), gate.Excused); ok && excused.Commit == now.Commit && maps.Equal(excused.Files, now.Files) {
		return nil, nil
	}
	green, ok := state.ReadJSON[state.Survey](w.view(), gate.Green)
	if !ok {
		green = state.Survey{Commit: now.Commit}
	}
	paths, err := worktree.Between(ctx, w.repo, green.Commit, now.Commit)
	paths = slices.Concat(only(paths, w.affectsTests), slices.Collect(maps.Keys(green.Files)), slices.Collect(maps.Keys(now.Files)))
	slices.Sort(paths)
	return only(slices.Compact(paths), func(path string) bool {
		was, known := green.Files[path]
		return !known || was != w.stamp(path)
	}), err
}

// gate runs the tests if they have something new to see, and returns why the agent must go on, if it must.
func (w *workspace) gate(ctx context.Context) string {
	if !w.cfg.Stop.Enabled {
		return ""
	}
	changed, err := w.changedSinceGreen(ctx)
	if err != nil && w.cfg.Stop.Command == "" {
		w.notifyOnce(ctx, fmt.Sprintf("Guardian did not run the tests, because it cannot tell what changed: %v.", err))
		return ""
	}
	if err == nil && len(changed) == 0 {
		return ""
	}
	w.commit() // Other hooks must not wait for the tests.

	failed, complete := w.runTests(ctx, changed)
	// Taken afterwards, so that what the tests write is no change.
	after, err := w.fingerprint(ctx)
	gate := &w.session(ctx).Gate
	if reason := w.weighFailures(ctx, gate, failed); reason != "" || err != nil {
		return reason
	}
	if len(failed) == 0 && complete {
		*gate = state.Gate{Attempts: gate.Attempts, Reminders: gate.Reminders}
		w.setGreen(ctx, after)
	} else {
		gate.Excused = state.KeepJSON(w.state(ctx), after)
	}
	return ""
}

// runTests tells the person of any command that gave no verdict, and is then not complete.
func (w *workspace) runTests(ctx context.Context, changed []string) (failed []testrun.Failure, complete bool) {
	timeout := w.cfg.Stop.Timeout
	runCtx, cancel := context.WithTimeout(ctx, min(timeout, time.Until(w.began.Add(timeout+2*deadline))))
	defer cancel()
	commands := []testrun.Command{testrun.Shell(w.repo.Root, w.cfg.Stop.Command)}
	if w.cfg.Stop.Command == "" {
		commands = testrun.Detect(runCtx, w.repo.Root, changed)
	}
	if len(commands) == 0 && slices.ContainsFunc(changed, testrun.IsCode) {
		w.notifyOnce(ctx, "Guardian found no test command for the changed code, so it ran none. Set stop.command in guardian.yaml.")
		w.commit()
	}
	complete = true
	for _, command := range commands {
		failure, err := command.Run(runCtx)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			w.logEntry(ctx, state.Entry{Outcome: state.TimedOut, Summary: fmt.Sprintf("%s ran for over %v", command, timeout)})
			w.notify("Guardian: %s timed out after %v and was ended, so the agent's work is not tested. Raise stop.timeout_seconds, or set a quicker stop.command.", command, timeout)
			return failed, false
		case err != nil:
			complete = false
			w.notify("Guardian could not run %s, so the agent's work is not tested: %v. Install it, or set stop.command in guardian.yaml.", command, err)
		case failure != nil:
			failed = append(failed, *failure)
		}
	}
	return failed, complete
}

func (w *workspace) weighFailures(ctx context.Context, gate *state.Gate, failed []testrun.Failure) string {
	isNew := func(name string) bool { return !slices.Contains(gate.Known, name) }
	fresh := only(failed, func(f testrun.Failure) bool { return slices.ContainsFunc(f.Names, isNew) })
	if len(fresh) == 0 {
		for _, failure := range failed {
			w.notify("Guardian: %s still fails as it did before.", failure.Command)
		}
		return ""
	}
	first, limit := fresh[0], w.cfg.Stop.MaxAttempts
	entry := state.Entry{Outcome: state.SentBack, Rule: ruleTestsFail, Summary: first.Command.String() + " failed"}
	if gate.Attempts >= limit {
		for _, failure := range fresh {
			gate.Known = append(gate.Known, only(failure.Names, isNew)...)
		}
		entry.Outcome = state.GaveUp
		w.logEntry(ctx, entry)
		w.notify("Guardian gave up: %s is still failing after %s to fix it. It will not hold the agent for these failures again.", first.Command, words.Count(limit, "attempt"))
		return ""
	}
	gate.Attempts++
	w.logEntry(ctx, entry)
	return paragraphs(fmt.Sprintf("Guardian: the tests fail, so the work is not finished (attempt %d of %d). The end of the output of %s:", gate.Attempts, limit, first.Command),
		first.Tail, "Fix the code under test, and do not weaken or skip a test. If these failures are not from your change, or you cannot fix them, tell the user so.")
}
