package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

const token = "token-that-must-not-show"

// The jobs of these tests run this very binary, which then does what the file "act" in its folder says.
func TestMain(m *testing.M) {
	act, err := os.ReadFile("act")
	if err != nil {
		_ = os.Setenv("API_TOKEN", token) // The environment is read once, before anything is masked.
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
		case "where":
			dir, _ := os.Getwd()
			fmt.Println(filepath.ToSlash(dir) + "/x.go")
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
	return poolOf(t, fstest.MapFS{"kept.txt": {}})
}

func poolOf(t *testing.T, files fs.FS) *Pool {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.CopyFS(root, files)); err != nil {
		t.Fatal(err)
	}
	w, err := workspace.Open(root, "")
	if err != nil {
		t.Fatal(err)
	}
	pool := NewPool(w, 1)
	t.Cleanup(func() {
		pool.Close()
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return pool
}

func acting(t *testing.T, act string, job Job) Job {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	job.Binary = Binary{Path: self, Dir: "p", Env: []string{"PATH=goroot"}, Args: job.Args, Ginkgo: job.Ginkgo, Edits: map[string][]byte{"p/act": []byte(strings.ReplaceAll(act, ";", "\n"))}}
	if job.Timeout == 0 {
		job.Timeout = time.Minute
	}
	return job
}

func TestOutcomes(t *testing.T) {
	pool, flags := newPool(t), Binary{Args: []string{"-test.timeout=1m", "-test.short=false"}}
	for _, c := range []struct {
		act    string
		job    Job
		end    End
		output string
	}{
		{"args", Job{Count: 1}, Passed, "[-test.short -test.paniconexit0]"},
		{"args", Job{Count: 2, Binary: flags}, Passed, "[-test.short -test.paniconexit0 -test.count=2 -test.short=false]"},
		{"args", Job{Orders: instrument.Orders{Record: true}, Binary: flags}, Passed, "[-test.short -test.paniconexit0 -test.timeout=1m -test.short=false]"},
		{
			"args", Job{Binary: Binary{Ginkgo: instrument.Ginkgo2}, OnlySpecs: []string{"a (b)", "c"}, Orders: instrument.Orders{Linger: 1}}, Passed,
			`[-test.short -test.paniconexit0 -ginkgo.seed=1 -ginkgo.no-color -ginkgo.focus= a \(b\)$| c$ -ginkgo.fail-fast]`,
		},
		{"path", Job{}, Passed, "goroot"},
		{"where", Job{}, Passed, "p/x.go"},
		{"litter", Job{}, Passed, "0 <nil> <nil>"},
		{"litter", Job{}, Passed, "0 <nil> <nil>"},
		{"print noise;print --- FAIL: A (0s);print cut--- FAIL: B (0s);fail", Job{}, Failed, "--- FAIL: A (0s)\ncut--- FAIL: B (0s)"},
		{"runaway", Job{}, Runaway, ""},
		{"print fatal error: stack overflow;print more;fail", Job{}, Runaway, "fatal error: stack overflow\nmore"},
		{"print fatal error: concurrent map writes;fail", Job{}, Failed, "fatal error: concurrent map writes"},
		{"wait", Job{Timeout: 20 * time.Millisecond}, OutOfTime, ""},
	} {
		got, err := pool.Run(t.Context(), acting(t, c.act, c.job))
		if err != nil || got.End != c.end || got.Output != c.output {
			t.Errorf("%s: got %+v, %v", c.act, got, err)
		}
	}
}

func TestAFailureThatAPortMayExplainIsRunAgain(t *testing.T) {
	for act, want := range map[string]End{
		"once;print bind: address already in use;print more;fail": Passed,
		"once;print other trouble;fail":                           Failed,
		"print bind: address already in use;fail":                 Failed,
	} {
		if got, err := newPool(t).Run(t.Context(), acting(t, act, Job{})); err != nil || got.End != want || (got.Output == "") != (want == Passed) {
			t.Errorf("%s: got %+v, %v", act, got, err)
		}
	}
}

func TestPeakMemory(t *testing.T) {
	got, err := newPool(t).Run(t.Context(), acting(t, "", Job{}))
	if err != nil || got.End != Passed {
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
	if text := output.text("/root"); !strings.Contains(text[:longestLine], "x--- FAIL: A (0s)\n") || len(text) > 2*keptOutput || !strings.HasSuffix(text, "line\nend") {
		t.Errorf("got %d bytes of text: %.2000s", len(text), text)
	}
}

func TestSecretsAreMaskedEvenWhereALineIsCut(t *testing.T) {
	var output transcript
	padding := strings.Repeat("x", longestLine-10)
	for _, chunk := range []string{"a " + token[:9], token[9:] + "\n", strings.Repeat("y", 1<<16) + token + padding + "\n", token} {
		_, _ = output.Write([]byte(chunk))
	}
	if got := output.text("/root"); got != "a ***\nyyyyyy***"+padding+"\n***" {
		t.Errorf("got %q", got)
	}
}
