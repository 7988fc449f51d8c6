package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// Package is what `go list` says of a package.
type Package struct {
	Dir, ImportPath, Name, Export      string
	GoFiles, CgoFiles, IgnoredGoFiles  []string
	TestGoFiles, XTestGoFiles          []string
	Imports, TestImports, XTestImports []string
}

// TestFiles lists the test files that the build includes, in the order in which their tests run.
func (p Package) TestFiles() []string { return slices.Concat(p.TestGoFiles, p.XTestGoFiles) }

const packageFields = "Dir,ImportPath,Name,GoFiles,CgoFiles,IgnoredGoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports"

// List describes packages without compiling anything. A broken one is described as far as can be.
func (t *Tool) List(ctx context.Context, overlay Overlay, patterns ...string) ([]Package, error) {
	return t.list(ctx, overlay, []string{"-json=" + packageFields}, patterns)
}

// Exports compiles packages and returns the file that holds the types of each, by import path.
func (t *Tool) Exports(ctx context.Context, importPaths []string) (map[string]string, error) {
	packages, err := t.list(ctx, nil, []string{"-export", "-json=ImportPath,Export"}, importPaths)
	exports := map[string]string{}
	for _, pkg := range packages {
		exports[pkg.ImportPath] = pkg.Export
	}
	return exports, err
}

func (t *Tool) list(ctx context.Context, overlay Overlay, flags, patterns []string) ([]Package, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	written, err := overlay.write(t.scratch)
	if err != nil {
		return nil, err
	}
	defer written.remove()
	out, err := t.run(ctx, slices.Concat([]string{"list", "-e", written.flag()}, t.flags, flags, []string{"--"}, patterns)...)
	if err != nil {
		return nil, err
	}
	var packages []Package
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg Package
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
