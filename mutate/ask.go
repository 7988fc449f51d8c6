package mutate

import (
	"context"
	"errors"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// question is one way of trying a mutant on a suite.
type question func(context.Context, suite.Mutant) (suite.Verdict, error)

// ask puts a question about a trial's mutant, which is first built where the switch will not do.
func (t *tests) ask(ctx context.Context, tr *trial, q question) (suite.Verdict, error) {
	if !t.canJudge() {
		return suite.Verdict{Status: report.Uncovered}, nil
	}
	m := t.describe(tr)
	if m.Slot != 0 && t.pkg.Engine != Plain {
		if verdict, err := q(ctx, m); err != nil || verdict.Status.Caught() || !t.suite.NeedsBuild(m.Slot) {
			return verdict, err
		}
	}
	binary, err := t.buildTrial(ctx, tr)
	if failure, ok := errors.AsType[*backend.BuildError](err); ok && (len(failure.Places) > 0 || tr.code != nil) {
		return suite.Verdict{Status: report.Invalid, Reason: append(failure.Places, backend.Place{})[0].Message}, nil
	}
	if err != nil {
		return suite.Verdict{}, err
	}
	m.Binary = binary
	return q(ctx, m)
}

// buildTrial builds the tests with a trial's mutant written into the code, unless that has been done.
func (t *tests) buildTrial(ctx context.Context, tr *trial) (*backend.Binary, error) {
	if tr.binaries[t] != nil {
		return tr.binaries[t], nil
	}
	code, own := tr.code, tr
	if t.isAtBase() {
		code, own = tr.baseCode, t.board.counterparts[tr.Mutant]
	}
	if code == nil {
		code = map[string][]byte{own.File: own.Apply(own.file.source)}
	}
	binary, err := t.buildWith(ctx, code)
	if err != nil {
		return nil, err
	}
	if tr.binaries == nil {
		tr.binaries = map[*tests]*backend.Binary{}
	}
	// What is undone may be data, which tests read from disk.
	if tr.binaries[t] = binary; tr.code != nil {
		binary.Edits = backend.Merged(binary.Edits, code)
	}
	return binary, nil
}

// buildAhead builds today's tests of a trial's own package on its code. If they do not build, that is found again in its turn.
func (t *trial) buildAhead(ctx context.Context) error {
	today := t.pkg.today
	if err := today.readIndex(); err != nil || len(today.files) == 0 {
		return err
	}
	_, err := today.buildTrial(ctx, t)
	return backend.UnlessBuildError(err)
}

func (t *tests) describe(tr *trial) suite.Mutant {
	m := suite.Mutant{Function: tr.Function, SteersLoop: tr.SteersLoop, InHaste: tr.inHaste}
	if t.wiring.has[tr.slot] {
		m.Slot = tr.slot
	}
	last := t.verdicts.last(tr)
	// Tests that changed along with the code are likely to be about it.
	m.LastKiller, m.LastSurvived, m.Likely = last.KilledBy, last.Status.Survived(), t.likely
	return m
}

// judge tries a mutant on these tests, unless an earlier run did on all the same grounds.
func (t *tests) judge(ctx context.Context, tr *trial) (suite.Verdict, error) {
	if verdict, found := t.verdicts.recall(tr); found {
		return verdict, nil
	}
	verdict, err := t.ask(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) { return t.suite.Judge(ctx, m) })
	if err == nil {
		t.verdicts.remember(tr, verdict)
	}
	return verdict, err
}

// judgeAside tries a mutant on some of these tests, while others may be tried on it too. A survivor has not met the rest.
func (t *tests) judgeAside(ctx context.Context, tr *trial, some []string) (suite.Verdict, error) {
	return t.askAside(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) { return t.suite.JudgeBy(ctx, m, some) })
}

// judgeInCompany is judgeAside for tests that pass only after others.
func (t *tests) judgeInCompany(ctx context.Context, tr *trial, some []string) (suite.Verdict, error) {
	return t.askAside(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) {
		return t.suite.JudgeInCompany(ctx, m, some)
	})
}

// askAside is for counting what a test catches. The mutant's own verdict does not rest on it, so a guess at a hang will do.
func (t *tests) askAside(ctx context.Context, tr *trial, q question) (suite.Verdict, error) {
	own := &trial{Mutant: tr.Mutant, pkg: tr.pkg, file: tr.file, slot: tr.slot, code: tr.code, baseCode: tr.baseCode, inHaste: true}
	defer own.removeBinaries()
	return t.ask(ctx, own, q)
}

// findKill tries a mutant on the likely tests. Any test's kill will do, and so one from an earlier run.
func (t *tests) findKill(ctx context.Context, tr *trial, likely []string) (suite.Verdict, error) {
	if verdict, found := t.verdicts.recall(tr); found || len(likely) == 0 {
		return verdict, nil
	}
	verdict, err := t.ask(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) {
		return t.suite.FindKill(ctx, m, likely)
	})
	if err == nil && verdict.Status.Caught() {
		t.verdicts.remember(tr, verdict)
	}
	return verdict, err
}

// judgeWhole tries a mutant on all these tests, with only the clock and the memory cap to stop them.
func (t *tests) judgeWhole(ctx context.Context, tr *trial) (suite.Verdict, error) {
	return t.ask(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) { return t.suite.JudgeWhole(ctx, m) })
}

// confirmKill tries a mutant once more on the test that caught it.
func (t *tests) confirmKill(ctx context.Context, tr *trial, killer string) (suite.Verdict, error) {
	return t.ask(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) {
		return t.suite.Confirm(ctx, m, killer)
	})
}
