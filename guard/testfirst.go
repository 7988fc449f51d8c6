package guard

import (
	"context"
	"fmt"
	"os"

	"github.com/guardian/guardian/guard/internal/testmatch"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/report"
)

// testFirst limits the edits of code that no test matches. It also returns the drafts to count.
func testFirst(ctx context.Context, drafts []*draft) (findings []report.Finding, untested []*draft) {
	for _, d := range only(drafts, func(d *draft) bool { return d.w.cfg.TDD.Enabled && d.isUntested(ctx) }) {
		limit := d.w.cfg.TDD.MaxEdits
		edit := 1 + len(only(d.w.recalled().Untested, func(path string) bool { return path == d.path }))
		f := objection(ruleTestFirst, d.path, fmt.Sprintf("no test matches this file, and this is edit %d of it in this session", edit),
			fmt.Sprintf("This project works test first. Write a test for this code, such as %s; without one, edits are refused from number %d on.",
				testmatch.Suggest(d.path), limit))
		if edit < limit {
			f.Severity = report.Warning
		}
		findings, untested = append(findings, f), append(untested, d)
	}
	return findings, untested
}

func (d *draft) isUntested(ctx context.Context) bool {
	if d.before == nil || d.after == nil || d.isTestOrSnapshot() ||
		!testmatch.IsImplementation(d.path, d.before) || testmatch.HoldsTests(d.path, d.after) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	files, err := worktree.Files(ctx, d.w.repo)
	if err != nil {
		d.w.notifyOnce(ctx, fmt.Sprintf("Guardian cannot apply the test-first limit: %v.", gitFailure(err)))
		return false
	}
	return !testmatch.HasTest(os.DirFS(d.w.repo.Root), d.path, d.before, only(files, d.w.isTest))
}
