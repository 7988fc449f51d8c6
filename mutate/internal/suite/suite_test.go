package suite

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/report"
)

type scenario struct {
	tests                []test
	mutant               Mutant
	verdict, runs, flaky string
}

func TestRowsAreNotChosenFromATableThatCountsThem(t *testing.T) {
	rows := []string{"T/a", "T/b", "T/c"}
	tests := []test{{"T", 0, idle}}
	for _, row := range rows {
		tests = append(tests, test{row, time.Second, func(p *process) {
			if catches(p); !p.failed && slices.ContainsFunc(rows, func(row string) bool { return !p.chooses(row) }) {
				p.outcome.End, p.outcome.Failed = backend.Failed, append(p.outcome.Failed, backend.Check{Test: "T"})
			}
		}})
	}
	s, m := start(t, append(tests, test{"Slow", time.Minute, idle})...)
	for _, first := range rows {
		m.jobs = nil
		verdict, err := s.Judge(t.Context(), Mutant{Slot: site, LastKiller: first})
		if runs, _ := m.mutated(); err != nil || spell(verdict) != "killed T/a" || first != rows[0] && runs != "T" {
			t.Errorf("after %s: %q by the runs %q, %v", first, spell(verdict), runs, err)
		}
	}
}

func scenarios() map[string]scenario {
	const ms, second = time.Millisecond, time.Second
	slow := test{"Slow", second, idle}
	after := func(earlier string) func(*process) {
		return func(p *process) { p.failed = !slices.Contains(p.ran, earlier) || p.Active == site }
	}
	return map[string]scenario{
		"unreached":          {[]test{{"A", 0, idle}}, switched, "uncovered", "", ""},
		"never differs":      {[]test{{"A", 0, agrees}}, switched, "lived A", "", ""},
		"tiny suite":         {[]test{{"A", 0, runs}, {"B", 0, catches}}, switched, "killed B", "all", ""},
		"quick suite":        {[]test{{"A", ms, runs}, {"B", ms, catches}}, switched, "killed B", "A all B", ""},
		"quick survivor":     {[]test{{"A", 0, runs}, {"B", 20 * ms, agrees}}, switched, "lived A,B differs", "A all", ""},
		"slow survivor":      {[]test{{"A", ms, runs}, slow, {"B", 0, runs}, {"C", 0, agrees}}, switched, "lived A,B,C differs", "B A", ""},
		"quickest first":     {[]test{{"A", second, catches}, {"B", 30 * ms, runs}, {"C", 50 * ms, runs}, {"D", 5 * ms, runs}, {"E", 9 * ms, runs}}, switched, "killed A", "D E+B C A", ""},
		"namesake first":     {[]test{{"A", second, catches}, {"TestCost", 3 * second, catches}}, switched, "killed TestCost", "TestCost", ""},
		"last killer first":  {[]test{{"A", second, catches}, {"B", 3 * second, catches}}, Mutant{Slot: site, LastKiller: "B"}, "killed B", "B", ""},
		"hang":               {[]test{{"A", 0, ends(backend.OutOfTime)}, slow}, switched, "timeout A", "A", ""},
		"runaway":            {[]test{{"A", 0, runs}, {"B", 0, runs}, {"C", 0, ends(backend.Runaway)}, slow}, switched, "timeout C", "A B+C", ""},
		"crash":              {[]test{{"A", 0, ends(backend.Failed)}, slow}, switched, "killed A", "A", ""},
		"crash at the start": {[]test{{"", 0, ends(backend.Failed)}, {"A", 0, idle}, slow}, switched, "killed A", "A", ""},
		"needs another test": {[]test{{"A", 0, runs}, {"B", 0, after("A")}, slow}, switched, "killed B", "A all", ""},
		"reached only after another": {[]test{slow, {"A", 0, func(p *process) { p.failed = len(p.ran) > 0 && p.touch(true) }}},
			switched, "killed A", "A all", ""},
		"computed once": {[]test{{"A", 0, runs}, {"B", 0, func(p *process) { p.failed = len(p.ran) == 0 && p.touch(true) || p.Active == site }}, slow},
			switched, "killed B", "A B", ""},
		"subset fails by itself": {[]test{{"First", 0, runs}, {"A", 0, runs}, slow, {"B", 0, func(p *process) { runs(p); p.failed = slices.Equal(p.ran, []string{"A"}) }}},
			switched, "lived A,B,First differs", "First A+B B all", ""},
		"cannot run twice": {[]test{{"A", 0, func(p *process) { p.failed = p.touch(true) || len(p.ran) > 0 }}, slow}, switched, "killed A", "A", ""},

		"a row of a slow table":  {[]test{{"T", 0, idle}, {"T/a", second, agrees}, {"T/b", second, catches}}, switched, "killed T/b", "T/b", ""},
		"a row of a quick table": {[]test{{"T", 0, idle}, {"T/a", 0, agrees}, {"T/b", 0, catches}, slow}, switched, "killed T/b", "T", ""},
		"a numbered row":         {[]test{{"T", 0, idle}, {"T/#00", second, agrees}, {"T/#01", second, catches}, slow}, switched, "killed T/#01", "T", ""},
		"set-up of a table":      {[]test{{"T", 0, runs}, {"T/a", second, idle}, {"T/b", second, idle}, slow}, switched, "lived T differs", "T", ""},
		"needs another row":      {[]test{{"T", 0, idle}, {"T/a", second, runs}, {"T/b", second, after("T/a")}, slow}, switched, "killed T/b", "T/a T", ""},

		"slow to start":            {append([]test{{"", second, idle}, {"A", 0, catches}}, slices.Repeat([]test{{"B", 0, idle}}, 20)...), switched, "killed A", "all", ""},
		"slow to start, slow test": {[]test{{"", second, idle}, {"A", 0, catches}, {"B", 9 * second, idle}}, switched, "killed A", "A", ""},

		"own build":           {[]test{{"A", 0, catches}, slow}, built, "killed A", "all", ""},
		"own build survives":  {[]test{{"A", 0, agrees}}, built, "lived A", "all", ""},
		"own build unreached": {[]test{{"A", 0, idle}}, built, "uncovered", "all", ""},
		"constant":            {[]test{{"A", 0, idle}}, constant, "lived differs", "all", ""},

		"flaky in the baseline": {[]test{{"A", 0, failsOnRun(catches, 1)}, {"B", 0, runs}}, switched, "lived B differs", "all", "A"},
		"flaky alone":           {[]test{{"A", 0, failsOnRun(runs, 3)}, slow}, switched, "lived differs", "A", "A"},
		"flaky when vetted":     {[]test{{"A", 0, failsOnRun(runs, 2, 8, 13)}, {"B", 0, catches}, slow}, switched, "killed B", "A B", "A"},
		// Its runs from 3 to 32 are those of the vetting, which take one process.
		"flaky by its start":    {[]test{{"A", 0, runs}, {"B", 0, failsOnRun(idle, 2, 40)}}, switched, "lived A differs", "all B all", "B"},
		"slow and flaky":        {[]test{{"A", second, failsOnRun(runs, 2, 9)}, slow}, switched, "lived differs", "A all", "A"},
		"slow, fails alone":     {[]test{{"A", second, failsOnRun(catches, 3)}, slow}, switched, "lived differs", "A all", "A"},
		"slow, fails just once": {[]test{{"A", second, failsOnRun(runs, 2)}, slow}, switched, "lived A differs", "A", ""},
		"mutant is unsteady":    {[]test{{"A", 50 * ms, failsOnRun(runs, 2, 36, 38)}, slow}, switched, "killed A", "A", ""},
	}
}

