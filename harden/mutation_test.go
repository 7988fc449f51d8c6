package harden

import (
	"testing"

	"github.com/guardian/guardian/report"
)

func TestNothingFitTheBudget(t *testing.T) {
	reached := func(s report.Status) report.Mutant {
		return report.Mutant{Status: s, Reason: map[report.Status]string{report.NotRun: report.OverBudget}[s]}
	}
	changed := func(s report.Status) report.Mutant {
		m := reached(s)
		m.Changed = true
		return m
	}
	for name, tc := range map[string]struct {
		mutants []report.Mutant
		want    bool
	}{
		"no mutants":                       {nil, false},
		"only opted-out mutants":           {[]report.Mutant{changed(report.Ignored)}, false},
		"a sample":                         {[]report.Mutant{changed(report.Lived), changed(report.NotRun)}, false},
		"none ran":                         {[]report.Mutant{changed(report.Invalid), changed(report.NotRun)}, true},
		"none ran on a changed line":       {[]report.Mutant{reached(report.Killed), changed(report.NotRun)}, true},
		"a sample of a test-only change":   {[]report.Mutant{reached(report.Killed), reached(report.NotRun)}, false},
		"only a skipped test reaches them": {[]report.Mutant{{Status: report.NotRun, Changed: true, Reason: report.OnlyReachedBy + "TestSlow"}}, false},
		// The engine says what is left of that comparison.
		"none ran of a test-only change": {[]report.Mutant{reached(report.NotRun)}, false},
	} {
		if got := nothingFitTheBudget(tc.mutants); got != tc.want {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}
