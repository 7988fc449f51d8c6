package rules

import (
	"path"
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
)

// finding is a report.Finding in the making.
type finding struct {
	message string
	// outcome is empty if no old check is concerned.
	outcome report.Outcome
	// about is the cause, which tells it from others of its rule, with via if that is one call of a helper.
	about, via    fact.Site
	before, after string
	// places lists where to point, best first.
	places []fact.Site
	// affects lists the tests that it is about, where no old check tells that.
	affects []report.Test
	// isReplacement marks a check that is gone, where its test has a new one that stands for nothing else.
	isReplacement bool
	// advice makes it a warning.
	advice string
	// These are the marks of report.Finding.
	expectsOther, keepsExpectation, hollows, subjectStays bool
}

const codeChangedToo = "The code under test changed too. Make sure that the new behaviour is intended."

// adviceIf returns the advice for a finding that a change to the code excuses.
func adviceIf(isExcused bool) string {
	if isExcused {
		return codeChangedToo
	}
	return ""
}

type topic struct {
	rule       *rule
	about, via span
}

type wording struct {
	rule                         *rule
	file, message, before, after string
	line                         int
}

type span struct {
	file       *syntax.File
	start, end int
}

func spanOf(site fact.Site) span {
	if site.IsZero() {
		return span{}
	}
	return span{site.File, site.Node.Start, site.Node.End}
}

// gravity orders the outcomes that one finding may stand for.
var gravity = []report.Outcome{report.Rewritten, report.Removed, report.Weakened}

// report adds a finding, or joins it to the one with the same cause. old may be nil.
func (e *explainer) report(r *rule, f *finding, old *fact.Check) {
	key := topic{r, spanOf(f.about), spanOf(f.via)}
	if f.outcome == report.Rewritten && old != nil && !f.isReplacement {
		if helper := e.editedHelper(old); !helper.IsZero() {
			key = topic{rule: r, about: spanOf(helper)}
		}
	}
	i, ok := e.reported[key]
	if !ok {
		published := e.publish(r, f)
		text := wording{r, published.File, published.Message, published.Before, published.After, published.Line}
		if i, ok = e.worded[text]; !ok {
			i = len(e.findings)
			e.worded[text], e.startedAsRemoval[i], e.findings = i, f.isReplacement, append(e.findings, published)
		}
		e.reported[key] = i
	}
	out := &e.findings[i]
	out.KeepsExpectation = f.keepsExpectation && (out.KeepsExpectation || !ok)
	out.ExpectsOther, out.Hollows, out.SubjectStays = out.ExpectsOther || f.expectsOther, out.Hollows || f.hollows, out.SubjectStays || f.subjectStays
	if f.advice == "" {
		out.Severity, out.Fix = report.Error, r.fix
	}
	if slices.Index(gravity, f.outcome) > slices.Index(gravity, out.Outcome) {
		out.Outcome = f.outcome
	}
	if old != nil && old.Case.Helper == "" {
		if test := TestOf(old); !slices.Contains(out.Affects, test) {
			out.Affects = append(out.Affects, test)
		}
	}
}

// plain starts a finding that is made without a matching.
func (r *rule) plain(message string, outcome report.Outcome) report.Finding {
	return report.Finding{Check: report.CheckStatic, Rule: r.id, Severity: report.Error, Message: message, Fix: r.fix, Outcome: outcome}
}

func (e *explainer) publish(r *rule, f *finding) report.Finding {
	var paths []string
	for _, place := range f.places {
		if !place.IsZero() {
			paths = append(paths, place.Path())
		}
	}
	out := report.Finding{
		Check: report.CheckStatic, Rule: r.id, Severity: report.Warning, File: e.blame(paths...),
		Message: words.Line(f.message), Fix: f.advice, Before: f.before, After: f.after, Affects: f.affects,
	}
	if out.After == out.Before {
		out.After = ""
	}
	for _, place := range f.places {
		if out.Line == 0 && place.Path() == out.File {
			out.Line = place.Line()
		}
	}
	return out
}

// TestOf names the test that a check belongs to.
func TestOf(check *fact.Check) report.Test {
	name := check.Case.Name
	if name == "" {
		name = nameAt(shown(check))
	}
	return report.Test{File: check.Case.File.Path, Name: name}
}

// alsoIn names the other tests that a finding stands for.
func alsoIn(tests []report.Test) string {
	switch len(tests) {
	case 0, 1:
		return ""
	case 2:
		return words.Line(" (also " + quoteName(tests[1].Name) + ")")
	}
	return words.Line(" (also " + quoteName(tests[1].Name) + " and " + words.Count(len(tests)-2, "other test") + ")")
}

// blame returns the first of the paths that was edited, or else the nearest file that was.
func (e *explainer) blame(paths ...string) string {
	for _, name := range paths {
		if slices.Contains(e.Edited, name) {
			return name
		}
	}
	for _, name := range e.Edited {
		if len(paths) > 0 && source.IsUnder(path.Dir(name), paths[0]) {
			return name
		}
	}
	return e.Edited[0]
}

// shown is the statement that stands for a check: the call of a helper, if it is made in one.
func shown(check *fact.Check) fact.Site {
	if !check.Call.IsZero() && !check.Call.Contains(check.Site) {
		return check.Call
	}
	return check.Site
}

func places(old, by *fact.Check, first ...fact.Site) []fact.Site {
	if by != nil {
		first = append(first, shown(by), by.Site, by.Case.Site)
	}
	return append(first, shown(old), old.Site, old.Case.Site)
}
