package mutate

import (
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/mutate/internal/suite"
)

// findRepinned names the failing old tests that have nothing left to compare. Today's version is the same
// code, runs all that they ran, and has no more new values than they have failing checks. So those values are
// the expected ones, and each other check is as it was.
func (p *pkg) findRepinned(ctx context.Context) (repinned []string, err error) {
	old := p.old
	if !p.today.canJudge() || len(p.Edits) > 0 {
		return nil, nil
	}
	failing := map[string][]string{}
	for _, failure := range old.suite.Failing {
		if test, _, _ := strings.Cut(failure.Test, "/"); old.suite.Trusts(failure.Test) && p.today.suite.Trusts(failure.Test) {
			failing[test] = append(failing[test], failure.Test)
		}
	}
	for test, units := range failing {
		values, onlyValues := old.index.ChangedValues(p.today.index, test)
		files := len(old.dataReadBy(test))
		// The subtests of a failing test may pass, and be weaker.
		hasSubtests := slices.ContainsFunc(units, func(unit string) bool { return len(old.subtestsOf(unit)) > 0 })
		if !onlyValues || hasSubtests || values+files == 0 || values+files > old.suite.FailedChecks(test) || p.isDataCompiledIn() {
			continue
		}
		var versions [2]*suite.Suite
		for i, version := range []*tests{old, p.today} {
			if versions[i], err = version.suite.Narrow(ctx, units); err != nil {
				return nil, err
			}
		}
		// A file may hold many cases, of which the failing one is not the only one to have changed.
		if len(versions[1].Tests()) <= len(versions[0].Tests()) && versions[0].IsWithin(versions[1], files > 0) {
			repinned = append(repinned, units...)
		}
	}
	return repinned, nil
}
