package approval

import (
	"context"
	"fmt"

	"github.com/guardian/guardian/guard/state"
)

// allowTask answers the latest refusal by allowing the intended change that it is part of, in its
// session and work tree, and says so. The file is as for allow.
func (q Queue) allowTask(ctx context.Context, file string) (text string, err error) {
	err = q.answer(ctx, func(tx *state.Tx, place state.Place) error {
		refusal := *tx.Refusal
		if _, err := q.match(file, refusal, place); err != nil {
			return err
		}
		if !refusal.Task {
			return fmt.Errorf("nothing was allowed: --task does not cover all that was refused in %s; `guardian status` shows it, and allow without --task lets it through once",
				subjectText(refusal))
		}
		text = startTask(tx, refusal.Session)
		if !refusal.Made {
			text += " The agent can now repeat the same call."
		}
		text += stillWaiting(tx)
		return nil
	})
	return text, err
}

// startTask answers the session's refusals that a task covers, and says what that is.
func startTask(tx *state.Tx, session string) string {
	tx.Session(session).AllowTask()
	for _, refusal := range tx.DropRefusals(func(r state.Refusal) bool { return r.Task && r.Session == session }) {
		logAnswer(tx, state.AllowedTask, refusal)
	}
	return "Allowed the task, until the end of the agent's next turn: it may change expected values, rewrite checks, remove tests and update snapshots. " +
		"Looser, skipped and hollow tests are still refused."
}
