package guard

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/worktree"
	"github.com/guardian/guardian/report"
)

const maxNewHomes = 20

// possibleNewHomes lists the other test files to which lost checks may have moved: those of the same
// language that are not committed yet, and those nearby that quote a lost check.
func (w *workspace) possibleNewHomes(ctx context.Context, drafts []*draft, errors []report.Finding) []string {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	isCandidate := func(file string) bool {
		role := target{w, file}.role()
		return (role == testFile || role == holdsChecks) && !slices.Contains(pathsOf(drafts), file) && exists(w.abs(file)) &&
			slices.ContainsFunc(drafts, func(d *draft) bool { return language.Family(d.path) == language.Family(file) })
	}
	var homes []string
	if w.inGit() {
		status, _ := worktree.Look(ctx, w.repo) // A git that fails excuses nothing.
		homes = only(status.Dirty, isCandidate)
	}
	files, _ := worktree.Files(ctx, w.repo)
	isNearby := func(file string) bool {
		return slices.ContainsFunc(drafts, func(d *draft) bool { return areNeighbours(d.path, file) })
	}
	quoting := only(files, func(file string) bool { return isNearby(file) && isCandidate(file) && w.quotesAny(file, errors) })
	homes = append(quoting, only(homes, func(file string) bool { return !slices.Contains(quoting, file) })...)
	return homes[:min(len(homes), maxNewHomes)]
}

// areNeighbours reports whether two files share a folder, or one lies a level below the other's.
// Further apart, and in another Go package, the same words are likely to test other code.
func areNeighbours(a, b string) bool {
	dirA, dirB := path.Dir(a), path.Dir(b)
	return dirA == dirB || language.Of(a) != language.Go && (path.Dir(dirA) == dirB || path.Dir(dirB) == dirA)
}

func (w *workspace) quotesAny(file string, findings []report.Finding) bool {
	content, _ := worktree.ReadFile(w.abs(file)) // What cannot be read holds nothing.
	content = bytes.Join(bytes.Fields(content), nil)
	return slices.ContainsFunc(findings, func(f report.Finding) bool {
		line, _, _ := strings.Cut(strings.TrimSpace(f.Before), "\n")
		return line != "" && bytes.Contains(content, []byte(strings.Join(strings.Fields(line), "")))
	})
}