func TestJudge(t *testing.T) {
	for name, c := range scenarios() {
		s, m := start(t, c.tests...)
		verdict, err := s.Judge(t.Context(), c.mutant)
		ran, _ := m.mutated()
		if flaky := strings.Join(s.Flaky(), " "); err != nil || spell(verdict) != c.verdict || ran != c.runs || flaky != c.flaky {
			t.Errorf("%s: %q by runs %q, flaky %q, %v; want %q by runs %q, flaky %q", name, spell(verdict), ran, flaky, err, c.verdict, c.runs, c.flaky)
		}
	}
}

func TestIsolatedTestsThatDoNotGetToAMutantNeverMeetIt(t *testing.T) {
	const second = time.Second
	other := test{"Other", 0, idle}
	usesResult := func(p *process) { p.failed = p.Active == site && slices.Contains(p.ran, "F/a") }
	for name, c := range map[string]scenario{
		"quick file":    {[]test{{"F", second, idle}, {"F/a", 0, runs}, {"F/b", 0, idle}, other}, switched, "lived F/a differs", "F", ""},
		"slow files":    {[]test{{"F", 0, idle}, {"F/a", second, runs}, {"G", 0, idle}, {"G/a", 2 * second, runs}, other}, switched, "lived F/a,G/a differs", "F/a F G", ""},
		"at import":     {[]test{{"F", 0, runs}, {"F/a", second, idle}, other}, switched, "lived F differs", "F", ""},
		"computed once": {[]test{{"F", 0, idle}, {"F/a", second, runs}, {"F/b", second, usesResult}, other}, switched, "killed F/b", "F/a F F/b F", ""},
	} {
		m := &machine{tests: c.tests, isolated: true}
		s, err := m.start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		verdict, err := s.Judge(t.Context(), c.mutant)
		if ran, _ := m.mutated(); err != nil || spell(verdict) != c.verdict || ran != c.runs {
			t.Errorf("%s: %q by runs %q, %v; want %q by runs %q", name, spell(verdict), ran, err, c.verdict, c.runs)
		}
	}
}

