package harden

import (
	"path"
	"slices"

	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/reach"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

// followHelpers makes each rewrite in a Go library for tests a rewrite of the old tests that use what was edited
// there, which running can settle. It returns the changed files of those libraries.
func (r *run) followHelpers(findings []report.Finding) (helpers []string, err error) {
	byFolder := map[string][]int{}
	for i, f := range findings {
		if f.Check == report.CheckStatic && f.Severity == report.Error && f.Outcome == report.Rewritten && isGoCode(f.File) {
			byFolder[path.Dir(f.File)] = append(byFolder[path.Dir(f.File)], i)
		}
	}
	if len(byFolder) == 0 {
		return nil, nil
	}
	base, err := reach.NewIndex(r.change.Before, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	for dir, rewrites := range byFolder {
		files := slices.DeleteFunc(slices.Clone(r.change.Paths), func(file string) bool { return path.Dir(file) != dir || !isGoCode(file) })
		var edited []*reach.Decl
		for _, file := range files {
			today, err := change.Content(r.change.After, file)
			if err != nil {
				return nil, err
			}
			edited = append(edited, base.DeclsNotIn(file, today)...)
		}
		for _, test := range base.TestsUsing(dir, edited) {
			for _, i := range rewrites {
				findings[i].Affects = union(findings[i].Affects, []report.Test{{File: test.File, Name: test.Name}})
			}
			helpers = union(helpers, files)
		}
	}
	slices.Sort(helpers)
	return helpers, nil
}

func isGoCode(file string) bool { return path.Ext(file) == ".go" && mutate.IsCode(file) }
