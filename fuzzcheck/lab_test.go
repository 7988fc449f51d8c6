package fuzzcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/internal/run/scope"
)

// actVariable names a file that says what the stand-in is to do, and pathVariable a file of the checkout.
const actVariable, pathVariable = "FUZZCHECK_ACT", "FUZZCHECK_PATH"

// TestMain lets this binary stand in for a package's tests, so that nothing needs compiling.
func TestMain(m *testing.M) {
	switch act, _ := os.ReadFile(os.Getenv(actVariable)); string(act) {
	case "":
		m.Run()
	case "hang":
		time.Sleep(time.Minute)
	case "fail":
		_ = errors.Join(os.Remove("p.go"), os.MkdirAll("testdata", 0o755), os.WriteFile("testdata/input", []byte("bad"), 0o644))
		os.Exit(1)
	default:
		_, err := os.Stat("p.go")
		fmt.Println(os.Args[1:], os.TempDir(), filepath.ToSlash(os.Getenv(pathVariable)), err)
	}
}

func checkout(t testing.TB, archive string) string {
	t.Helper()
	tree, err := txtar.FS(txtar.Parse([]byte(archive)))
	root, linkErr := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, linkErr, os.CopyFS(root, tree)); err != nil {
		t.Fatal(err)
	}
	return root
}

const service = `
-- svc/go.mod --
module example.com/svc
-- svc/p/p.go --
package p

func Parse(data []byte) {}
-- svc/p/extra.go --
//go:build extra

package p
-- svc/p/p_test.go --
package p
`

func standInLab(t *testing.T) (*lab, target) {
	t.Helper()
	root := checkout(t, service)
	t.Setenv(actVariable, filepath.Join(t.TempDir(), "act"))
	t.Setenv(pathVariable, filepath.Join(root, "p.go"))
	l, err := openLab(t.Context(), Options{Root: root, Workers: 3})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		err := l.close()
		if _, gone := os.Stat(l.workspace.Scratch); err != nil || gone == nil {
			t.Errorf("the scratch folder is left: %v", err)
		}
	})
	fuzzA := named("FuzzA")[0]
	fuzzA.File, fuzzA.module, fuzzA.edited = "svc/p/p_test.go", scope.Module{Dir: "svc", Path: "example.com/svc"}, true
	if itself, reason, err := l.built(t.Context(), fuzzA); !itself || !reason || err != nil {
		t.Fatal(itself, reason, err)
	}
	if l.binaries["svc/p"], err = os.Executable(); err != nil {
		t.Fatal(err)
	}
	return l, fuzzA
}

func TestOnlyBuiltCodeConcernsATarget(t *testing.T) {
	l, fuzzA := standInLab(t)
	fuzzA.edited = false
	for reached, want := range map[source]bool{
		{"example.com/svc/p", "svc/p/p.go"}:     true,
		{"example.com/svc/p", "svc/p/extra.go"}: false,
		{"example.com/svc/p", "copy/p/p.go"}:    false,
	} {
		fuzzA.reached = []source{reached}
		if itself, reason, err := l.built(t.Context(), fuzzA); !itself || reason != want || err != nil {
			t.Errorf("%v: got %v, %v, %v", reached, itself, reason, err)
		}
	}
}

