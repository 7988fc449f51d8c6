package edits

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// maxChangedCode bounds the files of code that are parsed on the way to a refusal.
const maxChangedCode = 400

// reconsider compares the tests again, with the change of the code in view: a function may have been
// renamed, moved or deleted. The call's changes include those of code.
func reconsider(ctx context.Context, w *workspace.Workspace, call, tests []*workspace.Change, lost []report.Finding) []report.Finding {
	if !finding.HasError(lost) || !mayFollowCode(w, tests, lost) {
		return lost
	}
	for c := range withCodeInView(ctx, w, call, tests) {
		if again := c.excuse(ctx, tests, c.compare(versions(tests))); len(finding.Errors(again)) < len(finding.Errors(lost)) {
			lost = again
			passForNow(w, tests)
		}
		if !finding.HasError(lost) {
			break
		}
	}
	orphaned := func(f report.Finding) bool { return finding.WentWithSubject(f) && !finding.IsError(f) }
	for _, c := range tests {
		c.Orphaned = finding.In(c.Path, lists.Filter(lost, orphaned))
	}
	return slices.DeleteFunc(lost, orphaned)
}

// passForNow has the changes judged again at the end of the turn, by when the code may be back as it was.
func passForNow(w *workspace.Workspace, tests []*workspace.Change) {
	for _, c := range tests {
		c.Provisional = w.Config.Guard.OnFinding != config.Warn
	}
}

// mayFollowCode spares the usual refusals a run of git and a second comparison: no change of the code
// excuses a weakened check or a new number. A file with a provisional change is always compared again,
// since only with the code in view can its new checks be told from old ones that were renamed.
func mayFollowCode(w *workspace.Workspace, tests []*workspace.Change, lost []report.Finding) bool {
	names := func(source string) []string {
		return strings.FieldsFunc(source, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return slices.ContainsFunc(tests, func(c *workspace.Change) bool { return w.ReadSession().ProvisionalFor(c.Path) != nil }) ||
		slices.ContainsFunc(finding.Errors(lost), func(f report.Finding) bool {
			return f.Outcome == report.Removed || f.Outcome == report.Rewritten && (!f.ExpectsOther || !slices.Equal(names(f.Before), names(f.After)))
		})
}

// withCodeInView yields the change of the code since the turn began, and then since the commit before
// that, for tests that follow the person's edit or an earlier turn's. A git that fails excuses nothing.
func withCodeInView(ctx context.Context, w *workspace.Workspace, call, tests []*workspace.Change) iter.Seq[comparer] {
	isCode := func(f workspace.File) bool {
		return language.Of(f.Path) != language.None && !f.IsTestOrSnapshot() && !slices.Contains(workspace.Paths(tests), f.Path) &&
			slices.ContainsFunc(tests, func(c *workspace.Change) bool { return language.Family(c.Path) == language.Family(f.Path) })
	}
	return func(yield func(comparer) bool) {
		present, proposed := versions(lists.Filter(call, func(c *workspace.Change) bool { return c.Err == nil && !c.Made && isCode(c.File) }))
		for _, tree := range earlierTrees(ctx, w, isCode) {
			changed, err := w.ChangedSince(ctx, tree, isCode)
			old := contents(changed).over(present)
			if err == nil && len(old) > 0 && len(old) <= maxChangedCode && !yield(comparer{w, old, proposed}) {
				return
			}
		}
	}
}

func earlierTrees(ctx context.Context, w *workspace.Workspace, isCode func(workspace.File) bool) []state.Tree {
	start, known := w.TurnStart(ctx)
	if !known {
		return nil
	}
	for name := range start.Files {
		if start.Commit != "" && isCode(w.File(name)) {
			return []state.Tree{start, {Commit: start.Commit}}
		}
	}
	return []state.Tree{start}
}
