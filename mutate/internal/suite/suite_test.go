package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
	"github.com/guardian/guardian/report"
)

// machine plays a test binary. Its tests are functions, and its clock is their stated times.
type machine struct {
	tests []test
	// slowdown multiplies every time, and fault is returned by run number faultAt.
	slowdown time.Duration
	faultAt  int

	mu   sync.Mutex
	jobs []sandbox.Job
}

type test struct {
	name string
	took time.Duration
	body func(*process)
}

type process struct {
	sandbox.Job
	outcome sandbox.Outcome
	ran     []string
	failed  bool
	ended   bool
}

const (
	startup = 2 * time.Millisecond
	site    = instrument.Slot(1)
)

var (
	errFault = errors.New("fault")
	switched = Mutant{Slot: site, Function: "T.Cost"}
	built    = Mutant{Slot: site, Binary: "mutant"}
)

// touch passes the site, and reports whether the mutant is on.
func (p *process) touch(differs bool) bool {
	if before := p.outcome.Reach[site]; p.Record && p.Path == "switched" {
		p.outcome.Reach[site] = instrument.Touch{Hits: before.Hits + 1, Differs: before.Differs || differs}
	}
	return differs && (p.Active == site || p.Path == "mutant")
}

func (p *process) end(how sandbox.End) { p.outcome.End, p.ended = how, true }

func idle(*process)      {}
func runs(p *process)    { p.touch(true) }
func agrees(p *process)  { p.touch(false) }
func catches(p *process) { p.failed = p.touch(true) }
func fails(p *process)   { p.failed = true }

func ends(how sandbox.End) func(*process) {
	return func(p *process) {
		if p.touch(true) {
			p.end(how)
		}
	}
}

func (m *machine) Run(_ context.Context, job sandbox.Job) (sandbox.Outcome, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.jobs = append(m.jobs, job); len(m.jobs) == m.faultAt {
		return sandbox.Outcome{}, errFault
	}
	p := &process{Job: job, outcome: sandbox.Outcome{Elapsed: startup, PeakMemory: 1000, Reach: instrument.Reach{}}}
	for _, t := range slices.Repeat(m.tests, max(job.Count, 1)) {
		selected := slices.Contains(job.Only, t.name) || job.Only == nil && !slices.Contains(job.Skip, t.name)
		if p.ended || !selected && t.name != "" {
			continue
		}
		p.failed = false
		t.body(p)
		p.ran, p.outcome.Elapsed = append(p.ran, t.name), p.outcome.Elapsed+t.took
		if p.failed {
			p.outcome.Failed, p.outcome.Output = append(p.outcome.Failed, t.name), "output of "+t.name
			p.outcome.End, p.ended = sandbox.Failed, !job.KeepGoing
		}
	}
	if p.outcome.Elapsed *= max(m.slowdown, 1); p.outcome.Elapsed > job.Timeout {
		p.outcome.End = sandbox.OutOfTime
	}
	return p.outcome, nil
}

func (m *machine) start(ctx context.Context) (*Suite, error) {
	var names []string
	for _, t := range m.tests {
		if t.name != "" {
			names = append(names, t.name)
		}
	}
	return Start(ctx, Setup{
		Runner: m, Workers: 1, Tests: names, Binary: sandbox.Binary{Path: "switched"},
		BuildOriginal: func() (string, error) { return "original", nil },
	})
}

func start(t *testing.T, tests ...test) (*Suite, *machine) {
	t.Helper()
	m := &machine{tests: tests}
	s, err := m.start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s, m
}

// mutated lists the runs that had the mutant on, leaving out repeats.
func (m *machine) mutated() (spelled string, jobs []sandbox.Job) {
	var parts []string
	for _, job := range m.jobs {
		if job.Active == site || job.Path == "mutant" {
			parts, jobs = append(parts, cmp.Or(strings.Join(job.Only, "+"), "all")), append(jobs, job)
		}
	}
	return strings.Join(slices.Compact(parts), " "), jobs
}

func spell(v Verdict) string {
	return strings.Join(strings.Fields(fmt.Sprint(v.Status, " ", v.KilledBy, " ", strings.Join(v.CoveredBy, ","), map[bool]string{true: " differs"}[v.Differs])), " ")
}

// failsOnRun makes a test that also fails on the given runs, counted from 1.
func failsOnRun(body func(*process), unlucky ...int) func(*process) {
	run := 0
	return func(p *process) {
		body(p)
		run++
		p.failed = p.failed || slices.Contains(unlucky, run)
	}
}

