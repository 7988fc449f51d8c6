package guard

import (
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
)

// session is this conversation's record, to change.
func (w *workspace) session(ctx context.Context) *state.Session {
	return w.inTurn(w.state(ctx).Session(w.event.Session))
}

// recalled is this conversation's record, to read. It is empty if there is none.
func (w *workspace) recalled() *state.Session {
	if !w.knowsSession() {
		return &state.Session{Started: w.began}
	}
	return w.inTurn(w.view().FindSession(w.event.Session))
}

func (w *workspace) knowsSession() bool { return w.view().FindSession(w.event.Session) != nil }

// inTurn notices, by its id, a prompt that the hook was not told of.
func (r *request) inTurn(session *state.Session) *state.Session {
	if session.EnterTurn(r.event.Turn) && !r.event.Automatic && !r.event.Continued {
		session.ForgetTurn()
	}
	return session
}

// sessionStart is when the guard first heard of this conversation.
func (r *request) sessionStart() time.Time {
	return r.project().recalled().Started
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
		if !slices.Contains(all, w) && w.knowsSession() {
			all = append(all, w)
		}
	}
	add(r.home())
	for _, place := range r.project().recalled().Visited {
		add(r.workspaceAt(git.Repo(place)))
	}
	return all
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