func TestOnlyAPassThatDecidesNothingMayShareAnIsolatedWorker(t *testing.T) {
	m := &machine{isolated: true, setup: Setup{Only: []string{"F/a", "F/b"}, IsOld: true}}
	m.tests = []test{{"F", 0, idle}, {"F/a", time.Second, runs}, {"F/b", time.Second, runs}, {"F/c", 0, catches}}
	s, err := m.start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, searchErr := s.FindKill(t.Context(), switched, []string{"F/b"})
	verdict, err := s.Judge(t.Context(), switched)
	_, jobs := m.mutated()
	var got []string
	for _, job := range jobs {
		got = append(got, fmt.Sprint(job.Only, job.MayShare))
	}
	if want := []string{"[F/b] true", "[F/a] true", "[F/a F/b] false"}; errors.Join(searchErr, err) != nil || verdict.Status != report.Lived || !slices.Equal(got, want) {
		t.Errorf("%q by the runs %q, %v; want a survivor by %q", spell(verdict), got, errors.Join(searchErr, err), want)
	}
}

func TestAQuickIsolatedTestIsVettedInPlaceOfRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		body  func(*process)
		loads int32
		runs  int
	}{
		"steady":            {catches, provenPasses, 3},
		"seen on few loads": {catches, provenPasses - 1, 6},
		// Its fourth run is the first of the vetting.
		"unsteady": {failsOnRun(catches, 4), provenPasses, 6},
	} {
		m := &machine{tests: []test{{"F", time.Second, idle}, {"F/a", time.Millisecond, c.body}}, isolated: true}
		s, err := m.start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		s.units["F/a"].passes.Store(c.loads)
		for range 3 {
			if verdict, err := s.Judge(t.Context(), switched); err != nil || spell(verdict) != "killed F/a" {
				t.Errorf("%s: %q, %v", name, spell(verdict), err)
			}
		}
		if _, jobs := m.mutated(); len(jobs) != c.runs {
			t.Errorf("%s: three kills took %d runs, want %d", name, len(jobs), c.runs)
		}
	}
}

