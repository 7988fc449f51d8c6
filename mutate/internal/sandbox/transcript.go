package sandbox

import (
	"bytes"
	"slices"
	"strings"
)

const (
	keptOutput  = 4 << 10
	longestLine = 1 << 10
	failMark    = "--- FAIL: "
)

// The runtime's words for a program that cannot go on.
var stuckMarks = []string{
	"fatal error: all goroutines are asleep",
	"fatal error: stack overflow",
	"fatal error: runtime: out of memory",
	"fatal error: out of memory",
}

// transcript reads a test binary's output as it comes, in bounded space.
type transcript struct {
	// head is the start of the output or, once a test has failed, of that failure.
	head      []byte
	line      []byte
	failed    []string
	stuck     bool
	onFailure func()
	// portTaken is set if a test could not listen where it wanted to.
	portTaken bool
}

func (t *transcript) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		// The end of a line matters most: the testing package's marks follow what a test left unfinished.
		t.line = append(t.line, part...)
		if excess := len(t.line) - longestLine; excess > 0 {
			t.line = t.line[:copy(t.line, t.line[excess:])]
		}
		if part[len(part)-1] == '\n' {
			t.read(t.line)
			t.line = t.line[:0]
		}
	}
	return len(data), nil
}

func (t *transcript) read(line []byte) {
	if _, rest, isFailure := bytes.Cut(line, []byte(failMark)); isFailure && line[0] != ' ' {
		if len(t.failed) == 0 {
			t.head = t.head[:0]
		}
		name, _, _ := strings.Cut(string(rest), " ")
		name, _, _ = strings.Cut(name, "/")
		t.failed = append(t.failed, name)
		if t.onFailure != nil {
			t.onFailure()
		}
	}
	t.stuck = t.stuck || line[0] == 'f' && slices.ContainsFunc(stuckMarks, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark)) })
	t.portTaken = t.portTaken || bytes.Contains(line, []byte("address already in use")) || bytes.Contains(line, []byte("one usage of each socket address"))
	if len(t.head) < keptOutput {
		t.head = append(t.head, line...)
	}
}

func (t *transcript) text() string { return strings.TrimSpace(string(t.head) + string(t.line)) }
