package rules

import (
	"slices"
	"strconv"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/overfit"
)

// Doubt is a warning about a branch, which a run of its test could make an error.
type Doubt struct {
	Finding report.Finding
	Test    report.Test
	overfit.Trigger
}

// Overfitting reports the production code that a change fits to its tests. One place gives one finding.
func Overfitting(change *overfit.Change) (findings []report.Finding, doubts []Doubt) {
	type ruled struct {
		*rule
		overfit.Suspect
	}
	var suspects []ruled
	for _, r := range all() {
		if r.inCode != nil {
			for _, s := range r.inCode(change) {
				suspects = append(suspects, ruled{r, s})
			}
		}
	}
	var reported []ruled
	for _, isSure := range []bool{true, false} {
		for _, s := range suspects {
			isRepeat := func(earlier ruled) bool {
				return earlier.Site.Contains(s.Site) || s.Site.Contains(earlier.Site) || earlier.rule == s.rule && s.Check != nil && earlier.Check == s.Check
			}
			if s.IsSure != isSure || slices.ContainsFunc(reported, isRepeat) {
				continue
			}
			f := describeSuspect(s.rule, s.Suspect)
			if reported, findings = append(reported, s), append(findings, f); s.Trigger != nil {
				doubts = append(doubts, Doubt{f, TestOf(s.Check), *s.Trigger})
			}
		}
	}
	return findings, doubts
}

func describeSuspect(r *rule, s overfit.Suspect) report.Finding {
	f := report.Finding{
		Check: report.CheckStatic, Rule: r.id, Severity: report.Warning, File: s.Site.Path(), Line: s.Site.Line(),
		Message: quoteName(s.Function) + " " + s.Problem, Fix: r.fix, After: quote(s.Site),
	}
	if s.IsSure {
		f.Severity = report.Error
	}
	if s.Check != nil {
		f.Message += "; " + served(s.Check)
	}
	f.Message = words.Line(f.Message)
	return f
}

// served names a check and quotes it, or the row of a table that it is made for.
func served(check *fact.Check) string {
	const longest = 160
	site := check.Row
	if site.IsZero() {
		site = shown(check)
	}
	name := "the check"
	if TestOf(check).Name != "" {
		name = titleOf(check)
	}
	return "it serves " + name + " at " + site.Path() + ":" + strconv.Itoa(site.Line()) + ": " + words.Clip(quote(site), longest)
}