func TestTheQuickTestsOfAFileAreVettedTogether(t *testing.T) {
	const kills, tests = 12, 12
	for name, c := range map[string]struct {
		unlucky []int
		runs    int
	}{
		"steady": {nil, kills + 4},
		// Four repeats pay for the vetting. The last test has run twice before that.
		"fails in the vetting": {[]int{30}, kills + 4 + 1},
	} {
		killer := 0
		m := &machine{tests: []test{{"F", time.Second, idle}}, isolated: true}
		for i := range tests {
			body := func(p *process) { p.failed = p.touch(true) && killer == i }
			if i == tests-1 {
				body = failsOnRun(body, c.unlucky...)
			}
			m.tests = append(m.tests, test{fmt.Sprint("F/", i), time.Microsecond, body})
		}
		s, err := m.start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for killer = range kills {
			if verdict, err := s.Judge(t.Context(), switched); err != nil || spell(verdict) != fmt.Sprint("killed F/", killer) {
				t.Errorf("%s: %q, %v", name, spell(verdict), err)
			}
		}
		if _, jobs := m.mutated(); len(jobs) != c.runs {
			t.Errorf("%s: %d kills took %d runs, want %d", name, kills, len(jobs), c.runs)
		}
	}
}

func TestManyFailingTestsAreRetriedTogether(t *testing.T) {
	s, m := start(t, test{"A", 0, fails}, test{"B", 0, fails}, test{"C", 0, fails}, test{"D", 0, failsOnRun(idle, 1)}, test{"E", 0, idle})
	if got := fmt.Sprint(s.Failing, s.Flaky()); got != "[{A output of A} {B output of B} {C output of C}] [D]" {
		t.Errorf("failing and flaky: %s", got)
	}
	alone := slices.DeleteFunc(m.jobs, func(job backend.Job) bool { return job.Path != "switched" || !slices.Equal(job.Only, []string{"A"}) })
	if len(alone) != 1 {
		t.Errorf("A ran by itself %d times, want once", len(alone))
	}
}

// TestNoFaultIsSwallowed fails each run of each scenario in turn.
func TestNoFaultIsSwallowed(t *testing.T) {
	all := func() map[string]scenario {
		all := scenarios()
		all["failing"] = scenario{tests: []test{{"A", 0, fails}, {"B", 0, func(p *process) { p.end(backend.Failed) }}}, mutant: switched}
		return all
	}
	for name := range all() {
		for at := 1; ; at++ {
			c := all()[name]
			m := &machine{tests: c.tests, faultAt: at}
			s, err := m.start(t.Context())
			if err == nil {
				_, err = s.Judge(t.Context(), c.mutant)
			}
			if len(m.jobs) < at {
				break
			}
			if !errors.Is(err, errFault) {
				t.Errorf("%s: the fault of run %d became %v", name, at, err)
			}
		}
	}
}

func TestBaseline(t *testing.T) {
	crashes := func(p *process) { p.end(backend.Failed) }
	for want, tests := range map[string][]test{
		"[{A output of A} {C output of C}]": {{"A", 0, fails}, {"B", 0, idle}, {"C", 0, fails}},
		"[{B }]":                            {{"A", 0, idle}, {"B", 0, crashes}},
		"[{B output of B}]":                 {{"A", 0, idle}, {"B", 0, func(p *process) { p.failed = len(p.ran) > 0 }}},
		"[{ }] broken":                      {{"", 0, crashes}, {"A", 0, idle}},
		"[{A it did not end within 10m0s}]": {{"A", 0, func(p *process) { p.end(backend.OutOfTime) }}},
		"[]": {{"A", 0, func(p *process) {
			if p.Limits.Stack > 0 {
				p.end(backend.Runaway)
			}
		}}},
	} {
		s, _ := start(t, tests...)
		if got := fmt.Sprint(s.Failing, map[bool]string{true: " broken"}[s.Broken()]); got != strings.TrimSpace(want) || len(s.Flaky()) > 0 || s.NeedsBuild(site) {
			t.Errorf("got %s and flaky %v, want %s", got, s.Flaky(), want)
		}
	}
}

func TestSensitiveTestNeedsItsOwnBuild(t *testing.T) {
	s, _ := start(t, test{"A", 0, func(p *process) { p.failed = p.touch(true) || p.Path == "switched" }}, test{"B", 0, idle})
	if len(s.Failing) > 0 || !s.NeedsBuild(site) || !s.Reach(site).Reached || s.Reach(site+1).Reached {
		t.Fatalf("failing %v, needs a build %t", s.Failing, s.NeedsBuild(site))
	}
	for want, mutant := range map[string]Mutant{"lived A differs": switched, "killed A": built} {
		if verdict, err := s.Judge(t.Context(), mutant); err != nil || spell(verdict) != want {
			t.Errorf("%+v: %q, %v; want %q", mutant, spell(verdict), err, want)
		}
	}
	if reached := s.ReachOf([]string{"A"}); !reached[site].Differs {
		t.Errorf("A reaches %v", reached)
	}
}

