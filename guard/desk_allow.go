package guard

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/report"
)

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

func allowedText(refusal state.Refusal) string {
	if refusal.Made {
		return "Allowed " + subjectText(refusal) + ". It may stay as it is."
	}
	return "Allowed " + subjectText(refusal) + " once. The agent can now repeat the same call."
}

// allowFromHost serves the person's slash command. It reaches only this session's refusal, so an
// agent cannot allow its own by starting another session.
func (r *request) allowFromHost(ctx context.Context) hook.Verdict {
	w := r.project()
	if w.answeredAlready(ctx, r.event.Turn, nil) {
		return hook.Verdict{}
	}
	w.markAnswered(ctx, r.event.Turn, nil, true)
	w.commit()
	desk, err := openDesk(w.repo, r.event.Dir, r.event.Session)
	var text string
	if err == nil {
		text, err = desk.Allow(ctx, r.event.File)
	}
	if err != nil {
		return hook.Verdict{Decision: hook.Deny, Reason: "Guardian: " + err.Error()}
	}
	return hook.Verdict{Reason: "The user answered Guardian's refusal. " + text, Notice: "Guardian: " + text}
}
