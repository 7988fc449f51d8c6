package benchmark

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkRerunAfterAnEdit judges a whole package, and again after an edit of one function. The second
// time leaves out the build, which is taken to be a run after a like edit whose shard has no mutant.
func BenchmarkRerunAfterAnEdit(b *testing.B) {
	guardian := buildGuardian(b)
	for _, s := range subjects {
		b.Run(s.name, func(b *testing.B) {
			r := checkOut(b, s)
			r.goTest(".")
			first := r.harden(guardian, "--all", "--no-fuzz")
			r.edit(s.file, s.function)
			second := r.harden(guardian, "--all", "--no-fuzz")
			r.edit(s.file, s.function)
			build := r.harden(guardian, "--all", "--no-fuzz", fmt.Sprintf("--shard=%[1]d/%[1]d", len(first.Mutation.Mutants)+1))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first.took.Seconds(), "first-s")
			b.ReportMetric(build.took.Seconds(), "build-s")
			b.ReportMetric((second.took-build.took).Seconds()/first.took.Seconds(), "rerun/first")
		})
	}
}

// BenchmarkLargeModule times a ten-line change in one package of golang.org/x/tools, against `go test` after a like edit.
func BenchmarkLargeModule(b *testing.B) {
	const pattern = "./go/analysis/passes/sigchanyzer"
	r, guardian := checkOut(b, tools), buildGuardian(b)
	r.goTest(pattern)
	r.edit(tools.file, tools.function)
	r.harden(guardian, "--no-fuzz")
	// Each side gets an edit of its own, so that neither compiles anything for the other.
	r.edit(tools.file, tools.function)
	tests := r.goTest(pattern)
	r.edit(tools.file, tools.function)
	run := r.harden(guardian, "--no-fuzz")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(run.Mutation.Mutants)), "mutants")
	b.ReportMetric(tests.Seconds(), "gotest-s")
	b.ReportMetric(run.took.Seconds()/tests.Seconds(), "harden/gotest")
}

// generate writes a package of functions with five mutants each, and a test for each that does body.
func generate(b *testing.B, functions int, body func(i int) string) repo {
	r := repo{b, b.TempDir()}
	var code, tests strings.Builder
	for i := range functions {
		fmt.Fprintf(&code, "func F%d(n int) int { return n*3 + n*n - %d }\n", i, i+1)
		fmt.Fprintf(&tests, "func TestF%d(t *testing.T) { %s }\n", i, body(i))
	}
	r.write("go.mod", "module example.com/generated\n\ngo 1.25\n")
	r.write("p.go", "package p\n\n"+code.String())
	r.write("p_test.go", "package p\n\nimport (\n\"testing\"\n\"time\"\n)\n\nvar _ = time.Sleep\n\n"+tests.String())
	r.commit()
	return r
}

// BenchmarkSlowSuite has forty tests of 100 ms that check nothing, so that every mutant survives.
// A survivor should cost the one test that reaches it, not the suite's four seconds.
func BenchmarkSlowSuite(b *testing.B) {
	const functions, testTime = 40, 100 * time.Millisecond
	guardian := buildGuardian(b)
	r := generate(b, functions, func(i int) string { return fmt.Sprintf("time.Sleep(%d); F%d(5)", testTime, i) })
	all := r.harden(guardian, "--all", "--no-cache", "--workers=1", "--shard=1/2")
	few := r.harden(guardian, "--all", "--no-cache", "--workers=1", "--shard=1/200")
	each := (all.took - few.took) / time.Duration(all.Totals.Mutants.Lived-few.Totals.Mutants.Lived)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(all.Totals.Mutants.Lived), "survivors")
	b.ReportMetric(milliseconds(each), "ms/survivor")
	b.ReportMetric(each.Seconds()/testTime.Seconds(), "survivor/test")
	b.ReportMetric(each.Seconds()/(functions*testTime).Seconds(), "survivor/suite")
}

// BenchmarkScaling compares a package with one that has ten times the code, tests and mutants.
func BenchmarkScaling(b *testing.B) {
	guardian := buildGuardian(b)
	run := func(functions int) hardened {
		r := generate(b, functions, func(i int) string { return fmt.Sprintf("if F%d(5) != %d { t.Fail() }", i, 39-i) })
		return r.harden(guardian, "--all", "--no-cache")
	}
	small, large := run(200), run(2000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(small.Mutation.Mutants)), "small-mutants")
	b.ReportMetric(float64(len(large.Mutation.Mutants)), "large-mutants")
	b.ReportMetric(small.took.Seconds(), "small-s")
	b.ReportMetric(large.took.Seconds()/small.took.Seconds(), "large/small")
	b.ReportMetric(large.peakMB, "large-peak-MB")
}
