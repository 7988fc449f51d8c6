package mutate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/testindex"
	"github.com/guardian/guardian/report"
)

// atBase returns the edits that put files back as they were at the base.
func (r *run) atBase(files []string) (map[string][]byte, error) {
	edits := map[string][]byte{}
	for _, file := range files {
		content, err := read(r.Before, nil, file)
		if err != nil {
			return nil, err
		}
		edits[file] = content
	}
	return edits, nil
}

// compareTests finds the base's version of the package's tests, and which tests differ.
func (p *pkg) compareTests(ctx context.Context) error {
	if len(p.changedTests) == 0 || p.wasRemoved() {
		return nil
	}
	edits, err := p.module.atBase(p.changedTests)
	if err != nil {
		return err
	}
	p.old = &tests{pkg: p, edits: edits}
	if err := errors.Join(p.old.list(ctx), p.today.readIndex()); err != nil {
		return err
	}
	p.today.changes, p.old.changes = p.today.index.ChangedFrom(p.old.index), p.old.index.ChangedFrom(p.today.index)
	// There is no telling which tests read a data file. An edit on trial is owed a count of what its file kills.
	for _, version := range []*tests{p.today, p.old} {
		idle := len(p.module.Edits) > 0 && len(version.changes) == 0
		for _, test := range version.index.Tests {
			if version.change(test.Name).File == "" && (len(p.changedData()) > 0 || idle && slices.Contains(p.changedTests, test.File)) {
				version.changes = append(version.changes, testindex.Change{Test: test})
			}
		}
	}
	return nil
}

// wasRemoved is true of a package whose code went with its tests.
func (p *pkg) wasRemoved() bool {
	return !p.hasCode() && slices.ContainsFunc(p.module.Changed, func(file string) bool {
		return path.Dir(file) == p.dir && path.Ext(file) == ".go" && !scope.IsTest(file)
	})
}

func (p *pkg) changedData() []string {
	return slices.DeleteFunc(slices.Clone(p.changedTests), func(file string) bool { return !scope.IsTestdata(file) })
}

func (t *tests) list(ctx context.Context) error {
	m := t.pkg.module
	listed, err := m.tool.List(ctx, m.overlay(t.edits), m.Pattern(t.pkg.dir))
	if err != nil {
		return err
	}
	for _, found := range listed {
		t.listed = found
	}
	return t.readIndex()
}

func (t *tests) change(test string) testindex.Change {
	if at := slices.IndexFunc(t.changes, func(c testindex.Change) bool { return c.Name == test }); at >= 0 {
		return t.changes[at]
	}
	return testindex.Change{}
}

// hasUnchanged reports whether a test is the same in both versions.
func (t *tests) hasUnchanged(test string) bool {
	return t.index.Find(test).File != "" && t.change(test).File == "" && t.pkg.today.change(test).File == ""
}

// causes lists the changed files that make an old test differ from today's.
func (t *tests) causes(test string) []string {
	changed := t.pkg.changedTests
	named := t.index.Named(t.index.Find(test), t.pkg.changedData())
	files := slices.DeleteFunc(slices.Concat(t.change(test).Files, named), func(file string) bool { return !slices.Contains(changed, file) })
	if len(files) == 0 {
		files = t.pkg.changedData()
	}
	if len(files) == 0 {
		return changed
	}
	return slices.Sorted(slices.Values(files))
}

// startOld starts the base's tests on today's code, giving up the files that no longer compile.
func (p *pkg) startOld(ctx context.Context) error {
	old := p.old
	for {
		err := old.start(ctx)
		if !isBuildFailure(err) {
			if err == nil && old.suite != nil && old.suite.Broken() {
				p.noteNotCompared(p.changedTests[0], "the old tests of this package crash outside any test")
			}
			return err
		}
		failure, placed := errors.AsType[*gotool.CompileError](err)
		if !placed || !old.giveUp(failure.Places) {
			p.noteNotCompared(p.changedTests[0], "the old tests of this package do not build against today's code")
			return nil
		}
		if err := old.list(ctx); err != nil {
			return err
		}
	}
}

// giveUp puts today's version in place of each old file with an error, for the sake of the helpers in
// it. A file that has an error in today's version is left out. It reports whether anything changed.
func (t *tests) giveUp(places []gotool.Place) bool {
	m := t.pkg.module
	edits, seen := maps.Clone(t.edits), map[string]bool{}
	for _, place := range places {
		file := m.relative(place.File)
		if seen[file] || !scope.IsTest(file) {
			continue
		}
		seen[file] = true
		today, _ := read(m.checkout, m.Edits, file)
		if old, edited := t.edits[file]; !edited || bytes.Equal(old, today) {
			edits[file] = nil
			continue
		}
		edits[file] = today
		t.pkg.noteNotCompared(file, "the old version of this file does not compile against today's code ("+place.Message+")")
	}
	t.edits = edits
	return len(seen) > 0
}

func (p *pkg) noteNotCompared(file, why string) {
	p.module.note(report.Finding{
		Rule: catalog.OldTestsNotCompared, File: file,
		Message: why + ", so lost kills could not be looked for",
		Fix:     "Where old tests could not run, read their diff and make sure that they still check as much.",
	})
}

