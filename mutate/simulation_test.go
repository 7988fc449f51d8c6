package mutate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang"
)

// simulation stands in for the toolchain and for test binaries, so that the course of a run can be
// tested in milliseconds, on a clock of its own. Code is real Go, with each declaration on one line. A
// test is a list of calls that say what it does:
//
//	runs(F)             reaches the mutants of F; with agrees(F) they make no difference
//	catches(F)          and fails on them; catches(F, "arithmetic") narrows it to an operator
//	hangs(F)            and hangs on them; slow(F) does so only where hits are counted
//	stalls(F, n)        and takes n seconds on them
//	awaits("file text") never ends unless the file holds the text
//	whole(F)            and fails on them, but only among all other tests
//	fails("file text")  reads a file, and fails unless it holds the text
//	reads("name")       reads a file, or with a $ a variable
//	skips(n)            is skipped
//	flakes(n)           fails on its nth run
//	crashes(n)          ends the process before any test
//	takes(n)            takes n seconds
//
// F may be in quotes, where the test does not name it. A test file that holds "stale", or "unlinkable", does not
// build. Nor does a line of code that holds "unwirable" once it is rewritten, or "invalid" once it has a minus.
type simulation struct {
	fixture
	budget time.Duration
	// onRun is called before each job.
	onRun func(backend.Job) error
	// onTool is called before each use of the toolchain.
	onTool   func() error
	settings gotool.Settings
	session  *session
	// elapsed is the time of the latest run.
	elapsed time.Duration

	mu       sync.Mutex
	binaries []simulatedBinary
	runs     map[string]int
	listed   []string
	exported []string
}

type simulatedBinary struct {
	tests []*ast.FuncDecl
	// slots holds the mutants on the switch, and holds the one that is built in.
	slots map[backend.Slot]simulatedMutant
	holds simulatedMutant
}

type simulatedMutant struct{ function, operator string }

func simulate(t *testing.T, archive string) *simulation {
	t.Helper()
	s := &simulation{fixture: parseFixture(txtar.Parse([]byte(archive + "-- go.mod --\nmodule m\n"))), runs: map[string]int{}}
	s.opts.Root, s.opts.Workers, s.onTool = t.TempDir(), 1, func() error { return nil }
	return s
}

func (s *simulation) attempt(t *testing.T) (result Result, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		opts, incomplete := s.opts.complete()
		if incomplete != nil {
			t.Fatal(incomplete)
		}
		start := time.Now()
		if s.budget > 0 {
			opts.Deadline = start.Add(s.budget)
		}
		s.session = &session{Options: opts, started: start, checkout: s.files, runner: s}
		s.session.lang = golang.New(opts.checkout(s.files, s.Files()), func(context.Context, string) (golang.Tool, error) { return s, s.useTool() })
		s.session.memory = openMemory(s.session, s)
		result, err = executeAll(t.Context(), []*session{s.session})
		s.elapsed = time.Since(start)
	})
	return result, err
}

func (s *simulation) play(t *testing.T) Result {
	t.Helper()
	result, err := s.attempt(t)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (s *simulation) useTool() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.onTool()
}

func (s *simulation) absolute(name string) string {
	return filepath.Join(s.session.Root, filepath.FromSlash(name))
}
func (s *simulation) relative(name string) string { return s.session.relative(name) }
func (s *simulation) Files() []string             { return slices.Sorted(maps.Keys(s.files)) }
func (s *simulation) Source(name string) string   { return s.absolute(name) }
func (*simulation) Warm(context.Context)          {}
func (s *simulation) Settings() gotool.Settings   { return s.settings }
func (*simulation) Folders() gotool.Folders       { return gotool.Folders{} }
func (s *simulation) Flags() gotool.Flags         { return s.opts.Flags }
func (*simulation) TestEnv() []string             { return nil }

func (*simulation) HookedStd() (map[string][]byte, error) { return nil, nil }

func (s *simulation) Linked(_ context.Context, _ gotool.Overlay, pattern string) ([]gotool.Linked, error) {
	linked := gotool.Linked{Dir: s.absolute(pattern)}
	for name := range s.sources(nil, path.Clean(pattern)) {
		linked.GoFiles = append(linked.GoFiles, path.Base(name))
	}
	return []gotool.Linked{linked}, s.useTool()
}

func (s *simulation) Exports(_ context.Context, importPaths []string) (map[string]string, error) {
	s.exported = importPaths
	return nil, s.useTool()
}

func (*simulation) Import(importPath string) (*types.Package, error) {
	pkg := types.NewPackage(importPath, path.Base(importPath))
	pkg.MarkComplete()
	return pkg, nil
}

func (s *simulation) sources(overlay gotool.Overlay, dir string) map[string][]byte {
	sources := map[string][]byte{}
	for name, file := range s.files {
		sources[name] = file.Data
	}
	for name, content := range overlay {
		sources[s.relative(name)] = content
	}
	maps.DeleteFunc(sources, func(name string, content []byte) bool {
		return content == nil || path.Dir(name) != dir || path.Ext(name) != ".go" || strings.Contains(name, "_plan9")
	})
	return sources
}

