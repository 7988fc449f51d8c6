package state

import (
	"slices"
	"time"
)

// State is everything in a store but its log and its blobs.
type State struct {
	Version int `json:"version"`
	// Refusal is the latest one, until the person allows or dismisses it.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Waiting holds the earlier refusals of the same turn that `allow --all` can answer, oldest first.
	Waiting []Refusal `json:"waiting,omitempty"`
	// Allowances are refusals that the person allowed, and whose calls have not come again yet.
	Allowances []Refusal `json:"allowances,omitempty"`
	// Approvals lists the contents that the person allowed, oldest first.
	Approvals []Approval   `json:"approvals,omitempty"`
	Due       []DueTrailer `json:"due,omitempty"`
	// Sessions lists the conversations, the most recently active last.
	Sessions []*Session `json:"sessions,omitempty"`
	// Handled lists the latest events that had an effect, so that a second hook does not repeat it.
	Handled []Handled `json:"handled,omitempty"`
	// Cached holds blobs that nothing needs now, but that the next command is likely to.
	Cached []Blob `json:"spare,omitempty"`
}

// Handled is an event that one hook has answered.
type Handled struct {
	Key     string    `json:"key"`
	Origin  string    `json:"origin,omitempty"`
	Time    time.Time `json:"time"`
	Refused bool      `json:"refused,omitempty"`
}

const (
	maxApprovals  = 2000
	maxAllowances = 100
	maxSessions   = 64
	// maxTurnStarts is the number of sessions that keep their copy of the source, which may be large.
	maxTurnStarts = 8
	maxHandled    = 128
	allowanceLife = 24 * time.Hour
	// dueLife is long enough for a branch to reach CI.
	dueLife = 30 * 24 * time.Hour
)

// Session returns the record of a conversation, which it starts if need be.
func (s *State) Session(id string) *Session {
	session := s.FindSession(id)
	if session == nil {
		session = &Session{ID: id, Started: time.Now()}
	}
	s.Sessions = append(slices.DeleteFunc(s.Sessions, func(other *Session) bool { return other == session }), session)
	return session
}

// FindSession returns nil for a conversation that has left no record.
func (s *State) FindSession(id string) *Session {
	if at := slices.IndexFunc(s.Sessions, func(session *Session) bool { return session.ID == id }); at >= 0 {
		return s.Sessions[at]
	}
	return nil
}

// prune keeps the state bounded by dropping what is oldest.
func (s *State) prune() {
	s.Approvals = newest(s.Approvals, maxApprovals)
	s.Due = newest(s.Due, maxFiles)
	s.Allowances = newest(s.Allowances, maxAllowances)
	s.Waiting = newest(s.Waiting, maxAllowances-1)
	s.Sessions = newest(s.Sessions, maxSessions)
	s.Handled = newest(s.Handled, maxHandled)
	for i, session := range s.Sessions {
		if session.prune(); i < len(s.Sessions)-maxTurnStarts {
			session.TurnStart = ""
		}
	}
}

// find points into the list, or is nil.
func find[T any](list []T, is func(T) bool) *T {
	if at := slices.IndexFunc(list, is); at >= 0 {
		return &list[at]
	}
	return nil
}

func newest[T any](list []T, limit int) []T {
	return list[max(0, len(list)-limit):]
}

func (s *State) usedBlobs() map[Blob]bool {
	used := map[Blob]bool{}
	use := func(blobs ...Blob) {
		for _, blob := range blobs {
			used[blob] = true
		}
	}
	for _, refusal := range slices.Concat(s.Allowances, s.Unanswered()) {
		for _, file := range refusal.Files {
			use(file.Before, file.After)
		}
	}
	for _, session := range s.Sessions {
		session.listBlobs(use)
	}
	for _, due := range s.Due {
		use(due.Content)
	}
	use(s.Cached...)
	return used
}
