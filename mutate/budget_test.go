package mutate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

// manyFunctions makes packages of functions with four mutants each, whose every run takes a second.
func manyFunctions(packages, functions int) string {
	var archive strings.Builder
	for p := range packages {
		var code, tests strings.Builder
		for f := range functions {
			fmt.Fprintf(&code, "func F%d%d(n int) int { return n + n + n + n }\n", p, f)
			fmt.Fprintf(&tests, "catches(F%d%d);", p, f)
		}
		fmt.Fprintf(&archive, "-- p%d/p.go --\npackage p\n%s-- p%[1]d/p_test.go --\npackage p\nfunc Test%[1]d() { takes(1); %[3]s }\n", p, &code, &tests)
	}
	return archive.String()
}

func judgedByFunction(result Result) map[string]int {
	judged := map[string]int{}
	for _, m := range result.Mutants {
		if m.Status != report.NotRun {
			judged[m.Function]++
		}
	}
	return judged
}

func TestBudgetSamplesEveryFunction(t *testing.T) {
	s := simulate(t, manyFunctions(1, 10))
	s.budget = 40 * time.Second
	first := s.play(t)
	counts := slices.Sorted(maps.Values(judgedByFunction(first)))
	if !first.Sampled || len(counts) != 10 || counts[9]-counts[0] > 1 || s.elapsed != s.budget {
		t.Errorf("judged %v in %v; sampled is %t", counts, s.elapsed, first.Sampled)
	}
	if diff := cmp.Diff(first, s.play(t)); diff != "" {
		t.Errorf("the sample changed:\n%s", diff)
	}
	for _, m := range first.Mutants {
		if (m.Status == report.NotRun) != (m.Reason == report.OverBudget) {
			t.Errorf("%+v", m)
		}
	}
	s.budget = time.Millisecond
	if result := s.play(t); len(judgedByFunction(result)) > 0 || !result.Sampled || s.elapsed != s.budget {
		t.Errorf("with next to no budget, judged %v in %v", judgedByFunction(result), s.elapsed)
	}
}

func TestSetUpCannotEatTheBudget(t *testing.T) {
	s := simulate(t, manyFunctions(20, 1))
	s.budget = 60 * time.Second
	if judged := judgedByFunction(s.play(t)); len(judged) < 5 || len(judged) > 15 || s.elapsed > s.budget {
		t.Errorf("judged %v in %v", judged, s.elapsed)
	}
	// Packages that had to wait get their turn if there is time after all.
	s = simulate(t, strings.ReplaceAll(manyFunctions(4, 1), "takes(1);", "")+"-- a/a.go --\npackage a\nvar A = true\n-- a/a_test.go --\npackage a\nfunc TestA() { takes(40) }\n")
	s.budget = 60 * time.Second
	if result := s.play(t); result.Sampled || arithmeticIn(t, result, "F30").Status != report.Killed {
		t.Errorf("judged %v", judgedByFunction(result))
	}
}

func TestSlowImporterIsGivenUp(t *testing.T) {
	s := scenario(t, "importers")
	s.files["e2e/e2e_test.go"].Data = append(s.files["e2e/e2e_test.go"].Data, "func TestSlow() { takes(500) }\n"...)
	s.budget = time.Minute
	m := arithmeticIn(t, s.play(t), "Far")
	if !m.Status.Survived() || !strings.HasSuffix(m.Hint, " (the tests of 1 other package did not fit the budget)") || s.elapsed > time.Minute {
		t.Errorf("after %v: %+v", s.elapsed, m)
	}
}

func TestAComparisonThatDoesNotFitIsUnfinished(t *testing.T) {
	s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n + n + n + n }\n-- p_test.go --\npackage p\nfunc TestSlow() { takes(20) }\n"+
		"-- base/p_test.go --\npackage p\nfunc TestF() { catches(F) }\n")
	for budget, want := range map[time.Duration]string{10 * time.Second: "Left: all mutants for p_test.go.", 50 * time.Second: "Left: 3 mutants for p_test.go.", time.Hour: ""} {
		s.budget = budget
		result := s.play(t)
		judged := judgedByFunction(result)["F"]
		if !strings.Contains(result.Unfinished, want) || (result.Unfinished == "") != (want == "") || judged != len(result.Findings) || judged != result.Compared || s.elapsed > budget {
			t.Errorf("in %v, %d mutants were judged and %d compared, with the findings %v; %s", s.elapsed, judged, result.Compared, result.Findings, result.Unfinished)
		}
	}
}

func TestSlowSurvivorsLeaveTimeForTheComparison(t *testing.T) {
	for today, wantLost := range map[string]int{"catches(G)": 0, "runs(G)": 1} {
		s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n"+strings.Repeat(" + n", 40)+" } // changed\nfunc G(n int) int { return n } // changed\n"+
			"-- p_test.go --\npackage p\nfunc TestF() { "+today+"; runs(F) }\n-- base/p_test.go --\npackage p\nfunc TestF() { runs(F); catches(G); takes(0) }\n"+
			"-- slow_test.go --\npackage p\nfunc TestSlow() { takes(10); runs(F) }\n")
		s.budget, s.opts.Findings = 2*time.Minute, []report.Finding{{Severity: report.Error, Affects: []report.Test{{File: "p_test.go", Name: "TestF"}}}}
		result := s.play(t)
		if old := result.OldTests[0]; result.Unfinished != "" || !result.Sampled || judgedByFunction(result)["F"] == 0 || !old.Finished || old.Kills != 1 || old.Lost != wantLost {
			t.Errorf("with %s: %+v, and judged %v. %s", today, old, judgedByFunction(result), result.Unfinished)
		}
	}
}

