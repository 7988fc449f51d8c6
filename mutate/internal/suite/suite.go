// Package suite learns how one package's tests behave on unmutated code, and tries mutants on them. Its
// unit is the smallest thing that has a name: a test, a subtest or a spec.
package suite

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// Runner runs test binaries.
type Runner interface {
	Run(context.Context, backend.Job) (backend.Outcome, error)
}

// Setup describes a suite.
type Setup struct {
	Runner  Runner
	Workers int
	// Binary holds every switchable mutant.
	Binary backend.Binary
	// Only names the tests that make up the suite; nil stands for all of the binary's.
	Only []string
	// Remote is set on the tests of another package than the mutants'. What one of them leaves to the next
	// is seldom a result of that code, so a survivor meets them all only if it may be computed just once.
	Remote bool
	// IsOld is set on tests whose survivors are never reported, and so need no new process as the last word.
	// They get the short cut of remote tests too.
	IsOld bool
	// Patience, if it is set, is asked when the tests have run for a while, and again after the time that it returns. If
	// that is no more than they have had, those that are running hang.
	Patience func(ctx context.Context, spent time.Duration) (time.Duration, error)
	// Original builds the same tests with no switch in the code, to see whether that is why one fails. It
	// returns nil where the caller knows better.
	Original func(ctx context.Context, test string) (*backend.Binary, error)
}

// Failure is a test that fails on unmutated code. Test is empty where the binary fails outside any test.
type Failure struct {
	Test   string
	Output string
}

// Suite is a test binary whose baseline is known. It is safe for concurrent use.
type Suite struct {
	Setup
	// Failing holds the tests that always fail.
	Failing []Failure

	*baseline
	// passedWithout is how many tests were left out when the suite passed as a whole, or -1 if it has not.
	passedWithout int
	// limit is the time that a run of unmutated code may take.
	limit time.Duration
	// stackLimit is 0 for tests that need more than stackCap.
	stackLimit uint32
	// sensitive holds the tests that fail only with the switch compiled in, as a count of allocations may.
	sensitive []string
	// hanging holds those of Failing that do not end.
	hanging []string
	// specs holds the names that are those of specs.
	specs map[string]bool

	surveyed  parallel.Once[*survey]
	wholeRuns atomic.Int64
	sharable  atomic.Int64
	rehearsed parallel.Once[*rehearsal]
	wentOn    parallel.Memo[string, backend.Outcome]
	subsets   parallel.Memo[string, bool]
	alone     parallel.Memo[*unit, bool]
	vetted    parallel.Memo[*unit, bool]
	// vettedFiles is for an isolated suite.
	vettedFiles parallel.Memo[*unit, map[*unit]bool]

	mu    sync.Mutex
	flaky map[string]bool
	// stranded holds the tests that cannot pass without one that is left out.
	stranded []string
	history  *history
}

const (
	// baselineLimit is the limit of `go test` itself.
	baselineLimit = 10 * time.Minute
	// firstPatience is when Setup.Patience is first asked.
	firstPatience = 8 * time.Second
)

// Allowance is the time after which tests that take as long as these are taken to hang.
func (s *Suite) Allowance() time.Duration { return clockLimit(s.elapsed) }

// Broken reports whether the binary fails whichever tests run, so that it can judge nothing.
func (s *Suite) Broken() bool {
	return slices.ContainsFunc(s.Failing, func(f Failure) bool { return f.Test == "" })
}

// Flaky names the tests that were seen both to pass and to fail on unmutated code.
func (s *Suite) Flaky() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.flaky))
}

func (s *Suite) markFlaky(failed []backend.Check, otherwise string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, check := range failed {
		s.flaky[check.Test] = true
	}
	if len(failed) == 0 {
		s.flaky[otherwise] = true
	}
}

