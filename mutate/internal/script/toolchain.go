package script

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/mutant"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// otherRunners are the imports of tests that Vitest and Jest leave to another program.
var otherRunners = []string{"@playwright/test", "node:test", "bun:test"}

// HasRunner reports whether a runner for a test file seems to be installed. It starts no process.
func (l Language) HasRunner(root string, test backend.File) bool {
	if !l.IsTest(test.Path) || strings.Contains(test.Path, ".cy.") || slices.ContainsFunc(otherRunners, func(name string) bool { return bytes.Contains(test.Source, []byte(name)) }) {
		return false
	}
	tree := os.DirFS(root)
	_, err := l.finder.Find(runner.Project{Root: root, Tree: tree, Dir: l.finder.ProjectOf(tree, path.Dir(test.Path)), Options: l.options(), OnlyLooking: true})
	return err == nil
}

func (l Language) options() runner.Options {
	return runner.Options{Interpreter: l.Settings.Interpreter, Args: l.Settings.TestFlags}
}

type openRunner struct {
	runner.Runner
	settings backend.Settings
}

func (b *scriptBackend) runner(ctx context.Context, dir string) (openRunner, error) {
	return b.opened.Get(dir, func() (opened openRunner, err error) {
		if opened.Runner, err = b.finder.Find(runner.Project{Root: b.Root, Tree: b.Tree, Dir: dir, Options: b.options()}); err == nil {
			opened.settings, err = opened.Open(ctx, b.workspace)
		}
		return opened, err
	})
}

func (b *scriptBackend) Open(ctx context.Context, dir string) (backend.Settings, error) {
	if !b.IsUsable(dir) {
		return backend.Settings{}, nil
	}
	opened, err := b.runner(ctx, dir)
	opened.settings.Key += fmt.Sprintf(" %s %q %q %q", b.family, b.Settings.Interpreter, b.Settings.TestFlags, b.tests.Include)
	return opened.settings, err
}

func (b *scriptBackend) Instrument(file backend.Switched) ([]byte, error) {
	return mutant.Instrument(b.parse(file.File), file.Mutants, file.Marks), nil
}

func (b *scriptBackend) Build(_ context.Context, build backend.Build) (backend.Binary, error) {
	binary := backend.Binary{Dir: build.Dir, Edits: backend.Merged(build.Edits, build.Code), Framework: runner.Plain, SlowToStart: true}
	if build.Switched {
		binary.Framework = runner.Switched
	}
	if len(build.Tests) > 0 {
		binary.Path = digest(binary.Edits, func(string) bool { return true })
	}
	return binary, nil
}

func digest(files backend.Files, counts func(name string) bool) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if counts(name) {
			_, _ = fmt.Fprintf(sum, "%s %t %d %s", name, files[name] == nil, len(files[name]), files[name])
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// Discard has nothing to free.
func (b *scriptBackend) Discard(backend.Binary) {}

// Linked is all of the language that the project's own tests are not, since any of it may be imported.
func (b *scriptBackend) Linked(_ context.Context, dir string, _ backend.Files) (linked backend.Linked, _ error) {
	for _, name := range b.Files {
		if b.isOwn(name) && (!b.IsTest(name) || b.PackageOf(name) != dir) {
			linked.Files = append(linked.Files, filepath.Join(b.Root, filepath.FromSlash(name)))
		}
	}
	return linked, nil
}

func (b *scriptBackend) Complaint(output string) string { return b.finder.Complaint(output) }

var missingInterface = sync.OnceValue(func() *regexp.Regexp {
	const (
		python = `ImportError|ModuleNotFoundError|AttributeError: (module|type object|<|'[A-Z_]).* (has no|does not have the) attribute|` +
			`TypeError: .*(unexpected keyword argument|required (positional|keyword-only) argument|positional arguments? but)`
		javascript = `is not a (function|constructor)|Cannot find (module|package)|Failed to (resolve import|load url)|does not provide an export named`
	)
	return regexp.MustCompile(python + "|" + javascript)
})

// MissesInterface takes an attribute that None or another built-in value lacks for a wrong result.
func (b *scriptBackend) MissesInterface(output string) bool {
	complaint := b.Complaint(output)
	return missingInterface().MatchString(complaint) && !strings.Contains(complaint, "'NoneType'")
}

// missingPackage leaves out what a project's own modules look like: a part of a package, a path and an alias. The
// globals of a runner are missing once a project has moved to another.
var missingPackage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`No module named '\w+'|(Cannot find (module|package)|Failed to (resolve import|load url)) ['"]?(@?[a-z][\w.-]*)|` +
		`^ReferenceError: (describe|it|test|expect|jest|(before|after)(Each|All)) is not defined`)
})

func (b *scriptBackend) LacksPackage(output string) bool {
	return missingPackage().MatchString(b.Complaint(output))
}

// worker hands each job to a worker of its project's runner.
type worker struct {
	backend  *scriptBackend
	copy     *workspace.Copy
	projects map[string]backend.Worker
}

func (b *scriptBackend) NewWorker(c *workspace.Copy) (backend.Worker, error) {
	return &worker{backend: b, copy: c, projects: map[string]backend.Worker{}}, nil
}

func (w *worker) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	if w.projects[job.Dir] == nil {
		opened, err := w.backend.runner(ctx, job.Dir)
		if err != nil {
			return backend.Outcome{}, err
		}
		own, err := opened.NewWorker(w.copy)
		if err != nil {
			return backend.Outcome{}, err
		}
		w.projects[job.Dir] = own
	}
	// The engine may run one build on the old tests and data too, which a warm process has read already.
	job.Path += digest(job.Edits, func(name string) bool { return !w.backend.IsCode(name) })
	return w.projects[job.Dir].Run(ctx, job)
}

func (w *worker) Close() {
	for _, own := range w.projects {
		own.Close()
	}
}
