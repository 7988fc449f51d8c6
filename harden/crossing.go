package harden

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/crossing"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static"
)

// canSettleWithoutMutants reports whether a finding is a rewrite that a passing old test would settle. With no
// mutants to hold the new check to, reading must show that it wants the same.
func (r *run) canSettleWithoutMutants(ctx context.Context, f report.Finding) bool {
	return isRewrite(f) && f.KeepsExpectation &&
		!slices.ContainsFunc(f.Affects, func(test report.Test) bool { return !crossing.CanRun(ctx, r.change.Repo.Root, test) })
}

// crossWithoutMutants runs the doubted tests of the languages that have no back end. That is left to the first shard.
func (r *run) crossWithoutMutants(ctx context.Context, read []report.Finding) (crossing.Result, error) {
	if r.change.BaseCommit == "" || !r.Running.Only.IsEmpty() || r.Running.Shard.Index > 1 {
		return crossing.Result{}, nil
	}
	root := git.RealPath(r.change.Repo.Root)
	return crossing.Run(ctx, crossing.Options{
		Root: root, Before: r.change.Before, Changed: r.change.Paths, Findings: read,
		Tests: slices.DeleteFunc(crossing.Doubted(read), func(test report.Test) bool { return !r.Running.takesIn(filepath.Join(root, test.File)) }),
		IsTest: func(file string) bool {
			return r.Config.IsTest(file) || static.IsData(r.change.After, file, r.Config.IsTest)
		},
		Deadline: r.report.Time.Add(r.Config.Go.Mutation.Budget), CopiesDir: r.Running.CopiesDir,
	})
}

// takesIn reads Packages as folders, and reports whether an absolute path lies in one, or none was named.
func (o Running) takesIn(file string) bool {
	return len(o.Packages) == 0 || slices.ContainsFunc(o.Packages, func(pattern string) bool {
		dir := filepath.FromSlash(strings.TrimSuffix(pattern, "..."))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(o.Dir, dir)
		}
		return workspace.Within(dir, file)
	})
}
