package worktree

import (
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// maxMoves is more steps of HEAD than one command takes, a long rebase included.
const maxMoves = "500"

// GitChanges is what git brought into a work tree between two moments, as opposed to what was written there.
type GitChanges struct {
	CheckedOut map[string]string
	// Merged holds the paths that git merged into the work tree or took out of it, for a stash or an
	// unfinished merge. No commit says what they should hold.
	Merged map[string]bool
}

// ChangedByGit compares two statuses, of which it needs Commit and Pending.
func ChangedByGit(ctx context.Context, repo git.Repo, before, after Status) (GitChanges, error) {
	checkedOut, err := CheckedOut(ctx, repo, before.Commit, after.Commit)
	changes := GitChanges{CheckedOut: checkedOut, Merged: map[string]bool{}}
	for _, commit := range slices.Concat(before.Pending, after.Pending) {
		if slices.Contains(before.Pending, commit) != slices.Contains(after.Pending, commit) {
			for _, path := range touchedBy(ctx, repo, commit) {
				changes.Merged[path] = true
			}
		}
	}
	return changes, err
}

// CheckedOut gives the paths that a checkout, pull, merge, rebase or reset changed between two values
// of HEAD, each with the commit that it was last taken from.
func CheckedOut(ctx context.Context, repo git.Repo, from, to string) (map[string]string, error) {
	sources := map[string]string{}
	for _, m := range slices.DeleteFunc(moves(ctx, repo, from, to), move.isOwnWork) {
		paths, err := Between(ctx, repo, m.from, m.to)
		if err != nil {
			return sources, err
		}
		for _, path := range paths {
			sources[path] = m.to
		}
	}
	return sources, nil
}

// NewMessageLines returns the lines of the messages of the commits that were made between two
// values of HEAD. A line that an amended commit had before is not new.
func NewMessageLines(ctx context.Context, repo git.Repo, from, to string) []string {
	message := func(commit string) []string {
		out, _ := run(ctx, repo, "log", "-1", "--no-show-signature", "--format=%B", commit, "--") // CI reads what a failing git hides here.
		return strings.Split(string(out), "\n")
	}
	var lines []string
	for _, m := range moves(ctx, repo, from, to) {
		if !m.isOwnWork() {
			continue
		}
		var kept []string
		if m.amends {
			kept = message(m.from)
		}
		lines = append(lines, slices.DeleteFunc(message(m.to), func(line string) bool { return slices.Contains(kept, line) })...)
	}
	return lines
}

// move is one step of HEAD, with the reflog's word for it.
type move struct {
	from, to, action string
	amends           bool
}

// isOwnWork reports a step that made a new change, and did not follow an existing one.
func (m move) isOwnWork() bool {
	return m.action == "commit" || m.action == "revert" || m.action == "am"
}

// moves returns the steps between two commits, oldest first. Where the reflog does not tell them,
// there is one, and nobody is blamed for it.
func moves(ctx context.Context, repo git.Repo, from, to string) []move {
	if from == to {
		return nil
	}
	out, _ := run(ctx, repo, "log", "--walk-reflogs", "--no-show-signature", "-z", "--max-count="+maxMoves, "--format=%H %gs", "HEAD", "--")
	var steps []move
	for _, record := range git.Fields(out) {
		commit, subject, _ := strings.Cut(record, " ")
		if len(steps) > 0 {
			steps[0].from = commit
		}
		if commit == from {
			return steps
		}
		action, _, _ := strings.Cut(subject, " ")
		steps = slices.Insert(steps, 0, move{to: commit, action: strings.TrimSuffix(action, ":"), amends: strings.HasPrefix(subject, "commit (amend)")})
	}
	if from == "" && len(steps) > 0 {
		return steps
	}
	return []move{{from: from, to: to}}
}

// touchedBy lists what a pending commit holds that HEAD's history does not. The third parent of a
// stash has its untracked files.
func touchedBy(ctx context.Context, repo git.Repo, commit string) []string {
	// Either may fail for want of a merge base or a third parent, and then adds nothing.
	changed, _ := run(ctx, repo, "diff", "--name-only", "-z", "--no-renames", "--no-relative", "HEAD..."+commit, "--")
	untracked, _ := Between(ctx, repo, "", commit+"^3")
	return append(git.Fields(changed), untracked...)
}
