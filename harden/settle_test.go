package harden

import (
	"strings"
	"testing"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

var testA, testB = report.Test{File: "a_test.go", Name: "TestA"}, report.Test{File: "a_test.go", Name: "TestB"}

func markedRewrite(tests ...report.Test) report.Finding {
	return report.Finding{Check: report.CheckStatic, Rule: "input-changed", Severity: report.Warning, Outcome: report.Rewritten, Affects: tests, Evidence: awaitsEvidence}
}

func oldTest(test report.Test, result report.Crossing, kills, lost int) report.OldTest {
	return report.OldTest{File: test.File, Name: test.Name, Result: result, Kills: kills, Lost: lost, Counted: true, Finished: true}
}

func settled(findings []report.Finding, shown ...report.OldTest) []report.Finding {
	r := report.Report{Ran: []report.Check{report.CheckMutation}, Findings: findings, Mutation: report.Mutation{OldTests: shown}}
	settle(&r)
	return r.Findings
}

func TestWhatSettlesARewrite(t *testing.T) {
	cutShort := oldTest(testA, report.StillPasses, 3, 0)
	cutShort.Finished = false
	spotChecked := oldTest(testA, report.StillPasses, 3, 0)
	spotChecked.SpotChecked = true
	for want, shown := range map[string][]report.OldTest{
		"warning: passes on today's code, and all 3 kills are kept": {oldTest(testA, report.StillPasses, 3, 0)},
		"warning: both versions share, all 2 kills are kept":        {oldTest(testA, report.InterfaceChanged, 2, 0)},
		"warning: pin the new behaviour, and no kill is lost":       {oldTest(testA, report.Pinned, 0, 0)},
		"error: 1 of its 3 kills is lost":                           {oldTest(testA, report.StillPasses, 3, 1)},
		"error: 2 of its 3 kills are lost":                          {oldTest(testA, report.Pinned, 3, 2)},
		"error: no mutant is caught":                                {oldTest(testA, report.InterfaceChanged, 0, 0)},
		"error: did not end":                                        {cutShort},
		"error: a spot check finds no kill lost":                    {spotChecked},
		"error: no test of today's pins":                            {oldTest(testA, report.Unpinned, 3, 0)},
		"error: as at the base":                                     {oldTest(testA, report.FailedBefore, 3, 0)},
		"error: was not run":                                        {oldTest(testA, report.NotCrossed, 3, 0)},
		"error: running shows nothing":                              {oldTest(testB, report.StillPasses, 3, 0)},
	} {
		severity, evidence, _ := strings.Cut(want, ": ")
		if got := settled([]report.Finding{markedRewrite(testA)}, shown...)[0]; string(got.Severity) != severity || !strings.Contains(got.Evidence, evidence) {
			t.Errorf("got %s: %s; want %s", got.Severity, got.Evidence, want)
		}
	}
}

func TestARewrittenHelperNeedsAllItsTestsRunAndOneToKill(t *testing.T) {
	for other, want := range map[report.OldTest]report.Severity{
		oldTest(testB, report.StillPasses, 0, 0): report.Warning,
		oldTest(testB, report.StillPasses, 2, 1): report.Error,
		oldTest(testB, report.NotCrossed, 0, 0):  report.Error,
	} {
		if got := settled([]report.Finding{markedRewrite(testA, testB)}, oldTest(testA, report.StillPasses, 3, 0), other)[0]; got.Severity != want {
			t.Errorf("beside %+v: got %s, %s", other, got.Severity, got.Evidence)
		}
	}
}

func TestFoldingLosesNoErrorAndNoApproval(t *testing.T) {
	repin := func(before string) report.Finding {
		return report.Finding{Check: report.CheckStatic, Rule: "expected-changed", Severity: report.Warning, Outcome: report.Rewritten, Affects: []report.Test{testA}, Before: before}
	}
	removed, approved := repin("removed"), repin("approved")
	removed.Severity, removed.Outcome, approved.Approved = report.Error, report.Removed, "as asked"
	failure := report.Finding{Check: report.CheckMutation, Rule: catalog.OldTestFails, Severity: report.Warning, Affects: []report.Test{testA}}
	var quotes []string
	for _, f := range settled([]report.Finding{repin("one"), removed, failure, approved, repin("two")}, oldTest(testA, report.Pinned, 0, 0)) {
		quotes = append(quotes, string(f.Severity)+" "+f.Before)
	}
	if got := strings.Join(quotes, "|"); got != "error removed|warning one\ntwo|warning approved" {
		t.Errorf("got %q", got)
	}
}

func TestAShardThatListsNoOldTestLeavesItUnfinished(t *testing.T) {
	with := report.Report{Mutation: report.Mutation{OldTests: []report.OldTest{oldTest(testA, report.StillPasses, 2, 0)}}}
	if got := joinOldTests([]report.Report{with, with}); got[0] != oldTest(testA, report.StillPasses, 4, 0) {
		t.Errorf("two shards add up to %+v", got)
	}
	if got := joinOldTests([]report.Report{with, {}}); got[0].Finished {
		t.Errorf("got %+v", got)
	}
}
