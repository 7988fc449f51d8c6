package mutate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/mutant"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// trial is a mutant and what is known of it so far. One goroutine at a time works on it.
type trial struct {
	*mutant.Mutant
	pkg  *pkg
	file *sourceFile
	slot instrument.Slot
	// witnesses holds the packages whose changed tests reach the mutant, before or after.
	witnesses []*pkg

	today, old standing
	// untried counts the importing packages whose tests did not fit the budget.
	untried int
	// lost is set once it is confirmed that only the old tests catch the mutant.
	lost bool
}

// sourceFile is a file that has mutants.
type sourceFile struct {
	source []byte
	loops  []mutant.Loop
}

// standing sums up the verdicts of several packages' tests.
type standing struct {
	suite.Verdict
	// killer holds the tests that caught the mutant, and asked all that had a try.
	killer *tests
	asked  []*tests
}

// tier orders trials by how much they say about the change.
func (t *trial) tier() int {
	if t.Changed {
		return 0
	}
	return t.pkg.distance
}

// open reports whether more tests could change the verdict.
func (s *standing) open() bool { return s.Status == "" || s.Status.Survived() }

func (s *standing) add(by *tests, home *pkg, verdict suite.Verdict) {
	if !slices.Contains(s.asked, by) {
		s.asked = append(s.asked, by)
	}
	if !verdict.Status.Survived() {
		s.Verdict, s.killer = verdict, by
		return
	}
	if s.Status != report.Lived {
		s.Status = verdict.Status
	}
	s.Differs = s.Differs || verdict.Differs
	for _, test := range verdict.CoveredBy {
		s.CoveredBy = append(s.CoveredBy, by.qualify(home, test))
	}
}

// qualify puts its package before the name of a test that is not in the mutant's own.
func (t *tests) qualify(home *pkg, test string) string {
	if t == nil || t.pkg == home || test == "" {
		return test
	}
	return cmp.Or(t.listed.Name, t.pkg.dir) + "." + test
}

// ask tries the mutant on more tests, if it is still open and they have not had their try.
func (t *trial) ask(ctx context.Context, s *standing, by *tests) error {
	if !s.open() || slices.Contains(s.asked, by) {
		return nil
	}
	verdict, err := by.judge(ctx, t)
	if err == nil {
		s.add(by, t.pkg, verdict)
	}
	return err
}

// askNearest tries the mutant on its own package's tests, and on the changed tests that reach it, new and old.
func (t *trial) askNearest(ctx context.Context) error {
	nearest := t.witnesses
	if t.pkg.today.started {
		nearest = slices.Concat([]*pkg{t.pkg}, nearest)
	}
	for _, p := range nearest {
		if err := t.ask(ctx, &t.today, p.today); err != nil {
			return err
		}
	}
	for _, p := range t.witnesses {
		if !p.old.canJudge() {
			continue
		}
		if t.today.killer == p.today && p.old.hasUnchanged(t.today.KilledBy) {
			t.old.add(p.old, t.pkg, t.today.Verdict) // The same test would do the same again.
		}
		if err := t.ask(ctx, &t.old, p.old); err != nil {
			return err
		}
	}
	return nil
}

// needsOthers is true of a survivor that would be held against the change.
func (t *trial) needsOthers() bool {
	return t.today.Status.Survived() && (t.Changed || t.old.Status.Caught())
}

// saysNothing is true of a mutant in another package that changed tests miss both before and after. Its
// own package's tests were not asked, so it cannot be called a survivor.
func (t *trial) saysNothing() bool {
	return t.today.Status.Survived() && !t.Changed && !slices.Contains(t.today.asked, t.pkg.today)
}

// confirmLoss repeats both halves of a lost kill with no short cut.
func (t *trial) confirmLoss(ctx context.Context) error {
	for _, by := range t.today.asked {
		if by.pkg != t.pkg && !slices.Contains(t.witnesses, by.pkg) {
			continue
		}
		verdict, err := by.judgeWhole(ctx, t)
		if err != nil {
			return err
		}
		if !verdict.Status.Survived() {
			t.today.add(by, t.pkg, verdict)
			return nil
		}
	}
	if repeats, err := t.oldKillRepeats(ctx); err != nil {
		return err
	} else if !repeats {
		verdict, err := t.old.killer.judgeWhole(ctx, t)
		if err != nil {
			return err
		}
		t.old.Verdict = verdict
	}
	t.lost = t.old.Status.Caught()
	return nil
}

// oldKillRepeats reports whether the old test that failed on the mutant fails on it again, by itself.
func (t *trial) oldKillRepeats(ctx context.Context) (bool, error) {
	if t.old.Status == report.Timeout || t.old.KilledBy == "" {
		return false, nil
	}
	verdict, err := t.old.killer.judgeBy(ctx, t, t.old.KilledBy)
	return verdict.Status == report.Killed, err
}

// restsOnFlakyTest is true of a kill by a test that was found out later.
func (t *trial) restsOnFlakyTest() bool {
	return t.today.killer.isFlaky(t.today.KilledBy) || t.old.killer.isFlaky(t.old.KilledBy)
}

func (t *trial) forget() { t.today, t.old, t.untried, t.lost = standing{}, standing{}, 0, false }

func (t *trial) report(stopped error) report.Mutant {
	m := report.Mutant{
		ID: t.ID, File: t.File, Line: t.Line, Column: t.Column, Function: t.Function, Operator: t.Operator,
		Original: t.Original, Replacement: t.Replacement, Description: t.Description, Changed: t.Changed,
		Status: t.today.Status, KilledBy: t.today.killer.qualify(t.pkg, t.today.KilledBy), Reason: t.today.Reason,
		BaseStatus: t.old.Status, BaseKilledBy: t.old.killer.qualify(t.pkg, t.old.KilledBy),
	}
	switch {
	case t.Ignored != "":
		m.Status, m.Reason = report.Ignored, t.Ignored
	case m.Status == "" && stopped != nil:
		m.Status, m.Reason, m.BaseStatus, m.BaseKilledBy = report.NotRun, "the run stopped early", "", ""
	case m.Status == "":
		m.Status, m.Reason = report.NotRun, "it did not fit the budget"
	case m.Status.Survived():
		m.CoveredBy, m.Hint = t.today.CoveredBy, t.hint()
	}
	return m
}

func (t *trial) hint() string {
	hint := t.MissingCheck
	if t.today.Status == report.Uncovered {
		hint = "no test runs this code"
	} else if !t.today.Differs {
		hint = cmp.Or(t.MissingInput, hint)
	}
	if t.untried > 0 {
		hint += fmt.Sprintf(" (the tests of %s did not fit the budget)", words.Count(t.untried, "other package"))
	}
	return hint
}
