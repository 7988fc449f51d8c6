package mutate

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
)

// simulation stands in for the toolchain and for test binaries, so that the course of a run can be
// tested in milliseconds. Code is real Go. A test is a list of calls that say what it does:
//
//	runs("F")           reaches the mutants of F; with agrees("F") they make no difference
//	catches("F")        and fails on them; "F operator" narrows it
//	hangs("F")          and hangs on them; slow("F") does so only where hits are counted
//	whole("F")          and fails on them, but only among all other tests
//	fails("file text")  fails unless the file holds the text
//	flakes(n)           fails on its nth run
//	crashes(n)          ends the process before any test
//	takes(n)            takes n seconds
//
// A test file that holds "stale", or "unlinkable", does not build. Nor does a line of code that holds "unwirable"
// once it is rewritten, or "invalid" once it has a minus.
type simulation struct {
	fixture
	*run
	// onRun is called before each job.
	onRun func(sandbox.Job) error
	// onTool is called before each use of the toolchain.
	onTool   func() error
	settings gotool.Settings

	mu       sync.Mutex
	binaries []simulatedBinary
	elapsed  time.Duration
	runs     map[string]int
	listed   []string
	exported []string
}

type simulatedBinary struct {
	dir      string
	overlay  gotool.Overlay
	tests    []*ast.FuncDecl
	switched bool
	holds    *trial
}

func simulate(t *testing.T, archive string) *simulation {
	t.Helper()
	s := &simulation{fixture: parseFixture(txtar.Parse([]byte(archive + "-- go.mod --\nmodule m\n"))), runs: map[string]int{}}
	s.opts.Root, s.opts.Workers, s.onTool = t.TempDir(), 1, func() error { return nil }
	return s
}

func (s *simulation) plan(t *testing.T) error {
	t.Helper()
	opts, err := s.opts.complete()
	if err != nil {
		t.Fatal(err)
	}
	s.elapsed = 0
	s.run = newRun(opts, s.files, slices.Sorted(maps.Keys(s.files)), s)
	s.clock.start = time.Time{}
	s.clock.now = func() time.Time {
		s.mu.Lock()
		defer s.mu.Unlock()
		return time.Time{}.Add(s.elapsed)
	}
	return s.run.plan(func(string) (toolchain, error) { return s, s.onTool() })
}

func (s *simulation) attempt(t *testing.T) (Result, error) {
	t.Helper()
	if err := s.plan(t); err != nil {
		return Result{}, err
	}
	return s.execute(t.Context())
}

func (s *simulation) play(t *testing.T) Result {
	t.Helper()
	result, err := s.attempt(t)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (*simulation) Warm() {}

func (s *simulation) Settings() gotool.Settings { return s.settings }

func (s *simulation) Exports(_ context.Context, importPaths []string) (map[string]string, error) {
	s.exported = importPaths
	return nil, s.onTool()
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
	return listed, s.onTool()
}

func (s *simulation) Check(pkg gotool.Package, _ string, _ map[string]string) (checked gotool.Checked, err error) {
	checked = gotool.Checked{Fset: token.NewFileSet(), Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file := path.Join(s.relative(pkg.Dir), name)
		files = append(files, parse(checked.Fset, s.absolute(file), s.files[file].Data))
		checked.Files = append(checked.Files, gotool.SourceFile{Name: name, Source: s.files[file].Data, Syntax: files[len(files)-1]})
	}
	checked.Types, err = (&types.Config{Importer: s, FakeImportC: true}).Check(pkg.ImportPath, checked.Fset, files, checked.Info)
	return checked, err
}

func (s *simulation) BuildTests(_ context.Context, build gotool.Build) (string, error) {
	if err := s.onTool(); err != nil {
		return "", err
	}
	binary := simulatedBinary{dir: path.Clean(build.Package), overlay: build.Overlay}
	var places []gotool.Place
	sources := s.sources(build.Overlay, binary.dir)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		for i, line := range strings.Split(string(sources[name]), "\n") {
			rewritten := strings.Contains(line, "_guardian")
			if strings.Contains(line, "stale") || rewritten && strings.Contains(line, "unwirable") || strings.Contains(line, "invalid") && strings.Contains(line, "-") {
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
	binary.switched = len(build.Generic) > 0 // The module has no go line, so the switch needs the flag.
	for _, t := range s.modules[0].trials {
		if bytes.Equal(build.Overlay[s.absolute(t.File)], t.Apply(t.file.source)) {
			binary.holds = t
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.binaries = append(s.binaries, binary)
	return s.absolute(strconv.Itoa(len(s.binaries) - 1)), nil
}

func (s *simulation) Run(ctx context.Context, job sandbox.Job) (sandbox.Outcome, error) {
	if s.onRun != nil {
		if err := s.onRun(job); err != nil {
			return sandbox.Outcome{}, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	number, _ := strconv.Atoi(s.relative(job.Path))
	binary := s.binaries[number]
	outcome := sandbox.Outcome{Reach: instrument.Reach{}, Elapsed: time.Millisecond}
	for _, test := range binary.tests {
		name := test.Name.Name
		selected := slices.Contains(job.Only, name) || job.Only == nil && !slices.Contains(job.Skip, name) || name == "TestMain"
		if !selected || outcome.End != sandbox.Passed && !job.KeepGoing {
			continue
		}
		s.runs[name]++
		for _, stmt := range test.Body.List {
			call := stmt.(*ast.ExprStmt).X.(*ast.CallExpr)
			verb, argument := types.ExprString(call.Fun), strings.Trim(types.ExprString(call.Args[0]), `"`)
			if end := s.step(binary, job, &outcome, name, verb, argument); end != sandbox.Passed {
				outcome.End, outcome.Output = end, fmt.Sprintf("--- FAIL: %s (0.1s)\n    %s\nmore\n%sFAIL", name, argument, strings.Repeat("\n", 20))
				if end == sandbox.Failed && verb != "crashes" {
					outcome.Failed = append(outcome.Failed, name)
				}
			}
		}
	}
	if deadline, limited := ctx.Deadline(); limited && outcome.Elapsed > time.Until(deadline) {
		s.elapsed = s.clock.start.Add(s.overtime()).Sub(time.Time{}) // The deadline, on the simulated clock.
		return sandbox.Outcome{}, context.DeadlineExceeded
	}
	s.elapsed += outcome.Elapsed
	return outcome, nil
}

func (s *simulation) step(binary simulatedBinary, job sandbox.Job, outcome *sandbox.Outcome, test, verb, argument string) sandbox.End {
	first, rest, _ := strings.Cut(argument, " ")
	number, _ := strconv.Atoi(argument)
	mutated := false
	for _, t := range s.modules[0].trials {
		if t.Function != first || verb == "fails" {
			continue
		}
		if job.Record && binary.switched && t.slot != 0 {
			outcome.Reach[t.slot] = instrument.Touch{Hits: 1, Differs: verb != "agrees"}
		}
		on := binary.holds == t || job.Active != 0 && job.Active == t.slot
		mutated = mutated || on && (rest == "" || rest == t.Operator)
	}
	content, _ := read(s.files, job.Edits, first)
	switch {
	case verb == "takes":
		outcome.Elapsed += time.Duration(number) * time.Second
	case verb == "hangs" && mutated, verb == "slow" && mutated && job.Limits.Hits > 0:
		return sandbox.Runaway
	case verb == "catches" && mutated, verb == "whole" && mutated && job.Only == nil, verb == "crashes",
		verb == "fails" && !bytes.Contains(content, []byte(rest)), verb == "flakes" && s.runs[test] == number:
		return sandbox.Failed
	}
	return sandbox.Passed
}
