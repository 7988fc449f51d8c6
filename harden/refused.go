package harden

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

// ErrNoTestEdit is returned by Refused for a refusal that it has no way to try.
var ErrNoTestEdit = errors.New("the latest refusal is not an edit of a test in Go, Python, JavaScript or TypeScript, so there is nothing to try; `guardian status` shows it")

// CanRun reports whether a file is a test of a language that has mutants.
func CanRun(file string) bool { return mutate.IsTest(file) }

// Refused tries edits (nil content deletes) without making them, and reports what allowing them would cost.
func Refused(ctx context.Context, c *change.Change, edits map[string][]byte, opts Options) (report.Report, error) {
	edits = maps.Clone(edits)
	maps.DeleteFunc(edits, func(path string, _ []byte) bool {
		return !mutate.IsTest(path) && !mutate.IsData(path)
	})
	if len(edits) == 0 {
		return report.Report{}, ErrNoTestEdit
	}
	r := newReport(c, opts)
	r.Base = "the work tree"
	r.Ran, r.Scope.ChangedFiles = []report.Check{report.CheckMutation}, len(edits)

	engine := opts.mutateOptions(c.Repo.Root, r.Time)
	engine.Edits = edits
	err := runMutation(ctx, engine, c.After, &r)
	if err == nil {
		r.Evidence, err = costOf(r, strings.Join(slices.Sorted(maps.Keys(edits)), ", "))
	}
	finish(ctx, &r, err)
	r.Durations.Mutation = r.Durations.Total
	return r, nil
}

// costOf puts the cost in one sentence. It is an error to have compared nothing.
func costOf(r report.Report, files string) (string, error) {
	found := map[string]int{}
	for _, f := range r.Findings {
		found[f.Rule]++
	}
	kills := 0
	for _, m := range r.Mutation.Mutants {
		if m.BaseStatus.Caught() {
			kills++
		}
	}
	subject, lost := "The refused edit of "+files, found[catalog.LostKill]
	notBuilt := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Rule == catalog.NotBuilt })
	var text string
	switch {
	case found[catalog.OldTestFails] > 0:
		return subject + " is not safe: the old test fails on today's code, and this edit would hide that.", nil
	case lost == 1:
		text = fmt.Sprintf("%s loses this 1 of %s.", subject, words.Count(kills, "kill"))
	case lost > 1:
		text = fmt.Sprintf("%s loses these %d of %s.", subject, lost, words.Count(kills, "kill"))
	case found[catalog.OldTestsNotCompared] > 0:
		return "", errors.New("the tests as they stand could not be run beside the refused edit; make them compile, then try again")
	case notBuilt >= 0 && kills == 0:
		return "", fmt.Errorf("%s: %s. %s", r.Findings[notBuilt].File, r.Findings[notBuilt].Message, r.Findings[notBuilt].Fix)
	case kills == 0:
		text = subject + " loses no kill, but the tests as they stand kill no mutant either: this run says nothing for or against it."
	default:
		text = fmt.Sprintf("%s keeps all %s.", subject, words.Count(kills, "kill"))
	}
	return text, nil
}
