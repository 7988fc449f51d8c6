package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

// The jobs of these tests run this very binary, which then does what the file "act" in its folder says.
func TestMain(m *testing.M) {
	act, err := os.ReadFile("act")
	if err != nil {
		os.Exit(m.Run())
	}
	control := os.Getenv(instrument.ControlEnv)
	for line := range strings.Lines(string(act)) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "print":
			fmt.Println(rest)
		case "args":
			fmt.Println(os.Args[1:])
		case "litter":
			left, _ := os.ReadDir(os.TempDir())
			fmt.Println(len(left), os.Remove("../kept.txt"), os.WriteFile(filepath.Join(os.TempDir(), "x"), nil, 0o600))
		case "path":
			fmt.Println(filepath.SplitList(os.Getenv("PATH"))[0])
		case "slot":
			header, _ := os.ReadFile(control)
			fmt.Println(binary.NativeEndian.Uint32(header[4:]))
		case "record":
			recorded, _ := os.ReadFile(control)
			binary.NativeEndian.PutUint32(recorded[len(recorded)-8:], 5)
			_ = os.WriteFile(control, recorded, 0o600)
		case "once":
			if os.Mkdir(control+".seen", 0o700) != nil {
				os.Exit(0)
			}
		case "hog":
			defer runtime.KeepAlive(slices.Repeat([]byte{1}, 64<<20))
		case "wait":
			time.Sleep(time.Hour)
		case "fail":
			os.Exit(1) //nolint:gocritic // Nothing deferred matters once the process ends.
		case "runaway":
			os.Exit(instrument.RunawayExit)
		}
	}
	os.Exit(0)
}

func newPool(t *testing.T) *Pool {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "kept.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	tree, err := mirror.Scan(root)
	if err != nil {
		t.Fatal(err)
	}
	pool := NewPool(tree, "repo", t.TempDir(), 1)
	t.Cleanup(pool.Close)
	return pool
}

func acting(t *testing.T, act string, job Job) Job {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	job.Binary = Binary{Path: self, Dir: "p", GoRoot: "goroot", Slots: 1, Edits: map[string][]byte{"p/act": []byte(strings.ReplaceAll(act, ";", "\n"))}}
	if job.Timeout == 0 {
		job.Timeout = time.Minute
	}
	return job
}

func TestOutcomes(t *testing.T) {
	pool := newPool(t)
	for _, c := range []struct {
		act            string
		job            Job
		end            End
		failed, output string
	}{
		{"args", Job{Skip: []string{"A", "B"}}, Passed, "", "[-test.short -test.paniconexit0 -test.failfast -test.skip=^(A|B)$]"},
		{"args", Job{KeepGoing: true, Count: 1}, Passed, "", "[-test.short -test.paniconexit0]"},
		{"args", Job{KeepGoing: true, Eager: true, Count: 2, Only: []string{}, Skip: []string{"A"}}, Passed, "", "[-test.short -test.paniconexit0 -test.v=test2json -test.count=2 -test.run=^()$]"},
		{"slot", Job{Active: 7}, Passed, "", "7"},
		{"slot", Job{}, Passed, "", "4294967295"},
		{"path", Job{}, Passed, "", filepath.Join("goroot", "bin")},
		{"litter", Job{}, Passed, "", "0 <nil> <nil>"},
		{"litter", Job{}, Passed, "", "0 <nil> <nil>"},
		{"print noise;print --- FAIL: A (0s);print cut--- FAIL: B (0s);fail", Job{}, Failed, "A B", "--- FAIL: A (0s)\ncut--- FAIL: B (0s)"},
		{"print --- FAIL: A/sub (0s);wait", Job{Eager: true}, Failed, "A", "--- FAIL: A/sub (0s)"},
		{"runaway", Job{}, Runaway, "", ""},
		{"print fatal error: stack overflow;print more;fail", Job{}, Runaway, "", "fatal error: stack overflow\nmore"},
		{"print fatal error: concurrent map writes;fail", Job{}, Failed, "", "fatal error: concurrent map writes"},
		{"wait", Job{Timeout: 20 * time.Millisecond}, OutOfTime, "", ""},
	} {
		got, err := pool.Run(t.Context(), acting(t, c.act, c.job))
		if err != nil || got.End != c.end || strings.Join(got.Failed, " ") != c.failed || got.Output != c.output {
			t.Errorf("%s: got %+v, %v", c.act, got, err)
		}
	}
}

func TestAFailureThatAPortMayExplainIsRunAgain(t *testing.T) {
	for act, want := range map[string]End{
		"once;print bind: address already in use;print more;fail": Passed,
		"once;print --- FAIL: Listener (0s);fail":                 Passed,
		"once;print --- FAIL: Other (0s);fail":                    Failed,
		"print --- FAIL: Listener (0s);fail":                      Failed,
	} {
		job := acting(t, act, Job{})
		job.Listeners = []string{"Listener"}
		if got, err := newPool(t).Run(t.Context(), job); err != nil || got.End != want || (got.Output == "") != (want == Passed) {
			t.Errorf("%s: got %+v, %v", act, got, err)
		}
	}
}

func TestRecording(t *testing.T) {
	got, err := newPool(t).Run(t.Context(), acting(t, "record", Job{Record: true}))
	if err != nil || len(got.Reach) != 1 || got.Reach[1].Hits != 5 {
		t.Errorf("got %+v, %v", got, err)
	}
	if runtime.GOOS != "windows" && (got.PeakMemory < 1<<20 || got.PeakMemory > 1<<30) {
		t.Errorf("the peak was %d bytes", got.PeakMemory)
	}
}

func TestMemoryCap(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("memory is not read on Windows")
	}
	if got, err := newPool(t).Run(t.Context(), acting(t, "hog;wait", Job{MemoryCap: 32 << 20})); err != nil || got.End != Runaway {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsAreNoOutcome(t *testing.T) {
	pool := newPool(t)
	if _, err := pool.Run(t.Context(), Job{Binary: Binary{Path: filepath.Join(t.TempDir(), "missing")}, Timeout: time.Minute}); err == nil {
		t.Error("a missing binary ran")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	for range 2 {
		if _, err := pool.Run(ctx, acting(t, "wait", Job{})); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the caller's deadline", err)
		}
	}
}

func TestTranscriptIsBounded(t *testing.T) {
	var output transcript
	for _, chunk := range []string{strings.Repeat("x", 1<<20), "--- FA", "IL: A (0s)\n", "    --- FAIL: A/sub\n", strings.Repeat("line\n", 1<<16), "end"} {
		if n, err := output.Write([]byte(chunk)); n != len(chunk) || err != nil {
			t.Fatal(n, err)
		}
	}
	if text := output.text(); !slices.Equal(output.failed, []string{"A"}) || len(text) > 2*keptOutput || !strings.HasSuffix(text, "line\nend") {
		t.Errorf("failed %q, with %d bytes of text", output.failed, len(text))
	}
}
