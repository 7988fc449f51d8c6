package guard

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
)

var errNothingPending = errors.New("no refusal is pending; `guardian log` lists past decisions")

// Desk is the person's side of the guard: it shows and answers refusals.
type Desk struct {
	dir, session string
	// places holds the project, and then the other work trees that its sessions have been in.
	places []state.Place
}

// OpenDesk opens the project that holds the absolute folder dir. A session that is not empty
// limits the desk to that conversation's refusals.
func OpenDesk(dir, session string) (Desk, error) {
	return openDesk(findRoot(dir, "", dir), dir, session)
}

func openDesk(project git.Repo, dir, session string) (Desk, error) {
	desk := Desk{dir: dir, session: session, places: []state.Place{state.Place(project)}}
	stored, err := storeAt(desk.places[0]).Read()
	for _, s := range stored.Sessions {
		for _, place := range s.Visited {
			if !slices.Contains(desk.places, place) && exists(storeAt(place).Dir()) {
				desk.places = append(desk.places, place)
			}
		}
	}
	return desk, err
}

func storeAt(place state.Place) state.Store { return state.Open(place.Root, place.GitDir) }

func (d Desk) concerns(session string) bool { return d.session == "" || d.session == session }

// latest returns the newest pending refusal and its place, or nil.
func (d Desk) latest() (latest *state.Refusal, at state.Place, err error) {
	for _, place := range d.places {
		stored, err := storeAt(place).Read()
		if err != nil {
			return nil, at, err
		}
		if r := stored.Refusal; r != nil && d.concerns(r.Session) && (latest == nil || r.Time.After(latest.Time)) {
			latest, at = r, place
		}
	}
	return latest, at, nil
}

// answer runs act on the latest refusal under the lock, so that it is answered only once.
func (d Desk) answer(ctx context.Context, act func(*state.Tx, state.Place) error) error {
	latest, place, err := d.latest()
	if err != nil {
		return err
	}
	if latest == nil {
		return errNothingPending
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	return storeAt(place).Update(ctx, func(tx *state.Tx) error {
		if tx.Refusal == nil || !d.concerns(tx.Refusal.Session) {
			return errNothingPending
		}
		return act(tx, place)
	})
}

func logAnswer(tx *state.Tx, outcome state.Outcome, refusal state.Refusal) {
	entry := entryOf(outcome, refusal.Findings)
	entry.Session, entry.Tool = refusal.Session, refusal.Tool
	tx.Log(entry)
}

func subjectText(refusal state.Refusal) string {
	if refusal.Command != "" && !refusal.Made {
		return "the command `" + quote(refusal.Command) + "`"
	}
	return "the change of " + quote(strings.Join(refusal.Paths(), ", "))
}
