package golang

import (
	"bytes"
	"context"
	"errors"
	"go/version"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/instrument"
)

// Each module gets a runtime of its own, since it may be unable to import another's.
func runtimePath(module scope.Module) string {
	return path.Join(module.Path, instrument.RuntimePackage)
}

func (b *goBackend) Instrument(file backend.Switched) ([]byte, error) {
	module := b.pkg(path.Dir(file.Path)).module
	plan := instrument.Plan{Marks: map[int]backend.Mark{}, Runtime: runtimePath(module)}
	if typed, known := b.typed.Load(file.Path); known && bytes.Equal(typed.(typedFile).source, file.Source) {
		plan.Loops = typed.(typedFile).loops
	}
	for body, mark := range file.Marks {
		plan.Marks[body+len("{")] = mark
	}
	for slot, m := range file.Mutants {
		plan.Sites = append(plan.Sites, instrument.Site{Slot: slot, Switch: m.Switch})
	}
	return instrument.Rewrite(file.Source, plan)
}

func (b *goBackend) Build(ctx context.Context, build backend.Build) (backend.Binary, error) {
	p := b.pkg(build.Dir)
	tool, err := b.tool(ctx, p.module)
	if err != nil {
		return backend.Binary{}, err
	}
	std, err := tool.HookedStd()
	if err != nil {
		return backend.Binary{}, err
	}
	binary := backend.Binary{Dir: p.dir, Edits: build.Edits, Env: tool.TestEnv(), Args: tool.Flags().Binary}
	code, hooks, startsPrograms := build.Code, backend.Files{}, false
	if build.Switched {
		code = p.withRuntimes(code, build.Edits)
	}
	for _, file := range build.Tests {
		header := readHeader(file.Source)
		imports := importPaths(header)
		if ginkgo := instrument.GinkgoAmong(imports); ginkgo != "" && binary.Framework == "" {
			binary.Framework, hooks[path.Join(p.dir, instrument.SpecHookFile)] = string(ginkgo), ginkgo.SpecHook(header.Name.Name)
		}
		if build.Switched {
			if counted := instrument.RewriteTest(file.Source, runtimePath(p.module)); counted != nil {
				hooks[file.Path] = counted
			}
		}
		startsPrograms = startsPrograms || p.startsPrograms(imports)
	}
	// Tests that may build a program for themselves find the code on disk, so that the program holds the same mutants.
	if startsPrograms {
		binary.Edits = backend.Merged(build.Edits, code)
	}
	var watched backend.Files
	if build.Switched {
		watched, binary.Reusable = p.watch(build, tool.Flags(), backend.Merged(build.Edits, hooks, code))
	}
	binary.Path, err = tool.BuildTests(ctx, gotool.Build{Package: p.pattern(), Overlay: b.overlay(build.Edits, hooks, code, watched), Std: std})
	return binary, b.asBuildError(err)
}

// withRuntimes adds what switched code imports, to the package's module and to those of the code. It also lets that
// code use generics, whatever go.mod says in the version that is built.
func (p *pkg) withRuntimes(code, edits backend.Files) backend.Files {
	modules, all := map[scope.Module]bool{p.module: true}, backend.Merged(code)
	for name, source := range code {
		module := p.pkg(path.Dir(name)).module
		modules[module] = true
		if goMod := edits[path.Join(module.Dir, "go.mod")]; goMod != nil {
			module.GoVersion = scope.GoVersionOf(goMod)
		}
		if version.Compare(module.GoVersion, "go1.18") < 0 {
			all[name] = instrument.WithGenerics(source)
		}
	}
	for module := range modules {
		for name, content := range instrument.Runtime() {
			all[path.Join(module.Dir, instrument.RuntimePackage, name)] = content
		}
	}
	return all
}

// startsPrograms looks at the imports of a test file, and at those of the repository's helpers among them.
func (p *pkg) startsPrograms(imports []string) bool {
	return slices.ContainsFunc(imports, isProgramStarter) || slices.ContainsFunc(p.imported(imports), func(helper *pkg) bool {
		return helper != p && slices.ContainsFunc(helper.readImports().code, isProgramStarter)
	})
}

func isProgramStarter(importPath string) bool {
	return slices.ContainsFunc([]string{"os/exec", "/execabs", "/gexec", "/testscript", "/icmd", "/go-cmdtest", "/magefile/mage/sh"}, func(end string) bool {
		return strings.HasSuffix(importPath, end)
	})
}

// asBuildError leaves alone an error that is not the source's fault.
func (b *goBackend) asBuildError(err error) error {
	if failure, ok := errors.AsType[*gotool.CompileError](err); ok {
		placed := &backend.BuildError{Output: b.shorten(err)}
		for _, place := range failure.Places {
			placed.Places = append(placed.Places, backend.Place{File: b.relative(place.File), Line: place.Line, Message: place.Message})
		}
		return placed
	}
	if _, ran := errors.AsType[*gotool.Failure](err); ran {
		return &backend.BuildError{Output: b.shorten(err)}
	}
	return err
}

// MissesInterface is false, since such a test does not build.
func (b *goBackend) MissesInterface(string) bool { return false }

// LacksPackage is false for the same reason.
func (b *goBackend) LacksPackage(string) bool { return false }

func (b *goBackend) Discard(binary backend.Binary) {
	_ = os.Remove(binary.Path) // At the latest it goes with the scratch folder.
}