func parse(fset *token.FileSet, name string, source []byte) *ast.File {
	file, _ := parser.ParseFile(fset, name, source, parser.ParseComments)
	return file
}

func (s *simulation) List(_ context.Context, overlay gotool.Overlay, patterns ...string) (listed []gotool.Package, _ error) {
	for _, pattern := range patterns {
		dir := path.Clean(pattern)
		s.mu.Lock()
		s.listed = append(s.listed, dir)
		s.mu.Unlock()
		p := gotool.Package{Dir: s.absolute(dir), ImportPath: path.Join("m", dir)}
		sources := s.sources(overlay, dir)
		for _, name := range slices.Sorted(maps.Keys(sources)) {
			file, names, imports := parse(token.NewFileSet(), name, sources[name]), &p.GoFiles, &p.Imports
			if scope.IsTest(name) {
				names, imports = &p.TestGoFiles, &p.TestImports
			}
			p.Name, *names = file.Name.Name, append(*names, path.Base(name))
			for _, spec := range file.Imports {
				*imports = append(*imports, strings.Trim(spec.Path.Value, `"`))
			}
		}
		listed = append(listed, p)
	}
	return listed, s.useTool()
}

func (s *simulation) Check(_ context.Context, packages []gotool.Package, _ string, _ map[string]string) (map[string]gotool.Checked, error) {
	all := map[string]gotool.Checked{}
	for _, pkg := range packages {
		all[pkg.ImportPath] = s.check(pkg)
	}
	return all, s.useTool()
}

func (s *simulation) check(pkg gotool.Package) gotool.Checked {
	checked := gotool.Checked{Fset: token.NewFileSet(), Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file := path.Join(s.relative(pkg.Dir), name)
		files = append(files, parse(checked.Fset, s.absolute(file), s.files[file].Data))
		checked.Files = append(checked.Files, gotool.SourceFile{Name: name, Source: s.files[file].Data, Syntax: files[len(files)-1]})
	}
	checked.Types, _ = (&types.Config{Importer: s, FakeImportC: true, Error: func(err error) {
		// Imported packages are empty here.
		if !strings.Contains(err.Error(), "undefined: ") {
			checked.Problem = err
		}
	}}).Check(pkg.ImportPath, checked.Fset, files, checked.Info)
	return checked
}

func (s *simulation) BuildTests(_ context.Context, build gotool.Build) (string, error) {
	if err := s.useTool(); err != nil {
		return "", err
	}
	binary := simulatedBinary{slots: map[backend.Slot]simulatedMutant{}}
	var places []gotool.Place
	sources := s.sources(build.Overlay, path.Clean(build.Package))
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		for i, line := range linesOf(sources[name]) {
			if rewritten := strings.Contains(line, "_guardian"); strings.Contains(line, "stale") || rewritten && strings.Contains(line, "unwirable") || strings.Contains(line, "invalid") && strings.Contains(line, "-") {
				places = append(places, gotool.Place{File: s.absolute(name), Line: i + 1, Message: "no good"})
			}
		}
		if bytes.Contains(sources[name], []byte("unlinkable")) {
			return "", &gotool.Failure{Command: "test", Output: "no link"}
		}
		for _, decl := range parse(token.NewFileSet(), name, sources[name]).Decls {
			if test, ok := decl.(*ast.FuncDecl); ok && strings.HasPrefix(test.Name.Name, "Test") {
				binary.tests = append(binary.tests, test)
			}
		}
	}
	if len(places) > 0 {
		return "", &gotool.CompileError{Places: places}
	}
	for name, content := range build.Overlay {
		if original := s.files[s.relative(name)]; original != nil && content != nil && !scope.IsTest(name) {
			binary.readMutants(linesOf(original.Data), linesOf(content))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.binaries = append(s.binaries, binary)
	return s.absolute(strconv.Itoa(len(s.binaries) - 1)), nil
}

// linesOf leaves out what is put before a file in order to raise its language version.
func linesOf(source []byte) []string {
	before, after, raised := strings.Cut(string(source), "//line :1:1\n")
	return strings.Split(map[bool]string{false: before, true: after}[raised], "\n")
}

var (
	declared = regexp.MustCompile(`^(?:func|const|var) (\w+)`)
	switched = regexp.MustCompile(`_guardian\.(On|Try|Add|Pick)(?:\[\w+\])?\((\d+)`)
)

func (b *simulatedBinary) readMutants(original, built []string) {
	for i, line := range built[:min(len(built), len(original))] {
		name := declared.FindStringSubmatch(line)
		if name == nil || line == original[i] {
			continue
		}
		operator := func(isArithmetic bool) string {
			return map[bool]string{true: "arithmetic", false: "return-zero"}[isArithmetic]
		}
		for _, site := range switched.FindAllStringSubmatch(line, -1) {
			slot, _ := strconv.Atoi(site[2])
			b.slots[backend.Slot(slot)] = simulatedMutant{name[1], operator(site[1] == "Add")}
		}
		if !strings.Contains(line, "_guardian") {
			b.holds = simulatedMutant{name[1], operator(strings.Contains(line, " - "))}
		}
	}
}

func (s *simulation) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	outcome, err := s.outcome(job)
	if err != nil {
		return backend.Outcome{}, err
	}
	select {
	case <-time.After(outcome.Elapsed):
		return outcome, nil
	case <-ctx.Done():
		return backend.Outcome{}, ctx.Err()
	}
}

