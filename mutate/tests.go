package mutate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/mutate/internal/testindex"
	"github.com/guardian/guardian/report"
)

// tests is one version of a package's tests: today's or the base's.
type tests struct {
	pkg    *pkg
	listed gotool.Package
	// edits turns the checkout into this version.
	edits map[string][]byte
	files []testindex.File
	index *testindex.Index
	// changes lists the tests that the other version does not have in this form.
	changes []testindex.Change

	// started is set once an attempt to start the suite has come to an end.
	started bool
	// suite is nil where there is no test that can run.
	suite  *suite.Suite
	wiring *wiring
}

func (t *tests) readIndex() error {
	t.files = nil
	for _, name := range t.listed.TestFiles() {
		name = path.Join(t.pkg.dir, name)
		source, err := read(t.pkg.module.checkout, t.edits, name)
		if err != nil {
			return err
		}
		t.files = append(t.files, testindex.File{Path: name, Source: source})
	}
	t.index = testindex.Read(t.files)
	return nil
}

// start builds the tests against the switched code, and runs them with no mutant on.
func (t *tests) start(ctx context.Context) error {
	if t.index == nil {
		if err := t.readIndex(); err != nil {
			return err
		}
	}
	if t.started || len(t.listed.TestFiles()) == 0 {
		t.started = true
		return nil
	}
	m := t.pkg.module
	binary, wiring, err := m.board.build(ctx, t)
	if err != nil {
		return err
	}
	t.wiring = wiring
	switched := t.binary(binary)
	switched.Listeners = t.index.Listeners()
	t.suite, err = suite.Start(ctx, suite.Setup{
		Runner: m.runner, Workers: m.Workers, Tests: t.index.Names(), Binary: switched,
		BuildOriginal: sync.OnceValues(func() (string, error) { return t.build(ctx, nil) }),
	})
	t.started = err == nil
	return err
}

func (t *tests) binary(path string) sandbox.Binary {
	m := t.pkg.module
	return sandbox.Binary{Path: path, Dir: t.pkg.dir, Edits: t.edits, GoRoot: m.tool.Settings().GOROOT, Slots: m.board.last}
}

// build builds the tests with no switch in the code, and with one mutant if that is given.
func (t *tests) build(ctx context.Context, with *trial) (string, error) {
	m := t.pkg.module
	overlay := m.overlay(t.edits)
	if with != nil {
		overlay[m.absolute(with.File)] = with.Apply(with.file.source)
	}
	return m.tool.BuildTests(ctx, gotool.Build{Package: m.Pattern(t.pkg.dir), Overlay: overlay})
}

func isBuildFailure(err error) bool {
	_, inSource := errors.AsType[*gotool.CompileError](err)
	_, elsewhere := errors.AsType[*gotool.Failure](err)
	return inSource || elsewhere
}

// startGreen starts the tests of a package that is itself under judgement, where they must pass.
func (t *tests) startGreen(ctx context.Context) error {
	err := t.start(ctx)
	if isBuildFailure(err) {
		return fmt.Errorf("the tests of %s do not build, so no mutant can be judged; fix this first:\n%s", t.listed.ImportPath, t.pkg.module.shorten(err))
	}
	if err != nil || t.suite == nil || len(t.suite.Failing) == 0 {
		return err
	}
	var names []string
	for _, failure := range t.suite.Failing {
		names = append(names, failure.Test)
	}
	if t.suite.Broken() {
		names[len(names)-1] = "the test binary itself"
	}
	return fmt.Errorf("tests fail before any mutation, so no mutant can be judged; make `go test -short %s` pass. Failing: %s\n%s",
		t.listed.ImportPath, strings.Join(names, ", "), firstLines(t.suite.Failing[0].Output))
}

func firstLines(output string) string {
	const most = 12
	lines := strings.SplitN(output, "\n", most+1)
	return strings.Join(lines[:min(most, len(lines))], "\n")
}

// startIfAble starts the tests of a package that only might kill a mutant. Those that fail are left out.
func (t *tests) startIfAble(ctx context.Context) error {
	if err := t.start(ctx); !isBuildFailure(err) {
		return err
	}
	t.started = true
	return nil
}

func (t *tests) canJudge() bool { return t != nil && t.suite != nil && !t.suite.Broken() }

// with calls judge on a trial's mutant, which is first built where the switch will not do.
func (t *tests) with(ctx context.Context, tr *trial, judge func(context.Context, suite.Mutant) (suite.Verdict, error)) (suite.Verdict, error) {
	if !t.canJudge() {
		return suite.Verdict{Status: report.Uncovered}, nil
	}
	m := suite.Mutant{Function: tr.Function, SteersLoop: tr.SteersLoop}
	if t.wiring.has[tr] {
		m.Slot = tr.slot
	}
	if m.Slot != 0 && t.pkg.module.Engine != Plain {
		if verdict, err := judge(ctx, m); err != nil || verdict.Status.Caught() || !t.suite.NeedsBuild(m.Slot) {
			return verdict, err
		}
	}
	var err error
	m.Binary, err = t.build(ctx, tr)
	if failure, ok := errors.AsType[*gotool.CompileError](err); ok {
		return suite.Verdict{Status: report.Invalid, Reason: failure.Places[0].Message}, nil
	}
	if err != nil {
		return suite.Verdict{}, err
	}
	defer func() { _ = os.Remove(m.Binary) }() // At the latest it goes with the scratch folder.
	return judge(ctx, m)
}

// judge tries a mutant on these tests.
func (t *tests) judge(ctx context.Context, tr *trial) (suite.Verdict, error) {
	return t.with(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) {
		verdict, err := t.suite.Judge(ctx, m)
		if err == nil && verdict.Status == report.Killed && verdict.KilledBy == "" {
			verdict.KilledBy, err = t.suite.Blame(ctx, m)
		}
		return verdict, err
	})
}

// judgeBy tries a mutant on one of these tests.
func (t *tests) judgeBy(ctx context.Context, tr *trial, test string) (suite.Verdict, error) {
	return t.with(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) { return t.suite.JudgeBy(ctx, test, m) })
}

// judgeWhole tries a mutant on all these tests, with only the clock and the memory cap to stop them.
func (t *tests) judgeWhole(ctx context.Context, tr *trial) (suite.Verdict, error) {
	return t.with(ctx, tr, func(ctx context.Context, m suite.Mutant) (suite.Verdict, error) {
		verdict, err := t.suite.JudgeWhole(ctx, m)
		if err == nil && verdict.Status.Caught() && verdict.KilledBy == "" {
			verdict.KilledBy, err = t.suite.Blame(ctx, m)
		}
		return verdict, err
	})
}

func (t *tests) isFlaky(test string) bool {
	return t != nil && t.suite != nil && slices.Contains(t.suite.Flaky(), test)
}

func (p *pkg) noteFlakyTests() {
	if p.today == nil || p.today.suite == nil {
		return
	}
	for _, name := range p.today.suite.Flaky() {
		test := p.today.index.Find(name)
		p.module.note(report.Finding{
			Rule: catalog.FlakyTest, File: test.File, Line: test.Line,
			Message: name + " is flaky: it both passed and failed on the same code, so it earns no kill",
			Fix:     "Make flaky tests give one result. If they need a port or a file to themselves, pass --workers 1.",
		})
	}
}
