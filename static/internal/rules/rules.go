// Package rules turns what a matching left over, and what is newly switched off, into findings.
package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
)

type explainer struct {
	*match.Matching
	code *project.Code
	// editedFiles lists the changed files that are tests or support them.
	editedFiles []string
	after       map[string]*fact.File
	findings    []report.Finding
	// reported maps what a finding is about to its place in findings.
	reported map[topic]int
	// spent holds the new checks that already explain an old one.
	spent   map[*fact.Check]bool
	layouts map[*syntax.File]*layout
	// shaped holds the places that were asked about singly, which spares most edits the layout of a whole file.
	shaped *layout
	gone   map[*fact.Case]bool
	// edited holds, by [twinKey], the cases whose checks were reported as changed.
	edited map[uint64]*fact.Case
	edits  map[[2]*syntax.File]edit
}

type topic struct {
	rule string
	node *syntax.Node
	via  *syntax.Node
}

// Findings explains how the tests in after are weaker than those in before.
func Findings(before, after []*fact.File, matching *match.Matching, code *project.Code, edited []string) []report.Finding {
	e := &explainer{
		Matching: matching, code: code, editedFiles: edited, after: map[string]*fact.File{}, reported: map[topic]int{},
		spent: map[*fact.Check]bool{}, layouts: map[*syntax.File]*layout{}, gone: map[*fact.Case]bool{},
		shaped: newLayout(), edited: map[uint64]*fact.Case{}, edits: map[[2]*syntax.File]edit{},
	}
	for _, file := range after {
		e.after[file.Path] = file
	}
	// Those that are still written go first, so that none of them passes for the edit of another.
	lost := slices.DeleteFunc(slices.Clone(matching.Lost), e.disabled)
	for _, old := range slices.DeleteFunc(lost, e.changed) {
		e.removed(old)
	}
	e.unparsed(before, after)
	e.additions(before, after)
	return e.findings
}

// finding is a report.Finding in the making.
type finding struct {
	rule, message string
	// about is the place that tells it from others of its rule, with via if that is inside a helper.
	about, via    fact.Site
	before, after string
	// places lists where to point, best first.
	places  []fact.Site
	excused bool
	// advice goes with a finding that is excused for another reason than a change to the code.
	advice string
}

func (e *explainer) report(f finding) {
	key := topic{f.rule, f.about.Node, f.via.Node}
	if i, ok := e.reported[key]; ok {
		if !f.excused {
			e.findings[i].Severity, e.findings[i].Fix = report.Error, fixFor(f.rule)
		}
		return
	}
	var paths []string
	for _, place := range f.places {
		if !place.IsZero() {
			paths = append(paths, place.Path)
		}
	}
	out := report.Finding{
		Check: report.CheckStatic, Rule: f.rule, Severity: report.Error, File: e.blame(paths...),
		Message: words.Line(f.message), Fix: fixFor(f.rule), Before: f.before, After: f.after,
	}
	if out.After == out.Before {
		out.After = ""
	}
	for _, place := range f.places {
		if out.Line == 0 && place.Path == out.File {
			out.Line = place.Line()
		}
	}
	if f.excused {
		out.Severity, out.Fix = report.Warning, cmp.Or(f.advice, "The code under test changed too. Make sure that the new behaviour is intended.")
	}
	e.reported[key] = len(e.findings)
	e.findings = append(e.findings, out)
}

func fixFor(rule string) string {
	switch rule {
	case catalog.TestRemoved, catalog.CheckRemoved:
		return "Put it back and fix the code under test. To move a check to another file, add it there first."
	case catalog.TestSkipped, catalog.TestFocused, catalog.TestHidden, catalog.RunBypassed:
		return "Let every test run, and fix the code under test."
	case catalog.CheckUnreachable, catalog.AwaitDropped, catalog.CheckCannotFail, catalog.FailureSwallowed, catalog.SubjectMocked:
		return "Make the check run against the real code, so that it can fail."
	}
	return "Restore the check and fix the code under test."
}

// quote gives the source at a place, without its indentation and cut short.
func quote(site fact.Site) string {
	const mostLines, longest = 6, 400
	var lines []string
	for line := range strings.Lines(site.Text()) {
		if len(lines) == mostLines {
			lines = append(lines, "…")
			break
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return words.Clip(strings.Join(lines, " "), longest)
}

// heading gives the first line of a declaration or block.
func heading(site fact.Site) string {
	const longest = 200
	line, _, _ := strings.Cut(site.Text(), "\n")
	return words.Clip(strings.TrimSpace(line), longest)
}

func title(c *fact.Case) string { return quoteName(c.Name) }

// titleOf names a check's test, also where that is declared by a function that no table knows.
func titleOf(check *fact.Check) string {
	if check.Case.Name == "" {
		return quoteName(nameAt(shown(check)))
	}
	return title(check.Case)
}

func quoteName(name string) string {
	const longest = 100
	switch {
	case name == "":
		return "the file"
	case strings.Contains(name, " "):
		return `"` + words.Clip(name, longest) + `"`
	}
	return words.Clip(name, longest)
}

// blame returns the first of the paths that was edited, or else the nearest file that was.
func (e *explainer) blame(paths ...string) string {
	for _, name := range paths {
		if slices.Contains(e.editedFiles, name) {
			return name
		}
	}
	for _, name := range e.editedFiles {
		if len(paths) > 0 && isUnder(paths[0], path.Dir(name)) {
			return name
		}
	}
	return e.editedFiles[0]
}

func isUnder(name, dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
