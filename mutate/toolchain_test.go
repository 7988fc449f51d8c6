package mutate

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/report"
)

// The tests of this file use the real toolchain. Each fixture says what it guards against.

func TestFixtures(t *testing.T) {
	for _, name := range []string{
		"changed_lines", "types", "old_module", "process", "shared_state", "leaked_state", "crossing", "destructive", "runaway", "other_packages",
		"lost_kill", "old_test_fails", "old_tests_stale", "base_testdata", "rows", "subtests", "failing_checks", "caller_testdata",
		"unread_testdata", "repinned", "required", "new_opt_outs", "start_up_data", "added_cases", "workspace", "replaced", "child_program", "long_tests", "busy_wait", "bypass", "rerouted", "older_base", "made_harmless", "data_and_programs",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := checkOut(t, name)
			f.verify(t, f.run(t))
		})
	}
}

// TestFrameworks fetches the modules that its fixtures require.
func TestFrameworks(t *testing.T) {
	for _, name := range []string{"ginkgo", "ginkgo_v1", "testify"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := checkOut(t, name)
			tidy := exec.Command("go", "mod", "tidy")
			tidy.Dir = f.opts.Root
			if out, err := tidy.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			for _, file := range []string{"go.mod", "go.sum"} {
				content, err := os.ReadFile(filepath.Join(f.opts.Root, file))
				if err != nil {
					t.Fatal(err)
				}
				f.write(t, file, string(content))
			}
			f.verify(t, f.run(t))
		})
	}
}

// TestOtherToolchains runs with each Go of GUARDIAN_TOOLCHAINS: a folder that holds the go command, or a
// name for GOTOOLCHAIN.
func TestOtherToolchains(t *testing.T) {
	for _, toolchain := range append(filepath.SplitList(os.Getenv("GUARDIAN_TOOLCHAINS")), "local") {
		t.Run(filepath.Base(toolchain), func(t *testing.T) {
			if filepath.IsAbs(toolchain) {
				t.Setenv("PATH", toolchain+string(os.PathListSeparator)+os.Getenv("PATH"))
				t.Setenv("GOROOT", "")
				toolchain = "local"
			}
			t.Setenv("GOTOOLCHAIN", toolchain)
			version, err := exec.Command("go", "env", "GOVERSION").Output()
			t.Log(string(version), err)
			for _, name := range []string{"toolchains", "shared_process", "bypass"} {
				f := checkOut(t, name)
				f.verify(t, f.run(t))
			}
		})
	}
}

func TestEnginesAgree(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "engines")
	switched := f.run(t)
	f.verify(t, switched)
	f.opts.Engine = Plain
	if diff := cmp.Diff(verdicts(f.run(t)), verdicts(switched)); diff != "" {
		t.Errorf("-plain +switch:\n%s", diff)
	}
}

func TestCgo(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "cgo")
	if enabled, err := exec.Command("go", "env", "CGO_ENABLED").Output(); err != nil || strings.TrimSpace(string(enabled)) != "1" {
		t.Skip("needs a C compiler")
	}
	f.verify(t, f.run(t))
}

func TestNestedModuleFromAnyFolder(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "nested_module")
	first := f.run(t)
	f.verify(t, first)
	for _, work := range []string{"", "go 1.22\nuse ./svc\n", "go 1.22\n"} {
		if work != "" {
			f.write(t, "go.work", work)
		}
		for dir, pattern := range map[string]string{"svc": "./...", "svc/p": "."} {
			f.opts.Dir, f.opts.Packages = filepath.Join(f.opts.Root, dir), []string{pattern}
			if diff := cmp.Diff(first, f.run(t)); diff != "" {
				t.Errorf("from %s, with go.work %q:\n%s", dir, work, diff)
			}
		}
	}
}

func TestBuildTags(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "tags")
	f.verify(t, f.run(t))
	f.opts.Flags.Tags = []string{"extra"}
	if m := arithmeticIn(t, f.run(t), "Extra"); m.Status != report.Killed {
		t.Errorf("with its tag, the mutant is %s", m.Status)
	}
}

func TestCoverageFlagChangesNothing(t *testing.T) {
	f := checkOut(t, "nested_module")
	t.Setenv("GOFLAGS", "-cover -mod=mod")
	f.verify(t, f.run(t))
}

func TestSlowLinkIsNoTimeout(t *testing.T) {
	f := checkOut(t, "nested_module")
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	script := filepath.Join(t.TempDir(), "slow")
	if err := os.WriteFile(script, []byte("#!/bin/sh\ncase \"$1 $2\" in *link\\ -o) sleep 3.2;; esac\nexec \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOFLAGS", "-toolexec="+script)
	f.opts.Engine = Plain
	f.verify(t, f.run(t))
}

func TestRedBaseline(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "red_baseline")
	f.opts.Changed, f.opts.Before = []string{"p_test.go"}, nil
	result, err := Run(t.Context(), f.opts)
	if err == nil || !strings.Contains(err.Error(), "Failing: TestWrong, TestPanics, TestExits\n") {
		t.Errorf("got %v, want the three failing tests", err)
	}
	for _, m := range result.Mutants {
		if m.Status != report.NotRun {
			t.Errorf("%s is %s", m.Description, m.Status)
		}
	}
}

func TestFlakyTestEarnsNoKill(t *testing.T) {
	f := checkOut(t, "flaky")
	f.opts.Workers = 1
	t.Setenv("FLAKY_COUNTER", filepath.Join(t.TempDir(), "runs"))
	f.verify(t, f.run(t))
}

func TestInterruption(t *testing.T) {
	f := checkOut(t, "types")
	temp := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temp)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.opts.Workers = 1
	f.opts.Progress = func(done, _ int) {
		if done == 2 {
			cancel()
		}
	}
	result, err := Run(ctx, f.opts)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	counts := map[bool]int{}
	for _, m := range result.Mutants {
		counts[m.Status == report.NotRun]++
	}
	if counts[false] < 2 || counts[true] == 0 {
		t.Errorf("%d mutants were judged and %d not, want some of each", counts[false], counts[true])
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestCacheSeesTestdata(t *testing.T) {
	t.Parallel()
	f := checkOut(t, "cached")
	f.opts.CacheDir = t.TempDir()
	first := f.run(t)
	f.verify(t, first)

	f.opts.Progress = func(int, int) { t.Error("an unchanged rerun judged mutants again") }
	first.Replayed, first.Reused = true, len(first.Mutants)
	if diff := cmp.Diff(first, f.run(t)); diff != "" {
		t.Errorf("-first +rerun:\n%s", diff)
	}

	f.opts.Progress = nil
	f.write(t, "testdata/cases.txt", "1 0 1\n")
	if m := arithmeticIn(t, f.run(t), "Add"); m.Status != report.Lived {
		t.Errorf("with weaker testdata, the mutant is %s", m.Status)
	}
}

func TestMutantsOfCodeWithoutStateShareAProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no process serves on Windows")
	}
	f := checkOut(t, "shared_process")
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("PROCESS_LOG", log)
	f.opts.Workers = 1
	result := f.run(t)
	f.verify(t, result)
	starts, err := os.ReadFile(log)
	if err != nil || len(starts) > len(result.Mutants)/2 {
		t.Errorf("%d mutants took %d processes: %v", len(result.Mutants), len(starts), err)
	}
}
