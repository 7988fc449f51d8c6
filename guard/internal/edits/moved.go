package edits

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

const (
	// maxDestinations bounds the files that are parsed on the way to a refusal.
	maxDestinations = 8
	// minLikeness is the share of a lost check's words that a file must have to be worth parsing.
	minLikeness = 0.5
)

// movedElsewhere reports whether other test files of the same language now make the lost checks.
func (c comparer) movedElsewhere(ctx context.Context, changes []*workspace.Change, lost []report.Finding) bool {
	w, wanted, likeness := c.Workspace, wordsOf(lost), map[string]float64{}
	for _, file := range candidates(ctx, w, changes, lost) {
		sameLanguage := func(c *workspace.Change) bool { return language.Family(c.Path) == language.Family(file) }
		if !slices.ContainsFunc(changes, sameLanguage) || slices.Contains(workspace.Paths(changes), file) || !runsTests(w.File(file)) {
			continue
		}
		content, _ := worktree.ReadFile(w.File(file).Abs()) // What cannot be read holds nothing.
		found := lists.Filter(wanted, func(word string) bool { return bytes.Contains(content, []byte(word)) })
		if share := float64(len(found)) / float64(len(wanted)); share >= minLikeness {
			likeness[file] = share
		}
	}
	likeliest := slices.SortedFunc(maps.Keys(likeness), func(a, b string) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b))
	})
	before, after := versions(changes)
	return len(likeliest) > 0 && !finding.HasError(c.compare(before, after, likeliest[:min(len(likeliest), maxDestinations)]...))
}

// candidates lists the files to which checks may have moved: those nearby, or not committed yet.
func candidates(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change, lost []report.Finding) (files []string) {
	for _, written := range w.ReadSession().Written {
		files = append(files, written.Path)
	}
	// A check that is loosened in place has not moved, even if an old file happens to repeat it.
	if len(lists.Filter(lost, finding.IsRemoval)) == len(lost) {
		for _, c := range changes {
			files = append(files, neighbours(c.File)...)
		}
		if w.InGit() {
			status, _ := w.Status(ctx) // A git that fails excuses nothing.
			files = append(files, status.Dirty...)
		}
	}
	return lists.Union(files)
}

// runsTests leaves out helpers and other files in which a runner would never find a moved test.
func runsTests(f workspace.File) bool {
	return f.Role() == workspace.Test || f.Role() == workspace.HoldsChecks && language.Of(f.Path) == language.Rust
}

// neighbours lists the files of the same folder, and of those a level up and down. Further apart,
// and in another Go package, the same words are likely to test other code.
func neighbours(f workspace.File) (files []string) {
	add := func(dir string) (folders []string) {
		entries, _ := os.ReadDir(f.Workspace.File(dir).Abs()) // What cannot be read holds nothing.
		for _, entry := range entries {
			if entry.IsDir() {
				folders = append(folders, path.Join(dir, entry.Name()))
			} else {
				files = append(files, path.Join(dir, entry.Name()))
			}
		}
		return folders
	}
	if below := add(path.Dir(f.Path)); language.Of(f.Path) != language.Go {
		for _, folder := range append(below, path.Dir(path.Dir(f.Path))) {
			add(folder)
		}
	}
	return files
}

// wordsOf lists the names and values of the checks that the findings say were lost.
func wordsOf(findings []report.Finding) (all []string) {
	for _, f := range findings[:min(len(findings), finding.MaxQuoted)] {
		all = slices.AppendSeq(all, words.Runs(f.Before))
	}
	return lists.Union(all)
}