// leftOut names the tests whose failure says nothing about a mutant.
func (s *Suite) leftOut(switched bool) []string {
	tests := append(s.Flaky(), s.excluded()...)
	if switched {
		tests = append(tests, s.sensitive...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(tests, s.stranded...)
}

// isVerified reports whether the suite is known to pass as a whole, without the tests that are left out now.
func (s *Suite) isVerified() bool { return s.passedWithout == len(s.leftOut(true)) }

// excluded names the failing tests.
func (s *Suite) excluded() (tests []string) {
	for _, f := range s.Failing {
		tests = append(tests, f.Test)
	}
	return tests
}

// Trusts reports whether a test ran in the baseline, and can earn a kill.
func (s *Suite) Trusts(test string) bool {
	return s.units[test] != nil && !Within(test, s.leftOut(false)...)
}

// Top names the top-level test that holds a test.
func Top(test string) string {
	top, _, _ := strings.Cut(test, "/")
	return top
}

// Within reports whether a test is one of some others, or a subtest of one.
func Within(test string, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return strings.HasPrefix(test, other) && (len(test) == len(other) || test[len(other)] == '/')
	})
}

// mostSpecs is how many specs are chosen by name. Their runner takes longer over a larger pattern than over the other specs.
const mostSpecs = 16

// job is a run of unmutated code. With no tests named, it runs the whole suite.
func (s *Suite) job(only, skip []string) backend.Job {
	if only == nil {
		only = s.Only
	}
	job := backend.Job{Binary: s.Binary, Timeout: s.limit}
	job.Only, job.Skip = only, skip
	job.OnlySpecs, job.SkipSpecs = s.specTexts(only), s.specTexts(skip)
	for _, name := range only {
		if holder, _, _ := strings.Cut(name, "/"); s.specs[name] && (len(job.OnlySpecs) > mostSpecs || slices.Contains(only, holder)) {
			job.OnlySpecs = nil
		}
	}
	return job
}

func (s *Suite) specTexts(names []string) (texts []string) {
	for _, name := range names {
		if _, text, _ := strings.Cut(name, "/"); s.specs[name] {
			texts = append(texts, text)
		}
	}
	return texts
}

// recording is a job that notes what each test reaches.
func (s *Suite) recording(only []string) backend.Job {
	job := s.job(only, s.leftOut(true))
	job.Record, job.Limits.Stack = true, s.stackLimit/2 // A mutant gets twice the room.
	return job
}

// Narrow returns a suite of some of the tests or, if those do not pass by themselves, this one.
func (s *Suite) Narrow(ctx context.Context, tests []string) (*Suite, error) {
	if !slices.ContainsFunc(s.order, func(u *unit) bool { return len(u.children) == 0 && !Within(u.name, tests...) }) {
		return s, nil
	}
	outcome, err := s.Runner.Run(ctx, s.recording(tests))
	if err != nil || outcome.End != backend.Passed || !ranAll(outcome, without(tests, s.leftOut(true))) {
		return s, err
	}
	narrow := newSuite(s.Setup)
	narrow.Only, narrow.baseline, narrow.passedWithout = tests, readBaseline(outcome), len(s.leftOut(true))
	narrow.Failing, narrow.sensitive, narrow.specs, narrow.stackLimit = s.Failing, s.sensitive, s.specs, s.stackLimit
	maps.Copy(narrow.flaky, s.flaky)
	return narrow, nil
}

// goOnLimit ends a test that, having gone on past a failure, waits for something that will not come.
const goOnLimit = 10 * time.Second

// goOn runs some failing tests on past their failures. Not every test can, and then the outcome is not finished.
func (s *Suite) goOn(ctx context.Context, failing []string) (backend.Outcome, error) {
	if slices.ContainsFunc(failing, func(test string) bool { return s.specs[test] || s.units[test] != nil && s.units[test].checksOnce }) ||
		len(without(s.hanging, failing)) < len(s.hanging) {
		return backend.Outcome{}, nil
	}
	return s.wentOn.Get(strings.Join(slices.Sorted(slices.Values(failing)), "\n"), func() (backend.Outcome, error) {
		job := s.job(failing, without(s.leftOut(true), failing))
		job.Record, job.GoOn, job.Timeout = true, failing, goOnLimit
		outcome, err := s.Runner.Run(ctx, job)
		outcome.Finished = outcome.Finished && ranAll(outcome, failing)
		return outcome, err
	})
}

// DoesNoMoreThan reports whether another suite does all that some failing tests do at each site, if they go on. It
// also counts the checks that fail.
func (s *Suite) DoesNoMoreThan(ctx context.Context, failing []string, other *Suite, asOften bool) (_ bool, failedChecks int, err error) {
	outcome, err := s.goOn(ctx, failing)
	if err != nil || !outcome.Finished {
		return false, 0, err
	}
	// The subtests of a failing test may pass, and be weaker.
	run := readBaseline(outcome)
	return len(run.below(failing)) == len(failing) && len(other.order) <= len(run.order) && run.isWithin(other, asOften), len(outcome.Failed), nil
}