func TestSomeChangedLinesGoFirstAndThenTheComparison(t *testing.T) {
	s := simulate(t, `-- near/near.go --
package near
import "m/far"
func Near(n int) int { far.Far(n); return n + n + n }
-- base/near/near_test.go --
package near
func TestNear() { takes(1); runs(Near); runs("Far") }
-- far/far.go --
package far
func Far(n int) int { return n + n + n }
func Changed(n int) int { return n`+strings.Repeat(" + n", firstSample+8)+` } // changed
-- far/far_test.go --
package far
func TestChanged() { takes(1); runs(Changed) }
`)
	var order []string
	s.onRun = func(job backend.Job) error {
		number, _ := strconv.Atoi(s.relative(job.Path))
		if job.Active != 0 {
			order = append(order, s.binaries[number].slots[job.Active].function)
		}
		return nil
	}
	if s.play(t); !slices.Equal(slices.Compact(order), []string{"Changed", "Near", "Far", "Changed"}) {
		t.Errorf("the order is %v", order)
	}
}

// slowStart has a package whose tests use up the time for set-up, between one that starts and one that waits.
func slowStart(t *testing.T, waitingTest string) *simulation {
	t.Helper()
	s := simulate(t, strings.ReplaceAll(manyFunctions(2, 3), "takes(1);", "")+
		"-- p0x/a.go --\npackage a\nvar A = true\n-- p0x/a_test.go --\npackage a\nfunc TestA() { takes(40) }\n"+
		"-- p1/more_test.go --\npackage p\n"+waitingTest+"\n")
	s.budget = time.Minute
	return s
}

func TestStartedPackagesGoBeforeThoseThatWait(t *testing.T) {
	result, err := slowStart(t, `func TestMain() { crashes(0) }`).attempt(t)
	if err == nil || !strings.Contains(err.Error(), "Failing: the test binary itself") {
		t.Errorf("got %v, want the red baseline of the package that waited", err)
	}
	if judged := judgedByFunction(result); !maps.Equal(judged, map[string]int{"A": 1, "F00": 4, "F01": 4, "F02": 4}) {
		t.Errorf("judged %v", judged)
	}
}

func TestOtherPackagesAreLeftAloneOnceAMutantIsCaught(t *testing.T) {
	s := scenario(t, "importers")
	s.opts.Lines = map[string][]int{"calc/calc.go": {3}}
	if m := arithmeticIn(t, s.play(t), "Near"); m.KilledBy != "api.TestNear" || s.runs["TestFar"] > 0 {
		t.Errorf("killed by %q, and a test further off ran %d times", m.KilledBy, s.runs["TestFar"])
	}
}

func TestNoTestIsCalledIdleUntried(t *testing.T) {
	s := scenario(t, "added")
	s.files["p/new_test.go"].Data = []byte("package p\nfunc TestIdle() { takes(10); runs(F) }\n")
	s.budget = 15 * time.Second
	if found := s.play(t).Findings; len(found) != 1 || found[0].Rule != catalog.TestNotRun || !strings.Contains(found[0].Message, "TestIdle") {
		t.Errorf("with no time to try it, found %v", found)
	}
}

// testedFromOutside has thirty functions that only another package tests, in so many seconds a mutant.
// Their own package has the tests given.
func testedFromOutside(t *testing.T, seconds int, own string) *simulation {
	t.Helper()
	code, _, _ := strings.Cut(manyFunctions(1, 30), "-- p0/p_test.go")
	var calls strings.Builder
	for f := range 30 {
		fmt.Fprintf(&calls, "catches(p0.F0%d);", f)
	}
	s := simulate(t, fmt.Sprintf("%s%s-- user/user_test.go --\npackage user\nimport \"m/p0\"\nfunc TestUser() { takes(%d); %s }\n", code, own, seconds, &calls))
	s.budget = time.Minute
	return s
}

func TestASampleHoldsNoSurvivorThatAnotherPackageWouldCatch(t *testing.T) {
	for _, own := range []string{"", "-- p0/p_test.go --\npackage p\nfunc TestOwn() { runs(F00); catches(F01) }\n"} {
		s := testedFromOutside(t, 1, own)
		result := s.play(t)
		counts := map[report.Status]int{}
		for _, m := range result.Mutants {
			counts[m.Status]++
		}
		if !result.Sampled || counts[report.Killed] < 25 || counts[report.Killed]+counts[report.NotRun] != len(result.Mutants) || s.elapsed > s.budget {
			t.Errorf("with the own tests %q: %v after %v", own, counts, s.elapsed)
		}
	}
}

func TestCodeThatNoTestWasAskedAboutIsNotRun(t *testing.T) {
	if result := testedFromOutside(t, 500, "").play(t); !result.Sampled || len(judgedByFunction(result)) > 0 {
		t.Errorf("judged %v", judgedByFunction(result))
	}
}

func TestALongComparisonOfATestStopsAtItsLostKill(t *testing.T) {
	s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n"+strings.Repeat(" + n", 2*shortComparison)+" }\nfunc G(n int) int { return n + n }\n"+
		"-- p_test.go --\npackage p\nfunc TestOther() { runs(G) }\n-- base/p_test.go --\npackage p\nfunc TestF() { catches(F) }\nfunc TestG() { catches(G) }\n")
	result := s.play(t)
	lost := map[string]int{}
	for _, f := range result.Findings {
		if f.Rule == catalog.LostKill && strings.Contains(f.Evidence, "more may be lost") {
			lost[strings.Fields(f.Message)[2]]++
		}
	}
	if want := map[string]int{"TestF": shortComparison, "TestG": 1}; !maps.Equal(lost, want) || result.Unfinished != "" || result.Compared != shortComparison+1 {
		t.Errorf("lost %v of %d compared, want %v; %s", lost, result.Compared, want, result.Unfinished)
	}
}
