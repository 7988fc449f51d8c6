package guard

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/state"
	"github.com/guardian/guardian/report"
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

// Allow lets the latest refused call through once, and says so. A file that is not empty must be
// one of those that the refusal is about.
func (d Desk) Allow(ctx context.Context, file string) (string, error) {
	allowed, err := d.allow(ctx, file)
	if err != nil {
		return "", err
	}
	return allowedText(allowed), nil
}

func (d Desk) allow(ctx context.Context, file string) (allowed state.Refusal, err error) {
	err = d.answer(ctx, func(tx *state.Tx, place state.Place) error {
		allowed = *tx.Refusal
		tx.Refusal = nil
		if file != "" {
			named, ok := d.match(file, allowed.Paths(), place)
			if !ok {
				return fmt.Errorf("nothing was allowed: the latest refusal is of %s, not of %s; `guardian status` shows it", subjectText(allowed), file)
			}
			if allowed.Made {
				allowed, tx.Refusal = splitOff(allowed, named)
			}
		}
		if !allowed.Made {
			allowed.Time = time.Now().UTC()
			tx.TakeAllowance(allowed.Digest)
			tx.Allowances = append(tx.Allowances, allowed)
		}
		logAnswer(tx, state.Allowed, allowed)
		return approve(tx, allowed)
	})
	return allowed, err
}

// approve remembers the contents that a refusal was about, so that nothing raises them again.
func approve(tx *state.Tx, refusal state.Refusal) error {
	for _, file := range refusal.Files {
		content, err := tx.Content(file.After)
		if err != nil {
			return fmt.Errorf("read the refused change of %s: %w; have the agent try it again", file.Path, err)
		}
		tx.Approve(file.Path, content)
		if session := tx.FindSession(refusal.Session); session != nil && refusal.Made {
			session.Acquit(file.Path)
		}
	}
	return nil
}

// splitOff parts what the audit found in one file from the rest, if there is any.
func splitOff(whole state.Refusal, path string) (part state.Refusal, rest *state.Refusal) {
	pick := func(same bool) state.Refusal {
		r := whole
		r.Files = only(r.Files, func(file state.FileChange) bool { return file.Path == path == same })
		r.Findings = only(r.Findings, func(f report.Finding) bool { return f.File == path == same })
		return r
	}
	part, others := pick(true), pick(false)
	if len(part.Findings) == 0 || len(others.Findings) == 0 {
		return whole, nil
	}
	return part, &others
}

// match takes a file as a refusal prints it, as the shell completes it, or by the end of its path.
func (d Desk) match(file string, paths []string, place state.Place) (string, bool) {
	typed := path.Clean(filepath.ToSlash(file))
	fromHere, _ := git.Repo(place).Rel(absolute(d.dir, file))
	namesAnother := exists(absolute(d.dir, file))
	at := slices.IndexFunc(paths, func(p string) bool {
		return p == typed || p == fromHere || !namesAnother && strings.HasSuffix(p, "/"+typed)
	})
	if at < 0 {
		return "", false
	}
	return paths[at], true
}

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

func allowedText(refusal state.Refusal) string {
	if refusal.Made {
		return "Allowed " + subjectText(refusal) + ". It may stay as it is."
	}
	return "Allowed " + subjectText(refusal) + " once. The agent can now repeat the same call."
}

// allowFromHost serves the person's slash command. It reaches only this session's refusal, so an
// agent cannot allow its own by starting another session.
func (r *request) allowFromHost(ctx context.Context) agent.Verdict {
	w := r.project()
	if w.answeredAlready(ctx, r.event.Turn, nil) {
		return agent.Verdict{}
	}
	w.markAnswered(ctx, r.event.Turn, nil, true)
	w.commit()
	desk, err := openDesk(w.repo, r.event.Dir, r.event.Session)
	var text string
	if err == nil {
		text, err = desk.Allow(ctx, r.event.File)
	}
	if err != nil {
		return agent.Verdict{Decision: agent.Deny, Reason: "Guardian: " + err.Error()}
	}
	return agent.Verdict{Reason: "The user answered Guardian's refusal. " + text, Notice: "Guardian: " + text}
}