func TestLimits(t *testing.T) {
	busy := func(hits, turns uint32) test {
		return test{"A", time.Second, func(p *process) {
			p.activity.Reach = []backend.Touch{{Slot: site, Hits: hits, Differs: true}}
			p.outcome.Turns = backend.Turns{Code: turns, Tests: backend.TestTurns{3: 1000}}
		}}
	}
	for _, c := range []struct {
		test   test
		steers bool
		want   backend.Limits
	}{
		{busy(1, 1), false, backend.Limits{Hits: hitFloor, Turns: spinFloor, SlowTurns: slowSpinFloor, Stack: stackCap}},
		{busy(1, 1e5), true, backend.Limits{Hits: spinFloor, Turns: 1e7, SlowHits: slowSpinFloor, SlowTurns: 1e7, Stack: stackCap}},
		{busy(1e7, 1e8), false, backend.Limits{Hits: 1e9, Stack: stackCap}},
	} {
		for loop := range c.want.TestTurns {
			c.want.TestTurns[loop] = slowSpinFloor
		}
		c.want.TestTurns[3], c.want.Grace, c.want.Patience = 100_000, 2014*time.Millisecond, 5510*time.Millisecond
		s, m := start(t, c.test)
		mutant := Mutant{Slot: site, SteersLoop: c.steers}
		_, err := s.Judge(t.Context(), mutant)
		_, wholeErr := s.JudgeWhole(t.Context(), mutant)
		_, jobs := m.mutated()
		if err != nil || wholeErr != nil || len(jobs) != 2 {
			t.Fatal(jobs, err, wholeErr)
		}
		if job := jobs[0]; job.Limits != c.want || job.Timeout != 8010*time.Millisecond || job.MemoryCap != 256<<20+4000 || job.Linger != 52*time.Millisecond {
			t.Errorf("got %+v, want the limits %+v", job, c.want)
		}
		if job := jobs[1]; job.Limits != (backend.Limits{}) || job.Only != nil {
			t.Errorf("the whole suite ran as %+v", job)
		}
	}
}

func TestBusyMachineIsNoTimeout(t *testing.T) {
	s, m := start(t, test{"A", 0, runs})
	m.slowdown = 5000
	if verdict, err := s.Judge(t.Context(), switched); err != nil || verdict.Status != report.Lived {
		t.Errorf("got %q, %v", spell(verdict), err)
	}
}

func TestSingleTests(t *testing.T) {
	s, m := start(t, test{"Idle", 0, idle}, test{"Runs", 0, runs}, test{"Hangs", 0, ends(backend.Runaway)}, test{"Fails", 0, fails},
		test{"Leans", 0, func(p *process) { runs(p); p.failed = len(p.ran) == 0 }})
	for name, want := range map[string]report.Status{"Idle": report.Lived, "Runs": report.Lived, "Hangs": report.Timeout, "Fails": report.Lived, "Leans": report.NotRun} {
		if verdict, err := s.JudgeBy(t.Context(), switched, []string{name}); err != nil || verdict.Status != want || s.Trusts(name) == (name == "Fails") {
			t.Errorf("%s: %q, %v; want %s", name, spell(verdict), err, want)
		}
	}
	for name, want := range map[string]bool{"Idle": false, "Runs": true, "Leans": true} {
		if reached := s.ReachOf([]string{name}); reached[site].Reached != want {
			t.Errorf("%s reaches %v", name, reached)
		}
	}
	for name, want := range map[string][2]Result{"Idle": {Passes, Passes}, "Leans": {Fails, Passes}, "Fails": {Fails, Fails}, "Gone": {Absent, Absent}} {
		alone, aloneErr := RunOnce(t.Context(), m, backend.Binary{Path: "base"}, name)
		together, err := RunOnce(t.Context(), m, backend.Binary{Path: "base"}, "")
		if got := [2]Result{alone.Of(name), together.Of(name)}; got != want || errors.Join(aloneErr, err) != nil {
			t.Errorf("%s elsewhere: %v, want %v", name, got, want)
		}
	}
	for name, narrows := range map[string]bool{"Runs": true, "Leans": false} {
		if narrow, err := s.Narrow(t.Context(), []string{name}); err != nil || slices.Equal(narrow.Tests(), []string{name}) != narrows {
			t.Errorf("narrowed to %s, the suite has %v: %v", name, narrow.Tests(), err)
		}
	}
}

