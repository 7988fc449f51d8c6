package mutate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// trial is a mutant and what is known of it so far. One goroutine at a time works on it.
type trial struct {
	*backend.Mutant
	pkg  *pkg
	file *sourceFile
	slot backend.Slot
	// code holds the files that differ where edits are undone, in place of a change to one file. sites holds the
	// declarations of those edits, and fix the commit that made them, if it is not the change under review.
	code   map[string][]byte
	undone []decls.Edit
	sites  []backend.Site
	fix    *Fix
	// baseCode is set where one edited line is put back, and holds the base's code with the edit in its place.
	baseCode map[string][]byte
	// newOptOut is the reason of a guardian:nomutate comment that the change adds. The mutant is judged all the
	// same, since a kill may be lost, and then reported as ignored.
	newOptOut string
	// oldTests holds the versions of edited old tests that may kill the mutant.
	oldTests []*tests
	// isNeeded is set if the comparison of some such tests is not whole without it, and isSpare if that of others is.
	isNeeded, isSpare bool
	// inHaste is set while a guess at a hang will do.
	inHaste bool
	// binaries holds its own builds while it is being judged.
	binaries map[*tests]*backend.Binary
	progress
}

// progress is all that judging a mutant finds out.
type progress struct {
	today, old tally
	// judged is set once nothing more is to be asked.
	judged bool
	// isNoLoss is set if, before its turn, it has been shown to be no lost kill.
	isNoLoss bool
	// isSkipped is set on one that was not tried, since its old tests had lost a kill already.
	isSkipped bool
	// isPastSample is set on a mutant that was judged ahead of its turn, which never came.
	isPastSample bool
	// untried counts the other packages whose tests a survivor has not met. awaited lists those of them that are
	// yet to be started; the others did not fit the budget.
	untried int
	awaited []*pkg
	// lost is set once it is confirmed that only the old tests catch the mutant.
	lost bool
	// isMoot is set on a lost one that the old test caught on the base's code, and no longer notices on today's.
	isMoot bool
	// excused says why a mutant that no test ran does not count.
	excused string
	// reused is set if a verdict came from an earlier run.
	reused bool
}

// sourceFile is a file that has mutants.
type sourceFile struct {
	source []byte
	marks  map[int]backend.Mark
}

// tally sums up the verdicts of several packages' tests.
type tally struct {
	suite.Verdict
	// killer holds the tests that caught the mutant, asked all that had a try, and metAll those that all ran in one process.
	killer        *tests
	asked, metAll []*tests
}

// open reports whether more tests could change the verdict.
func (s *tally) open() bool { return s.Status == "" || s.Status.Survived() }

func (s *tally) add(by *tests, home *pkg, verdict suite.Verdict) {
	s.asked = append(s.asked, by)
	if verdict.Basis = (suite.Basis{}); !verdict.Status.Survived() {
		s.Verdict, s.killer = verdict, by
		return
	}
	if s.Status != report.Lived {
		s.Status = verdict.Status
	}
	if s.Differs = s.Differs || verdict.Differs; verdict.MetAll {
		s.metAll = append(s.metAll, by)
	}
	for _, test := range verdict.CoveredBy {
		s.CoveredBy = append(s.CoveredBy, by.qualify(home, test))
	}
}

// qualify gives the title of a test, after its package if that is not the mutant's own.
func (t *tests) qualify(home *pkg, test string) string {
	switch {
	case test == "":
		return ""
	case t.pkg == home:
		return t.index.Title(test)
	}
	return cmp.Or(t.listed.Name, t.pkg.dir) + "." + t.index.Title(test)
}

// judge asks all that there is to ask of the tests that have been started.
func (t *trial) judge(ctx context.Context) error {
	if t.isNeedless() {
		t.progress = progress{judged: true, isSkipped: true}
		return nil
	}
	steps := []step{t.askNearest, t.askOthers, t.askOld, t.confirmLoss}
	if !t.Changed && len(t.awaited) == 0 {
		// All that matters is whether a kill is lost. Most are kept by the new version of the same test.
		steps = []step{t.askSuccessorsInHaste, t.askOld, t.askNearest, t.askOthers, t.confirmLoss}
	}
	if err := t.take(ctx, steps...); err != nil {
		return err
	}
	if t.judged = len(t.awaited) == 0; t.judged && t.Changed && t.today.Status == report.Uncovered && !t.lost {
		t.excused = t.excuse()
	}
	return nil
}

// ruleOutLoss asks only the edited tests, new and old, which is enough unless the old alone catch the mutant.
func (t *trial) ruleOutLoss(ctx context.Context) error {
	err := t.take(ctx, t.askSuccessors, t.askOld)
	t.isNoLoss = err == nil && (t.today.Status.Caught() || !t.old.Status.Caught())
	return err
}

// askToday tries the mutant on all of today's tests that can reach it.
func (t *trial) askToday(ctx context.Context) error {
	if err := t.take(ctx, t.askSuccessors, t.askNearest, t.askOthers); err != nil {
		return err
	}
	return t.pkg.resume(ctx, []*trial{t}, func(t *trial, ctx context.Context) error { return t.take(ctx, t.askOthers) })
}

type step = func(context.Context) error

