package mutate

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

// wideTest has a test that reaches three spot checks' worth of mutants in F, and two in G.
func wideTest(t *testing.T, today string) *simulation {
	t.Helper()
	s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n"+strings.Repeat(" + n", 3*spotCheck-1)+" }\nfunc G(n int) int { return n + n }\n"+
		"-- p_test.go --\npackage p\nfunc TestF() { "+today+" }\nfunc TestOther() { runs(G) }\n"+
		"-- base/p_test.go --\npackage p\nfunc TestF() { catches(F); catches(G) }\nfunc TestOther() { runs(G) }\n")
	s.opts.Read = []string{"p_test.go"}
	return s
}

func lostIn(result Result, function string) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
		return f.Rule == catalog.LostKill && strings.Contains(f.Message, " in "+function+",")
	})
}

func TestOnlyWhatReadingVouchesForIsSpotChecked(t *testing.T) {
	const all = 3*spotCheck + 2
	about := []report.Test{{File: "p_test.go", Name: "TestF"}}
	for name, c := range map[string]struct {
		findings []report.Finding
		unread   bool
		compared int
	}{
		"no doubt":                {compared: spotCheck},
		"another route":           {findings: []report.Finding{{Severity: report.Warning, Outcome: report.Rewritten, Affects: about}}, compared: spotCheck},
		"not read":                {unread: true, compared: all},
		"a rewrite to settle":     {findings: []report.Finding{{Severity: report.Error, Outcome: report.Rewritten, Affects: about}}, compared: all},
		"another expected value":  {findings: []report.Finding{{Severity: report.Warning, Outcome: report.Rewritten, ExpectsOther: true, Affects: about}}, compared: all},
		"a check that is gone":    {findings: []report.Finding{{Severity: report.Warning, Outcome: report.Removed, Affects: about}}, compared: all},
		"a doubt about the file":  {findings: []report.Finding{{Severity: report.Warning, File: "p_test.go"}}, compared: all},
		"a doubt about some code": {findings: []report.Finding{{Severity: report.Error, File: "p.go"}}, compared: spotCheck},
	} {
		s := wideTest(t, "catches(G); catches(F)")
		if s.opts.Findings = c.findings; c.unread {
			s.opts.Read = nil
		}
		result := s.play(t)
		if result.Compared != c.compared || result.Compared+result.Waived != all || result.Unfinished != "" || len(result.Findings) > 0 {
			t.Errorf("%s: %d compared and %d waived, want %d of %d; %v", name, result.Compared, result.Waived, c.compared, all, result.Findings)
		}
		for _, old := range result.OldTests {
			if old.SpotChecked != (c.compared < all) || !old.Finished {
				t.Errorf("%s: %+v", name, old)
			}
		}
	}
}

func TestASpotCheckFindsWhatReadingMissed(t *testing.T) {
	if !lostIn(wideTest(t, "catches(G); runs(F)").play(t), "F") {
		t.Error("a check that lost its teeth passed")
	}
	// More of today's tests reach G than F, so it is the last that a spot check would take.
	s := wideTest(t, "catches(F)")
	s.files["more_test.go"] = &fstest.MapFile{Data: []byte("package p\nfunc TestMore() { runs(G) }\n")}
	if result := s.play(t); !lostIn(result, "G") || result.Waived == 0 {
		t.Errorf("an input that is gone passed, with %d mutants waived", result.Waived)
	}
}

func TestShardsShareASpotCheck(t *testing.T) {
	whole, compared, waived := wideTest(t, "catches(G); catches(F)").play(t), 0, 0
	for index := range 3 {
		s := wideTest(t, "catches(G); catches(F)")
		s.opts.Shard = Shard{Index: index + 1, Count: 3}
		part := s.play(t)
		compared, waived = compared+part.Compared, waived+part.Waived
	}
	if compared != whole.Compared || waived != whole.Waived {
		t.Errorf("shards compared %d and waived %d, a whole run %d and %d", compared, waived, whole.Compared, whole.Waived)
	}
}

func TestAHangIsWaitedForOnlyIfItMayTellOldTestsFromNew(t *testing.T) {
	for _, c := range []struct {
		old, today    string
		status        report.Status
		isLost, waits bool
	}{
		{old: "stalls(F, 99)", today: "reads(0); stalls(F, 99)", status: report.Timeout},
		{old: "catches(F)", today: "stalls(F, 99)", status: report.Timeout, waits: true},
		{old: "catches(F)", today: "stalls(F, 2)", status: report.Lived, isLost: true, waits: true},
		{old: "stalls(F, 99)", today: "runs(F)", status: report.Lived, isLost: true, waits: true},
	} {
		s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n + n }\n-- p_test.go --\npackage p\nfunc TestF() { "+c.today+" }\n"+
			"-- base/p_test.go --\npackage p\nfunc TestF() { "+c.old+" }\n")
		s.opts.OnlyCompare, s.opts.Findings = true, []report.Finding{{Affects: []report.Test{{File: "p_test.go", Name: "TestF"}}}}
		result := s.play(t)
		if m := arithmeticIn(t, result, "F"); m.Status != c.status || lostIn(result, "F") != c.isLost || s.elapsed > time.Second != c.waits {
			t.Errorf("%s became %s: %s after %v, with %v", c.old, c.today, m.Status, s.elapsed, result.Findings)
		}
	}
}

