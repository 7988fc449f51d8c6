package golang

import (
	"context"
	"go/build"
	"maps"
	"path"
	"slices"

	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// exportsOf returns the files that hold the types of some imports of a module, by import path. It compiles each once.
func (p *pkg) exportsOf(ctx context.Context, tool Tool, imports []string) (map[string]string, error) {
	known, _ := p.exports.Get(p.module, func() (map[string]string, error) { return map[string]string{}, nil })
	missing := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(imports))), func(importPath string) bool {
		return importPath == "C" || known[importPath] != ""
	})
	if len(missing) == 0 {
		return known, nil
	}
	more, err := tool.Exports(ctx, missing)
	maps.Copy(known, more)
	return known, err
}

// Prepare compiles the imports whose types the mutants are likely to need.
func (b *goBackend) Prepare(ctx context.Context, dirs []string, oldTests backend.Files) error {
	likely := slices.DeleteFunc(b.pkgs(dirs), func(p *pkg) bool { return !p.hasChanged(p.IsCode) })
	for name, old := range oldTests {
		if scope.IsTest(name) && !slices.Equal(tokens(old), tokens(b.source(name))) {
			likely = appendNew(likely, b.pkg(path.Dir(name)).withTested()...)
		}
	}
	return b.byModule(ctx, likely, func(ctx context.Context, tool Tool, own []*pkg) error {
		checked, isStale := withStale(own)
		_, err := own[0].exportsOf(ctx, tool, importsOf(checked, (*pkg).likelyImports, isStale))
		return err
	})
}

// hasChanged reports whether the change touches one kind of the package's files.
func (p *pkg) hasChanged(isOfKind func(file string) bool) bool {
	return slices.ContainsFunc(p.Changed, func(file string) bool { return path.Dir(file) == p.dir && isOfKind(file) })
}

// withTested lists a package, and all of its module that its tests seem to link.
func (p *pkg) withTested() []*pkg {
	return withImports(append(p.importedFromModule(p.guessImports(scope.IsTest)), p))
}

// withImports lists some packages and all of their module that their code imports, each after its imports.
func withImports(packages []*pkg) (ordered []*pkg) {
	seen := map[*pkg]bool{}
	var visit func([]*pkg)
	visit = func(packages []*pkg) {
		for _, p := range packages {
			if !seen[p] {
				seen[p] = true
				visit(p.importedFromModule(p.likelyImports()))
				ordered = append(ordered, p)
			}
		}
	}
	visit(packages)
	return ordered
}

func (p *pkg) importedFromModule(importPaths []string) []*pkg {
	return slices.DeleteFunc(p.imported(importPaths), func(other *pkg) bool { return other.module != p.module })
}

// likelyImports is what the go command will say that the package's code imports, unless build tags are set.
func (p *pkg) likelyImports() []string {
	imports, _ := p.guessed.Get(func() ([]string, error) { return p.guessImports(p.IsCode), nil })
	return imports
}

func (p *pkg) guessImports(counts func(file string) bool) (imports []string) {
	for _, file := range p.layout.GoFiles(p.dir) {
		if !counts(file) {
			continue
		}
		if isBuilt, _ := build.Default.MatchFile(p.absolute(p.dir), path.Base(file)); isBuilt {
			imports = append(imports, importPaths(readHeader(p.source(file)))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(imports)))
}

// withStale lists some packages of a module, and those of their imports that hold or import changed code, each after
// its own imports. No build cache has the stale ones yet, and their types are read from source far sooner than they
// are compiled.
func withStale(packages []*pkg) (ordered []*pkg, isStale map[string]bool) {
	isStale = map[string]bool{}
	for _, p := range withImports(packages) {
		importPath := p.module.ImportPath(p.dir)
		isStale[importPath] = p.hasChanged(p.IsCode) || slices.ContainsFunc(p.likelyImports(), func(imported string) bool { return isStale[imported] })
		if isStale[importPath] || slices.Contains(packages, p) {
			ordered = append(ordered, p)
		}
	}
	return ordered, isStale
}

// importsOf lists what some packages import, but for the stale ones.
func importsOf(packages []*pkg, imports func(*pkg) []string, isStale map[string]bool) (found []string) {
	for _, p := range packages {
		found = append(found, imports(p)...)
	}
	return slices.DeleteFunc(found, func(imported string) bool { return isStale[imported] })
}
