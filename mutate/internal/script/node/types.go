package node

import (
	"context"
	"strings"

	"github.com/guardian/guardian/mutate/internal/backend"
)

// ts-jest builds a program of the whole project and its libraries' types, which takes many times as long as the tests.
// It is told to take each file by itself, unless the project turns out to need more, as for a declared const enum.

// askWithLeastTypes tries a file that fails unmutated once more, with the whole program.
func (t *task) askWithLeastTypes(ctx context.Context, o orders) (*fileRun, error) {
	file, left := o.name, t.left
	o.WholeProgram = t.needsTypes.Load()
	run, err := t.ask(ctx, o)
	if err != nil || !run.WithoutTypes || o.Active != 0 || o.Count > 1 {
		return run, err
	}
	if run.End != backend.Failed {
		if run.End == backend.Passed && o.Only == nil {
			t.typesTried.Store(file, true)
		}
		return run, nil
	}
	// An old test is apt to fail a check.
	_, isTried := t.typesTried.Load(file)
	if isTried || t.job.Edits[file] != nil && strings.Contains(run.Output, "expect(") {
		return run, nil
	}
	t.left, o.WholeProgram = left+startLimit, true
	typed, err := t.ask(ctx, o)
	if t.left = min(t.left, left); err != nil {
		return nil, err
	}
	if typed.Finished && (len(typed.Failed) < len(run.Failed) || len(typed.Tests) > len(run.Tests)) {
		t.needsTypes.Store(true)
	} else if o.Only == nil {
		t.typesTried.Store(file, true)
	}
	return typed, nil
}