var duration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\d+\.\d+s\)`) })

// FailsAlike reports whether a failing test, run to its end, fails on the same checks and in the same words with a mutant as without.
func (s *Suite) FailsAlike(ctx context.Context, test string, slot backend.Slot) (bool, error) {
	var outcomes [2]backend.Outcome
	for i, active := range []backend.Slot{0, slot} {
		job := s.job([]string{test}, without(s.leftOut(true), []string{test}))
		job.Active, job.GoOn, job.Timeout, job.MemoryCap = active, job.Only, goOnLimit, s.memoryCap()
		outcome, err := s.Runner.Run(ctx, job)
		if err != nil || outcome.End != backend.Failed || !outcome.Finished || !outcome.WentOn || !ranAll(outcome, job.Only) {
			return false, err
		}
		outcome.Output = duration().ReplaceAllString(outcome.Output, "")
		outcomes[i] = outcome
	}
	return slices.Equal(outcomes[0].Failed, outcomes[1].Failed) && outcomes[0].Output == outcomes[1].Output, nil
}

// WholeReachOf returns what some failing tests reach from start to end. It is nil if they cannot be run that far.
func (s *Suite) WholeReachOf(ctx context.Context, failing []string) (map[backend.Slot]Reach, error) {
	outcome, err := s.goOn(ctx, failing)
	if err != nil || !outcome.Finished || !outcome.WentOn {
		return nil, err
	}
	return readBaseline(outcome).ReachOf(failing), nil
}

// Result is what became of one test.
type Result int

// The results.
const (
	Absent Result = iota
	Passes
	Fails
)

// Results is one run of a binary that has no baseline.
type Results struct{ outcome backend.Outcome }

// RunOnce runs one test of such a binary or, with no name, all.
func RunOnce(ctx context.Context, runner Runner, binary backend.Binary, test string) (Results, error) {
	return runOnce(ctx, runner, binary, test, baselineLimit)
}

// PassesIn reports whether one of the tests passes in another build of them.
func (s *Suite) PassesIn(ctx context.Context, binary backend.Binary, test string) (bool, error) {
	results, err := runOnce(ctx, s.Runner, binary, test, s.limit)
	return results.Of(test) == Passes, err
}

func runOnce(ctx context.Context, runner Runner, binary backend.Binary, test string, limit time.Duration) (Results, error) {
	job := backend.Job{Binary: binary, Timeout: limit}
	if _, text, isBelow := strings.Cut(test, "/"); test != "" {
		if job.Only = []string{test}; isBelow {
			job.OnlySpecs = []string{text}
		}
	}
	outcome, err := runner.Run(ctx, job)
	return Results{outcome}, err
}

// Of tells what became of a test.
func (r Results) Of(test string) Result {
	switch {
	case blames(r.outcome, test):
		return Fails
	case ranAll(r.outcome, []string{test}):
		return Passes
	}
	return Absent
}

// Output is the start of what the run printed.
func (r Results) Output() string { return r.outcome.Output }

// Ended reports whether every test that started came to its end.
func (r Results) Ended() bool {
	return r.outcome.End <= backend.Failed && len(r.outcome.Interrupted) == 0
}

// ranAll is false where a test's name varies from run to run, so that it cannot be chosen.
func ranAll(outcome backend.Outcome, tests []string) bool {
	ran := map[string]bool{}
	for _, test := range outcome.Tests {
		ran[test.Name] = true
	}
	return !slices.ContainsFunc(tests, func(test string) bool { return !ran[test] })
}

// culprits names the tests behind a failed run, also where one ended the process without a word.
func culprits(outcome backend.Outcome) (tests []string) {
	for _, check := range outcome.Failed {
		if !slices.Contains(tests, check.Test) {
			tests = append(tests, check.Test)
		}
	}
	if outcome.End != backend.Passed {
		tests = append(tests, without(outcome.Interrupted, tests)...)
	}
	return tests
}

func blames(outcome backend.Outcome, test string) bool {
	return slices.ContainsFunc(culprits(outcome), func(culprit string) bool { return Within(culprit, test) })
}

func without(tests, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return Within(test, unwanted...) })
}
