// Package approval is the person's side of the guard: it shows refusals, and allows or dismisses them.
package approval

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
)

var errNothingPending = errors.New("no refusal is pending; `guardian log` lists past decisions")

// Queue holds the refusals of a project that wait for the person.
type Queue struct {
	dir, session string
	// places holds the project, and then the other work trees that its sessions have been in.
	places []state.Place
}

// Open opens the project that holds the absolute folder dir. A session that is not empty
// limits the queue to that conversation's refusals.
func Open(dir, session string) (Queue, error) {
	return OpenProject(workspace.FindRoot(dir, "", dir), dir, session)
}

// OpenProject is Open for a project that is known. Files are named from dir.
func OpenProject(project git.Repo, dir, session string) (Queue, error) {
	q := Queue{dir: dir, session: session, places: []state.Place{state.Place(project)}}
	stored, err := storeAt(q.places[0]).Read()
	for _, s := range stored.Sessions {
		for _, place := range s.Visited {
			if !slices.Contains(q.places, place) && workspace.Exists(storeAt(place).Dir()) {
				q.places = append(q.places, place)
			}
		}
	}
	return q, err
}

func storeAt(place state.Place) state.Store { return state.Open(place.Root, place.GitDir) }

func (q Queue) concerns(session string) bool { return q.session == "" || q.session == session }

// unanswered returns the refusals of the place that has the newest, oldest first.
func (q Queue) unanswered() (refusals []state.Refusal, at state.Place, err error) {
	for _, place := range q.places {
		stored, err := storeAt(place).Read()
		if err != nil {
			return nil, at, err
		}
		here := lists.Filter(stored.Unanswered(), func(r state.Refusal) bool { return q.concerns(r.Session) })
		if len(here) > 0 && (len(refusals) == 0 || here[len(here)-1].Time.After(refusals[len(refusals)-1].Time)) {
			refusals, at = here, place
		}
	}
	return refusals, at, nil
}

// answerAny runs act where refusals are unanswered, under the lock, so that each is answered only once.
func (q Queue) answerAny(ctx context.Context, act func(*state.Tx, state.Place) error) error {
	refusals, place, err := q.unanswered()
	if len(refusals) == 0 {
		return cmp.Or(err, errNothingPending)
	}
	ctx, cancel := context.WithTimeout(ctx, workspace.LockWait)
	defer cancel()
	return storeAt(place).Update(ctx, func(tx *state.Tx) error {
		if !slices.ContainsFunc(tx.Unanswered(), func(r state.Refusal) bool { return q.concerns(r.Session) }) {
			return errNothingPending
		}
		return act(tx, place)
	})
}

// answer is answerAny for an act on the latest refusal.
func (q Queue) answer(ctx context.Context, act func(*state.Tx, state.Place) error) error {
	return q.answerAny(ctx, func(tx *state.Tx, place state.Place) error {
		if tx.Refusal == nil || !q.concerns(tx.Refusal.Session) {
			return errNothingPending
		}
		return act(tx, place)
	})
}

func logAnswer(tx *state.Tx, outcome state.Outcome, refusal state.Refusal) {
	entry := finding.LogEntry(outcome, refusal.Findings)
	entry.Session, entry.Tool = refusal.Session, refusal.Tool
	tx.Log(entry)
}

func subjectText(refusal state.Refusal) string {
	if refusal.Command != "" && !refusal.Made {
		return "the command `" + finding.Quote(refusal.Command) + "`"
	}
	return "the change of " + finding.Quote(strings.Join(refusal.Paths(), ", "))
}

func stillWaiting(tx *state.Tx) string {
	if len(tx.Waiting) == 0 {
		return ""
	}
	return " Not allowed: " + words.Count(len(tx.Waiting), "earlier refusal") + ", which `guardian status` shows."
}
