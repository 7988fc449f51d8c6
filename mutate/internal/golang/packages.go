package golang

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/reach"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// pkg is a folder of a module with Go code, tests or both.
type pkg struct {
	*goBackend
	dir      string
	module   scope.Module
	listed   gotool.Package
	isListed bool
	guessed  parallel.Once[[]string]
	linked   struct {
		sync.Mutex
		backend.Linked
	}
	// leads is read only when it is needed.
	leads struct{ code, tests *reach.Package }
}

func (b *goBackend) pkg(dir string) *pkg {
	p, _ := b.packages.Get(dir, func() (*pkg, error) {
		module, _ := b.layout.ModuleOf(dir)
		return &pkg{goBackend: b, dir: dir, module: module}, nil
	})
	return p
}

func (b *goBackend) pkgs(dirs []string) (packages []*pkg) {
	for _, dir := range dirs {
		packages = append(packages, b.pkg(dir))
	}
	return packages
}

func (p *pkg) pattern() string { return p.module.Pattern(p.dir) }

// imported returns the packages of the repository among some import paths.
func (p *pkg) imported(importPaths ...[]string) (found []*pkg) {
	for _, importPath := range slices.Concat(importPaths...) {
		if dir, ok := p.layout.Resolve(p.module, importPath); ok {
			found = append(found, p.pkg(dir))
		}
	}
	return found
}

func dirsOf(packages []*pkg) (dirs []string) {
	for _, p := range packages {
		dirs = append(dirs, p.dir)
	}
	return dirs
}

func (b *goBackend) List(ctx context.Context, dirs []string) (described []backend.Package, err error) {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	packages, likely := b.pkgs(dirs), b.pkgs(dirs)
	// What edited tests lead to is asked about next, and one more package costs the go command far less than one more call.
	for _, p := range packages {
		if !p.isListed && p.hasChanged(scope.IsTest) {
			likely = appendNew(likely, p.withTested()...)
		}
	}
	err = b.list(ctx, likely)
	for _, p := range packages {
		own := p.describe(p.listed)
		own.OnlyServesTests = p.onlyServesTests()
		described = append(described, own)
	}
	return described, err
}

// list asks the go command about the packages that it has not described yet.
func (b *goBackend) list(ctx context.Context, packages []*pkg) error {
	packages = slices.DeleteFunc(slices.Clone(packages), func(p *pkg) bool { return p.isListed })
	return b.byModule(ctx, packages, func(ctx context.Context, tool Tool, own []*pkg) error {
		var patterns []string
		for _, p := range own {
			patterns = append(patterns, p.pattern())
		}
		listed, err := tool.List(ctx, b.overlay(b.Edits), patterns...)
		for _, p := range own {
			if at := slices.IndexFunc(listed, func(found gotool.Package) bool { return b.relative(found.Dir) == p.dir }); at >= 0 {
				p.listed = listed[at]
			}
			p.isListed = err == nil
		}
		return err
	})
}

func (p *pkg) describe(listed gotool.Package) backend.Package {
	return backend.Package{
		Dir: p.dir, Name: listed.Name, Title: listed.ImportPath, Command: "go test -short " + listed.ImportPath,
		Code: p.paths(listed.GoFiles, listed.CgoFiles), Tests: p.paths(listed.TestFiles()),
		Imports: dirsOf(p.imported(listed.Imports)), TestImports: dirsOf(p.imported(listed.TestImports, listed.XTestImports)),
	}
}

func (p *pkg) paths(names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, path.Join(p.dir, name))
	}
	return paths
}

// ListWith asks the go command only about files that are built under other conditions than today's.
func (b *goBackend) ListWith(ctx context.Context, dir string, edits backend.Files) (backend.Package, error) {
	p := b.pkg(dir)
	for name, content := range edits {
		if content != nil && scope.IsTest(name) && path.Dir(name) == dir && !isBuiltAlike(content, b.source(name)) {
			return p.listAnew(ctx, edits)
		}
	}
	described := p.describe(p.listed)
	described.Tests = slices.DeleteFunc(described.Tests, func(name string) bool {
		content, edited := edits[name]
		return edited && content == nil
	})
	for name, content := range edits {
		if slices.Contains(described.Tests, name) {
			described.TestImports = append(described.TestImports, dirsOf(p.imported(importPaths(readHeader(content))))...)
		}
	}
	slices.Sort(described.TestImports)
	return described, nil
}

func isBuiltAlike(one, other []byte) bool {
	a, b := readHeader(one), readHeader(other)
	return other != nil && a.Name.Name == b.Name.Name && slices.Equal(constraintsOf(a), constraintsOf(b))
}

func (p *pkg) listAnew(ctx context.Context, edits backend.Files) (backend.Package, error) {
	tool, err := p.tool(ctx, p.module)
	if err != nil {
		return backend.Package{}, err
	}
	listed, err := tool.List(ctx, p.overlay(edits), p.pattern())
	return p.describe(append(listed, gotool.Package{})[0]), err
}

func (b *goBackend) Reach(dir string, names map[string]bool) (reached, used map[string]bool) {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	return b.pkg(dir).codeLeads().From(names)
}

// CompilesIn looks for data that may be embedded or imported.
func (b *goBackend) CompilesIn(dir string, data []string) bool {
	listed := b.pkg(dir).listed
	isData := func(importPath string) bool { return strings.Contains(importPath, "/testdata") }
	embeds := func(file string) bool {
		source := b.source(file)
		return bytes.Contains(source, []byte("//go:embed")) && (scope.IsTest(file) || bytes.Contains(source, []byte("testdata")))
	}
	return slices.ContainsFunc(data, func(file string) bool {
		holder, _, _ := strings.Cut("/"+file, "/testdata/")
		return slices.ContainsFunc(slices.Concat(b.layout.GoFiles(dir), b.layout.GoFiles(path.Join(".", holder))), embeds) ||
			path.Ext(file) == ".go" && slices.ContainsFunc(slices.Concat(listed.TestImports, listed.XTestImports), isData)
	})
}
