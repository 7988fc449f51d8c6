package node

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

func inCode(title string) string  { return runner.Test("test/code.test.js", title) }
func inPlain(title string) string { return runner.Test("test/plain.test.js", title) }

// One process serves all of these, so each also shows that those before it have left nothing behind.
func TestOneWorker(t *testing.T) {
	archive, err := os.ReadFile("testdata/project.txtar")
	check(t, err)
	withEach(t, nil, func(t *testing.T, in install) {
		f := in.open(t, archive)
		for _, step := range []struct {
			name string
			run  func(fixture)
		}{
			{"records", records}, {"keeps the plain engine plain", keepsPlainApart}, {"chooses", chooses}, {"kills", kills}, {"keeps no state", keepsNoState},
			{"runs other builds", runsOtherBuilds}, {"changes its build", changesBuild}, {"stops what would not end", stopsRunaways},
		} {
			t.Run(step.name, func(t *testing.T) { step.run(fixture{t, f.copy, f.worker}) })
		}
	})
}

func records(f fixture) {
	outcome := f.expect(backend.Job{Orders: backend.Orders{Record: true}}, backend.Passed)
	got := map[string]string{}
	for _, test := range outcome.Tests {
		var slots []backend.Slot
		for _, touch := range test.Reach {
			slots = append(slots, touch.Slot)
		}
		slices.Sort(slots)
		got[test.Name] = map[bool]string{false: fmt.Sprint(slices.Compact(slots)), true: "skipped"}[test.Skipped]
		for input, reader := range map[backend.Input]string{
			{Kind: backend.Open, Name: filepath.Join(f.copy.Dir, "test", "data.txt")}: inPlain("reads"),
			{Kind: backend.Getenv, Name: "SOME_SUFFIX"}:                               inPlain("reads"),
		} {
			if slices.Contains(test.Inputs, input) != (test.Name == reader) {
				f.Errorf("%q has the inputs %v; %v is %q's alone", test.Name, test.Inputs, input, reader)
			}
		}
		if slices.ContainsFunc(test.Inputs, func(in backend.Input) bool { return in.Kind == backend.Exec }) != (test.Name == inPlain("spawns")) {
			f.Errorf("%q has the inputs %v; only one test starts a program", test.Name, test.Inputs)
		}
	}
	want := map[string]string{
		runner.FileTest("test/code.test.js"): "[1]", inCode("sums > adds"): "[2]", inCode("sums > adds#2"): "[2]", inCode("sums > a/b"): "skipped",
		inCode("limit"): "[]", inCode("starts anew"): "[]", inCode("ends"): "[3 4 5 6 7]", inCode("registers"): "[8 9]", inCode("workspace"): "[13]",
		runner.FileTest("test/mocked.test.js"): "[]", runner.Test("test/mocked.test.js", "leaves a spy and fake timers behind"): "[]",
		runner.FileTest("test/plain.test.js"): "[]", inPlain("is clean"): "[]", inPlain("name"): "[11]", inPlain("reads"): "[]",
		inPlain("spawns"): "[12]", inPlain("litters"): "[10]",
	}
	if diff := cmp.Diff(want, got); diff != "" || !outcome.Finished || !slices.Contains(outcome.Marks, 0) {
		f.Errorf("finished: %t, marks: %v, reach (-want +got):\n%s", outcome.Finished, outcome.Marks, diff)
	}
}

func keepsPlainApart(f fixture) {
	job := mutant(0, inCode("limit"))
	job.Binary = backend.Binary{Path: "reference", Dir: ".", Framework: runner.Plain}
	f.expect(job, backend.Passed)
	if idle := f.worker.(*worker).idle; len(idle) != 1 || idle[0].build.Path == job.Path {
		f.Error("a warm session ran it")
	}
}

func chooses(f fixture) {
	job := mutant(0, inPlain("name"), runner.FileTest("test/mocked.test.js"), inCode("sums > adds#2"), inCode("limit"), inCode("no such test"))
	job.Skip = []string{inCode("limit"), runner.FileTest("test/mocked.test.js")}
	var ran []string
	for _, test := range f.expect(job, backend.Passed).Tests {
		ran = append(ran, test.Name)
	}
	want := []string{runner.FileTest("test/plain.test.js"), inPlain("name"), runner.FileTest("test/code.test.js"), inCode("sums > adds#2")}
	if diff := cmp.Diff(want, ran); diff != "" {
		f.Error(diff)
	}
}

