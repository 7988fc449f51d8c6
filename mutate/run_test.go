package mutate

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/internal/mirror"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

// scenario loads a simulated repository from testdata/simulated.
func scenario(t *testing.T, name string) *simulation {
	t.Helper()
	archive, err := os.ReadFile(filepath.Join("testdata", "simulated", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return simulate(t, string(archive))
}

var scenarios = []string{"verdicts", "importers", "losses", "unconfirmed", "old_failures", "stale", "testdata", "removed", "added", "not_built"}

func TestScenarios(t *testing.T) {
	for _, name := range scenarios {
		t.Run(name, func(t *testing.T) {
			s := scenario(t, name)
			var done, total int
			s.opts.Progress = func(d, all int) { done, total = d, all }
			result := s.play(t)
			s.verify(t, result)
			judged := slices.DeleteFunc(slices.Clone(result.Mutants), func(m report.Mutant) bool { return m.Status == report.Ignored })
			if done != total || total < len(judged) || total > len(judged)+2 || result.Sampled {
				t.Errorf("progress ended at %d of %d, with %d mutants; sampled is %t", done, total, len(judged), result.Sampled)
			}
			s = scenario(t, name)
			s.opts.Workers = 3
			s.verify(t, s.play(t))
		})
	}
}

func TestShardsAddUpToTheWholeRun(t *testing.T) {
	for _, name := range scenarios {
		whole := scenario(t, name).play(t)
		mutants, findings := map[string]report.Mutant{}, map[string]bool{}
		for index := range 3 {
			s := scenario(t, name)
			s.opts.Shard = Shard{Index: index + 1, Count: 3}
			part := s.play(t)
			for _, m := range part.Mutants {
				if _, repeated := mutants[m.ID]; repeated {
					t.Errorf("%s: %s is in two shards", name, m.ID)
				}
				mutants[m.ID] = m
			}
			for _, finding := range part.Findings {
				findings[fmt.Sprint(finding)] = true
			}
		}
		for _, m := range whole.Mutants {
			if diff := cmp.Diff(m, mutants[m.ID]); diff != "" {
				t.Errorf("%s (-whole +shard):\n%s", name, diff)
			}
		}
		missing := slices.ContainsFunc(whole.Findings, func(f report.Finding) bool { return !findings[fmt.Sprint(f)] })
		if missing || len(findings) != len(whole.Findings) || len(mutants) != len(whole.Mutants) {
			t.Errorf("%s: the shards found %v, and the whole run %v", name, findings, whole.Findings)
		}
	}
}

// TestStoppingAnywhere stops each scenario at each of its runs. What has a verdict by then must have the right one.
func TestStoppingAnywhere(t *testing.T) {
	stop := errors.New("stop")
	for _, name := range []string{"importers", "losses", "old_failures"} {
		whole := verdicts(scenario(t, name).play(t))
		for at, runs := 1, 1; runs >= at-1; at++ {
			s := scenario(t, name)
			runs = 0
			s.onRun = func(sandbox.Job) error {
				runs++
				return map[bool]error{true: stop}[runs == at]
			}
			result, err := s.attempt(t)
			if errors.Is(err, stop) != (runs >= at) || result.Sampled {
				t.Errorf("%s: stopped at run %d of %d, the error is %v", name, at, runs, err)
			}
			for id, status := range verdicts(result) {
				if status != report.NotRun && status != whole[id] {
					t.Errorf("%s: stopped at run %d, %s is %s", name, at, id, status)
				}
			}
		}
	}
}

func TestWhatIsSaidOfMutants(t *testing.T) {
	s := scenario(t, "verdicts")
	result := s.play(t)
	for function, want := range map[string]string{
		"Caught":  "TestCaught||[]|",
		"Missed":  "|no test checks the value of `n + m`|[TestCaught TestMissed]|",
		"Same":    "|no test has `m` other than 0|[TestMissed]|",
		"Unused":  "|no test runs this code|[]|",
		"Exempt":  "||[]|too hard",
		"invalid": "||[]|no good",
	} {
		m := arithmeticIn(t, result, function)
		if got := fmt.Sprintf("%s|%s|%v|%s", m.KilledBy, m.Hint, m.CoveredBy, m.Reason); got != want || !m.Changed {
			t.Errorf("%s: got %s, want %s", function, got, want)
		}
	}
	if !slices.IsSortedFunc(result.Mutants, func(a, b report.Mutant) int { return (a.Line-b.Line)*100 + a.Column - b.Column }) || result.Functions != 8 {
		t.Errorf("%d functions, or mutants out of order", result.Functions)
	}
	switchBuilds := len(s.binaries)
	s.opts.Engine = Plain
	if diff := cmp.Diff(verdicts(result), verdicts(s.play(t))); diff != "" || switchBuilds != 4 || len(s.binaries) < 4+len(result.Mutants)-3 {
		t.Errorf("%d builds, then %d; -switch +plain:\n%s", switchBuilds, len(s.binaries), diff)
	}

	result = scenario(t, "importers").play(t)
	if far, near := arithmeticIn(t, result, "Far"), arithmeticIn(t, result, "Missed"); far.KilledBy != "e2e.TestFar" ||
		!slices.Equal(near.CoveredBy, []string{"TestOwn", "api.TestNear", "e2e.TestFar"}) {
		t.Errorf("killed by %q, covered by %q", far.KilledBy, near.CoveredBy)
	}
}

func TestWhatIsSaidInFindings(t *testing.T) {
	for name, wants := range map[string][]string{
		"losses": {
			"the old TestWeakened caught this bug in Weakened, and today's tests miss it: `+` became `-` in `n + 1`",
			"the old e2e.TestDeep caught this bug in Deep", "the old TestHang caught", "TestWeakened reaches 3 mutants and catches none",
		},
		"old_failures": {
			"behaviour changed: the old TestFollowed passed at the base, and fails on today's code\np.go two",
			"the old TestBent fails on today's code as it did at the base",
		},
		"stale":     {"the old version of this file does not compile against today's code (no good)", "crash outside any test", "do not build against"},
		"not_built": {"so it was not mutated", "so its tests did not run"},
	} {
		result := scenario(t, name).play(t)
		for _, want := range wants {
			if !slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return strings.Contains(f.Message, want) }) {
				t.Errorf("%s: no finding says %q: %v", name, want, result.Findings)
			}
		}
		for _, f := range result.Findings {
			named := slices.ContainsFunc(result.Mutants, func(m report.Mutant) bool { return m.ID == f.Mutant && m.BaseKilledBy != "" })
			if f.Fix == "" || f.Check != report.CheckMutation || named != (f.Rule == "lost-kill") {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}

func TestCannotJudge(t *testing.T) {
	const code = "-- p.go --\npackage p\nfunc F(n int) int { return n + 1 }\n-- p_test.go --\npackage p\n"
	for archive, want := range map[string]string{
		code + `func TestA() { fails("p.go A") }; func TestB() {}; func TestC() { fails("p.go C") }` + "\n": "make `go test -short m` pass. Failing: TestA, TestC\n--- FAIL: TestA",
		code + "func TestMain() { crashes(0) }\n":                                                           "Failing: the test binary itself\n",
		code + "var _ = stale\n":                    "the tests of m do not build, so no mutant can be judged; fix this first:\np_test.go:2: no good",
		"-- p.go --\npackage p\nvar n int = \"\"\n": "m does not compile, so it cannot be mutated; fix this first:\np.go:2:",
	} {
		result, err := simulate(t, archive).attempt(t)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "\n") > 12 {
			t.Errorf("got %v, want %q", err, want)
		}
		for _, m := range result.Mutants {
			if m.Status != report.NotRun || m.Reason != "the run stopped early" {
				t.Errorf("%+v", m)
			}
		}
	}
}

func TestKillsOfATestFoundFlakyAreTakenBack(t *testing.T) {
	s := simulate(t, `finding: warning flaky-test p_test.go:2
-- p.go --
package p
func F(n int) int { return n + n + n + n } // want *=lived
-- p_test.go --
package p
func TestF() { takes(1); catches("F"); fails("luck good") }
-- luck --
good
`)
	// After its first kill, the test passes when its second is repeated, and then fails on its own.
	mutated := 0
	s.onRun = func(job sandbox.Job) error {
		if job.Active != 0 {
			mutated++
		}
		switch {
		case mutated == 4 && job.Active != 0:
			s.binaries[0].tests[0].Body.List = s.binaries[0].tests[0].Body.List[2:]
		case mutated == 4:
			s.files["luck"].Data = nil
		}
		return nil
	}
	s.verify(t, s.play(t))
}

// manyFunctions makes packages of functions with four mutants each, whose every run takes a second.
func manyFunctions(packages, functions int) string {
	var archive strings.Builder
	for p := range packages {
		var code, tests strings.Builder
		for f := range functions {
			fmt.Fprintf(&code, "func F%d%d(n int) int { return n + n + n + n }\n", p, f)
			fmt.Fprintf(&tests, "catches(\"F%d%d\");", p, f)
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
	s.opts.Budget = 25 * time.Second
	first := s.play(t)
	counts := slices.Sorted(maps.Values(judgedByFunction(first)))
	if !first.Sampled || len(counts) != 10 || counts[9]-counts[0] > 1 || s.elapsed > 26*time.Second || s.elapsed < 25*time.Second {
		t.Errorf("judged %v in %v; sampled is %t", counts, s.elapsed, first.Sampled)
	}
	if diff := cmp.Diff(first, s.play(t)); diff != "" {
		t.Errorf("the sample changed:\n%s", diff)
	}
	for _, m := range first.Mutants {
		if (m.Status == report.NotRun) != (m.Reason == "it did not fit the budget") {
			t.Errorf("%+v", m)
		}
	}
	s.opts.Budget = time.Nanosecond
	if judged := judgedByFunction(s.play(t)); len(judged) != 1 {
		t.Errorf("with next to no budget, judged %v", judged)
	}
}

func TestSetUpCannotEatTheBudget(t *testing.T) {
	s := simulate(t, manyFunctions(20, 1))
	s.opts.Budget = 60 * time.Second
	if judged := judgedByFunction(s.play(t)); len(judged) < 5 || len(judged) > 15 || s.elapsed > 65*time.Second {
		t.Errorf("judged %v in %v", judged, s.elapsed)
	}
	// Packages that had to wait get their turn if there is time after all.
	s = simulate(t, strings.ReplaceAll(manyFunctions(4, 1), "takes(1);", "")+"-- a/a.go --\npackage a\nvar A = true\n-- a/a_test.go --\npackage a\nfunc TestA() { takes(40) }\n")
	s.opts.Budget = 60 * time.Second
	if result := s.play(t); result.Sampled || arithmeticIn(t, result, "F30").Status != report.Killed {
		t.Errorf("judged %v", judgedByFunction(result))
	}
}

func TestSlowImporterIsGivenUp(t *testing.T) {
	s := scenario(t, "importers")
	s.files["e2e/e2e_test.go"].Data = append(s.files["e2e/e2e_test.go"].Data, "func TestSlow() { takes(500) }\n"...)
	s.opts.Budget = time.Minute
	m := arithmeticIn(t, s.play(t), "Far")
	if !m.Status.Survived() || !strings.HasSuffix(m.Hint, " (the tests of 1 other package did not fit the budget)") || s.elapsed > time.Minute {
		t.Errorf("after %v: %+v", s.elapsed, m)
	}
}

func TestLossesThatDoNotFitAreNotRun(t *testing.T) {
	s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n + n + n + n }\n-- p_test.go --\npackage p\nfunc TestSlow() { takes(20) }\n"+
		"-- base/p_test.go --\npackage p\nfunc TestF() { catches(\"F\") }\n")
	s.opts.Budget = 50 * time.Second
	result := s.play(t)
	if judged := judgedByFunction(result)["F"]; !result.Sampled || judged == 0 || judged != len(result.Findings) {
		t.Errorf("%d mutants were judged, with the findings %v", judged, result.Findings)
	}
}

func TestOnlyWhatIsNeededIsListed(t *testing.T) {
	s := simulate(t, strings.Replace(manyFunctions(3, 1), "n + n }", "n + n } // changed\nvar Survivor = true // changed", 1)+
		"-- user/user_test.go --\npackage user\nimport _ \"m/p0\"\nfunc TestUser() {}\n")
	if s.play(t); !slices.Equal(s.listed, []string{"p0", "user"}) || len(s.binaries) != 1 {
		t.Errorf("listed %v, with %d builds", s.listed, len(s.binaries))
	}
}

func TestPackagesNarrowTheRun(t *testing.T) {
	s := simulate(t, manyFunctions(3, 1))
	s.opts.Packages = []string{"./p0", filepath.Join(s.opts.Root, "p2")}
	if judged := judgedByFunction(s.play(t)); !maps.Equal(judged, map[string]int{"F00": 4, "F20": 4}) {
		t.Errorf("judged %v", judged)
	}
	s.opts.Packages = []string{"./typo"}
	if _, err := s.attempt(t); err == nil || !strings.Contains(err.Error(), "matches no Go package") {
		t.Errorf("got %v", err)
	}
}

func TestEditsAreTriedWithoutBeingMade(t *testing.T) {
	const archive = "-- p.go --\npackage p\nfunc F(n int) int { return n + 1 }\n-- p_test.go --\npackage p\nfunc TestF() { catches(\"F\") }\n"
	for edit, want := range map[string]string{
		"package p\n// Reworded.\nfunc TestF() { catches(\"F\") }": "killed/killed killed/killed 0",
		"package p\nfunc TestF() { catches(\"F arithmetic\") }":    "lived/killed killed/killed 1",
		"": "uncovered/killed uncovered/killed 2",
	} {
		s := simulate(t, archive)
		s.opts.All, s.opts.Edits = false, map[string][]byte{"p_test.go": map[bool][]byte{true: []byte(edit)}[edit != ""]}
		result, got := s.play(t), ""
		for _, m := range result.Mutants {
			got += fmt.Sprintf("%s/%s ", m.Status, m.BaseStatus)
		}
		if got += fmt.Sprint(len(result.Findings)); got != want {
			t.Errorf("%q: got %s, want %s", edit, got, want)
		}
	}
}

func TestRunWithoutAToolchain(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "p.go"), []byte("package p\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, opts := range map[string]Options{
		"engine must be":    {Root: root, Engine: "fast"},
		"shard's index":     {Root: root, Shard: Shard{Index: 3, Count: 2}},
		"index must run":    {Root: root, Shard: Shard{Count: 2}},
		"an absolute path":  {Root: "."},
		"missing":           {Root: filepath.Join(root, "missing")},
		"absent":            {Root: root, Dir: filepath.Join(root, "absent")},
		"matches no Go":     {Root: root, Packages: []string{"./q"}},
		"in no Go module":   {Root: root, All: true, Shard: Shard{Index: 2, Count: 2}},
		"it is in no Go":    {Root: root, Lines: map[string][]int{"p.go": {1}}},
		"[] false 0} <nil>": {Root: root, Changed: []string{"README.md", "p_test.go"}},
	} {
		result, err := Run(t.Context(), opts)
		if got := fmt.Sprint(result, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestCacheKeysOnEveryInput(t *testing.T) {
	s := simulate(t, manyFunctions(2, 1))
	if err := os.CopyFS(s.opts.Root, s.files); err != nil {
		t.Fatal(err)
	}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(s.opts.Root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runs := func() bool {
		tree, err := mirror.Scan(s.opts.Root)
		if err := errors.Join(err, s.plan(t)); err != nil {
			t.Fatal(err)
		}
		if result, _ := s.executeOnce(t.Context(), tree); len(result.Mutants) == 0 {
			t.Fatal("no mutants")
		}
		return s.elapsed > 0
	}
	for _, step := range []struct {
		name   string
		change func()
		// first and second say whether the next two runs do the work.
		first, second bool
	}{
		{"no cache", func() {}, true, true},
		{"empty cache", func() { s.opts.CacheDir = t.TempDir() }, true, false},
		{"workers", func() { s.opts.Workers = 2 }, false, false},
		{"shell's own variable", func() { t.Setenv("OLDPWD", "elsewhere") }, false, false},
		{"variable", func() { t.Setenv("SOME_SETTING", "1") }, true, false},
		{"any file", func() { write("notes.txt", "x") }, true, false},
		{"tags", func() { s.opts.Tags = []string{"x"} }, true, false},
		{"engine", func() { s.opts.Engine = Plain }, true, false},
		{"operators", func() { s.opts.SkipOperators = []string{"return-zero"} }, true, false},
		{"base", func() { s.opts.Changed = []string{"notes.txt"} }, true, false},
		{"shard", func() { s.opts.Shard = Shard{1, 2} }, true, false},
		{"sample", func() { s.opts.Shard, s.opts.Budget = Shard{2, 2}, time.Second }, true, true},
		{"failure", func() {
			s.opts.Budget, s.onRun = 0, func(job sandbox.Job) error { return map[bool]error{true: os.ErrClosed}[!job.Record] }
		}, true, true},
		{"edit during the run", func() {
			s.onRun = func(sandbox.Job) error { write("notes.txt", fmt.Sprint(len(s.binaries))); return nil }
		}, true, true},
		{"code from elsewhere", func() { s.onRun = nil; write("go.mod", "module m\nreplace x => ../x\n") }, true, true},
	} {
		step.change()
		if first, second := runs(), runs(); first != step.first || second != step.second {
			t.Errorf("%s: the next runs worked: %t, %t", step.name, first, second)
		}
	}
}
