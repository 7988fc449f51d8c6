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
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/guardian/guardian/internal/run/parallel"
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

// Check type-checks some packages, by import path. Unlike go/packages it does not compile them, since nothing would use
// their unmutated build. The types of an import come from the file that exports names or, if it has no entry there,
// from one of the packages that goes before its importer.
func (t *Tool) Check(ctx context.Context, packages []Package, goVersion string, exports map[string]string) (map[string]Checked, error) {
	fset, compiled := token.NewFileSet(), slices.Sorted(maps.Keys(exports))
	imported, err := readExports(fset, compiled, exports)
	if err != nil {
		if imported, err = t.readSources(ctx, compiled); err != nil {
			return nil, err
		}
	}
	results := make([]parallel.Once[Checked], len(packages))
	var check func(i int) (Checked, error)
	check = func(i int) (Checked, error) {
		return results[i].Get(func() (Checked, error) {
			own := maps.Clone(imported)
			for at, earlier := range packages[:i] {
				if _, isCompiled := exports[earlier.ImportPath]; !isCompiled && slices.Contains(packages[i].Imports, earlier.ImportPath) {
					checked, _ := check(at) // Its error is returned in its own turn.
					own[earlier.ImportPath] = checked.Types
				}
			}
			return t.checkOne(fset, packages[i], goVersion, own)
		})
	}
	err = parallel.Each(ctx, runtime.GOMAXPROCS(0), len(packages), func(_ context.Context, i int) error {
		_, err := check(i)
		return err
	})
	if err != nil {
		return nil, err
	}
	all := map[string]Checked{}
	for i, pkg := range packages {
		all[pkg.ImportPath], _ = check(i)
	}
	return all, nil
}

func (t *Tool) checkOne(fset *token.FileSet, pkg Package, goVersion string, imported imports) (Checked, error) {
	checked := Checked{Fset: fset, Info: &types.Info{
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
