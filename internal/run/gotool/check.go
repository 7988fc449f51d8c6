package gotool

import (
	"cmp"
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Checked is a package with its syntax and types.
type Checked struct {
	Fset  *token.FileSet
	Types *types.Package
	Info  *types.Info
	Files []SourceFile
}

// SourceFile is one file of a checked package.
type SourceFile struct {
	Name   string
	Source []byte
	Syntax *ast.File
}

// Check type-checks a package's own files against the exports of its imports. Unlike go/packages it
// does not compile the package, whose unmutated build nothing would use.
func (t *Tool) Check(pkg Package, goVersion string, exports map[string]string) (Checked, error) {
	checked := Checked{Fset: token.NewFileSet(), Info: &types.Info{
		Types:     map[ast.Expr]types.TypeAndValue{},
		Defs:      map[*ast.Ident]types.Object{},
		Uses:      map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{},
		// typeutil.Callee needs these two.
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
	}}
	var syntax []*ast.File
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		path := filepath.Join(pkg.Dir, name)
		source, err := os.ReadFile(path)
		if err != nil {
			return Checked{}, err
		}
		file, err := parser.ParseFile(checked.Fset, path, source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return Checked{}, err
		}
		syntax = append(syntax, file)
		checked.Files = append(checked.Files, SourceFile{name, source, file})
	}
	var firstErr error
	config := types.Config{
		GoVersion:   goVersion,
		FakeImportC: true,
		Sizes:       types.SizesFor("gc", t.settings.GOARCH),
		Error:       func(err error) { firstErr = cmp.Or(firstErr, err) },
		Importer: importer.ForCompiler(checked.Fset, "gc", func(path string) (io.ReadCloser, error) {
			if exports[path] == "" {
				return nil, errors.New("it is missing or does not build")
			}
			return os.Open(exports[path])
		}),
	}
	checked.Types, _ = config.Check(pkg.ImportPath, checked.Fset, syntax, checked.Info)
	if len(pkg.CgoFiles) > 0 {
		return checked, nil // What comes from C has no type here, so errors prove nothing.
	}
	return checked, firstErr
}
