package mutate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
)

// tests is one version of a package's tests, on one version of the code.
type tests struct {
	pkg    *pkg
	listed backend.Package
	// edits turns the checkout into this version.
	edits    backend.Files
	files    []backend.File
	index    backend.TestIndex
	indexing sync.Mutex
	// changes lists the tests that the other version does not hold whole.
	changes []backend.Change

	// switched is the binary with all mutants in it, as the wiring had them.
	switched backend.Binary
	board    *switchboard
	wiring   *wiring
	original parallel.Once[*backend.Binary]
	verdicts *verdictCache

	starting parallel.Once[struct{}]
	// started is set once today's suite is ready, or known not to come.
	started atomic.Bool
	// tooSlow is set in its place on tests that nobody asked for, and that would take up the budget.
	tooSlow atomic.Bool
	// suite is nil where there is no test that can run.
	suite *suite.Suite
	// likely names its tests, subtests and specs that changed.
	likely []string
	// openNoData names those that start programs, none of which opens changed data.
	openNoData []string
	// suspects names those of an old version whose kills may be lost, and doubted those of them that are likely to.
	suspects, doubted []string
	// passed names the suspects about which reading raises no error, and vouched those of them that it finds to expect
	// the same. spare holds the mutants that they need not meet.
	passed, vouched []string
	spare           []*trial
	// neglected holds the sites at which today's tests do less than the suspects.
	neglected map[backend.Slot]bool
	// losses counts the confirmed lost kills that they have had a part in.
	losses atomic.Int32
	// losers names the old tests that have lost one, and stillWanted, once there are any, holds the mutants that the others can kill.
	losers      []string
	stillWanted atomic.Pointer[map[*trial]bool]
}

func (t *tests) isAtBase() bool { return t == t.pkg.base }

// readIndex reads the test files, unless that has been done.
func (t *tests) readIndex() error {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if t.index != nil {
		return nil
	}
	var files []backend.File
	for _, name := range t.listed.Tests {
		source, err := backend.Read(t.pkg.checkout, t.edits, name)
		if err != nil {
			return err
		}
		files = append(files, backend.File{Path: name, Source: source})
	}
	t.files, t.index = files, t.pkg.lang.ReadTests(files)
	return nil
}

// build builds the tests against the switched code.
func (t *tests) build(ctx context.Context) (err error) {
	if t.board = t.pkg.board; t.isAtBase() {
		if t.board, err = t.pkg.baseBoard.Get(t.pkg.newBaseBoard); err != nil {
			return err
		}
	}
	return parallel.All(ctx, func(ctx context.Context) (err error) {
		t.switched, t.wiring, err = t.board.build(ctx, t)
		t.switched.Extent, t.switched.Listeners = t.board.extent, t.index.Listeners()
		return err
	}, t.openCache)
}

// runBaseline runs some of the built tests, or all, with no mutant on.
func (t *tests) runBaseline(ctx context.Context, only []string, original func(context.Context, string) (*backend.Binary, error)) (*suite.Suite, error) {
	p := t.pkg
	setup := suite.Setup{
		Runner: p.memory.watch(p.runner, p.settings), Workers: p.Workers, Binary: t.switched, Only: only,
		Remote: !p.isChanged(), IsOld: t != p.today, Original: original,
	}
	if t == p.old && !p.onlyTestsChanged() {
		setup.Patience = func(ctx context.Context, spent time.Duration) (time.Duration, error) {
			return p.patienceWithOld(ctx, only, spent)
		}
	}
	return suite.Start(ctx, setup)
}

// buildOriginal builds the tests with no switch in the code.
func (t *tests) buildOriginal(ctx context.Context) (*backend.Binary, error) {
	return t.original.Get(func() (*backend.Binary, error) { return t.buildWith(ctx, nil) })
}

// buildWith builds the tests with no switch, but with some files of code replaced.
func (t *tests) buildWith(ctx context.Context, code backend.Files) (*backend.Binary, error) {
	binary, err := t.pkg.lang.Build(ctx, backend.Build{Dir: t.pkg.dir, Tests: t.files, Edits: t.edits, Code: code})
	return &binary, err
}

func (t *tests) canJudge() bool { return t != nil && t.suite != nil && !t.suite.Broken() }

// subtestsOf names what ran below a top-level test.
func (t *tests) subtestsOf(test string) []string {
	return slices.DeleteFunc(t.suite.Tests(), func(name string) bool { return name == test || !suite.Within(name, test) })
}

// changedUnits names the tests, subtests and specs that the other version does not hold, whether or not they ran.
func (t *tests) changedUnits() (units []string) {
	for _, change := range t.changes {
		units = append(units, change.Parts(t.subtestsOf(change.Name))...)
	}
	return units
}

// changeOf finds the change of the top-level test that holds a test.
func (t *tests) changeOf(test string) (_ backend.Change, ok bool) {
	if at := slices.IndexFunc(t.changes, func(c backend.Change) bool { return c.Name == suite.Top(test) }); at >= 0 {
		return t.changes[at], true
	}
	return backend.Change{}, false
}

func namesOf(changes []backend.Change) (names []string) {
	for _, change := range changes {
		names = append(names, change.Name)
	}
	return names
}

func titles(index backend.TestIndex, names []string) (found []string) {
	for _, name := range names {
		found = append(found, index.Title(name))
	}
	return found
}
