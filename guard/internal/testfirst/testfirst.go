// Package testfirst limits the edits of code that has no test.
package testfirst

import (
	"context"
	"fmt"
	"os"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// Untested picks the edits of existing code that no test matches, in projects with tdd.enabled.
func Untested(ctx context.Context, changes []*workspace.Change) []*workspace.Change {
	return lists.Filter(changes, func(c *workspace.Change) bool {
		w := c.Workspace
		if !w.Config.TDD.Enabled || c.Before == nil || c.After == nil || c.IsTestOrSnapshot() ||
			!isImplementation(c.Path, c.Before) || holdsTests(c.Path, c.After) {
			return false
		}
		files, err := worktree.Files(ctx, w.Repo)
		if err != nil {
			w.NotifyOnce(ctx, "Guardian cannot apply the test-first limit: %v.", err)
		}
		return err == nil && !hasTest(os.DirFS(w.Repo.Root), c.Path, c.Before, lists.Filter(files, w.IsTest))
	})
}

// Judge warns of each untested edit, and refuses it once its file has reached tdd.max_edits.
func Judge(untested []*workspace.Change) (findings []report.Finding) {
	for _, c := range untested {
		limit := c.Workspace.Config.TDD.MaxEdits
		edit := 1 + len(lists.Filter(c.Workspace.ReadSession().Untested, func(path string) bool { return path == c.Path }))
		f := finding.New(finding.RuleTestFirst, c.Path, fmt.Sprintf("no test matches this file, and this is edit %d of it in this session", edit),
			fmt.Sprintf("This project works test first. Write a test for this code, such as %s; without one, edits are refused from number %d on.",
				suggest(c.Path), limit))
		if edit < limit {
			f.Severity = report.Warning
		}
		findings = append(findings, f)
	}
	return findings
}

// Count adds edits that went ahead to the session's tally.
func Count(ctx context.Context, untested []*workspace.Change) {
	for _, c := range untested {
		session := c.Workspace.Session(ctx)
		session.Untested = append(session.Untested, c.Path)
	}
}