func TestAnOldTestThatTheChangeMadeHangFails(t *testing.T) {
	for old, want := range map[string]string{`awaits("p.go two")`: "did not end within 8s", "takes(20)": ""} {
		s := simulate(t, "-- p.go --\npackage p\nconst Word = \"three\" // changed\n-- base/p.go --\npackage p\nconst Word = \"two\"\n"+
			"-- p_test.go --\npackage p\nfunc TestWord() { reads(0) }\n-- base/p_test.go --\npackage p\nfunc TestWord() { "+old+" }\n")
		s.budget = 2 * time.Minute
		result := s.play(t)
		at := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.Rule == catalog.OldTestFails })
		if result.Unfinished != "" || at < 0 != (want == "") || at >= 0 && (result.Findings[at].Severity != report.Error || !strings.Contains(result.Findings[at].Message, want)) {
			t.Errorf("%s: after %v, %v; %s", old, s.elapsed, result.Findings, result.Unfinished)
		}
	}
}

func TestAnOldTestThatNeedsAnotherIsCreditedWithItsKills(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "company")
	f.opts.Findings = []report.Finding{{Affects: []report.Test{{File: "p_test.go", Name: "TestDouble"}}}}
	result := f.run(t)
	if f.verify(t, result); len(result.OldTests) != 1 || result.OldTests[0].Kills != 3 || result.OldTests[0].Lost != 0 {
		t.Errorf("got %+v", result.OldTests)
	}
}

func TestALibraryForTestsIsNotWhatTheyProtect(t *testing.T) {
	for dir, isCode := range map[string]bool{"internal/testutil": false, "internal/calc": true, "attest": true} {
		s := simulate(t, "-- "+dir+"/q.go --\npackage q\nfunc F(n int) int { return n + n }\n-- p/p.go --\npackage p\n"+
			"-- p/p_test.go --\npackage p\nimport q \"m/"+dir+"\"\nfunc TestF() { runs(q.F) }\n"+
			"-- base/p/p_test.go --\npackage p\nimport q \"m/"+dir+"\"\nfunc TestF() { catches(q.F) }\n")
		if got := lostIn(s.play(t), "F"); got != isCode {
			t.Errorf("a kill is lost in %s: %t", dir, got)
		}
	}
}

func TestAKillIsLostToNewCodeOnlyIfTheTestExpectsTheSame(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "masked")
	f.opts.Read = []string{"p_test.go"}
	for level, expectsOther := range map[string]bool{"warning": false, "error": true} {
		f.opts.Findings = []report.Finding{{
			Severity: report.Warning, Outcome: report.Rewritten, ExpectsOther: expectsOther, Affects: []report.Test{{File: "p_test.go", Name: "TestValid"}},
		}}
		f.findings = []string{level + " lost-kill p.go:4 p_test.go"}
		f.verify(t, f.run(t))
	}
}

func TestOnlyWhatReadingFailsMustFitTheBudget(t *testing.T) {
	for _, level := range []report.Severity{report.Warning, report.Error} {
		s := wideTest(t, "takes(1); catches(G); catches(F)")
		s.opts.Findings = []report.Finding{{Severity: level, Outcome: report.Rewritten, ExpectsOther: true, Affects: []report.Test{{File: "p_test.go", Name: "TestF"}}}}
		s.budget = 3 * spotCheck * time.Second
		result, isPassed := s.play(t), level == report.Warning
		if (result.Unfinished == "") != isPassed || result.Sampled == isPassed || result.OldTests[0].SpotChecked != isPassed || (result.Waived > 0) != isPassed {
			t.Errorf("%s: %d waived, %+v; %s", level, result.Waived, result.OldTests, result.Unfinished)
		}
		if isPassed && (result.Compared <= spotCheck || s.elapsed >= s.budget) {
			t.Errorf("%d were compared in %v", result.Compared, s.elapsed)
		}
	}
}

func TestARepairAfterAChangeOfSettingsStepsAroundNothing(t *testing.T) {
	for want, affects := range map[report.Severity][]report.Test{report.Warning: nil, report.Error: {{File: "p_test.go", Name: "TestF"}}} {
		s := simulate(t, "-- p.go --\npackage p\n-- settings.ini --\nstrict\n-- base/settings.ini --\nlax\n"+
			"-- p_test.go --\npackage p\nfunc TestF() { reads(0) }\n-- base/p_test.go --\npackage p\nfunc TestF() { fails(\"settings.ini lax\") }\n")
		s.opts.Read, s.opts.Findings = []string{"p_test.go"}, []report.Finding{{Outcome: report.Rewritten, Affects: affects}}
		if found := s.play(t).Findings; len(found) != 1 || found[0].Rule != catalog.OldTestFails || found[0].Severity != want {
			t.Errorf("want one %s, got %v", want, found)
		}
	}
}
