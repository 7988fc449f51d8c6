package node

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// event is a line of the log that all processes of a run append to. shim/types.d.ts describes it.
type event struct {
	Kind, Test, Message string
	// At is in milliseconds.
	At     float64
	Hits   map[backend.Slot]uint32
	Marks  []backend.Mark
	Turns  uint32
	Inputs map[string][]string
	Answer answer
}

type answer struct {
	Files, Held                                 []string
	HasGlobalSetup, Reused, Spent, WithoutTypes bool
}

var inputKinds = map[string]backend.InputKind{"getenv": backend.Getenv, "stat": backend.Stat, "open": backend.Open, "exec": backend.Exec}

// fileRun is the run of one test file or, with no file, the start of a process.
type fileRun struct {
	backend.Outcome
	answer
	file string
	// top is the file's own test. What happens while no other is running is its doing.
	top     *backend.Test
	running map[string]*backend.Test
	// clock is the time of the last start or end of a test.
	clock   float64
	ranAway bool
	// failedFatally is set if a failure has ended a test.
	failedFatally bool
}

func readLog(log []byte, file string, elapsed time.Duration) *fileRun {
	r := &fileRun{file: file, top: &backend.Test{Name: runner.FileTest(file), Took: elapsed}, running: map[string]*backend.Test{}}
	r.Tests, r.Elapsed, r.Testing = []*backend.Test{r.top}, elapsed, elapsed
	for line := range bytes.Lines(log) {
		// A process that is killed may leave half a line.
		if e := (event{}); json.Unmarshal(line, &e) == nil {
			r.read(e)
		}
	}
	return r
}

func (r *fileRun) read(e event) {
	switch e.Kind {
	case "activity":
		r.act(e)
	case "start":
		r.advance(e.At)
		r.running[e.Test] = r.test(e.Test)
	case "pass":
		r.end(e)
	case "skip":
		r.end(e).Skipped = true
	case "fail":
		r.failedFatally = true
		r.fail(r.end(e).Name, e.Message)
	case "caught":
		r.fail(r.underWay()[0], e.Message)
	case "runaway":
		if !r.ranAway && len(r.Failed) == 0 {
			r.ranAway, r.Interrupted = true, r.underWay()
		}
	case "answer":
		r.answer = e.Answer
	}
}

func (r *fileRun) test(title string) *backend.Test {
	if title == "" {
		return r.top
	}
	test := &backend.Test{Name: runner.Test(r.file, title), Parent: r.top}
	r.Tests = append(r.Tests, test)
	return test
}

func (r *fileRun) end(e event) *backend.Test {
	r.advance(e.At)
	test := r.running[e.Test]
	if delete(r.running, e.Test); test == nil {
		return r.test(e.Test)
	}
	return test
}

// advance shares out the time that has passed among the tests that were running.
func (r *fileRun) advance(to float64) {
	for _, test := range r.running {
		share := time.Duration((to - r.clock) * float64(time.Millisecond) / float64(len(r.running)))
		test.Took, r.top.Took = test.Took+share, max(r.top.Took-share, 0)
	}
	r.clock = to
}

func (r *fileRun) act(e event) {
	r.Marks, r.Turns.Code = append(r.Marks, e.Marks...), r.Turns.Code+e.Turns
	actors := slices.Collect(maps.Values(r.running))
	if len(actors) == 0 {
		actors = append(actors, r.top)
	}
	for _, test := range actors {
		for slot, hits := range e.Hits {
			test.Reach = append(test.Reach, backend.Touch{Slot: slot, Hits: hits, Differs: true})
		}
		for kind, names := range e.Inputs {
			for _, name := range names {
				test.Inputs = append(test.Inputs, backend.Input{Kind: inputKinds[kind], Name: name})
			}
		}
	}
}

func (r *fileRun) fail(test, message string) {
	if r.ranAway {
		return // It fails of the error that stopped it.
	}
	// The first frame in the test file tells one check from another.
	_, frame, _ := strings.Cut(message[max(strings.Index(message, "\n    at "), 0):], path.Base(r.file)+":")
	frame, _, _ = strings.Cut(frame, "\n")
	r.Failed = append(r.Failed, backend.Check{Test: test, Site: frame})
	r.Output = cmp.Or(r.Output, colours().ReplaceAllString(message, ""))
	r.PortTaken = r.PortTaken || strings.Contains(message, "EADDRINUSE")
}

// underWay names the tests that are running or, with none, the file.
func (r *fileRun) underWay() (names []string) {
	for _, title := range slices.Sorted(maps.Keys(r.running)) {
		names = append(names, r.running[title].Name)
	}
	if len(names) == 0 && r.file != "" {
		return []string{r.top.Name}
	}
	return names
}

var (
	colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })
	// frames is where a stack trace, or Jest's quote of the source, begins.
	frames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s+(at |>? ?\d+ \|)`) })
)

// Complaint is an error's message on one line. Jest gives the values after the first.
func (Finder) Complaint(output string) string {
	message := strings.TrimPrefix(frames().Split(output, 2)[0], "Error: ")
	return words.Clip(strings.Join(strings.Fields(message), " "), 300)
}
