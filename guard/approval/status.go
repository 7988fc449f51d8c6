package approval

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// Status is what waits for the person.
type Status struct {
	Root string      `json:"root"`
	Mode config.Mode `json:"mode"`
	// ConfigError says why the hook is using its defaults, if it is.
	ConfigError string   `json:"config_error"`
	Refusal     *Pending `json:"refusal"`
	// Waiting lists the earlier refusals of its turn, oldest first.
	Waiting []Pending `json:"waiting"`
	// Allowed lists the calls that the person allowed and the agent has not repeated yet.
	Allowed []Pending `json:"allowed"`
	// Unrestored lists the files that commands weakened.
	Unrestored []string `json:"unrestored"`
	// Task says that an allowed task is under way. LetThrough lists what it, or the last one, has covered.
	Task       bool             `json:"task"`
	LetThrough []report.Finding `json:"let_through"`
}

// LetThroughText shows old beside new.
func (s Status) LetThroughText() string { return finding.List(s.LetThrough) }

// Pending is a refusal as the person sees it.
type Pending struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Root    string    `json:"root"`
	Session string    `json:"session"`
	Tool    string    `json:"tool"`
	Command string    `json:"command"`
	// Made says that a command has changed the files already.
	Made bool `json:"made"`
	// Task says that `allow --task` covers it.
	Task bool `json:"task"`
	// File and Summary are those of the first finding.
	File     string           `json:"file"`
	Summary  string           `json:"summary"`
	Files    []string         `json:"files"`
	Findings []report.Finding `json:"findings"`
	Diff     string           `json:"diff"`
	// Evidence is the command that measures what allowing the edit would cost, if there is one.
	Evidence string `json:"evidence"`
}

// FindingsText lists the findings as the agent saw them.
func (p Pending) FindingsText() string { return finding.List(p.Findings) }

// Status reads the state without changing it.
func (q Queue) Status() (Status, error) {
	status := Status{Root: q.places[0].Root, Waiting: []Pending{}, Allowed: []Pending{}, Unrestored: []string{}, LetThrough: []report.Finding{}}
	cfg, err := config.Load(status.Root)
	if status.Mode = cfg.Guard.Mode; err != nil {
		status.ConfigError = err.Error()
	}
	for _, place := range q.places {
		stored, err := storeAt(place).Read()
		if err != nil {
			return status, err
		}
		for _, allowance := range lists.Filter(stored.Allowances, func(r state.Refusal) bool { return q.concerns(r.Session) }) {
			status.Allowed = append(status.Allowed, pendingOf(allowance, place))
		}
		// Older sessions have ended, and their damage holds nobody up.
		if sessions := lists.Filter(stored.Sessions, func(s *state.Session) bool { return q.concerns(s.ID) }); len(sessions) > 0 {
			latest := sessions[len(sessions)-1]
			for _, damage := range latest.Damage {
				status.Unrestored = append(status.Unrestored, damage.Path)
			}
			status.Task = status.Task || latest.InTask()
			status.LetThrough = append(status.LetThrough, storeAt(place).View().LetThrough(latest)...)
		}
	}
	refusals, place, err := q.unanswered()
	if len(refusals) == 0 {
		return status, err
	}
	stored, err := storeAt(place).Read()
	for _, refusal := range refusals {
		if stored.Refusal != nil && stored.Refusal.Time.Equal(refusal.Time) {
			status.Refusal = new(pendingOf(refusal, place))
		} else {
			status.Waiting = append(status.Waiting, pendingOf(refusal, place))
		}
	}
	return status, err
}

func pendingOf(refusal state.Refusal, place state.Place) Pending {
	first := finding.First(refusal.Findings)
	var diff strings.Builder
	for _, file := range refusal.Files {
		diff.WriteString(diffOf(file, storeAt(place)))
	}
	return Pending{
		ID: cmp.Or(refusal.CallID, refusal.Time.Format(time.RFC3339Nano)), Time: refusal.Time.Truncate(time.Second),
		Root: place.Root, Session: refusal.Session, Tool: refusal.Tool, Command: refusal.Command, Made: refusal.Made, Task: refusal.Task,
		File: first.File, Summary: finding.Quote(first.Message), Files: refusal.Paths(), Findings: refusal.Findings,
		Diff: diff.String(), Evidence: decision.EvidenceCommand(refusal),
	}
}

func diffOf(file state.FileChange, store state.Store) string {
	before, beforeErr := store.Content(file.Before)
	after, afterErr := store.Content(file.After)
	switch {
	case beforeErr != nil || afterErr != nil:
		return "The change of " + file.Path + " is no longer stored.\n"
	case bytes.ContainsRune(before, 0) || bytes.ContainsRune(after, 0):
		return "The binary file " + file.Path + " differs.\n"
	}
	return udiff.Unified("a/"+file.Path, "b/"+file.Path, string(before), string(after))
}

// Log returns past decisions, oldest first.
func (q Queue) Log() ([]state.Entry, error) {
	all := []state.Entry{}
	for _, place := range q.places {
		entries, err := storeAt(place).Entries()
		if err != nil {
			return nil, err
		}
		all = append(all, lists.Filter(entries, func(e state.Entry) bool { return q.concerns(e.Session) })...)
	}
	slices.SortStableFunc(all, func(a, b state.Entry) int { return a.Time.Compare(b.Time) })
	return all, nil
}
