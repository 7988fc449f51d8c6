package pytest

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// parseLog passes over a line that a process was killed in the middle of.
func parseLog(log []byte) (events []event) {
	for line := range bytes.Lines(log) {
		var e event
		if json.Unmarshal(line, &e) == nil {
			events = append(events, e)
		}
	}
	return events
}

// tracer turns the events of a job into its trace.
type tracer struct {
	backend.Trace
	job backend.Job
	// copyDir is the root of the copy, with a separator at its end.
	copyDir string
	// failure is what the first failing test said.
	failure string
	ranAway bool
	// failedFatally is set if a failure has ended a test.
	failedFatally bool

	tests map[string]*backend.Test
	// running is the test that has started and not ended. owner is the one that activity counts for, since a time.
	running, owner *backend.Test
	since          float64
}

func trace(job backend.Job, copyDir string, logs ...[]event) *tracer {
	t := &tracer{job: job, copyDir: copyDir + string(filepath.Separator), tests: map[string]*backend.Test{}}
	for _, events := range logs {
		for i := range events {
			t.read(&events[i])
		}
	}
	if t.running != nil {
		t.Interrupted = []string{t.running.Name}
	}
	return t
}

func (t *tracer) read(e *event) {
	switch e.Kind {
	case startEvent:
		t.running = t.test(runner.Test(e.File, e.Title), t.test(runner.FileTest(e.File), nil))
		t.turnTo(t.running, e.At)
	case endEvent:
		t.running = nil
		t.turnTo(nil, e.At)
	case scopeEvent:
		t.turnTo(t.sharerOf(e.Name), e.At)
	case skipEvent:
		if t.running != nil {
			t.running.Skipped = true
		}
	case failEvent, caughtEvent:
		t.failedFatally = t.failedFatally || e.Kind == failEvent
		if t.running != nil {
			t.fail(t.running, strings.TrimPrefix(e.Name, t.copyDir), e.Text)
		}
	case unloadableEvent:
		t.failedFatally = t.failedFatally || len(t.chosenIn(e.File)) > 0
		for _, name := range t.chosenIn(e.File) {
			t.fail(t.test(name, nil), "", e.Text)
		}
	case unloadedEvent:
		for _, name := range t.chosenIn(e.File) {
			t.test(name, nil).Skipped = true
		}
	case reachEvent:
		t.reach(e)
	case markEvent:
		t.Marks = append(t.Marks, backend.Mark(e.Number))
	case runawayEvent:
		t.ranAway = true
	case finishEvent:
		t.Finished = true
	case standardEvent:
	default:
		t.input(e)
	}
}

func (t *tracer) test(name string, file *backend.Test) *backend.Test {
	if t.tests[name] == nil {
		t.tests[name] = &backend.Test{Name: name, Parent: file}
		t.Tests = append(t.Tests, t.tests[name])
	}
	return t.tests[name]
}

// sharerOf gives the smallest test that holds all which share a fixture of some scope, or nil if none does.
func (t *tracer) sharerOf(scope string) *backend.Test {
	switch {
	case t.running == nil || scope == "session" || scope == "package":
		return nil
	case scope == "function":
		return t.running
	}
	return t.running.Parent
}

func (t *tracer) turnTo(owner *backend.Test, at float64) {
	if t.owner != nil {
		took := time.Duration((at - t.since) * float64(time.Second))
		t.owner.Took += took
		t.Testing += took
	}
	t.owner, t.since = owner, at
}

func (t *tracer) activity() *backend.Activity {
	if t.owner == nil {
		return &t.Outside
	}
	return &t.owner.Activity
}

func (t *tracer) fail(test *backend.Test, site, text string) {
	if len(t.Failed) == 0 {
		t.failure = text
	}
	t.Failed = append(t.Failed, backend.Check{Test: test.Name, Site: site})
}

// chosenIn names the top-level tests that the job wants of a file or folder. Unless it names its tests, a folder counts as one.
func (t *tracer) chosenIn(fileOrFolder string) (names []string) {
	wanted := t.job.Only
	if wanted == nil {
		wanted = []string{runner.FileTest(fileOrFolder)}
	}
	for _, test := range wanted {
		file, _ := runner.Split(test)
		name := runner.FileTest(file)
		if strings.HasPrefix(file+"/", fileOrFolder+"/") && !slices.Contains(t.job.Skip, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (t *tracer) reach(e *event) {
	if !t.job.Record {
		return
	}
	t.Turns.Code = uint32(min(uint64(t.Turns.Code)+uint64(e.Number), 1<<31))
	for _, slot := range slices.Sorted(maps.Keys(e.Hits)) {
		t.activity().Reach = append(t.activity().Reach, backend.Touch{Slot: slot, Hits: e.Hits[slot], Differs: true})
	}
}

func (t *tracer) input(e *event) {
	input := backend.Input{Kind: inputEvents[e.Kind], Name: e.Name}
	if input.Kind != backend.Getenv && input.Name != "" {
		input.Name = filepath.Clean(input.Name)
	}
	// The back end follows the repository's own code more finely than by files.
	if !strings.HasPrefix(input.Name, t.copyDir) || !strings.HasSuffix(input.Name, ".py") {
		t.activity().Inputs = append(t.activity().Inputs, input)
	}
}
