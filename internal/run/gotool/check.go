package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// Checked is a package with its syntax and types.
type Checked struct {
	Fset  *token.FileSet
	Types *types.Package
	Info  *types.Info
	Files []SourceFile
	// Problem is the first error in the source. Only the compiler can say whether it is one, since the
	// code may be of a newer Go than Guardian knows. The types are then partial.
	Problem error
}

// SourceFile is one file of a checked package.
type SourceFile struct {
	Name   string
	Source []byte
	Syntax *ast.File
}

// Check type-checks a package's own files against the exports of its imports. Unlike go/packages it
// does not compile the package, whose unmutated build nothing would use.
func (t *Tool) Check(ctx context.Context, pkg Package, goVersion string, exports map[string]string) (Checked, error) {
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
		checked.Problem = cmp.Or(checked.Problem, err)
		syntax = append(syntax, file)
		checked.Files = append(checked.Files, SourceFile{name, source, file})
	}
	imported, err := readExports(checked.Fset, pkg.Imports, exports)
	if err != nil {
		if imported, err = t.readSources(ctx, pkg.Imports); err != nil {
			return Checked{}, err
		}
	}
	config := types.Config{
		GoVersion:   goVersion,
		FakeImportC: true,
		Sizes:       types.SizesFor("gc", t.settings.GOARCH),
		Importer:    imported,
		Error: func(err error) {
			// What comes from C has no type here, so errors prove nothing.
			if len(pkg.CgoFiles) == 0 {
				checked.Problem = cmp.Or(checked.Problem, err)
			}
		},
	}
	if version.Compare(goVersion, runtime.Version()) > 0 {
		config.GoVersion = ""
	}
	checked.Types, _ = config.Check(pkg.ImportPath, checked.Fset, syntax, checked.Info)
	return checked, nil
}

// imports holds the types of packages, by import path.
type imports map[string]*types.Package

func (i imports) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if i[path] == nil {
		return nil, errors.New("it is missing or does not build")
	}
	return i[path], nil
}

// readExports fails, by an error or a panic, on the files of a toolchain that is newer than its reader.
func readExports(fset *token.FileSet, paths []string, exports map[string]string) (found imports, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading export data: %v", cause)
		}
	}()
	found = imports{}
	for _, path := range paths {
		if exports[path] == "" {
			continue
		}
		if err := readExport(fset, found, path, exports[path]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func readExport(fset *token.FileSet, into imports, path, archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := gcexportdata.NewReader(file) //nolint:staticcheck // Up to Go 1.27 the data lies in an archive, which only this reads.
	if err == nil {
		_, err = gcexportdata.Read(data, fset, into, path)
	}
	return err
}

// readSources is the slow way to the types of packages, which depends on no format of the compiler.
func (t *Tool) readSources(ctx context.Context, paths []string) (imports, error) {
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: t.dir, Env: t.env, BuildFlags: t.buildFlags(),
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax | packages.NeedTypes,
	}, paths...)
	found := imports{}
	for _, pkg := range loaded {
		found[pkg.PkgPath] = pkg.Types
	}
	return found, err
}
