package benchmark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

var sample = flag.Duration("sample", 25*time.Second, "how long the plain engine and each other tool run on a package; 0 for every mutant")

// BenchmarkEngines compares the time for a mutant. That of switch includes all set-up and covers
// every mutant. The others are timed on a sample, and plain's set-up is left out, to its advantage.
func BenchmarkEngines(b *testing.B) {
	ratios := map[string][]float64{}
	for _, s := range subjects {
		b.Run(s.name, func(b *testing.B) {
			checkOut(b, s).goTest(".") // No tool is to pay for compiling the dependencies.
			verdicts, whole, _ := runEngine(checkOut(b, s), mutate.Switch, 0)
			each := whole / time.Duration(len(verdicts))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(verdicts)), "mutants")
			b.ReportMetric(milliseconds(each), "switch-ms/mutant")
			compare := func(tool string, took time.Duration, mutants int) {
				ratio := took.Seconds() / float64(mutants) / each.Seconds()
				ratios[tool] = append(ratios[tool], ratio)
				b.ReportMetric(float64(mutants), tool+"-mutants")
				b.ReportMetric(milliseconds(took)/float64(mutants), tool+"-ms/mutant")
				b.ReportMetric(ratio, tool+"/switch")
			}

			reference, _, judging := runEngine(checkOut(b, s), mutate.Plain, *sample)
			compare("plain", judging, len(reference))
			for id, m := range reference {
				// A mutant that one test fails on and another hangs on is caught either way.
				if got := verdicts[id].Status; got != m.Status && (!got.Caught() || !m.Status.Caught()) {
					b.Errorf("%s:%d: %s: switch says %s, and plain %s", m.File, m.Line, m.Description, got, m.Status)
				}
			}
			for tool, run := range map[string]func(repo, subject) (time.Duration, int){"gremlins": runGremlins, "gomutants": runGomutants} {
				if _, err := exec.LookPath(tool); err == nil {
					took, mutants := run(checkOut(b, s), s)
					compare(tool, took, mutants)
				}
			}
		})
	}
	b.Run("geomean", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for tool, each := range ratios {
			product := 1.0
			for _, ratio := range each {
				product *= ratio
			}
			b.ReportMetric(math.Pow(product, 1/float64(len(each))), tool+"/switch")
		}
	})
}

// runEngine returns the mutants that got a verdict, the whole time, and the time after set-up.
func runEngine(r repo, engine mutate.Engine, budget time.Duration) (judged map[string]report.Mutant, whole, judging time.Duration) {
	start := time.Now()
	var ready time.Time
	var deadline time.Time
	if budget > 0 {
		deadline = start.Add(budget)
	}
	result, err := mutate.Run(r.Context(), mutate.Options{
		Root: r.root, All: true, Engine: engine, Deadline: deadline,
		Progress: func(int, int) { ready = cmp.Or(ready, time.Now()) },
	})
	whole, judging = time.Since(start), time.Since(ready)
	r.check(err)
	judged = map[string]report.Mutant{}
	for _, m := range result.Mutants {
		if m.Status != report.NotRun {
			judged[m.ID] = m
		}
	}
	return judged, whole, judging
}

// runGremlins counts the verdicts that gremlins prints in the time of the sample.
func runGremlins(r repo, _ subject) (time.Duration, int) {
	ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(*sample, time.Hour))
	defer cancel()
	// With its default limit, it takes a slow build for a hang.
	cmd := proc.Command(ctx, "gremlins", "unleash", "--timeout-coefficient=10", fmt.Sprint("--workers=", runtime.GOMAXPROCS(0)), ".")
	var out bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = r.root, &out, &out, append(os.Environ(), "TMPDIR="+r.TempDir())
	start := time.Now()
	err := proc.Run(cmd, 0)
	mutants := len(regexp.MustCompile(`(?m) at \S+\.go:\d+:\d+$`).FindAll(out.Bytes(), -1))
	if mutants == 0 {
		r.Fatalf("gremlins: %v\n%s", err, &out)
	}
	return time.Since(start), mutants
}

// runGomutants gives gomutants a diff of every twentieth line of one file, since it reports only at its end.
func runGomutants(r repo, s subject) (time.Duration, int) {
	results := filepath.Join(r.TempDir(), "report.json")
	args := []string{"--cache=off", "--output", results}
	if *sample > 0 {
		source := r.read(s.file)
		lines := strings.Split(source, "\n")
		for i := 0; i < len(lines); i += 20 {
			lines[i] += " // base"
		}
		r.write(s.file, strings.Join(lines, "\n"))
		r.commit()
		r.write(s.file, source)
		args = append(args, "--changed-since", "HEAD")
	}
	start := time.Now()
	r.must("gomutants", append(args, ".")...)
	took := time.Since(start)
	var totals struct {
		Mutants int `json:"mutants_total"`
	}
	data, err := os.ReadFile(results)
	r.check(cmp.Or(err, json.Unmarshal(data, &totals)))
	return took, totals.Mutants
}
