package mutate

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/testindex"
	"github.com/guardian/guardian/report"
)

// listOldTests finds the base's version of the package's tests.
func (p *pkg) listOldTests(ctx context.Context) error {
	if len(p.changedTests) == 0 {
		return nil
	}
	edits, err := p.atBase(p.changedTests)
	if err != nil {
		return err
	}
	p.old = &tests{pkg: p, edits: edits}
	return p.old.list(ctx)
}

func (t *tests) list(ctx context.Context) error {
	p := t.pkg
	listed, err := p.tool.List(ctx, p.overlay(t.edits), p.Pattern(p.dir))
	if err != nil {
		return err
	}
	for _, found := range listed {
		t.listed = found
	}
	return t.readIndex()
}

// compareTests finds which tests differ between the two versions.
func (p *pkg) compareTests() error {
	if p.old == nil || p.wasRemoved() {
		p.old = nil
		return nil
	}
	if err := p.today.readIndex(); err != nil {
		return err
	}
	p.today.changes, p.old.changes = p.today.index.ChangedFrom(p.old.index), p.old.index.ChangedFrom(p.today.index)
	// An edit on trial is owed a count of what its file kills.
	if len(p.Edits) > 0 && len(p.old.changes) == 0 {
		for _, test := range p.old.index.Tests {
			if slices.Contains(p.changedTests, test.File) {
				p.old.changes = append(p.old.changes, testindex.Change{Test: test})
			}
		}
	}
	p.base.listed = p.old.listed
	p.replacedData = slices.DeleteFunc(p.changedData(), func(file string) bool { return p.old.edits[file] == nil })
	p.testsChanged = len(p.today.changes)+len(p.old.changes)+len(p.changedData()) > 0
	return nil
}

// wasRemoved is true of a package whose code went with its tests.
func (p *pkg) wasRemoved() bool {
	return !p.hasCode() && slices.ContainsFunc(p.Changed, func(file string) bool {
		return path.Dir(file) == p.dir && path.Ext(file) == ".go" && !scope.IsTest(file)
	})
}

// mayLoseKills is false where every old test, row and helper is intact, and so is the data that they seem
// to read. If they turn out to read more, planComparison asks for a deeper run.
func (p *pkg) mayLoseKills() bool {
	return p.old != nil && p.Only.IsEmpty() && (len(p.old.changes) > 0 || p.expectsReaders() || p.depth[p.dir] == importedCode)
}

// buildOld builds the base's tests on today's code, giving up the files that no longer compile. It
// reports whether any are left.
func (p *pkg) buildOld(ctx context.Context) (bool, error) {
	old := p.old
	for len(old.files) > 0 {
		err := old.build(ctx)
		if !isBuildFailure(err) {
			return err == nil, err
		}
		failure, placed := errors.AsType[*gotool.CompileError](err)
		if !placed || !old.giveUp(failure.Places) {
			p.noteNotCompared(p.changedTests[0], "the old tests of this package do not build against today's code")
			return false, nil
		}
		if err := old.list(ctx); err != nil {
			return false, err
		}
		old.changes = old.index.ChangedFrom(p.today.index)
	}
	return false, nil
}

// giveUp puts today's version in place of each old file with an error, for the sake of the helpers in
// it. A file that has an error in today's version is left out. It reports whether anything changed.
func (t *tests) giveUp(places []gotool.Place) bool {
	p := t.pkg
	edits, seen := maps.Clone(t.edits), map[string]bool{}
	for _, place := range places {
		file := p.relative(place.File)
		if old, edited := t.edits[file]; seen[file] || !scope.IsTest(file) || edited && old == nil {
			continue
		}
		seen[file] = true
		today, _ := read(p.checkout, p.Edits, file)
		if old, edited := t.edits[file]; !edited || bytes.Equal(old, today) {
			edits[file] = nil
			continue
		}
		edits[file] = today
		p.noteNotCompared(file, "the old version of this file does not compile against today's code ("+place.Message+")")
	}
	t.edits = edits
	return len(seen) > 0
}

func (p *pkg) noteNotCompared(file, why string) {
	p.note(report.Finding{
		Rule: catalog.OldTestsNotCompared, File: file,
		Message: why + ", so lost kills could not be looked for",
		Fix:     "Where old tests could not run, read their diff and make sure that they still check as much.",
	})
}

// causes lists the changed files that make an old test, subtest or spec differ from today's.
func (t *tests) causes(name string) []string {
	changed, data, test := t.pkg.changedTests, t.pkg.changedData(), t.index.Find(name)
	var files []string
	if at := slices.IndexFunc(t.changes, func(c testindex.Change) bool { return c.Name == test.Name }); at >= 0 {
		files = t.changes[at].Files
	}
	read := t.dataReadBy(name)
	if len(read) == 0 {
		read = t.index.Named(test, data)
	}
	files = slices.DeleteFunc(slices.Concat(files, read), func(file string) bool { return !slices.Contains(changed, file) })
	if len(files) == 0 {
		files = data
	}
	if len(files) == 0 {
		return changed
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