func (s *simulation) outcome(job backend.Job) (outcome backend.Outcome, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.onRun != nil {
		if err := s.onRun(job); err != nil {
			return outcome, err
		}
	}
	number, _ := strconv.Atoi(s.relative(job.Path))
	outcome.Finished = true
	for _, decl := range slices.Repeat(s.binaries[number].tests, max(job.Count, 1)) {
		test := &backend.Test{Name: decl.Name.Name}
		selected := (job.Only == nil || slices.Contains(job.Only, test.Name)) && !slices.Contains(job.Skip, test.Name)
		if !selected && test.Name != "TestMain" || !outcome.Finished || outcome.End != backend.Passed && job.Linger > 0 {
			continue
		}
		s.runs[test.Name]++
		for _, stmt := range decl.Body.List {
			s.step(s.binaries[number], job, &outcome, test, stmt.(*ast.ExprStmt).X.(*ast.CallExpr))
		}
		if test.Name != "TestMain" {
			outcome.Tests, outcome.Testing = append(outcome.Tests, test), outcome.Testing+test.Took
		}
	}
	if outcome.Elapsed = outcome.Testing + time.Millisecond; outcome.Elapsed > job.Timeout {
		last := outcome.Tests[len(outcome.Tests)-1].Name
		outcome.End, outcome.Elapsed, outcome.Finished, outcome.Interrupted = backend.OutOfTime, job.Timeout, false, []string{last}
	}
	return outcome, nil
}

func (s *simulation) step(binary simulatedBinary, job backend.Job, outcome *backend.Outcome, test *backend.Test, call *ast.CallExpr) {
	text := func(i int) string { return strings.Trim(types.ExprString(call.Args[min(i, len(call.Args)-1)]), `"`) }
	verb, argument := types.ExprString(call.Fun), text(0)
	function, operator := argument[strings.LastIndex(argument, ".")+1:], map[bool]string{true: text(1)}[text(1) == "arithmetic"]
	number, _ := strconv.Atoi(argument)
	for slot, m := range binary.slots {
		if job.Record && m.function == function {
			test.Reach = append(test.Reach, backend.Touch{Slot: slot, Hits: 1, Differs: verb != "agrees"})
		}
	}
	on := cmp.Or(binary.slots[job.Active], binary.holds)
	mutated := on.function == function && (operator == "" || operator == on.operator)
	file, wanted, _ := strings.Cut(argument, " ")
	content, _ := backend.Read(s.files, job.Edits, file)
	if variable, isVariable := strings.CutPrefix(file, "$"); isVariable {
		test.Inputs = append(test.Inputs, backend.Input{Kind: backend.Getenv, Name: variable})
	} else if verb == "fails" || verb == "reads" {
		test.Inputs = append(test.Inputs, backend.Input{Kind: backend.Open, Name: file})
	}
	check := backend.Check{Test: test.Name, Site: fmt.Sprint(call.Pos())}
	switch {
	case verb == "takes":
		test.Took += time.Duration(number) * time.Second
	case verb == "stalls" && mutated:
		seconds, _ := strconv.Atoi(text(1))
		test.Took += time.Duration(seconds) * time.Second
	case verb == "awaits" && !bytes.Contains(content, []byte(wanted)):
		test.Took += time.Hour
	case verb == "skips":
		test.Skipped = true
	case verb == "crashes":
		outcome.End, outcome.Finished, outcome.Output = backend.Failed, false, "crash"
	case verb == "hangs" && mutated, verb == "slow" && mutated && job.Limits.Hits > 0:
		outcome.End, outcome.Finished, outcome.Interrupted = backend.Runaway, false, []string{test.Name}
	case verb == "catches" && mutated, verb == "whole" && mutated && job.Only == nil,
		verb == "fails" && !bytes.Contains(content, []byte(wanted)), verb == "flakes" && s.runs[test.Name] == number:
		outcome.End, outcome.Failed = backend.Failed, append(outcome.Failed, check)
		outcome.Output = fmt.Sprintf("--- FAIL: %s (0.1s)\n    %s\nmore\n%sFAIL", test.Name, argument, strings.Repeat("\n", 20))
	}
}
