package approval

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

// Dismiss drops the latest refusal with those that wait, or failing that the allowances that were not
// used and any allowed task, and says so.
func (q Queue) Dismiss(ctx context.Context) (text string, err error) {
	err = q.answerAny(ctx, func(tx *state.Tx, _ state.Place) error {
		var subjects []string
		for _, refusal := range tx.DropRefusals(func(r state.Refusal) bool { return q.concerns(r.Session) }) {
			subjects = append(subjects, subjectText(refusal))
			logAnswer(tx, state.Dismissed, refusal)
		}
		text = "Dismissed the refusal of " + strings.Join(slices.Compact(subjects), ", and of ") + "."
		return nil
	})
	if errors.Is(err, errNothingPending) {
		return q.withdraw(ctx)
	}
	return text, err
}

func (q Queue) withdraw(ctx context.Context) (string, error) {
	text := "No refusal is pending."
	isWithdrawn := func(r state.Refusal) bool { return q.concerns(r.Session) }
	hasTask := func(s *state.Session) bool { return q.concerns(s.ID) && s.InTask() }
	for _, place := range q.places {
		if stored, _ := storeAt(place).Read(); !slices.ContainsFunc(stored.Allowances, isWithdrawn) && !slices.ContainsFunc(stored.Sessions, hasTask) {
			continue
		}
		err := storeAt(place).Update(ctx, func(tx *state.Tx) error {
			for _, session := range lists.Filter(tx.Sessions, hasTask) {
				text, session.Task.Over = "Ended the allowed task.", true
				tx.Log(state.Entry{Outcome: state.Dismissed, Session: session.ID, Summary: "the allowed task was ended"})
			}
			for _, allowance := range lists.Filter(tx.Allowances, isWithdrawn) {
				text = "Withdrew the unused allowance of " + subjectText(allowance) + "."
				tx.TakeAllowance(allowance.Digest)
				for _, file := range allowance.Files {
					content, _ := tx.Content(file.After) // It was read when it was allowed.
					tx.Revoke(file.Path, content)
				}
				logAnswer(tx, state.Dismissed, allowance)
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	return text, nil
}
