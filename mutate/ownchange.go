package mutate

import (
	"context"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/report"
)

// undoesOwnChange is true of the runs in which a change with no mutant is tried as one.
func (s *session) undoesOwnChange() bool {
	return s.Before != nil && !s.All && !s.OnlyCompare && s.Only.IsEmpty() && len(s.Edits) == 0 && !slices.Contains(s.SkipOperators, catalog.OpUndo)
}

// editedWithoutLines holds the files whose declarations a change edits, if it writes no line at all.
func (s *session) editedWithoutLines() (map[string]bool, error) {
	if len(s.Lines) > 0 || !s.undoesOwnChange() {
		return nil, nil
	}
	change, err := s.ownChange()
	files := map[string]bool{}
	for _, edit := range change.Edits {
		files[edit.File] = true
	}
	return files, err
}

// ownUndoings undoes, a package at a time, a change that has no mutant.
func (r *run) ownUndoings() (trials []*trial, err error) {
	if !r.undoesOwnChange() || !r.Shard.holds(0) || slices.ContainsFunc(r.trials, func(t *trial) bool { return t.Changed }) {
		return nil, nil
	}
	change, err := r.ownChange()
	if err != nil {
		return nil, err
	}
	for _, p := range r.sorted(anyPackage) {
		if edits := slices.DeleteFunc(slices.Clone(change.Edits), func(edit decls.Edit) bool { return !slices.Contains(p.changedCode, edit.File) }); len(edits) > 0 {
			trials = append(trials, p.undoing(change, edits))
		}
	}
	return trials, nil
}

// tryOwnChange returns those of the undoings that ran.
func (r *run) tryOwnChange(ctx context.Context, trials []*trial) ([]*trial, error) {
	// A change that an old test fails on has been undone and reported already.
	if len(r.sorted(func(p *pkg) bool { return len(p.comparison.failures) > 0 })) > 0 {
		return nil, nil
	}
	err := each(ctx, r, trials, func(t *trial, ctx context.Context) error {
		err := t.askToday(ctx)
		if t.judged = err == nil && t.untried == 0; t.judged && t.today.Status.Survived() {
			r.note(report.Finding{
				Rule: catalog.ChangeNotTested, Severity: report.Suggestion, File: t.File, Line: t.Line, Mutant: t.ID,
				Message: "no test notices when " + t.undoneChange() + " is undone",
				Fix:     "Unless a change is a refactor, add a test that fails without it.",
			})
		}
		return err
	})
	return slices.DeleteFunc(trials, func(t *trial) bool { return !t.judged }), err
}
