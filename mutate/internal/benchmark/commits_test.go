package benchmark

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/internal/run/proc"
)

var (
	projects = flag.String("projects", "", "a folder of git clones of Go modules, for BenchmarkRealCommits")
	commits  = flag.Int("commits", 5, "how many commits of each clone to replay")
	fuzzing  = flag.Bool("fuzzing", false, "also time harden with fuzzing on")
)

// peerLimit is when gremlins is stopped. Its time then counts as this.
const peerLimit = time.Minute

// BenchmarkRealCommits replays the newest commits that change both code and tests. Each tool starts from a
// build cache that holds all but the change, as after an edit.
func BenchmarkRealCommits(b *testing.B) {
	clones, _ := filepath.Glob(filepath.Join(*projects, "*", ".git"))
	if *projects == "" || len(clones) == 0 {
		b.Skip("pass -projects DIR")
	}
	guardian := buildGuardian(b)
	ratios, samples := map[string][]float64{}, 0
	for _, clone := range clones {
		r := repo{b, b.TempDir()}
		r.must("git", "clone", "-q", filepath.Dir(clone), ".")
		for i, commit := range r.commitsOfCodeAndTests(*commits) {
			r.must("git", "checkout", "-qf", commit)
			r.must("git", "clean", "-qfdx") // What one commit's tests leave behind may fail another's.
			times, run := r.replay(guardian, i == 0)
			line := fmt.Sprintf("%s %s: %d mutants, %d compared;", filepath.Base(filepath.Dir(clone)), commit, len(run.Mutation.Mutants), run.Mutation.Compared)
			for _, name := range slices.Sorted(maps.Keys(times)) {
				line += fmt.Sprintf(" %s %.2f s", name, times[name].Seconds())
			}
			fmt.Println(line, run.Totals.ByRule, run.Incomplete)
			for _, pair := range [][2]string{{"harden", "gotest"}, {"harden", "changedtest"}, {"harden", "gremlins"}, {"rerun", "gotest"}, {"fuzzing", "gotest"}} {
				if name := pair[0] + "/" + pair[1]; times[pair[0]] > 0 && times[pair[1]] > 0 {
					ratios[name] = append(ratios[name], times[pair[0]].Seconds()/times[pair[1]].Seconds())
				}
			}
			if run.Mutation.Sampled || run.Incomplete != "" {
				samples++
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(samples), "unfinished")
	for name, each := range ratios {
		slices.Sort(each)
		b.ReportMetric((each[len(each)/2]+each[(len(each)-1)/2])/2, name+"-median")
		b.ReportMetric(each[(9*len(each)+9)/10-1], name+"-p90")
		b.ReportMetric(each[len(each)-1], name+"-worst")
	}
}

func (r repo) changedFiles(commit string) []string {
	return strings.Fields(string(r.must("git", "diff", "--name-only", "--diff-filter=d", commit+"^", commit)))
}

// commitsOfCodeAndTests leaves out those that touch go.mod, whose time is that of a download, and those from before it.
func (r repo) commitsOfCodeAndTests(n int) (found []string) {
	for commit := range strings.FieldsSeq(string(r.must("git", "log", "--no-merges", "--min-parents=1", "--format=%h", "-500"))) {
		if len(r.must("git", "ls-tree", commit, "go.mod")) == 0 {
			continue
		}
		files := r.changedFiles(commit)
		has := func(suffix string, not string) bool {
			return slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, suffix) && !strings.HasSuffix(file, not) })
		}
		if len(found) < n && has(".go", "_test.go") && has("_test.go", "/") && !has("go.mod", "/") {
			found = append(found, commit)
		}
	}
	return found
}

// replay times each tool on the commit that is checked out.
func (r repo) replay(guardian string, isFirst bool) (map[string]time.Duration, hardened) {
	files := slices.DeleteFunc(r.changedFiles("HEAD"), func(file string) bool { return path.Ext(file) != ".go" || strings.Contains(file, "testdata/") })
	var packages []string
	for _, file := range files {
		packages = append(packages, "./"+path.Dir(file))
	}
	// A comment at the end of each changed file has it compiled anew, and adds no mutant. But `go test` runs no test
	// whose binary is as it was, so for that the edit must be code.
	const comment, code = "\n// %d\n", "\nfunc init() { if recover() != nil { panic(\"%d\") } }\n"
	renew := func(edit string) {
		r.must("git", "checkout", "-q", ".")
		for _, file := range files {
			r.write(file, r.read(file)+fmt.Sprintf(edit, time.Now().UnixNano()))
		}
	}
	timed := func(limit time.Duration, name string, args ...string) time.Duration {
		renew(map[bool]string{true: code, false: comment}[name == "go"])
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		cmd := proc.Command(ctx, name, args...)
		cmd.Dir = r.root
		start := time.Now()
		_ = proc.Run(cmd, 0) // Tests that fail take their time too.
		return time.Since(start)
	}
	harden := func(args ...string) hardened { return r.harden(guardian, append(args, "--base=HEAD^")...) }
	_, noPeer := exec.LookPath("gremlins")
	if timed(time.Hour, "go", "test", "-short", "./..."); isFirst {
		// Each tool compiles the libraries in its own way once.
		harden("--no-fuzz", "--no-cache")
		timed(time.Hour, "go", "test", "-short", "-cover", "-run=^$", "./...")
	}
	times := map[string]time.Duration{
		"gotest":      timed(time.Hour, "go", "test", "-short", "./..."),
		"changedtest": timed(time.Hour, "go", append([]string{"test", "-short"}, packages...)...),
	}
	renew(comment)
	run := harden("--no-fuzz")
	r.write("README.md", fmt.Sprintln(time.Now()))
	r.Setenv("GITHUB_RUN_ID", fmt.Sprint(time.Now().UnixNano()))
	times["harden"], times["rerun"] = run.took, harden("--no-fuzz").took
	r.check(os.Unsetenv("GITHUB_RUN_ID"))
	if *fuzzing {
		renew(comment)
		times["fuzzing"] = harden("--no-cache").took
	}
	if noPeer == nil {
		// With its default limit, it takes a slow build for a hang.
		times["gremlins"] = timed(peerLimit, "gremlins", "unleash", "--diff=HEAD^", "--timeout-coefficient=10", fmt.Sprint("--workers=", runtime.GOMAXPROCS(0)))
	}
	return times, run
}
