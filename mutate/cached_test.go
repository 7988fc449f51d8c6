package mutate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/mutate/internal/sandbox"
)

func TestCacheKeysOnEveryInput(t *testing.T) {
	s := simulate(t, manyFunctions(2, 1))
	if err := os.CopyFS(s.opts.Root, s.files); err != nil {
		t.Fatal(err)
	}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(s.opts.Root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runs := func() bool {
		tree, err := mirror.Scan(s.opts.Root)
		if err := errors.Join(err, s.plan(t)); err != nil {
			t.Fatal(err)
		}
		if result, _ := s.executeOnce(t.Context(), tree); len(result.Mutants) == 0 {
			t.Fatal("no mutants")
		}
		return s.elapsed > 0
	}
	for _, step := range []struct {
		name   string
		change func()
		// first and second say whether the next two runs do the work.
		first, second bool
	}{
		{"no cache", func() {}, true, true},
		{"empty cache", func() { s.opts.CacheDir = t.TempDir() }, true, false},
		{"workers", func() { s.opts.Workers = 2 }, false, false},
		{"shell's own variable", func() { t.Setenv("OLDPWD", "elsewhere") }, false, false},
		{"variable", func() { t.Setenv("SOME_SETTING", "1") }, true, false},
		{"any file", func() { write("notes.txt", "x") }, true, false},
		{"tags", func() { s.opts.Tags = []string{"x"} }, true, false},
		{"engine", func() { s.opts.Engine = Plain }, true, false},
		{"operators", func() { s.opts.SkipOperators = []string{"return-zero"} }, true, false},
		{"Go settings", func() { s.settings.GOROOT = "elsewhere" }, true, false},
		{"base", func() { s.opts.Changed = []string{"notes.txt"} }, true, false},
		{"shard", func() { s.opts.Shard = Shard{1, 2} }, true, false},
		{"sample", func() { s.opts.Shard, s.opts.Budget = Shard{2, 2}, time.Second }, true, true},
		{"failure", func() {
			s.opts.Budget, s.onRun = 0, func(job sandbox.Job) error { return map[bool]error{true: os.ErrClosed}[!job.Record] }
		}, true, true},
		{"edit during the run", func() {
			s.onRun = func(sandbox.Job) error { write("notes.txt", fmt.Sprint(len(s.binaries))); return nil }
		}, true, true},
		{"unreadable base", func() {
			s.onRun, s.opts.Before = nil, failingFS{fstest.MapFS{"notes.txt": {}}, func() error { return os.ErrPermission }}
		}, true, true},
		{"code from elsewhere", func() { s.opts.Changed = nil; write("go.mod", "module m\nreplace x => ../x\n") }, true, true},
	} {
		step.change()
		if first, second := runs(), runs(); first != step.first || second != step.second {
			t.Errorf("%s: the next runs worked: %t, %t", step.name, first, second)
		}
	}
}

func TestWhichResultsAreCached(t *testing.T) {
	for test, want := range map[string]struct {
		said   string
		cached bool
	}{
		`catches("F")`:            {"not-built", true},
		`catches("F"); flakes(2)`: {"flaky-test", false},
		`fails("go.mod never")`:   {"tests fail before any mutation", false},
	} {
		s := simulate(t, "-- p.go --\npackage p\nfunc F(n int) int { return n + 1 }\n-- p_plan9.go --\npackage p\n"+
			"-- p_test.go --\npackage p\nfunc TestF() { "+test+" }\n")
		s.opts.CacheDir = t.TempDir()
		tree, err := mirror.Scan(s.opts.Root)
		if err := errors.Join(err, s.plan(t)); err != nil {
			t.Fatal(err)
		}
		said := fmt.Sprint(s.executeOnce(t.Context(), tree))
		if stored, _ := os.ReadDir(s.opts.CacheDir); !strings.Contains(said, want.said) || len(stored) > 0 != want.cached {
			t.Errorf("%s: %d files were stored of %s", test, len(stored), said)
		}
	}
}
