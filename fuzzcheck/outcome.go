package fuzzcheck

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/words"
)

const longestCause = 300

// job is one start of a test binary.
type job struct {
	pattern string
	// fuzzTime, if set, fuzzes the target that pattern names. Otherwise its seeds run.
	fuzzTime time.Duration
	limit    time.Duration
	// keepFiles leaves the scratch copy as the last job left it.
	keepFiles bool
}

type ending int

const (
	passed ending = iota
	failed
	outOfTime
)

// outcome is what a job printed, with paths relative to the repository, and how it ended.
type outcome struct {
	end     ending
	output  string
	elapsed time.Duration
}

// after returns the rest of the last line that holds a marker.
func (o outcome) after(marker string) string {
	at := strings.LastIndex(o.output, marker)
	if at < 0 {
		return ""
	}
	rest, _, _ := strings.Cut(o.output[at+len(marker):], "\n")
	return strings.TrimSpace(rest)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func (o outcome) execs() int64 {
	count, _ := strconv.ParseInt(firstWord(o.after(", execs: ")), 10, 64)
	return count
}

// savedInput is the name of the file in which Go saved a failing input.
func (o outcome) savedInput() string {
	written := o.after("Failing input written to testdata")
	if written == "" || o.end != failed {
		return ""
	}
	return path.Base(strings.ReplaceAll(written, `\`, "/"))
}

// failedSeedFile names a failing seed that is a file. Those given to f.Add are called seed#N.
func (o outcome) failedSeedFile(target string) string {
	name := firstWord(cmp.Or(o.after("--- FAIL: "+target+"/"), o.after("seed corpus entry: "+target+"/")))
	if strings.HasPrefix(name, "seed#") {
		return ""
	}
	return name
}

func (o outcome) skipped(target string) bool { return o.after("--- SKIP: "+target+" ") != "" }

// engineFault is true when Go took the end of the fuzzing time for a failure.
func (o outcome) engineFault() bool {
	return o.end == failed && o.savedInput() == "" && o.cause() == "context deadline exceeded"
}

func (o outcome) workerDied() bool {
	return strings.Contains(o.output, "fuzzing process") // It "hung or terminated unexpectedly", or "terminated without fuzzing".
}

// cause is the line that says most about a failure, with the place of a panic in the repository.
func (o outcome) cause() string {
	var lines []string
	for line := range strings.Lines(o.output) {
		lines = append(lines, strings.TrimSpace(line))
	}
	for i, line := range lines {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "testing.go:") && strings.Contains(line, " panic: ") {
			message, _, _ := strings.Cut(line, " [recovered")
			return words.Clip(message, longestCause) + firstOwnFrame(lines[i:])
		}
	}
	return words.Clip(lastMessage(lines), longestCause)
}

// ownPrefix stands for the repository's root in output.
const ownPrefix = "./"

func firstOwnFrame(trace []string) string {
	for _, line := range trace {
		if frame, own := strings.CutPrefix(line, ownPrefix); own && strings.Contains(frame, ".go:") {
			place, _, _ := strings.Cut(frame, " +0x")
			return " (at " + place + ")"
		}
	}
	return ""
}

// lastMessage takes the first line under the innermost FAIL, or else the last that says anything.
func lastMessage(lines []string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return line == "" || line == "FAIL" || line == "PASS" || strings.HasPrefix(line, "fuzz: ") || strings.HasPrefix(line, "=== ")
	})
	isHeading := func(line string) bool { return strings.HasPrefix(line, "--- ") }
	if at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "--- FAIL") }); at >= 0 {
		if below := slices.DeleteFunc(slices.Clone(lines[at:]), isHeading); len(below) > 0 {
			return below[0]
		}
	}
	if lines = slices.DeleteFunc(lines, isHeading); len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return "it failed without a message"
}

// tail keeps the start and the end of output that may be endless.
type tail struct {
	first, last []byte
}

const keptBytes = 256 << 10

func (t *tail) Write(p []byte) (int, error) {
	room := min(keptBytes-len(t.first), len(p))
	t.first = append(t.first, p[:room]...)
	if t.last = append(t.last, p[room:]...); len(t.last) > 2*keptBytes {
		t.last = t.last[:copy(t.last, t.last[len(t.last)-keptBytes:])]
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.first) + string(t.last) }
