package guard

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/state"
)

// session is this conversation's record. A prompt that the hook was not told of shows by its id.
func (w *workspace) session(ctx context.Context) *state.Session {
	session := w.state(ctx).Session(w.event.Session)
	if session.EnterTurn(w.event.Turn) && !w.event.Automatic && !w.event.Continued {
		session.ForgetTurn()
	}
	return session
}

// sessionStart is when the guard first heard of this conversation.
func (r *request) sessionStart(ctx context.Context) time.Time {
	return r.project().session(ctx).Started
}

func (r *request) startSession(ctx context.Context) {
	w := r.project()
	w.rememberSettings(ctx)
	w.armGate(ctx, true)
}

func (r *request) startTurn(ctx context.Context) {
	r.project().armGate(ctx, false)
	r.project().commit()
	for _, w := range r.visited() {
		session := w.session(ctx)
		if !r.event.Automatic {
			w.forgiveIdleTime(ctx)
			session.ForgetTurn()
		}
		w.commit()
	}
}

// visited lists the workspaces whose state may know this session: the project's first.
func (r *request) visited() []*workspace {
	all := []*workspace{r.project()}
	add := func(w *workspace) {
		if !slices.Contains(all, w) && w.recalled() != nil {
			all = append(all, w)
		}
	}
	add(r.home())
	if session := r.project().recalled(); session != nil {
		for _, place := range session.Visited {
			add(r.workspaceAt(git.Repo(place)))
		}
	}
	return all
}

// recalled is the session as last stored, or nil. It takes no lock, and is only for reading.
func (w *workspace) recalled() *state.Session {
	stored, _ := w.store.Read() // Whoever needs the state next will report it.
	return stored.FindSession(w.event.Session)
}

// notifyOnce is for what would otherwise be said at every call of a session.
func (w *workspace) notifyOnce(ctx context.Context, notice string) {
	if session := w.session(ctx); !slices.Contains(session.Told, notice) {
		session.Told = append(session.Told, notice)
		w.notify("%s", notice)
	}
}

// recordVisits lets later events, and the person, find what this request stored in other work
// trees. It runs when they are unlocked, so two hooks cannot wait for each other.
func (r *request) recordVisits(ctx context.Context) {
	for _, w := range r.workspaces {
		if !w.used || w == r.project() {
			continue
		}
		session := r.project().session(ctx)
		if place := state.Place(w.repo); !slices.Contains(session.Visited, place) {
			session.Visited = append(session.Visited, place)
		}
		r.project().commit()
	}
}
