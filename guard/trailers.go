package guard

import (
	"context"
	"strings"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git/trailer"
	"github.com/guardian/guardian/report"
)

// unapprovedTrailers lets a trailer among a message's lines stand only for a file that is as the person allowed it.
func (w *workspace) unapprovedTrailers(lines []string) []report.Finding {
	var findings []report.Finding
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		if strings.TrimSpace(value) == "" || !strings.EqualFold(strings.TrimSpace(key), trailer.Key) {
			continue
		}
		var approved []string
		for _, approval := range w.view().Approvals {
			approved = append(approved, approval.Path)
		}
		file, _ := trailer.Split(value, approved)
		t := target{w, file}
		if content, err := t.onDisk(); err != nil || !t.allowed(content) {
			findings = append(findings, objection(ruleSelfProtection, file,
				"a "+trailer.Key+" trailer claims an approval that the user has not given",
				"Leave the trailer out. Only the user approves a change to a test."))
		}
	}
	return findings
}

// auditCommits finds the trailers that reading the command could not, and returns what the agent must be told.
func (w *workspace) auditCommits(ctx context.Context, watch state.Watch, head string) string {
	if watch.Allowed {
		return ""
	}
	gitCtx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	findings := w.unapprovedTrailers(worktree.NewMessageLines(gitCtx, w.repo, watch.Before.Commit, head))
	if len(findings) == 0 {
		return ""
	}
	w.caught = true
	w.log(ctx, state.Caught, findings)
	w.notify("Guardian: `%s` committed a %s trailer for %s, which you did not allow. CI will take it for your approval unless it is removed.",
		watch.Command, trailer.Key, quote(findings[0].File))
	return paragraphs("Guardian checked what that command committed, and objects.", signals(findings),
		"Reword the commit without the trailer, with `git commit --amend` if it is the latest. Only the user approves a change to a test.")
}
