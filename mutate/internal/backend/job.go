package backend

import (
	"context"
	"slices"
	"time"
)

// Worker runs one job at a time. Before each, its copy of the checkout has been given the binary's edits.
// No state may pass from one job to the next.
type Worker interface {
	// Run returns failing tests as an Outcome, not an error.
	Run(context.Context, Job) (Outcome, error)
	Close()
}

// Slot is the number of a mutant behind the switch, from 1.
type Slot uint32

// Mark is the number of a function that notes in every run whether it was called, from 0.
type Mark uint32

// Extent is how many slots and marks a binary has.
type Extent struct {
	Slots Slot
	Marks Mark
}

// Binary is a package's tests, ready to run, with the surroundings that they run in.
type Binary struct {
	// Path is empty where there are no tests. Where nothing is compiled, it only tells one build from another.
	Path string
	Dir  string
	// Edits holds the files that differ from the checkout while it runs.
	Edits Files
	// Framework, Env and Args are for the back end's own workers.
	Framework string
	Env, Args []string
	// Reusable is set if its workers can put a process back as it was before a job.
	Reusable bool
	// SlowToStart is set if each worker must first start a runner, which a short run would not earn back.
	SlowToStart bool
	Extent
	// Listeners names the tests that can fail because another process has their port, without saying so.
	Listeners []string
}

// Job is one run of a binary.
type Job struct {
	Binary
	Orders
	// OnlySpecs and SkipSpecs repeat the specs among Only and Skip, by their text.
	OnlySpecs, SkipSpecs []string
	// Count, above 1, runs each test that many times.
	Count int
	// MayShare lets the job run in a process that has been put back after others. Its mutant is not reached
	// before the tests start, and its tests take no longer than a start does.
	MayShare bool

	Timeout   time.Duration
	MemoryCap int64
}

// Orders say what a run is to do.
type Orders struct {
	// Active is the mutant to turn on. Record, in its place, asks for the reach of each test.
	Active Slot
	Record bool
	// Rehearsals runs the tests of a reusable binary up to that many times, as jobs that share a process would.
	Rehearsals int
	Limits     Limits
	// Only names the tests to run, with all that they hold; nil runs all. Skip wins over it.
	Only, Skip []string
	// GoOn names the tests that carry on after a fatal failure, if they can.
	GoOn []string
	// Linger is the time that is left to a run once a test has failed. With 0, the other tests still run.
	Linger time.Duration
}

// TestTurns holds a number for each open loop of the tests.
type TestTurns [256]uint32

// Turns counts the rounds of open loops in one run.
type Turns struct {
	Code  uint32
	Tests TestTurns
}

// Limits end a run as a Runaway once a count passes them. Zero sets no limit.
type Limits struct {
	// Hits is for the active mutant's site.
	Hits uint32
	// Turns is for the rounds of open loops, weighed by how much each looks like a hang.
	Turns uint32
	// SlowHits and SlowTurns are lower, and end a run only after Patience and with no other thread running. Of
	// turns, just those count that show no progress.
	SlowHits, SlowTurns uint32
	// TestTurns is for the rounds of each of the tests' own open loops.
	TestTurns TestTurns
	// Stack is in bytes.
	Stack uint32
	// Grace is the time before which no count ends the run. Patience takes its place while other
	// threads than the tests' are running, since a loop may be waiting for one.
	Grace, Patience time.Duration
}

// End is how a run ended.
type End int

// The ends of a run. All but the first two are runs that would not have ended by themselves.
const (
	Passed End = iota
	Failed
	// Runaway is a stop for a count: of hits, stack or memory. A deadlock counts as one too.
	Runaway
	OutOfTime
)

// Outcome is the result of a job. A worker gives the paths of inputs as absolute, and the pool makes
// those of the checkout relative.
type Outcome struct {
	End End
	Trace
	// Output is the start of what the run printed or, once a test has failed, of that failure. Secrets are masked.
	Output  string
	Elapsed time.Duration
	// PeakMemory is in bytes, and 0 where the system does not tell.
	PeakMemory int64
	// Shared is set if the job did not get a new process. If it failed, its tests have since passed there without the mutant.
	Shared bool
	// WentOn is set if no failed check can have ended a test of GoOn.
	WentOn bool
	// PortTaken is set if a test could not listen where it wanted to.
	PortTaken bool

	// The pool sets the rest. Spawned is set if the run started another program. Opened lists the files of the
	// repository that were opened, also by code that keeps no log, and is complete only if Watched.
	Spawned bool
	Opened  []string
	Watched bool
}

// Trace is what the tests logged in one run.
type Trace struct {
	// Tests is in the order in which they started.
	Tests []*Test
	// Outside is what happened before, between and after them.
	Outside Activity
	Failed  []Check
	// Interrupted names the tests that were running when the run was cut short.
	Interrupted []string
	// Finished is set if the runner got to its end.
	Finished bool
	// Isolated is set if nothing that one top-level test computes can be kept for another.
	Isolated bool
	// Testing is the time during which any test was running.
	Testing time.Duration
	Marks   []Mark
	Turns   Turns
}

// Inputs lists what all tests, and the code around them, asked for. It may hold an input more than once.
func (t Trace) Inputs() []Input {
	inputs := slices.Clone(t.Outside.Inputs)
	for _, test := range t.Tests {
		inputs = append(inputs, test.Inputs...)
	}
	return inputs
}

// Test is one run of a test at any level.
type Test struct {
	Name   string
	Parent *Test
	// IsSpec is set on a test that its runner chooses by a pattern on its text, and will not run twice in a process.
	IsSpec bool
	// ChecksOnce is set on one that makes a single check, at its end, and may hide a crash as that.
	ChecksOnce bool
	Activity
	Skipped bool
	// Took is the time for which it was running, and nothing that it holds.
	Took time.Duration
}

// Check is a place at which a test can fail.
type Check struct {
	Test string
	// Site tells the checks of one test apart. It means nothing else.
	Site string
}

// Activity is what happened while a test, and nothing that it holds, was running. With parallel tests, each
// has what all did, but only one has the count of the hits.
type Activity struct {
	// Reach may hold a slot more than once.
	Reach  []Touch
	Inputs []Input
	// AskedShort is set if it was told to leave out what takes long.
	AskedShort bool
}

// Touch is what unmutated code did at a mutant's site.
type Touch struct {
	Slot Slot
	Hits uint32
	// Differs is unset if the mutant would have done just what the original did, every time.
	Differs bool
}

// InputKind is a way in which a test learns of its surroundings.
type InputKind uint8

// The kinds of input. Those from Stat on name a path.
const (
	Getenv InputKind = iota
	Stat
	Open
	Exec
)

// Input is a variable or a path that was asked about.
type Input struct {
	Kind InputKind
	Name string
}