type scenario struct {
	tests                []test
	mutant               Mutant
	verdict, runs, flaky string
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
		"quick suite":        {[]test{{"A", ms, runs}, {"B", ms, catches}}, switched, "killed B", "all", ""},
		"quick survivor":     {[]test{{"A", 0, runs}, {"B", 20 * ms, agrees}}, switched, "lived A,B differs", "A all", ""},
		"slow survivor":      {[]test{{"A", ms, runs}, slow, {"B", 0, runs}, {"C", 0, agrees}}, switched, "lived A,B,C differs", "A+B", ""},
		"quickest first":     {[]test{{"A", second, catches}, {"B", 30 * ms, runs}, {"C", 50 * ms, runs}, {"D", 25 * ms, runs}}, switched, "killed A", "D B+C A", ""},
		"namesake first":     {[]test{{"A", second, catches}, {"TestCost", 3 * second, catches}}, switched, "killed TestCost", "TestCost", ""},
		"hang":               {[]test{{"A", 0, ends(sandbox.OutOfTime)}, slow}, switched, "timeout A", "A", ""},
		"runaway":            {[]test{{"A", 0, runs}, {"B", 0, ends(sandbox.Runaway)}, slow}, switched, "timeout", "A+B", ""},
		"crash":              {[]test{{"A", 0, ends(sandbox.Failed)}, slow}, switched, "killed A", "A", ""},
		"needs another test": {[]test{{"A", 0, runs}, {"B", 0, after("A")}, slow}, switched, "killed B", "A all", ""},
		"reached only after another": {[]test{slow, {"A", 0, func(p *process) { p.failed = len(p.ran) > 0 && p.touch(true) }}},
			switched, "killed A", "all", ""},
		"subset fails by itself": {[]test{{"A", 0, runs}, slow, {"B", 0, func(p *process) { runs(p); p.failed = slices.Equal(p.ran, []string{"A"}) }}, {"C", second, runs}},
			switched, "lived A,B,C differs", "A+B all", ""},
		"cannot run twice": {[]test{{"A", 0, func(p *process) { p.failed = p.touch(true) || len(p.ran) > 0 }}, slow}, switched, "killed A", "A", ""},

		"slow to start":            {append([]test{{"", second, idle}, {"A", 0, catches}}, slices.Repeat([]test{{"B", 0, idle}}, 20)...), switched, "killed A", "all", ""},
		"slow to start, few tests": {[]test{{"", 9 * second, idle}, {"A", 0, catches}, {"B", 0, idle}}, switched, "killed A", "A", ""},

		"own build":           {[]test{{"A", 0, catches}, slow}, built, "killed A", "all", ""},
		"own build survives":  {[]test{{"A", 0, agrees}}, built, "lived A", "all", ""},
		"own build unreached": {[]test{{"A", 0, idle}}, built, "uncovered", "all", ""},
		"constant":            {[]test{{"A", 0, idle}}, Mutant{Binary: "mutant"}, "lived differs", "all", ""},

		"flaky in the baseline": {[]test{{"A", 0, failsOnRun(catches, 1)}, {"B", 0, runs}}, switched, "lived B differs", "all", "A"},
		"flaky alone":           {[]test{{"A", 0, failsOnRun(catches, 2)}, slow}, switched, "lived differs", "", "A"},
		"flaky when vetted":     {[]test{{"A", 0, failsOnRun(runs, 3, 8, 13, 18)}, {"B", 0, catches}, slow}, switched, "killed B", "A+B B", "A"},
		"slow and flaky":        {[]test{{"A", second, failsOnRun(runs, 3, 9)}}, switched, "lived differs", "A", "A"},
		"slow, fails vetting":   {[]test{{"A", second, failsOnRun(catches, 5)}}, switched, "lived differs", "A", "A"},
		"mutant is unsteady":    {[]test{{"A", second, failsOnRun(runs, 3)}}, switched, "killed A", "A", ""},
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

// TestNoFaultIsSwallowed fails each run of each scenario in turn.
func TestNoFaultIsSwallowed(t *testing.T) {
	all := func() map[string]scenario {
		all := scenarios()
		all["failing"] = scenario{tests: []test{{"A", 0, fails}, {"B", 0, func(p *process) { p.end(sandbox.Failed) }}}, mutant: switched}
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
	crashes := func(p *process) { p.end(sandbox.Failed) }
	for want, tests := range map[string][]test{
		"[{A output of A} {C output of C}]": {{"A", 0, fails}, {"B", 0, idle}, {"C", 0, fails}},
		"[{B }]":                            {{"A", 0, idle}, {"B", 0, crashes}},
		"[{B output of B}]":                 {{"A", 0, idle}, {"B", 0, func(p *process) { p.failed = len(p.ran) > 0 }}},
		"[{ }] broken":                      {{"", 0, crashes}, {"A", 0, idle}},
		"[{ }] broken ":                     {{"A", time.Hour, idle}},
		"[]": {{"A", 0, func(p *process) {
			if p.Limits.Stack > 0 {
				p.end(sandbox.Runaway)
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
	if len(s.Failing) > 0 || !s.NeedsBuild(site) || !s.Reaches(site) || s.Reaches(site+1) {
		t.Fatalf("failing %v, needs a build %t", s.Failing, s.NeedsBuild(site))
	}
	for mutant, want := range map[Mutant]string{switched: "lived differs", built: "killed A"} {
		if verdict, err := s.Judge(t.Context(), mutant); err != nil || spell(verdict) != want {
			t.Errorf("%+v: %q, %v; want %q", mutant, spell(verdict), err, want)
		}
	}
	if reached, err := s.ReachOf(t.Context(), []string{"A"}); err != nil || !reached[site] {
		t.Errorf("A reaches %v, %v", reached, err)
	}
}

func TestLimits(t *testing.T) {
	busy := func(hits, turns uint32) test {
		return test{"A", time.Second, func(p *process) {
			p.outcome.Reach[site] = instrument.Touch{Hits: hits, Differs: true}
			p.outcome.Turns = instrument.Turns{Code: turns, Tests: instrument.TestTurns{3: 1000}}
		}}
	}
	for _, c := range []struct {
		test   test
		steers bool
		want   instrument.Limits
	}{
		{busy(1, 1), false, instrument.Limits{Hits: hitFloor, Turns: spinFloor, Stack: stackCap}},
		{busy(1, 1e5), true, instrument.Limits{Hits: spinFloor, Turns: 1e7, Stack: stackCap}},
		{busy(1e7, 1e8), false, instrument.Limits{Hits: 1e9, Stack: stackCap}},
	} {
		for loop := range c.want.TestTurns {
			c.want.TestTurns[loop] = testLoopFloor
		}
		c.want.TestTurns[3] = 100_000
		s, m := start(t, c.test)
		mutant := Mutant{Slot: site, SteersLoop: c.steers}
		_, err := s.Judge(t.Context(), mutant)
		_, wholeErr := s.JudgeWhole(t.Context(), mutant)
		_, jobs := m.mutated()
		if err != nil || wholeErr != nil || len(jobs) != 2 {
			t.Fatal(jobs, err, wholeErr)
		}
		if job := jobs[0]; job.Limits != c.want || job.Timeout != 8010*time.Millisecond || job.MemoryCap != 256<<20+4000 || !job.Eager {
			t.Errorf("got %+v, want the limits %+v", job, c.want)
		}
		if job := jobs[1]; job.Limits != (instrument.Limits{}) || job.Only != nil || job.Eager {
			t.Errorf("the whole suite ran as %+v", job)
		}
	}
}

func TestBusyMachineIsNoTimeout(t *testing.T) {
	s, m := start(t, test{"A", 0, runs})
	if err := s.Survey(t.Context()); err != nil {
		t.Fatal(err)
	}
	m.slowdown = 5000
	if verdict, err := s.Judge(t.Context(), switched); err != nil || verdict.Status != report.Lived {
		t.Errorf("got %q, %v", spell(verdict), err)
	}
}

func TestSingleTests(t *testing.T) {
	s, _ := start(t, test{"Idle", 0, idle}, test{"Runs", 0, runs}, test{"Hangs", 0, ends(sandbox.Runaway)}, test{"Fails", 0, fails},
		test{"Leans", 0, func(p *process) { p.failed = len(p.ran) == 0 }})
	for name, want := range map[string]report.Status{"Idle": report.Lived, "Runs": report.Lived, "Hangs": report.Timeout, "Fails": report.NotRun, "Leans": report.NotRun} {
		if verdict, err := s.JudgeBy(t.Context(), name, switched); err != nil || verdict.Status != want {
			t.Errorf("%s: %q, %v; want %s", name, spell(verdict), err, want)
		}
	}
	for name, want := range map[string]bool{"Idle": false, "Runs": true, "Leans": true} {
		if reached, err := s.ReachOf(t.Context(), []string{name}); err != nil || reached[site] != want {
			t.Errorf("%s reaches %v, %v", name, reached, err)
		}
	}
	for name, want := range map[string]bool{"Idle": true, "Leans": true, "Fails": false} {
		if passed, err := s.PassesIn(t.Context(), sandbox.Binary{Path: "base"}, name); err != nil || passed != want {
			t.Errorf("%s passes elsewhere: %t, %v", name, passed, err)
		}
	}
	for _, mutant := range []Mutant{switched, {Binary: "mutant"}} {
		if blamed, err := s.Blame(t.Context(), mutant); err != nil || blamed != "Hangs" {
			t.Errorf("blamed %q, %v", blamed, err)
		}
	}
}