func TestAFailingTestIsLeftOutButCanBeHeldAgainstAnother(t *testing.T) {
	s, _ := start(t, test{"A", 0, func(p *process) { p.sites = []string{"loop", "loop"}; p.touch(true) }})
	if s.Survivor(switched).Status != report.Uncovered || s.FailingVisitor(site) != "A" {
		t.Errorf("the mutant is %q", spell(s.Survivor(switched)))
	}
	for _, differs := range []bool{true, false} {
		other, _ := start(t, test{"A", 0, func(p *process) { p.touch(differs) }})
		if within, failed, err := s.DoesNoMoreThan(t.Context(), []string{"A"}, other, true); within != differs || failed != 2 || err != nil {
			t.Errorf("against a test that makes a difference (%t): %t, with %d failed checks: %v", differs, within, failed, err)
		}
	}
}

func TestASlowSuiteIsNotRunAgainWithoutItsFailingTest(t *testing.T) {
	stranded := test{"Stranded", 0, func(p *process) { p.failed = !slices.Contains(p.ran, "Fails") }}
	s, m := start(t, test{"Fails", 0, fails}, stranded, test{"Slow", time.Second, runs})
	if whole := slices.DeleteFunc(slices.Clone(m.jobs), func(job backend.Job) bool { return job.Only != nil }); len(whole) != 1 {
		t.Errorf("the suite ran %d times", len(whole))
	}
	if verdict, err := s.JudgeWhole(t.Context(), switched); err != nil || spell(verdict) != "lived Slow differs" {
		t.Errorf("a test that needs the failing one made the mutant %q, %v", spell(verdict), err)
	}
}

// keepsAKill has a slow test that checks nothing, and fails at times, meet twenty mutants. The kills of a
// test that is found out are taken back.
func keepsAKill(t *testing.T, unlucky func() bool) bool {
	t.Helper()
	s, _ := start(t, test{"A", 300 * time.Millisecond, func(p *process) { runs(p); p.failed = unlucky() }})
	killed := false
	for range 20 {
		verdict, err := s.Judge(t.Context(), switched)
		if err != nil {
			t.Fatal(err)
		}
		killed = killed || verdict.Status.Caught()
	}
	return killed && len(s.Flaky()) == 0
}

func TestASlowFlakyTestEarnsNoKill(t *testing.T) {
	for period := 2; period < 40; period++ {
		for phase := range period {
			if run := phase; keepsAKill(t, func() bool { run++; return run%period == 0 }) {
				t.Errorf("a test that fails every %d runs, from run %d on, earned a kill", period, period-phase)
			}
		}
	}
	// By chance, it takes failures that come only in pairs.
	lucky := 0
	for seed := range uint64(1000) {
		if luck := rand.New(rand.NewPCG(seed, 1)); keepsAKill(t, func() bool { return luck.IntN(5) == 0 }) {
			lucky++
		}
	}
	if lucky > 20 {
		t.Errorf("of 1000 tests that fail one run in five, %d earned a kill", lucky)
	}
}

func TestAFarQuickerTestGoesBeforeTheLikelyOne(t *testing.T) {
	catches := func(p *process) { p.failed = p.touch(true) }
	for took, want := range map[time.Duration]string{time.Second: "Quick", time.Millisecond: "Likely"} {
		s, _ := start(t, test{"Quick", time.Millisecond, catches}, test{"Likely", took, catches})
		if verdict, err := s.FindKill(t.Context(), switched, []string{"Likely"}); err != nil || verdict.KilledBy != want {
			t.Errorf("beside one that takes %v: %s, %v", took, spell(verdict), err)
		}
	}
}
