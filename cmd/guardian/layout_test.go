package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the top-level folders. Each may import only itself and those after it.
var layers = []string{"cmd", "agent", "guard", "harden", "static", "mutate", "fuzzcheck", "snapshots", "config", "report", "internal"}

// TestImportsPointDown reads the files itself, so that it sees those of every platform.
func TestImportsPointDown(t *testing.T) {
	const module = "github.com/guardian/guardian/"
	layerOf := func(path string) int {
		folder, _, _ := strings.Cut(path, "/")
		return slices.Index(layers, folder)
	}
	seen := map[int]bool{}
	err := fs.WalkDir(os.DirFS(repositoryRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		case layerOf(name) < 0:
			t.Errorf("%s is in no layer; move it, or give its folder a place in the order", name)
			return nil
		}
		seen[layerOf(name)] = true
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(repositoryRoot, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && layerOf(imported) < layerOf(name) {
				t.Errorf("%s imports %s, which lies above it", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, folder := range layers {
		if !seen[i] {
			t.Errorf("the layer %s has no Go code", folder)
		}
	}
}
