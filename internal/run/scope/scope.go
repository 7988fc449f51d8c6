// Package scope works out, from paths alone, which folders and modules a run concerns.
package scope

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Module is a Go module of the repository.
type Module struct {
	Dir, Path string
	// GoVersion is its language version, such as go1.21.
	GoVersion string
}

// Layout is the Go side of a repository. Its paths are relative to the root, with forward slashes.
type Layout struct {
	tree    fs.FS
	modules map[string]Module
	// goFiles holds the Go files of each folder that `./...` would visit.
	goFiles map[string][]string
	// ignores holds the paths of each module's ignore directives, by its folder.
	ignores map[string][]string
}

// Read sorts the files of a tree into modules and folders.
func Read(tree fs.FS, files []string) *Layout {
	l := &Layout{tree: tree, modules: map[string]Module{}, goFiles: map[string][]string{}, ignores: map[string][]string{}}
	for _, file := range files {
		switch dir := path.Dir(file); {
		case Hidden(file):
		case path.Base(file) == "go.mod":
			l.readModule(file)
		case path.Ext(file) == ".go":
			l.goFiles[dir] = append(l.goFiles[dir], file)
		}
	}
	return l
}

// readModule leaves it to the go command to explain a go.mod that cannot be read.
func (l *Layout) readModule(file string) {
	data, _ := fs.ReadFile(l.tree, file)
	module := Module{Dir: path.Dir(file), Path: modfile.ModulePath(data), GoVersion: GoVersionOf(data)}
	if parsed, err := modfile.ParseLax(file, data, nil); err == nil {
		for _, ignore := range parsed.Ignore {
			l.ignores[module.Dir] = append(l.ignores[module.Dir], ignore.Path)
		}
	}
	l.modules[module.Dir] = module
}

// GoVersionOf gives the language version that a go.mod asks for.
func GoVersionOf(goMod []byte) string {
	if parsed, err := modfile.ParseLax("go.mod", goMod, nil); err == nil && parsed.Go != nil {
		return "go" + parsed.Go.Version
	}
	return "go1.16"
}

// isIgnored follows go.mod's ignore directive: a path that starts with ./ is from the module's root, and any other at any depth.
func (l *Layout) isIgnored(dir string) bool {
	module, ok := l.ModuleOf(dir)
	return ok && slices.ContainsFunc(l.ignores[module.Dir], func(ignored string) bool {
		inside, name := path.Join("/", module.Pattern(dir))+"/", path.Join("/", ignored)+"/"
		return strings.HasPrefix(inside, name) || !strings.HasPrefix(ignored, "./") && strings.Contains(inside, name)
	})
}

// Hidden is true of paths that are no part of a module's own packages.
func Hidden(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return name == "testdata" || name == "vendor" || name == "node_modules" || strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
	})
}

// IsTest is true of Go test files.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// Folders lists the folders that hold Go files, but for those that a go.mod ignores.
func (l *Layout) Folders() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.goFiles)), l.isIgnored)
}

// Modules lists the modules, in the order of their folders.
func (l *Layout) Modules() []Module {
	return slices.SortedFunc(maps.Values(l.modules), func(a, b Module) int { return strings.Compare(a.Dir, b.Dir) })
}

// GoFiles lists the Go files of a folder, tests included.
func (l *Layout) GoFiles(dir string) []string { return l.goFiles[dir] }

// ModuleOf finds the module that holds a folder.
func (l *Layout) ModuleOf(dir string) (Module, bool) {
	for ; ; dir = path.Dir(dir) {
		if module, ok := l.modules[dir]; ok || dir == "." {
			return module, ok
		}
	}
}

// ImportPath is the import path of a folder of the module.
func (m Module) ImportPath(dir string) string { return path.Join(m.Path, m.Pattern(dir)) }

// Pattern names a folder of the module to a go command that runs at the module's root.
func (m Module) Pattern(dir string) string {
	inside, _ := filepath.Rel(filepath.FromSlash(m.Dir), filepath.FromSlash(dir))
	return "./" + filepath.ToSlash(inside)
}

// Folder is the folder of an import path, if that is a package of the module.
func (l *Layout) Folder(module Module, importPath string) (string, bool) {
	rest, ok := strings.CutPrefix(importPath+"/", module.Path+"/")
	dir := path.Join(module.Dir, rest)
	holder, _ := l.ModuleOf(dir)
	return dir, ok && holder == module && len(l.goFiles[dir]) > 0
}

