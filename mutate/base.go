package mutate

import (
	"context"
	"slices"

	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/mutate/internal/suite"
)

// atBase returns the edits that put files back as they were at the base.
func (s *session) atBase(files []string) (map[string][]byte, error) {
	edits := map[string][]byte{}
	for _, file := range files {
		content, err := read(s.Before, nil, file)
		if err != nil {
			return nil, err
		}
		edits[file] = content
	}
	return edits, nil
}

// baseTests builds the package's tests as they were, on the code as it was. It is nil if they do not build.
func (p *pkg) baseTests(ctx context.Context) (*sandbox.Binary, error) {
	binary, err := p.base.original.Get(func() (_ *sandbox.Binary, err error) {
		if p.base.edits, err = p.atBase(p.Changed); err != nil {
			return nil, err
		}
		return p.base.buildWith(ctx, nil)
	})
	if isBuildFailure(err) || err == nil && binary.Path == "" {
		return nil, nil
	}
	return binary, err
}

// runAtBase runs one test of the base, by itself or among all others.
func (p *pkg) runAtBase(ctx context.Context, test string, amongOthers bool) (suite.Result, error) {
	binary, err := p.baseTests(ctx)
	if err != nil || binary == nil {
		return suite.Absent, err
	}
	run := func(only string) (suite.Results, error) {
		return suite.RunOnce(ctx, p.memory.watch(p.runner, p.tool), *binary, only)
	}
	if !amongOthers {
		results, err := run(test)
		return results.Of(test), err
	}
	results, err := p.baseResults.Get(func() (suite.Results, error) { return run("") })
	return results.Of(test), err
}

// onlyTestsChanged is true where the base has today's code.
func (p *pkg) onlyTestsChanged() bool {
	return !slices.ContainsFunc(p.Changed, func(file string) bool { return !slices.Contains(p.changedTests, file) })
}