func TestRepeatsATestOnOneLoad(t *testing.T) {
	const project = `
-- a.test.js --
let runs = 0;
test("steady", () => expect(1).toMatchSnapshot());
test("fails the third time", () => expect(++runs).not.toBe(3));
-- __snapshots__/a.test.js.snap --
// Jest Snapshot v1, https://goo.gl/fbAQLP

exports["steady 1"] = "1";
`
	withEach(t, nil, func(t *testing.T, in install) {
		f := in.open(t, []byte(project))
		steady, unsteady := runner.Test("a.test.js", "steady"), runner.Test("a.test.js", "fails the third time")
		job := mutant(0, unsteady)
		job.Count = 2
		f.expect(job, backend.Passed)
		job.Count = 5
		f.expect(job, backend.Failed, unsteady)
		// Up to version 2, Vitest goes on numbering snapshots, so that such a test's kills are repeated instead.
		if _, version := installed(in.dir, in.tool.name); majorMinor(version)[0] > 2 {
			job.Only = []string{steady}
			f.expect(job, backend.Passed)
		}
	})
}

func TestAFailureDoesNotSpoilAWorkerOfVitest(t *testing.T) {
	const project = `
-- a.test.js --
test("throws", () => expect(() => { throw new Error(globalThis.__guardian.on(1) ? "other" : "this") }).toThrow("this"));
test("equals", () => expect(globalThis.__guardian.on(2)).to.equal(false));
`
	withEach(t, []string{vitest.name}, func(t *testing.T, in install) {
		f := in.open(t, []byte(project))
		f.expect(mutant(1), backend.Failed, runner.Test("a.test.js", "throws"))
		f.expect(mutant(2), backend.Failed, runner.Test("a.test.js", "equals"))
		next := mutant(99)
		if next.MayShare = true; f.expect(next, backend.Passed).Shared {
			t.Error("the worker counts as one that has loaded a library")
		}
	})
}

func TestRecordingsWithoutTheSwitchShareARunner(t *testing.T) {
	withEach(t, nil, func(t *testing.T, in install) {
		f := in.open(t, []byte("-- a.test.js --\ntest('passes', () => {});\n"))
		job := backend.Job{Binary: backend.Binary{Path: "plain", Dir: ".", Framework: runner.Plain}}
		for kept, records := range []bool{false, true} {
			job.Record = records
			if f.expect(job, backend.Passed); len(f.worker.(*worker).idle) != kept {
				t.Errorf("with recording %t, %d runners are kept, want %d", records, len(f.worker.(*worker).idle), kept)
			}
		}
	})
}

func TestATestFileOfAnEarlierBuildIsNotRun(t *testing.T) {
	withEach(t, nil, func(t *testing.T, in install) {
		const test = "test('passes', () => {});\n"
		f := in.open(t, []byte("-- a.test.js --\n"+test))
		for i, edits := range []backend.Files{{"gone.test.js": []byte(test)}, nil} {
			f.expect(backend.Job{Binary: backend.Binary{Path: strconv.Itoa(i), Dir: ".", Framework: runner.Switched, Edits: edits}}, backend.Passed)
		}
	})
}

func kills(f fixture) {
	for slot, killer := range map[backend.Slot]string{1: inCode("limit"), 2: inCode("sums > adds"), 11: inPlain("name"), 12: inPlain("spawns"), 13: inCode("workspace")} {
		f.expect(mutant(slot), backend.Failed, killer)
	}
	all := mutant(2)
	all.Linger = 0
	if failed := f.expect(all, backend.Failed, inCode("sums > adds"), inCode("sums > adds#2")).Failed; len(failed) == 2 && failed[0].Site == failed[1].Site {
		f.Errorf("two checks have one site: %v", failed)
	}
	said := f.expect(mutant(7), backend.Failed, inCode("ends")).Output
	if complaint := (Finder{}).Complaint(said); complaint != "the key is ***" || strings.Contains(said, f.copy.Dir) {
		f.Errorf("the complaint is %q, of\n%s", complaint, said)
	}
}

