package approval

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

// allowAll is allow for each refusal that waits. It covers no call that the agent has not tried yet.
func (q Queue) allowAll(ctx context.Context, answer Answer) (text string, err error) {
	err = q.answerAny(ctx, func(tx *state.Tx, place state.Place) error {
		isMeant := func(r state.Refusal) bool {
			_, err := q.match(answer.File, r, place)
			return err == nil && q.concerns(r.Session) && decision.MayJoinOthers(r)
		}
		meant := lists.Filter(tx.Unanswered(), isMeant)
		if len(meant) == 0 {
			return errors.New("nothing was allowed: --all fits no refusal that waits; `guardian status` shows them")
		}
		var lines []string
		if answer.Task {
			lines = append(lines, startTask(tx, meant[0].Session))
		}
		lines = append(lines, "Allowed each of these:", finding.List(decision.Errors(meant)))
		if slices.ContainsFunc(meant, func(r state.Refusal) bool { return !r.Made }) {
			lines = append(lines, "The agent can now repeat each of the refused calls, once.")
		}
		for _, refusal := range tx.DropRefusals(isMeant) {
			if err := allowOnce(tx, refusal); err != nil {
				return err
			}
		}
		text = strings.Join(lines, "\n") + stillWaiting(tx)
		return nil
	})
	return text, err
}
