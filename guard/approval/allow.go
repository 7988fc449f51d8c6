package approval

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// Answer is the person's `allow`, with its flags.
type Answer struct {
	// File, if it is not empty, must be one that a refusal is about.
	File      string
	Task, All bool
}

// Give carries the answer out, and says so.
func (q Queue) Give(ctx context.Context, answer Answer) (string, error) {
	switch {
	case answer.All:
		return q.allowAll(ctx, answer)
	case answer.Task:
		return q.allowTask(ctx, answer.File)
	}
	return q.allow(ctx, answer.File)
}

// allow lets the latest refused call through once, and says so. A file that is not empty must be
// one of those that the refusal is about.
func (q Queue) allow(ctx context.Context, file string) (text string, err error) {
	err = q.answer(ctx, func(tx *state.Tx, place state.Place) error {
		allowed := *tx.Refusal
		tx.Refusal = nil
		named, err := q.match(file, allowed, place)
		if err != nil {
			return err
		}
		if named != "" && allowed.Made {
			allowed, tx.Refusal = splitOff(allowed, named)
		}
		text = "Allowed " + subjectText(allowed) + ". It may stay as it is."
		if !allowed.Made {
			text = "Allowed " + subjectText(allowed) + " once. The agent can now repeat the same call."
		}
		text += stillWaiting(tx)
		return allowOnce(tx, allowed)
	})
	return text, err
}

// allowOnce also remembers the contents that a refusal was about, so that nothing raises them again.
func allowOnce(tx *state.Tx, refusal state.Refusal) error {
	if !refusal.Made {
		refusal.Time = time.Now().UTC()
		tx.TakeAllowance(refusal.Digest)
		tx.Allowances = append(tx.Allowances, refusal)
	}
	logAnswer(tx, state.Allowed, refusal)
	for _, file := range refusal.Files {
		content, err := tx.Content(file.After)
		if err != nil {
			return fmt.Errorf("read the refused change of %s: %w; have the agent try it again", file.Path, err)
		}
		tx.ApproveChange(file.Path, content, finding.ForCI(file.Path, refusal.Findings))
		if session := tx.FindSession(refusal.Session); session != nil && refusal.Made {
			session.ForgetDamage(file.Path)
			session.ForgetProvisional(file.Path)
		}
	}
	return nil
}

// splitOff separates what the audit found in one file from the rest, if there is any.
func splitOff(whole state.Refusal, path string) (part state.Refusal, rest *state.Refusal) {
	pick := func(same bool) state.Refusal {
		r := whole
		r.Files = lists.Filter(r.Files, func(file state.FileChange) bool { return file.Path == path == same })
		r.Findings = lists.Filter(r.Findings, func(f report.Finding) bool { return slices.Contains(f.Causes(), path) == same })
		return r
	}
	part, others := pick(true), pick(false)
	if len(part.Findings) == 0 || len(others.Findings) == 0 {
		return whole, nil
	}
	return part, &others
}

// match takes a file as a refusal prints it, as the shell completes it, or by the end of its path.
func (q Queue) match(file string, refusal state.Refusal, place state.Place) (string, error) {
	if file == "" {
		return "", nil
	}
	paths, typed := refusal.Paths(), path.Clean(filepath.ToSlash(file))
	fromHere, _ := git.Repo(place).Rel(workspace.Absolute(q.dir, file))
	namesAnother := workspace.Exists(workspace.Absolute(q.dir, file))
	at := slices.IndexFunc(paths, func(p string) bool {
		return p == typed || p == fromHere || !namesAnother && strings.HasSuffix(p, "/"+typed)
	})
	if at < 0 {
		return "", fmt.Errorf("nothing was allowed: the latest refusal is of %s, not of %s; `guardian status` shows it", subjectText(refusal), file)
	}
	return paths[at], nil
}