func keepsNoState(f fixture) {
	f.run(mutant(10, inPlain("litters")))
	f.expect(mutant(99, runner.FileTest("test/plain.test.js")), backend.Passed)
	check(f.T, os.RemoveAll(f.copy.Dir))
	f.expect(mutant(99, inPlain("reads")), backend.Passed)
	// What a library remembers neither hides a mutant, nor is laid to the next.
	registers := inCode("registers")
	f.expect(mutant(0, registers), backend.Passed)
	f.expect(mutant(8, registers), backend.Failed, registers)
	f.expect(mutant(0, registers), backend.Passed)
	f.expect(mutant(9, registers), backend.Failed, registers)
	f.expect(mutant(99, registers), backend.Passed)
	// Only a job that may share has a pass believed there.
	hidden := mutant(8, registers)
	hidden.MayShare = true
	if outcome := f.run(hidden); (outcome.End == backend.Passed) != outcome.Shared {
		f.Errorf("it ended as %d, and shared: %t", outcome.End, outcome.Shared)
	}
}

func runsOtherBuilds(f fixture) {
	broken := backend.Binary{Path: "plain", Dir: ".", Framework: runner.Plain, Edits: backend.Files{"src/code.js": []byte("}")}}
	f.expect(backend.Job{Binary: broken}, backend.Failed, runner.FileTest("test/code.test.js"))
	f.expect(mutant(0, inCode("limit")), backend.Passed)
}

// The edits keep each file's size, and come within one second.
func changesBuild(f fixture) {
	edited := func(name, from, to string, only ...string) backend.Job {
		check(f.T, f.copy.Reset(f.Context(), nil))
		content, err := os.ReadFile(filepath.Join(f.copy.Dir, name))
		check(f.T, err)
		job := mutant(0, only...)
		job.Binary = backend.Binary{Path: to, Dir: ".", Framework: runner.Plain, Edits: backend.Files{name: bytes.Replace(content, []byte(from), []byte(to), 1)}}
		return job
	}
	name := inPlain("name")
	f.expect(mutant(0, name), backend.Passed)
	first := f.worker.(*worker).idle[0]
	f.expect(edited("src/plain.js", `"plain"`, `"other"`, name), backend.Failed, name)
	f.expect(mutant(0, name), backend.Passed)
	f.expect(edited("test/plain.test.js", `toBe("plain")`, `toBe("older")`, name), backend.Failed, name)
	without := mutant(0, name, runner.FileTest("test/mocked.test.js"))
	without.Binary = backend.Binary{Path: "without", Dir: ".", Framework: runner.Switched, Edits: backend.Files{"test/mocked.test.js": nil}}
	if ran := f.expect(without, backend.Passed).Tests; len(ran) != 2 {
		f.Errorf("%d tests ran, want one and its file", len(ran))
	}
	if idle := f.worker.(*worker).idle; len(idle) != 1 || idle[0] != first {
		f.Error("another session was started")
	}
	// A file that is new is not among those that the runner has found.
	if f.worker.(*worker).canChange(first, backend.Binary{Edits: backend.Files{"test/new.test.js": []byte("new")}}) {
		f.Error("the session would take a new test file")
	}
}

func stopsRunaways(f fixture) {
	ends := inCode("ends")
	spin, hang, hoard := mutant(3, ends), mutant(4, ends), mutant(5, ends)
	spin.Limits.Turns, hang.Timeout = 1000, 3*time.Second
	f.expect(spin, backend.Runaway, ends)
	hoard.MemoryCap = f.expect(mutant(0, ends), backend.Passed).PeakMemory + 256<<20
	f.expect(hang, backend.OutOfTime, ends)
	if runtime.GOOS != "windows" {
		f.expect(hoard, backend.Runaway, ends)
	}
	f.expect(mutant(6, ends), backend.Failed, ends)
	f.expect(mutant(0, ends), backend.Passed)
}