// findOldFailures reports the old tests that fail on today's code.
func (p *pkg) findOldFailures(ctx context.Context) error {
	if !p.old.canJudge() || len(p.old.suite.Failing) == 0 {
		return nil
	}
	passedAtBase, err := p.baseOracle(ctx)
	if err != nil {
		return err
	}
	for _, failure := range p.old.suite.Failing {
		test, causes := p.old.index.Find(failure.Test), p.old.causes(failure.Test)
		finding := report.Finding{
			Rule: catalog.OldTestFails, File: test.File, Line: test.Line, Tests: causes,
			Message: fmt.Sprintf("behaviour changed: the old %s passed at the base, and fails on today's code", test.Name),
			Fix:     "Where an old test fails, make sure that the change of behaviour is intended.",
		}
		if now := p.today.index.Find(test.Name); now.File != "" {
			finding.File, finding.Line = now.File, now.Line
		}
		passed, err := passedAtBase(test.Name)
		if err != nil {
			return err
		}
		if !passed {
			finding.Severity = report.Error
			finding.Message = fmt.Sprintf("the old %s fails on today's code as it did at the base: the test was changed, and the code was not fixed", test.Name)
			finding.Fix = "Restore the old test and fix the code that it fails on."
		}
		finding.Message += complaint(failure.Output)
		p.module.note(finding)
	}
	return nil
}

// complaint is the first thing that a failing test said, without the times that would vary from run to run.
func complaint(output string) string {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && line != "FAIL" && !strings.HasPrefix(line, "---") {
			return "\n" + line
		}
	}
	return ""
}

// baseOracle returns a function that tells whether an old test passed on the base's code. Where that
// code cannot be built, the test is taken to have passed.
func (p *pkg) baseOracle(ctx context.Context) (func(test string) (bool, error), error) {
	m := p.module
	if !slices.ContainsFunc(m.Changed, func(file string) bool { return !slices.Contains(p.changedTests, file) }) {
		return func(string) (bool, error) { return false, nil }, nil
	}
	edits, err := m.atBase(m.Changed)
	if err != nil {
		return nil, err
	}
	base := &tests{pkg: p, edits: edits}
	binary, err := base.build(ctx, nil)
	if isBuildFailure(err) {
		return func(string) (bool, error) { return true, nil }, nil
	}
	return func(test string) (bool, error) { return p.old.suite.PassesIn(ctx, base.binary(binary), test) }, err
}

// markWitnessed finds the mutants that the package's changed tests reach, before or after.
func (p *pkg) markWitnessed(ctx context.Context) error {
	witnessed := map[*trial]bool{}
	for _, version := range []*tests{p.today, p.old} {
		reached, err := version.reachedBy(ctx, version.changes)
		if err != nil {
			return err
		}
		for _, t := range reached {
			witnessed[t] = true
		}
	}
	for t := range witnessed {
		t.witnesses = append(t.witnesses, p)
	}
	return nil
}

// reachedBy lists the mutants that some tests reach. One that is off the switch, as a constant is,
// counts as reached if the tests, or code that they reach, name its declaration.
func (t *tests) reachedBy(ctx context.Context, changes []testindex.Change) ([]*trial, error) {
	if !t.canJudge() || len(changes) == 0 {
		return nil, nil
	}
	var names, mentioned []string
	for _, change := range changes {
		names, mentioned = append(names, change.Name), append(mentioned, t.index.Mentions(change.Test)...)
	}
	slots, err := t.suite.ReachOf(ctx, names)
	var reached []*trial
	for _, p := range t.pkg.module.sorted(func(p *pkg) bool { return len(p.trials) > 0 }) {
		declarations := map[string]bool{}
		for _, tr := range p.trials {
			if slots[tr.slot] {
				reached = append(reached, tr)
				p.markUsed(declarations, tr.Function)
			}
		}
		if p == t.pkg || slices.Contains(slices.Concat(t.listed.TestImports, t.listed.XTestImports), p.listed.ImportPath) {
			p.markUsed(declarations, mentioned...)
		}
		for _, tr := range p.trials {
			if !t.wiring.has[tr] && tr.Ignored == "" && declarations[tr.Function] {
				reached = append(reached, tr)
			}
		}
	}
	return reached, err
}

func (p *pkg) markUsed(marked map[string]bool, declarations ...string) {
	for _, name := range declarations {
		if !marked[name] {
			marked[name] = true
			p.markUsed(marked, p.uses[name]...)
		}
	}
}

func (t *trial) lostKill() report.Finding {
	old := t.old.killer
	killer := cmp.Or(old.qualify(t.pkg, t.old.KilledBy), "test suite")
	return report.Finding{
		Rule: catalog.LostKill, Severity: report.Error, File: t.File, Line: t.Line, Mutant: t.ID, Tests: old.causes(t.old.KilledBy),
		Message: fmt.Sprintf("the old %s caught this bug in %s, and today's tests miss it: %s", killer, t.Function, t.Description),
		Fix:     "Restore the checks that caught these bugs, or add ones that do.",
	}
}
