package reach

import (
	"bytes"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"github.com/guardian/guardian/internal/run/scope"
)

// Index is the Go code of a repository, read as it is asked for. It says what a fuzz target or
// benchmark can run. Paths are relative to the root.
type Index struct {
	*scope.Layout
	tree    fs.FS
	files   map[string]*file
	units   map[unitKey]*unit
	imports map[unitKey][]string
	// mentions has, for each test file read so far, the entry points that its text allows.
	mentions map[string]EntryKind
}

// NewIndex lists the Go files of a tree, but for those in the folders to skip.
func NewIndex(tree fs.FS, skip func(dir string) bool) (*Index, error) {
	var files []string
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || scope.Hidden(entry.Name()) || skip(name)):
			return fs.SkipDir
		case !entry.IsDir() && (path.Ext(name) == ".go" || entry.Name() == "go.mod"):
			files = append(files, name)
		}
		return nil
	})
	x := &Index{
		Layout: scope.Read(tree, files), tree: tree,
		files: map[string]*file{}, units: map[unitKey]*unit{}, imports: map[unitKey][]string{}, mentions: map[string]EntryKind{},
	}
	return x, err
}

// resolve finds the folder of an import path, as seen from another folder. It may lie in another
// module of the repository.
func (x *Index) resolve(from, importPath string) (string, bool) {
	own, _ := x.ModuleOf(from)
	return x.Resolve(own, importPath)
}

// EntryKind is a kind of function that `go test` starts.
type EntryKind uint8

// The kinds are bits, so that one value can hold several.
const (
	FuzzTarget EntryKind = 1 << iota
	Benchmark
	test
)

func (k EntryKind) prefixAndParameter() (prefix, parameter string) {
	switch k {
	case FuzzTarget:
		return "Fuzz", "F"
	case Benchmark:
		return "Benchmark", "B"
	}
	return "Test", "T"
}

// Entries lists the fuzz targets or benchmarks of a folder.
func (x *Index) Entries(kind EntryKind, dir string) []*Decl {
	var entries []*Decl
	for _, name := range x.GoFiles(dir) {
		if !x.mayDeclare(kind, name) {
			continue
		}
		for _, decl := range x.Decls(name) {
			if decl.isEntry(kind) {
				entries = append(entries, decl)
			}
		}
	}
	return entries
}

// mayDeclare spares the parsing of nearly every test file.
func (x *Index) mayDeclare(kind EntryKind, name string) bool {
	if !scope.IsTest(name) {
		return false
	}
	kinds, known := x.mentions[name]
	if !known {
		source := x.read(name)
		for _, k := range []EntryKind{FuzzTarget, Benchmark} {
			if prefix, _ := k.prefixAndParameter(); bytes.Contains(source, []byte(prefix)) {
				kinds |= k
			}
		}
		x.mentions[name] = kinds
	}
	return kinds&kind != 0
}

// read takes a file that cannot be read as empty. The go command reports it, if it matters.
func (x *Index) read(name string) []byte {
	source, _ := fs.ReadFile(x.tree, name)
	return source
}

// Folders lists the folders that hold the declarations.
func Folders(decls []*Decl) []string {
	var dirs []string
	for _, decl := range decls {
		dirs = append(dirs, path.Dir(decl.File))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// TestedFrom lists the folders that may have an entry point of a kind in one of testFiles, or one
// whose test binary holds any of the code.
func (x *Index) TestedFrom(kind EntryKind, code []*Decl, testFiles map[string]bool) []string {
	wanted := Folders(code)
	importable := slices.ContainsFunc(code, func(d *Decl) bool { return d.in.pkg != "main" })
	var dirs []string
	for _, dir := range x.Folders() {
		files := x.GoFiles(dir)
		own := slices.Contains(wanted, dir) || slices.ContainsFunc(files, func(name string) bool { return testFiles[name] })
		if _, inModule := x.ModuleOf(dir); !inModule || !own && !importable {
			continue
		}
		if slices.ContainsFunc(files, func(name string) bool { return x.mayDeclare(kind, name) }) && (own || x.links(dir, wanted)) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// links reports whether a folder's tests import any of the wanted folders, however indirectly.
func (x *Index) links(dir string, wanted []string) bool {
	seen := map[string]bool{dir: true}
	for queue := []unitKey{{dir, true}, {dir, false}}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range x.importsOf(queue[0]) {
			if slices.Contains(wanted, imported) {
				return true
			}
			if !seen[imported] {
				seen[imported], queue = true, append(queue, unitKey{imported, false})
			}
		}
	}
	return false
}

// importsOf lists the folders that a unit imports, and parses no further than that.
func (x *Index) importsOf(key unitKey) []string {
	dirs, known := x.imports[key]
	if known {
		return dirs
	}
	for _, name := range x.filesOf(key) {
		header, _ := parser.ParseFile(token.NewFileSet(), name, x.read(name), parser.ImportsOnly|parser.SkipObjectResolution)
		for _, spec := range header.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if dir, ok := x.resolve(key.dir, importPath); ok && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	x.imports[key] = dirs
	return dirs
}
