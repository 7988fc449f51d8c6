package edits

import (
	"maps"
	"os"
	"slices"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static"
)

// contents holds one version of some files, by path from the root.
type contents map[string][]byte

func versions(changes []*workspace.Change) (before, after contents) {
	before, after = contents{}, contents{}
	for _, c := range changes {
		before[c.Path], after[c.Path] = c.Before, c.After
	}
	return before, after
}

// over lays the files on top of others.
func (c contents) over(others contents) contents {
	all := contents{}
	maps.Copy(all, others)
	maps.Copy(all, c)
	return all
}

// comparer runs the weakening check, with all other files as they are on disk.
type comparer struct {
	*workspace.Workspace
	// oldCode and newCode hold the change of the code under test, if that is in view. What newCode lacks is on disk.
	oldCode, newCode contents
}

// compare takes two versions of some files. A check that one of the files elsewhere makes is not lost.
func (c comparer) compare(before, after contents, elsewhere ...string) []report.Finding {
	if len(before) == 0 {
		return nil
	}
	before, after = before.over(c.oldCode), after.over(c.newCode)
	disk, changed := os.DirFS(c.Repo.Root), slices.Sorted(maps.Keys(before))
	result, err := static.Compare(change.Overlay(disk, before), change.Overlay(disk, after),
		static.Options{Changed: changed, IsTest: c.IsTest, Elsewhere: elsewhere, ExcuseChangedCode: len(c.oldCode) > 0})
	if err != nil {
		return []report.Finding{unjudged(changed[0], err)}
	}
	// `check` takes any change of the code for the reason of a new value or input. An agent has
	// nearly always changed the code, so here that excuses nothing. A removal must be looked at again
	// at the end of the turn.
	for i, f := range result.Findings {
		if f.Outcome != "" && (!finding.WentWithSubject(f) || isRewritten(f.Affects, result.Findings) || !c.Request.SawSessionStart()) {
			result.Findings[i].Severity = report.Error
		}
	}
	return c.Config.Apply(result.Findings)
}

// isRewritten reports whether one of the tests goes on by another route, so that its subject is not gone.
func isRewritten(tests []report.Test, findings []report.Finding) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Outcome == report.Rewritten && slices.ContainsFunc(f.Affects, func(test report.Test) bool { return slices.Contains(tests, test) })
	})
}

// without returns the findings that known lacks. One that quotes no source could be about any
// change, so it never counts as known.
func without(findings, known []report.Finding) []report.Finding {
	type key struct {
		rule, file, before, after string
		expectsOther              bool
	}
	count := map[key]int{}
	for _, f := range known {
		if f.Before != "" || f.After != "" {
			count[key{f.Rule, f.File, f.Before, f.After, f.ExpectsOther}]++
		}
	}
	return lists.Filter(findings, func(f report.Finding) bool {
		k := key{f.Rule, f.File, f.Before, f.After, f.ExpectsOther}
		count[k]--
		return count[k] < 0
	})
}
