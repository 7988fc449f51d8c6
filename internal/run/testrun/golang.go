package testrun

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/proc"
)

// maxGoPackages keeps the command line short. Past it, Go's own test cache does the choosing.
const maxGoPackages = 100

// goPackage is a part of what `go list` prints.
type goPackage struct {
	Dir, ImportPath                 string
	Deps, TestImports, XTestImports []string
}

// goTest tests the packages that hold a changed file, and those that import them.
func goTest(ctx context.Context, p project) (Command, bool) {
	everything := p.command("go", "test", "./...")
	packages, err := listGoPackages(ctx, p)
	if err != nil {
		return everything, true // It fails in the same way, and the agent reads why.
	}
	changed := map[string]bool{}
	for _, file := range p.changed {
		owner, found := goOwner(p, packages, file)
		if !found || slices.Contains([]string{"go.mod", "go.sum", "go.work", "modules.txt"}, path.Base(file)) {
			return everything, len(packages) > 0
		}
		changed[owner] = true
	}
	isChanged := func(importPath string) bool { return changed[importPath] }
	rebuilt := map[string]bool{}
	for _, pkg := range packages {
		rebuilt[pkg.ImportPath] = changed[pkg.ImportPath] || slices.ContainsFunc(pkg.Deps, isChanged)
	}
	command := p.command("go", "test")
	for _, pkg := range packages {
		imported := slices.Concat([]string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports)
		if slices.ContainsFunc(imported, func(importPath string) bool { return rebuilt[importPath] }) {
			rel, _ := filepath.Rel(p.file("."), pkg.Dir) // Both are absolute.
			command.args = append(command.args, strings.TrimSuffix("./"+filepath.ToSlash(rel), "/."))
		}
	}
	if len(command.args) > maxGoPackages {
		return everything, true
	}
	return command, true
}

// goOwner finds the package of a Go file, or the nearest one above any other file, which may embed
// or read it. A Go file with no package is the last of a deleted one.
func goOwner(p project, packages []goPackage, file string) (importPath string, found bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if at := slices.IndexFunc(packages, func(pkg goPackage) bool { return pkg.Dir == filepath.Join(p.root, dir) }); at >= 0 {
			return packages[at].ImportPath, true
		}
		if dir == p.dir || path.Ext(file) == ".go" && !isTestData(dir) {
			return "", false
		}
	}
}

func listGoPackages(ctx context.Context, p project) ([]goPackage, error) {
	var out bytes.Buffer
	cmd := proc.Command(ctx, "go", "list", "-e", "-json=Dir,ImportPath,Deps,TestImports,XTestImports", "./...")
	cmd.Dir, cmd.Stdout = p.file("."), &out
	if err := proc.Run(cmd, 0); err != nil {
		return nil, err
	}
	var packages []goPackage
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}