// take stops after a step that leaves tests awaited. With an error, nothing more is known.
func (t *trial) take(ctx context.Context, steps ...step) error {
	defer t.removeBinaries()
	t.awaited = nil
	for _, step := range steps {
		if err := step(ctx); err != nil {
			t.progress = progress{isNoLoss: t.isNoLoss}
			return err
		}
		if len(t.awaited) > 0 {
			break
		}
	}
	return nil
}

func (t *trial) site() backend.Site { return backend.Site{Dir: t.pkg.dir, Name: t.Function} }

// comparedPackages lists the packages whose edited old tests may kill the mutant.
func (t *trial) comparedPackages() (found []*pkg) {
	for _, version := range t.oldTests {
		found = appendNew(found, version.pkg)
	}
	return found
}

func (t *trial) removeBinaries() {
	for _, binary := range t.binaries {
		t.pkg.lang.Discard(*binary)
	}
	t.binaries = nil
}

// ask tries the mutant on more tests, if it is still open and they have not had their try.
func (t *trial) ask(ctx context.Context, s *tally, by *tests) error {
	if !s.open() || slices.Contains(s.asked, by) {
		return nil
	}
	verdict, err := by.judge(ctx, t)
	if err == nil {
		s.add(by, t.pkg, verdict)
	}
	return err
}

// matters is true of a mutant that would be held against the change if it survived.
func (t *trial) matters() bool {
	return t.today.open() && (t.Changed || t.code != nil && t.fix == nil && t.baseCode == nil || t.old.Status.Caught())
}

func (t *trial) askSuccessors(ctx context.Context) error {
	for _, p := range t.comparedPackages() {
		if !t.today.open() || !p.today.canJudge() {
			continue
		}
		verdict, err := p.today.findKill(ctx, t, p.comparison.successors)
		if err != nil {
			return err
		}
		if verdict.Status.Caught() || verdict.Status == report.Invalid {
			t.today.add(p.today, t.pkg, verdict)
		}
	}
	return nil
}

// askSuccessorsInHaste does not wait to see whether a mutant hangs, or is only slow, if it stalls the old tests
// as it does their successors. Either way it does not tell them apart.
func (t *trial) askSuccessorsInHaste(ctx context.Context) error {
	t.inHaste = len(t.pkg.Edits) == 0 && t.code == nil
	defer func() { t.inHaste = false }()
	if err := t.askSuccessors(ctx); err != nil || !t.today.IsGuess {
		return err
	}
	stalled := t.today
	t.today = tally{}
	err := t.askOld(ctx)
	if t.old.Status == report.Timeout {
		t.today = stalled
	}
	return err
}

// askNearest tries the mutant on the tests that are running anyway.
func (t *trial) askNearest(ctx context.Context) error {
	for _, p := range slices.Concat([]*pkg{t.pkg}, t.comparedPackages()) {
		if !t.matters() || !p.isChanged() {
			continue
		}
		if err := p.start(ctx); err != nil {
			return err
		}
		if err := t.ask(ctx, &t.today, p.today); err != nil {
			return err
		}
	}
	return nil
}

// askOthers tries a survivor on the other tests that can reach it, nearest first, up to the first that need a build.
func (t *trial) askOthers(ctx context.Context) error {
	if !t.matters() {
		return nil
	}
	sites := t.sites
	if t.code == nil {
		sites = []backend.Site{t.site()}
	}
	testers, err := t.pkg.testersOf(ctx, sites)
	t.untried = 0
	for _, p := range testers {
		switch {
		case err != nil || !t.today.open():
			return err
		case p.today.started.Load() && len(t.awaited) == 0:
			err = t.ask(ctx, &t.today, p.today)
		case p.today.started.Load() || p.today.tooSlow.Load():
			t.untried++
		default:
			t.untried, t.awaited = t.untried+1, append(t.awaited, p)
		}
	}
	return err
}

// askOld spares the old tests a mutant that today's catch, unless their kills are to be counted.
func (t *trial) askOld(ctx context.Context) error {
	if !t.today.open() && (len(t.pkg.Edits) == 0 || t.today.Status == report.Invalid) {
		return nil
	}
	for _, version := range t.oldTests {
		if err := t.ask(ctx, &t.old, version); err != nil {
			return err
		}
	}
	return nil
}

// A lost kill is confirmed on all of today's tests. If those are slow, that stops once a few have held,
// since the run fails by then.
const (
	quickToConfirm = 250 * time.Millisecond
	firstLosses    = 2
)

// confirmLoss repeats both halves of a lost kill with no short cut.
func (t *trial) confirmLoss(ctx context.Context) error {
	if !t.today.Status.Survived() || !t.old.Status.Caught() || t.untried > 0 {
		return nil
	}
	for _, by := range t.today.asked {
		isNear := by.pkg == t.pkg || slices.Contains(t.comparedPackages(), by.pkg)
		if !isNear || !by.canJudge() || slices.Contains(t.today.metAll, by) || by.suite.Elapsed() > quickToConfirm && by.losses.Load() >= firstLosses {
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
	verdict, err := t.old.killer.confirmKill(ctx, t, t.old.KilledBy)
	t.old.Status, t.old.KilledBy, t.lost = verdict.Status, verdict.KilledBy, verdict.Status.Caught()
	if t.lost && err == nil {
		t.isMoot, err = t.goesUnnoticedToday(ctx)
	}
	if t.lost {
		t.old.killer.noteLoss(t)
		for _, by := range t.today.asked {
			by.losses.Add(1)
		}
	}
	return err
}
