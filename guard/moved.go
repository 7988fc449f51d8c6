package guard

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/report"
)

const (
	// maxNewHomes bounds the files that are parsed on the way to a refusal.
	maxNewHomes = 8
	// minLikeness is the share of a lost check's words that a file must have to be worth parsing.
	minLikeness = 0.5
)

// possibleNewHomes lists the other test files to which lost checks may have moved, likeliest first:
// those of the same language that are nearby, or not committed yet.
func (w *workspace) possibleNewHomes(ctx context.Context, drafts []*draft, errors []report.Finding) []string {
	var files []string
	for _, written := range w.recalled().Written {
		files = append(files, written.Path)
	}
	// A check that is loosened in place has not moved, even if an old file happens to repeat it.
	if len(only(errors, isRemoval)) == len(errors) {
		for _, d := range drafts {
			files = append(files, w.neighbours(d.path)...)
		}
		files = append(files, w.uncommitted(ctx)...)
	}
	slices.Sort(files)

	wanted, likeness := wordsOf(errors), map[string]float64{}
	for _, file := range slices.Compact(files) {
		isKin := func(d *draft) bool { return language.Family(d.path) == language.Family(file) }
		if !slices.ContainsFunc(drafts, isKin) || slices.Contains(pathsOf(drafts), file) || !(target{w, file}).runsTests() {
			continue
		}
		content, _ := worktree.ReadFile(w.abs(file)) // What cannot be read holds nothing.
		found := only(wanted, func(word string) bool { return bytes.Contains(content, []byte(word)) })
		if share := float64(len(found)) / float64(len(wanted)); share >= minLikeness {
			likeness[file] = share
		}
	}
	homes := slices.SortedFunc(maps.Keys(likeness), func(a, b string) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b))
	})
	return homes[:min(len(homes), maxNewHomes)]
}

// runsTests leaves out helpers and other files in which a runner would never find a moved test.
func (t target) runsTests() bool {
	return t.role() == testFile || t.role() == holdsChecks && language.Of(t.path) == language.Rust
}

func (w *workspace) uncommitted(ctx context.Context) []string {
	if !w.inGit() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	status, _ := worktree.Look(ctx, w.repo) // A git that fails excuses nothing.
	return status.Dirty
}

// neighbours lists the files of the same folder, and of those a level up and down. Further apart,
// and in another Go package, the same words are likely to test other code.
func (w *workspace) neighbours(file string) []string {
	dir := path.Dir(file)
	files, folders := w.entries(dir)
	if language.Of(file) == language.Go {
		return files
	}
	for _, folder := range append(folders, path.Dir(dir)) {
		more, _ := w.entries(folder)
		files = append(files, more...)
	}
	return files
}

func (w *workspace) entries(dir string) (files, folders []string) {
	entries, _ := os.ReadDir(w.abs(dir)) // What cannot be read holds nothing.
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, path.Join(dir, entry.Name()))
		} else {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	return files, folders
}

// wordsOf lists the names and values of the checks that the findings say were lost.
func wordsOf(findings []report.Finding) []string {
	var all []string
	for _, f := range findings[:min(len(findings), maxQuoted)] {
		all = append(all, strings.FieldsFunc(f.Before, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
