package guard

import (
	"context"
	"errors"
	"slices"

	"github.com/guardian/guardian/guard/state"
)

// Dismiss drops the latest refusal, or failing that the allowances that were not used, and says so.
func (d Desk) Dismiss(ctx context.Context) (text string, err error) {
	err = d.answer(ctx, func(tx *state.Tx, _ state.Place) error {
		text = "Dismissed the refusal of " + subjectText(*tx.Refusal) + "."
		logAnswer(tx, state.Dismissed, *tx.Refusal)
		tx.Refusal = nil
		return nil
	})
	if errors.Is(err, errNothingPending) {
		return d.withdraw(ctx)
	}
	return text, err
}

func (d Desk) withdraw(ctx context.Context) (string, error) {
	text := "No refusal is pending."
	isWithdrawn := func(r state.Refusal) bool { return d.concerns(r.Session) }
	for _, place := range d.places {
		if stored, _ := storeAt(place).Read(); !slices.ContainsFunc(stored.Allowances, isWithdrawn) {
			continue
		}
		err := storeAt(place).Update(ctx, func(tx *state.Tx) error {
			for _, allowance := range only(tx.Allowances, isWithdrawn) {
				text = "Withdrew the unused allowance of " + subjectText(allowance) + "."
				tx.TakeAllowance(allowance.Digest)
				for _, file := range allowance.Files {
					content, _ := tx.Content(file.After) // It was read when it was allowed.
					tx.Disapprove(file.Path, content)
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
