package mutate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang"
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

var scenarios = []string{"verdicts", "importers", "losses", "unconfirmed", "old_failures", "stale", "testdata", "removed", "added", "not_built", "base_unbuilt", "orphaned", "already_red", "skipped", "partly_failing"}

func TestScenarios(t *testing.T) {
	for _, name := range scenarios {
		t.Run(name, func(t *testing.T) {
			s := scenario(t, name)
			var done, total int
			s.opts.Progress = func(d, all int) { done, total = d, all }
			result := s.play(t)
			s.verify(t, result)
			judged := slices.DeleteFunc(slices.Clone(result.Mutants), func(m report.Mutant) bool { return m.Status == report.Ignored })
			// The mutants of unchanged lines that the old tests miss too are judged, but not listed.
			const unlisted = 6
			if done != total || total < len(judged) || total > len(judged)+unlisted || result.Sampled {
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
			"behaviour changed: the old TestFollowed fails on today's code\np.go two",
			"the old TestBent fails on today's code, as at the base",
		},
		"stale":     {"the old TestA, TestAlso and TestGone could be run neither on today's code nor on the base's", "crash outside any test", "the old TestL could be run neither"},
		"not_built": {"so it was not mutated", "so its tests did not run (changed: TestPlan9)"},
	} {
		result := scenario(t, name).play(t)
		for _, want := range wants {
			if !slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return strings.Contains(f.Message, want) }) {
				t.Errorf("%s: no finding says %q: %v", name, want, result.Findings)
			}
		}
		if !slices.IsSortedFunc(result.Findings, func(a, b report.Finding) int { return strings.Compare(a.File, b.File) }) {
			t.Errorf("%s: findings out of order: %v", name, result.Findings)
		}
		for _, f := range result.Findings {
			named := slices.ContainsFunc(result.Mutants, func(m report.Mutant) bool { return m.ID == f.Mutant && m.BaseKilledBy != "" })
			if f.Rule == "old-test-fails" && strings.HasPrefix(f.Fix, "Restore") != (f.Severity == report.Error) {
				t.Errorf("%s: the %s advises: %s", name, f.Severity, f.Fix)
			}
			if f.Fix == "" || f.Check != report.CheckMutation || named != (f.Rule == "lost-kill") {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}

func TestCannotJudge(t *testing.T) {
	const code = "-- p.go --\npackage p\nfunc F(n int) int { return n + 1 } // changed\n-- base/p.go --\npackage p // A C\n-- p_test.go --\npackage p\n"
	for archive, want := range map[string]string{
		code + `func TestA() { fails("p.go A") }; func TestB() {}; func TestC() { fails("p.go C") }` + "\n": "make `go test -short m` pass. Failing: TestA, TestC\n--- FAIL: TestA",
		// A test that was edited is the change's own, though it failed before.
		code + "func TestA() { fails(\"p.go B\") }; func TestB() {}\n-- base/p_test.go --\npackage p\nfunc TestA() { fails(\"p.go D\") }\n": "Failing: TestA\n",
		code + "func TestA() { fails(\"p.go B\") }\n": "none that passes is left to judge with; make `go test -short m` pass. Failing: TestA\n",
		code + "func TestMain() { crashes(0) }\n":     "Failing: the test binary itself\n",
		code + "var _ = stale\n":                      "the tests of m do not build, so no mutant can be judged; fix this first:\np_test.go:2: no good",
		"-- p.go --\npackage p\nvar n int = \"\"\n":   "m does not compile, so it cannot be mutated; fix this first:\np.go:2:",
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
func TestF() { takes(1); catches(F); fails("luck good") }
-- luck --
good
`)
	// After its first kill, the test passes when its second is repeated, and then fails on its own.
	mutated := 0
	s.onRun = func(job backend.Job) error {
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
	var progress []int
	s.opts.Progress = func(done, _ int) { progress = append(progress, done) }
	result := s.play(t)
	s.verify(t, result)
	if progress[0] != 0 || slices.IsSorted(progress) || progress[len(progress)-1] != len(result.Mutants) {
		t.Errorf("progress over %d mutants went %v; want it to step back for the kills that were taken back", len(result.Mutants), progress)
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
	const archive = "-- p.go --\npackage p\nfunc F(n int) int { return n + 1 }\n-- p_test.go --\npackage p\nfunc TestF() { catches(F) }\n"
	for edit, want := range map[string]string{
		"package p\n// Reworded.\nfunc TestF() { catches(F) }":   "killed/killed killed/killed 0",
		"package p\nfunc TestF() { catches(F, \"arithmetic\") }": "lived/killed killed/killed 1",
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
		"engine must be":                      {Root: root, Engine: "fast"},
		"shard's index":                       {Root: root, Shard: Shard{Index: 3, Count: 2}},
		"index must run":                      {Root: root, Shard: Shard{Count: 2}},
		"an absolute path":                    {Root: "."},
		"missing":                             {Root: filepath.Join(root, "missing")},
		"absent":                              {Root: root, Dir: filepath.Join(root, "absent")},
		"matches no Go":                       {Root: root, Packages: []string{"./q"}},
		"in no Go module":                     {Root: root, All: true, Shard: Shard{Index: 2, Count: 2}},
		"not checked out":                     {Root: root, Lines: map[string][]int{"far/p.go": {1}}},
		"it is in no Go":                      {Root: root, Lines: map[string][]int{"p.go": {1}}},
		"[] false 0 0 0 []  0 false 0} <nil>": {Root: root, Changed: []string{"README.md", "p_test.go"}},
	} {
		result, err := Run(t.Context(), opts)
		if got := fmt.Sprint(result, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestAnEditCanAddATestFile(t *testing.T) {
	s := simulate(t, "-- p/p.go --\npackage p\nfunc F(n int) int { return n + 1 } // changed // want *=killed\n")
	s.opts.Edits = map[string][]byte{"user/user_test.go": []byte("package user\nimport \"m/p\"\nfunc TestF() { catches(\"F\", p.F) }\n")}
	s.verify(t, s.play(t))
	if packages := s.session.lang.Packages(); !slices.Equal(packages, []string{"p", "user"}) {
		t.Errorf("the packages are %v", packages)
	}
}

func TestOnlyImportsOfMutatedPackagesAreCompiled(t *testing.T) {
	s := simulate(t, `-- a/a.go --
package a
import (_ "os"; _ "fmt"; "C")
var A = true // changed
-- b/b.go --
package b
import _ "fmt"
var B = true // changed
-- c/c.go --
package c
import _ "net"
-- c/c_test.go --
package c
// Only this comment is new.
-- base/c/c_test.go --
package c
`)
	if s.play(t); !slices.Equal(s.exported, []string{"fmt", "os"}) {
		t.Errorf("compiled %v", s.exported)
	}
}

func TestPackagesNarrowWhatChangedTestsMutate(t *testing.T) {
	s := scenario(t, "losses")
	s.opts.Packages = []string{"./e2e", "./api"}
	if result := s.play(t); len(result.Mutants) > 0 {
		t.Errorf("mutated %v", judgedByFunction(result))
	}
}

// TestOnlyWhatCanMatterRuns counts the builds, and the runs with a mutant, that a change to tests alone takes.
func TestOnlyWhatCanMatterRuns(t *testing.T) {
	const code = "-- p.go --\npackage p\nfunc F(n int) int { return n + n + n }\nfunc G(n int) int { return n + 1 }\n"
	const kept, other = "func TestF() { takes(0); catches(F) }\n", "func TestG() { takes(1); catches(G) }\n"
	for name, c := range map[string]struct{ today, want string }{
		"a comment":               {"// Reworded.\n" + kept + other, "0 builds, mutants ran [], TestG ran 0 times"},
		"a new test":              {kept + other + "func TestNew() { catches(F) }", "1 builds, mutants ran [1], TestG ran 1 times"},
		"one more check":          {"func TestF() { takes(0); catches(F); catches(G) }\n" + other, "1 builds, mutants ran [1], TestG ran 1 times"},
		"a test that kills still": {"func TestF() { catches(F) }\n" + other, "2 builds, mutants ran [3], TestG ran 1 times"},
	} {
		s := simulate(t, code+"-- base/p_test.go --\npackage p\n"+kept+other+"-- p_test.go --\npackage p\n"+c.today+"\n")
		mutated := map[string]int{}
		s.onRun = func(job backend.Job) error {
			if job.Active != 0 {
				mutated[job.Path]++
			}
			return nil
		}
		result := s.play(t)
		got := fmt.Sprintf("%d builds, mutants ran %v, TestG ran %d times", len(s.binaries), slices.Collect(maps.Values(mutated)), s.runs["TestG"])
		if got != c.want || len(result.Findings) > 0 {
			t.Errorf("%s: %s, with the findings %v; want %s", name, got, result.Findings, c.want)
		}
	}
}

func TestExcludedFilesAreNotMutated(t *testing.T) {
	for glob, want := range map[string]int{"p0": 4, "p0/": 4, "**/p.go": 0, "p1/*.go": 4, "q": 8} {
		s := simulate(t, manyFunctions(2, 1))
		if s.opts.Exclude = []string{glob}; len(s.play(t).Mutants) != want {
			t.Errorf("%s leaves %d mutants, want %d", glob, len(s.play(t).Mutants), want)
		}
	}
}

func TestPicks(t *testing.T) {
	s := scenario(t, "verdicts")
	missed := arithmeticIn(t, s.play(t), "Missed")
	for want, picks := range map[string]Picks{
		"[Missed] <nil>":                  {IDs: []string{missed.ID}},
		"[Caught Caught Missed] <nil>":    {IDs: []string{missed.ID}, Lines: map[string][]int{"p.go": {2}}},
		`[] there is no mutant "abc"`:     {IDs: []string{"abc"}},
		"[] p.go:1 has no mutant":         {Lines: map[string][]int{"p.go": {1}}},
		"[] p_test.go is not code that c": {Lines: map[string][]int{"p_test.go": {2}}},
	} {
		s.opts.Only = picks
		result, err := s.attempt(t)
		var functions []string
		for _, m := range result.Mutants {
			functions = append(functions, m.Function)
		}
		if got := fmt.Sprint(functions, " ", err); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	root := t.TempDir()
	for given, want := range map[int]int{0: runtime.GOMAXPROCS(0), 1: 1, 99: 99} {
		if opts, err := (Options{Root: root, Workers: given}).complete(); err != nil || opts.Workers != want || opts.Before != nil {
			t.Errorf("%d workers became %d, with the base %v: %v", given, opts.Workers, opts.Before, err)
		}
	}
	if opts, err := (Options{Root: root, Edits: map[string][]byte{"p_test.go": nil}}).complete(); err != nil || opts.Before == nil {
		t.Errorf("an edit is not compared with the checkout: %v", err)
	}
}

func TestWhichChangesConcernGo(t *testing.T) {
	for file, want := range map[string]bool{"p_test.go": true, "testdata/in.txt": true, "README.md": false} {
		if got := (Options{Changed: []string{file}}).concerns(golang.Names{}); got != want {
			t.Errorf("%s: got %t", file, got)
		}
	}
}

// TestAStrayFailureIsNoLostKill fails one run of an old test, each in turn.
func TestAStrayFailureIsNoLostKill(t *testing.T) {
	for run := 1; run <= 20; run++ {
		s := simulate(t, fmt.Sprintf(`-- p.go --
package p
func Kept(n int) int { return n + n + n }
func Never(n int) int { return n + n + n }
-- p_test.go --
package p
func TestNew() { catches(Kept); runs(Never) }
-- base/p_test.go --
package p
func TestOld() { takes(1); catches(Kept); runs(Never); flakes(%d) }
`, run))
		for _, finding := range s.play(t).Findings {
			if finding.Severity == report.Error {
				t.Errorf("when run %d fails: %s", run, finding.Message)
			}
		}
	}
}

func TestARewriteInAPackageThatIsGoneIsSaidNotToBeCompared(t *testing.T) {
	s := scenario(t, "removed")
	s.opts.Findings = []report.Finding{{Outcome: report.Rewritten, Affects: []report.Test{{File: "gone/gone_test.go", Name: "TestGone"}}}}
	s.findings = []string{"warning old-tests-not-compared gone/gone_test.go:0"}
	s.verify(t, s.play(t))
}