// Resolve finds the folder of an import path, as seen from a module. It may lie in another module of the
// repository, which only the go command can tell to be the one that a build uses.
func (l *Layout) Resolve(from Module, importPath string) (string, bool) {
	if dir, ok := l.Folder(from, importPath); ok {
		return dir, true
	}
	found := ""
	for _, module := range l.modules {
		if !strings.HasPrefix(importPath, module.Path) {
			continue
		}
		if dir, ok := l.Folder(module, importPath); ok && (found == "" || dir < found) {
			found = dir
		}
	}
	return found, found != ""
}

// Match returns a test for the folders that Go package patterns name. Folder patterns start from the
// folder from. No patterns match everything, and one that matches nothing is an error.
func (l *Layout) Match(from string, patterns []string) (func(dir string) bool, error) {
	var matchers []func(string) bool
	for _, pattern := range patterns {
		byFolder, byImport := wildcard(path.Join("/", from, pattern)), wildcard(pattern)
		matches := func(dir string) bool {
			module, ok := l.ModuleOf(dir)
			return byFolder.MatchString(path.Join("/", dir)) || ok && byImport.MatchString(module.ImportPath(dir))
		}
		if strings.HasPrefix(path.Join(from, pattern)+"/", "../") || !slices.ContainsFunc(l.Folders(), matches) {
			return nil, fmt.Errorf("%q matches no Go package of this repository; name a folder, as in ./internal/..., or an import path", pattern)
		}
		matchers = append(matchers, matches)
	}
	return func(dir string) bool {
		return len(matchers) == 0 || slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(dir) })
	}, nil
}

// wildcard follows the go command, where a/... matches a too.
func wildcard(pattern string) *regexp.Regexp {
	stem, open := strings.CutSuffix(strings.ToValidUTF8(pattern, "?"), "/...")
	expr := strings.ReplaceAll(regexp.QuoteMeta(stem), `\.\.\.`, ".*")
	if open {
		expr += "(/.*)?"
	}
	return regexp.MustCompile("^" + expr + "$")
}

// ChangedTests sorts changed test files and testdata by the folders whose tests they belong to.
func (l *Layout) ChangedTests(changed []string) map[string][]string {
	byFolder := map[string][]string{}
	users := map[string][]string{}
	for _, file := range changed {
		above, _, isData := strings.Cut("/"+file, "/testdata/")
		if !isData {
			if IsTest(file) && !Hidden(file) {
				byFolder[path.Dir(file)] = append(byFolder[path.Dir(file)], file)
			}
			continue
		}
		if _, known := users[above]; !known {
			users[above] = l.testdataUsers(path.Join(".", above), changed)
		}
		for _, dir := range users[above] {
			byFolder[dir] = append(byFolder[dir], file)
		}
	}
	maps.DeleteFunc(byFolder, func(dir string, _ []string) bool { return l.isIgnored(dir) })
	return byFolder
}

// testdataUsers finds the tests beside a testdata folder, those that climb out of their own to reach it,
// and those that import a helper which knows where it is.
func (l *Layout) testdataUsers(parent string, changed []string) []string {
	var users []string
	beside := func(file string) bool { return IsTest(file) && !Hidden(file) && path.Dir(file) == parent }
	if slices.ContainsFunc(l.goFiles[parent], beside) || slices.ContainsFunc(changed, beside) {
		users = append(users, parent)
	}
	data, folders := path.Join(parent, "testdata"), l.Folders()
	var helpers []string
	for _, dir := range folders {
		if module, ok := l.ModuleOf(dir); ok && l.anyHolds(dir, false, spellings(dir, data)) {
			helpers = append(helpers, `"`+module.ImportPath(dir)+`"`)
		}
	}
	for _, dir := range folders {
		if dir != parent && l.anyHolds(dir, true, append(spellings(dir, data), helpers...)) {
			users = append(users, dir)
		}
	}
	return users
}

// spellings are the starts of the strings by which code in a folder can name a testdata folder.
func spellings(dir, data string) []string {
	way, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(data))
	way = filepath.ToSlash(way)
	found := []string{`"` + way, `"./` + way, `"/` + way}
	if data != "testdata" {
		found = append(found, `"`+data, `"/`+data) // From the root, which the code has looked up.
	}
	return found
}

// anyHolds looks for texts in the tests, or else the code, of a folder. The arguments of a join count as one path.
func (l *Layout) anyHolds(dir string, inTests bool, texts []string) bool {
	return slices.ContainsFunc(l.goFiles[dir], func(file string) bool {
		if IsTest(file) != inTests {
			return false
		}
		source, _ := fs.ReadFile(l.tree, file)
		joined := strings.ReplaceAll(string(source), `", "`, "/")
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(joined, text) })
	})
}

// IsTestdata is true of files under a testdata folder.
func IsTestdata(file string) bool { return strings.Contains("/"+file, "/testdata/") }