func TestTargetsRunInAMirror(t *testing.T) {
	l, fuzzA := standInLab(t)
	start := func(act string, j job) outcome {
		t.Helper()
		if err := os.WriteFile(os.Getenv(actVariable), []byte(act), 0o600); err != nil {
			t.Fatal(err)
		}
		j.pattern = "^FuzzA$"
		o, err := l.start(t.Context(), fuzzA, j)
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	if o := start("fail", job{limit: time.Minute}); o.end != failed {
		t.Errorf("got %+v, want a failure", o)
	}
	if _, err := os.Stat(l.inCheckout("svc/p/p.go")); err != nil {
		t.Error(err)
	}
	if o := start("print", job{limit: time.Minute, keepFiles: true}); o.end != passed || !strings.Contains(o.output, "-test.run=^FuzzA$]") {
		t.Errorf("got %+v", o)
	}
	err := l.keep("svc/p/testdata/input")
	if input, _ := os.ReadFile(l.inCheckout("svc/p/testdata/input")); err != nil || string(input) != "bad" {
		t.Errorf("kept %q, %v", input, err)
	}

	l.NoCache, l.Flags.Binary = true, []string{"-test.skip=Fuzz", "-own"}
	want := fmt.Sprintf("-test.fuzz=^FuzzA$ -test.fuzztime=5s -test.fuzzminimizetime=500ms -test.fuzzcachedir=%s -test.parallel=3 -own] %s ./p.go <nil>\n",
		filepath.Join(l.workspace.Scratch, "fuzz", "example.com", "svc", "p"), filepath.Join(l.workspace.Scratch, "1", "t"))
	if o := start("print", job{limit: time.Minute, fuzzTime: 5 * time.Second}); !strings.HasSuffix(o.output, want) {
		t.Errorf("got %q, want it to end in %q", o.output, want)
	}
	if err := l.keep("svc/p/testdata/input"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v after the mirror was reset", err)
	}
	if o := start("hang", job{limit: 20 * time.Millisecond}); o.end != outOfTime {
		t.Errorf("got %+v, want it out of time", o)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := l.start(ctx, fuzzA, job{limit: time.Minute}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v after an interruption", err)
	}
}

func TestReplayCommand(t *testing.T) {
	plain, nested := named("FuzzA")[0], named("FuzzA")[0]
	plain.module.Dir = "."
	nested.File, nested.module.Dir = "my svc/a_test.go", "my svc"
	for got, want := range map[string]string{
		replayCommand(plain, "FuzzA/4fe1", nil, false):             "go test -run FuzzA/4fe1 ./p",
		replayCommand(nested, "^FuzzA$", []string{"a", "b"}, true): "GOWORK=off go -C 'my svc' test -tags a,b -run '^FuzzA$' .",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWithoutATargetNothingIsStarted(t *testing.T) {
	root := checkout(t, service)
	t.Setenv("PATH", "")
	t.Setenv("TMPDIR", filepath.Join(root, "absent"))
	result, err := Run(t.Context(), Options{Root: root, Lines: map[string][]int{"svc/p/p.go": {3}}, FuzzTime: time.Second})
	if err != nil || len(result.Findings) != 2 || len(result.Runs) != 0 || result.Functions != 1 {
		t.Errorf("got %+v and %v, want two suggestions for one function", result, err)
	}
	if _, err := Run(t.Context(), Options{Root: "absent", Changed: []string{"README.md"}}); err != nil {
		t.Errorf("got %v for a change without Go", err)
	}
}

func TestBulkThatGitIgnoresIsNotRead(t *testing.T) {
	archive := service + "-- .gitignore --\ngenerated/\nbulk/\n-- svc/generated/g.go --\npackage g\n"
	for i := range 600 {
		archive += fmt.Sprintf("-- svc/bulk/%d.go --\npackage bulk\n", i)
	}
	root := checkout(t, archive)
	if err := exec.Command("git", "init", "-q", root).Run(); err != nil {
		t.Fatal(err)
	}
	c, err := readChange(os.DirFS(root), Options{Root: root, Dir: root})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(c.index.Folders(), " "); got != "svc/generated svc/p" {
		t.Errorf("got %s", got)
	}
}

func TestATargetThatIsNotBuiltIsListed(t *testing.T) {
	root := checkout(t, service+"-- svc/p/f_test.go --\n//go:build extra\n\npackage p\n\nfunc FuzzA(f *testing.F) { Parse(nil) }\n")
	for each, want := range map[time.Duration]string{time.Second: "not-run", 0: ""} {
		if result, err := Run(t.Context(), Options{Root: root, All: true, FuzzTime: each}); err != nil || statuses(result) != want {
			t.Errorf("got %+v and %v, want %q", result, err, want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	root := checkout(t, service)
	for want, opts := range map[string]Options{
		"must be an absolute path": {Root: "repo"},
		"absent":                   {Root: root, Dir: filepath.Join(root, "absent")},
		"matches no Go package":    {Root: root, Packages: []string{"./nope"}},
	} {
		opts.All = true
		if _, err := Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
