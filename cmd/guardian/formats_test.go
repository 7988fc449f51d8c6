package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/guardian/guardian/internal/reporttest"
	"github.com/guardian/guardian/report"
)

// TestShardsOfARealPackage also holds that run's output to the schemas.
func TestShardsOfARealPackage(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles Go code")
	}
	repo, out := weakenedSemver(t), t.TempDir()
	harden := []string{"guardian", "harden", "--all", "--no-cache", "--budget", "10m", "--min-score", "95", "--json"}
	whole := repo.run(1, harden...)
	merge := []string{"guardian", "report", "--json"}
	for _, k := range []int{3, 1, 2} {
		file := filepath.Join(out, fmt.Sprintf("%d.json", k))
		shard := repo.run(1, append(slices.Clip(harden), "--shard", fmt.Sprintf("%d/3", k), "--output", "json="+file)...)
		if err := reporttest.Validate(t, "json", shard); err != nil || strings.Contains(shard, `"low-score"`) {
			t.Errorf("shard %d is not valid, or has a score gate of its own: %v", k, err)
		}
		merge = append(merge, file)
	}

	want, wantErr := report.Parse([]byte(whole))
	got, gotErr := report.Parse([]byte(repo.run(1, merge...)))
	if wantErr != nil || gotErr != nil {
		t.Fatal(wantErr, gotErr)
	}
	if len(want.Mutation.Mutants) < 200 || !strings.Contains(whole, `"lost-kill"`) || !strings.Contains(whole, `"low-score"`) {
		t.Fatalf("the run is too easy to merge: %+v", want.Totals)
	}
	// Which of several killers runs first depends on the mutants that went before.
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(report.Report{}, "Time", "Durations"),
		cmpopts.IgnoreFields(report.Mutant{}, "KilledBy", "BaseKilledBy")); diff != "" {
		t.Errorf("-whole +merged:\n%s", diff)
	}

	for _, format := range []string{"json", "sarif", "stryker"} {
		merged := repo.run(1, slices.Concat(merge[:2], merge[3:], []string{"--format", format})...)
		checked := repo.run(1, "guardian", "check", "--format", format)
		t.Run(format, func(t *testing.T) {
			for _, document := range []string{merged, checked} {
				if err := reporttest.Validate(t, format, document); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

type scratchRepo struct {
	t   *testing.T
	dir string
}

// weakenedSemver is golang.org/x/mod/semver, a dependency, with one test that no longer checks anything.
func weakenedSemver(t *testing.T) scratchRepo {
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(scratchRepo{t, "."}.run(0, "go", "mod", "download", "-json", "golang.org/x/mod")), &module); err != nil {
		t.Fatal(err)
	}
	repo := scratchRepo{t, t.TempDir()}
	if err := os.CopyFS(repo.dir, os.DirFS(filepath.Join(module.Dir, "semver"))); err != nil {
		t.Fatal(err)
	}
	repo.run(0, "go", "mod", "init", "example.com/semver")
	repo.run(0, "git", "init", "-q")
	repo.run(0, "git", "add", "-A")
	repo.run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "-m", "base")

	tests := filepath.Join(repo.dir, "semver_test.go")
	source, err := os.ReadFile(tests)
	if err != nil {
		t.Fatal(err)
	}
	const head = "func TestMajorMinor(t *testing.T) {\n"
	if err := os.WriteFile(tests, bytes.Replace(source, []byte(head), []byte(head+"\tt.Skip()\n"), 1), 0o644); err != nil {
		t.Fatal(err)
	}
	return repo
}

// run returns the standard output of a program that ends with the given status.
func (r scratchRepo) run(status int, command ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(r.t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = r.dir, &stderr
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%q: %v, want status %d\n%s", command, err, status, &stderr)
	}
	return string(out)
}
