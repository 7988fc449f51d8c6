package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/workspace"
)

// Package is what `go list` says of a package.
type Package struct {
	Dir, ImportPath, Name, Export         string
	GoFiles, CgoFiles, IgnoredGoFiles     []string
	TestGoFiles, XTestGoFiles             []string
	Imports, TestImports, XTestImports    []string
	TestEmbedPatterns, XTestEmbedPatterns []string
}

// TestFiles lists the test files that the build includes, in the order in which their tests run.
func (p Package) TestFiles() []string { return slices.Concat(p.TestGoFiles, p.XTestGoFiles) }

const packageFields = "Dir,ImportPath,Name,GoFiles,CgoFiles,IgnoredGoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,TestEmbedPatterns,XTestEmbedPatterns"

// List describes packages without compiling anything. A broken one is described as far as can be.
func (t *Tool) List(ctx context.Context, overlay Overlay, patterns ...string) ([]Package, error) {
	return list[Package](ctx, t, overlay, []string{"-json=" + packageFields}, patterns)
}

// Exports compiles packages and returns the file that holds the types of each, by import path.
func (t *Tool) Exports(ctx context.Context, importPaths []string) (map[string]string, error) {
	packages, err := list[Package](ctx, t, nil, []string{"-export", "-json=ImportPath,Export"}, importPaths)
	exports := map[string]string{}
	for _, pkg := range packages {
		exports[pkg.ImportPath] = pkg.Export
	}
	return exports, err
}

// Linked is a package that a test binary holds, with the files that it is built from.
type Linked struct {
	Dir      string
	Standard bool
	Module   struct{ GoMod string }

	GoFiles, CgoFiles, CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SysoFiles, EmbedFiles []string
}

// Files lists the files of the package, relative to its folder.
func (l Linked) Files() []string {
	return slices.Concat(l.GoFiles, l.CgoFiles, l.CFiles, l.CXXFiles, l.MFiles, l.HFiles, l.FFiles, l.SFiles, l.SysoFiles, l.EmbedFiles)
}

// Linked lists the packages of a test binary that can change while go.mod stays the same.
func (t *Tool) Linked(ctx context.Context, overlay Overlay, pattern string) ([]Linked, error) {
	linked, err := list[Linked](ctx, t, overlay, []string{"-deps", "-test", "-json=" + strings.Join(fieldNames[Linked](), ",")}, []string{pattern})
	return slices.DeleteFunc(linked, func(l Linked) bool { return l.Standard || workspace.Within(t.folders.GOMODCACHE, l.Dir) }), err
}

func list[T Package | Linked](ctx context.Context, t *Tool, overlay Overlay, flags, patterns []string) ([]T, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	written, err := overlay.write(t.workspace.Scratch)
	if err != nil {
		return nil, err
	}
	defer written.remove()
	out, err := t.run(ctx, slices.Concat([]string{"list", "-e", written.flag()}, t.buildFlags(), flags, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}
	var packages []T
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg T
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
