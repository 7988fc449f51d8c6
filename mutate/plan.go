package mutate

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

func (s *session) selectPackages(patterns ...string) (err error) {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		if filepath.IsAbs(pattern) {
			pattern, _ = filepath.Rel(s.Dir, pattern)
		}
		patterns[i] = filepath.ToSlash(pattern)
	}
	s.selected, err = s.lang.Select(s.relative(s.Dir), patterns)
	return err
}

// isMutated is false of the files that Packages, Exclude or Helpers leave out.
func (s *session) isMutated(file string) bool {
	isBeside := func(helper string) bool {
		return s.lang.IsCode(helper) && s.lang.PackageOf(helper) == s.lang.PackageOf(file)
	}
	return s.selected(file) && !slices.ContainsFunc(s.Helpers, isBeside) && !slices.ContainsFunc(s.Exclude, func(glob string) bool {
		glob = path.Clean(glob)
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}

// plan finds the packages whose code or tests changed, and opens them.
func (r *run) plan(ctx context.Context) error {
	for file := range r.Lines {
		if _, err := fs.Stat(r.checkout, file); err != nil && r.lang.IsCode(file) && r.isMutated(file) {
			r.note(report.Finding{
				Rule: catalog.NotBuilt, File: file, Message: "this file is left out, because it is not checked out, so it was not mutated",
				Fix: "In a sparse checkout, add the folders that changed with `git sparse-checkout add`.",
			})
		}
	}
	changedTests := r.changedTests()
	unwritten, err := r.editedWithoutLines()
	if err != nil {
		return err
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(r.lang.Packages(), maps.Keys(changedTests))))) {
		changedCode := slices.DeleteFunc(r.lang.CodeOf(dir), func(file string) bool {
			return !r.All && len(r.Lines[file]) == 0 && !unwritten[file] || !r.isMutated(file)
		})
		// Data may lie outside the package whose tests read it.
		testsCount := r.Only.IsEmpty() && len(changedTests[dir]) > 0 && (r.selected(path.Join(dir, "_")) || slices.ContainsFunc(changedTests[dir], func(file string) bool {
			return r.lang.IsTest(file) && r.selected(file)
		}))
		if len(changedCode) == 0 && !testsCount {
			continue
		}
		if r.lang.IsUsable(dir) {
			r.pkg(dir).changedCode, r.pkg(dir).changedTests = changedCode, changedTests[dir]
		} else {
			r.noteNotBuilt(slices.Concat(changedCode, changedTests[dir]))
		}
	}
	return each(ctx, r, r.sorted(anyPackage), (*pkg).open)
}

// changedTests lists the changed test files and their data, by package.
func (s *session) changedTests() map[string][]string {
	changed := s.lang.ChangedTests()
	for file, tests := range s.dataOfTests(s.lang) {
		for _, test := range tests {
			dir := s.packageOfOld(test)
			changed[dir] = s.placesToday(append(changed[dir], file))
		}
	}
	maps.DeleteFunc(changed, func(dir string, _ []string) bool { return s.OnlyCompare && len(s.doubtedIn(dir)) == 0 })
	return changed
}

const mostNotBuilt = 10

// noteNotBuilt warns of the files that are meant to be mutated or run in some build, but not in this one.
func (r *run) noteNotBuilt(files []string) {
	var findings []report.Finding
	for _, name := range files {
		source, _ := r.read(name)
		if source == nil {
			continue
		}
		file, what := backend.File{Path: name, Source: source}, "it was not mutated"
		why, remedy := r.lang.LeftOut(file)
		if why == "" {
			continue
		}
		if r.lang.IsTest(name) {
			what = "its tests did not run" + r.changedTestsOf(file)
		}
		findings = append(findings, report.Finding{Rule: catalog.NotBuilt, File: name, Message: "this file is left out, because " + why + ", so " + what, Fix: remedy})
	}
	// A project without its runner may have hundreds.
	if more := len(findings) - mostNotBuilt; more > 0 {
		findings = findings[:mostNotBuilt]
		findings[mostNotBuilt-1].Message += "; " + words.Count(more, "more file") + " cannot be run either"
	}
	for _, finding := range findings {
		r.note(finding)
	}
}

// changedTestsOf names, in brackets, the tests that changed in a file that is read by itself.
func (r *run) changedTestsOf(file backend.File) string {
	before, _ := backend.Read(r.Before, r.moves.Base, file.Path) // Without it, all are new.
	today, old := r.lang.ReadTests([]backend.File{file}), r.lang.ReadTests([]backend.File{{Path: file.Path, Source: before}})
	names := namesOf(today.ChangedFrom(old))
	if names = append(names, without(namesOf(old.ChangedFrom(today)), names)...); len(names) == 0 {
		return ""
	}
	return " (changed: " + words.Clip(strings.Join(titles(today, names), ", "), 300) + ")"
}
