package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
)

func join(parts ...string) string { return path.Join(parts...) }

// Import returns the file that an import names, if it is part of the tests.
func (t *Tree) Import(from *syntax.File, module string) *syntax.File {
	if from.Language == language.Go {
		return nil
	}
	return t.imports.Value(importIn{path.Dir(from.Path), module, from.Language}, func() *syntax.File {
		for _, name := range candidates(from, module) {
			if fs.ValidPath(name) && t.IsSupport(name) {
				if file := t.helper(name); file != nil {
					return file
				}
			}
		}
		return nil
	})
}

// Resolve returns the file that an import names, or for Go its folder. It is empty if that is not in the tree.
func (t *Tree) Resolve(from *syntax.File, module string) string {
	return t.resolved.Value(importIn{path.Dir(from.Path), module, from.Language}, func() string {
		names := candidates(from, module)
		if from.Language == language.Go {
			names = t.goPackage(from.Path, module)
		}
		if i := slices.IndexFunc(names, t.Exists); i >= 0 {
			return names[i]
		}
		return ""
	})
}

// importIn is an import in any file of a folder.
type importIn struct {
	dir, module string
	language    language.Language
}

// ancestors lists the folders above a file, nearest first.
func ancestors(name string) []string {
	var dirs []string
	for name != "." && name != "/" {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}

func candidates(from *syntax.File, module string) []string {
	dir := path.Dir(from.Path)
	var names []string
	switch from.Language {
	case language.Python:
		dotted := strings.TrimLeft(module, ".")
		roots := append(ancestors(from.Path), "src")
		if up := len(module) - len(dotted); up > 0 {
			roots = []string{join(dir, strings.Repeat("../", up-1))}
		}
		for _, root := range roots {
			stem := join(root, strings.ReplaceAll(dotted, ".", "/"))
			names = append(names, stem+".py", join(stem, "__init__.py"))
		}
	case language.JavaScript:
		if !strings.HasPrefix(module, ".") {
			return nil
		}
		stem := join(dir, module)
		if ext := path.Ext(stem); slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}, ext) {
			names, stem = append(names, stem), strings.TrimSuffix(stem, ext)
		}
		for _, suffix := range []string{".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", "/index.js", "/index.ts"} {
			names = append(names, path.Clean(stem+suffix))
		}
	case language.Ruby:
		for _, root := range []string{dir, "spec", "test", "lib"} {
			names = append(names, join(root, strings.TrimSuffix(module, ".rb")+".rb"))
		}
	}
	return names
}

// IsUnder reports whether a path lies below a folder.
func IsUnder(dir, name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// CanSee reports whether a file may use what another declares.
func (t *Tree) CanSee(user, declaring string) bool {
	switch dir := path.Dir(declaring); {
	case language.Family(user) != language.Family(declaring):
		return false
	case strings.HasSuffix(declaring, "_test.go"):
		return path.Dir(user) == dir
	case path.Base(declaring) == "conftest.py":
		return IsUnder(dir, user)
	case language.Of(declaring) == language.Go && path.Dir(user) == dir:
		return true
	}
	text, _ := t.Text(user)
	return strings.Contains(text, ModuleName(declaring))
}

// Stem is the name of a file without its folder and extension.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// ModuleName is the word by which others import a file.
func ModuleName(name string) string {
	if stem := Stem(name); stem != "__init__" && stem != "index" && language.Of(name) != language.Go {
		return stem
	}
	return path.Base(path.Dir(name))
}

// Conftests returns the conftest.py files that a Python test sees, nearest first.
func (t *Tree) Conftests(from *syntax.File) []*syntax.File {
	var files []*syntax.File
	if ext := path.Ext(from.Path); ext != ".py" && ext != ".ipynb" {
		return nil
	}
	for _, dir := range ancestors(from.Path) {
		if file := t.helper(join(dir, "conftest.py")); file != nil && file != from {
			files = append(files, file)
		}
	}
	return files
}

// Neighbour returns the test file that declares a name which another sees without an import.
// A name that starts with a dot is a Go method.
func (t *Tree) Neighbour(from *syntax.File, name string, imports []string) *syntax.File {
	switch {
	case from.Language == language.Go:
		dir := path.Dir(from.Path)
		if other := t.declared.Value(dir, func() map[string]string { return t.goDeclarations(dir) })[packageOf(from.Source)+" "+name]; other != "" && other != from.Path {
			return t.helper(other)
		}
	case hasClassFiles(from):
		return t.visibleClass(from, name, imports)
	}
	return nil
}

// ImportsOf lists what a file, or a Go package's folder, imports from the tree.
func (t *Tree) ImportsOf(place string) []string {
	var found []string
	for _, name := range append(t.Siblings(place), place) {
		if strings.HasSuffix(name, "_test.go") || !Readable(name) {
			continue
		}
		file := t.helper(name)
		if file == nil {
			continue
		}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			var modules []string
			switch {
			case n.Kind == syntax.Import && n.Y != nil && file.Language == language.Python:
				modules = []string{n.Text, strings.TrimSuffix(n.Text, ".") + "." + n.Y.Text}
			case n.Kind == syntax.Import:
				modules = []string{n.Text}
			case n.Kind == syntax.Call && n.X != nil && (n.X.Text == "require" || n.X.Text == "import") && len(n.List) == 1 && n.List[0] != nil:
				modules = []string{n.List[0].Text}
			}
			for _, module := range modules {
				if resolved := t.Resolve(file, module); resolved != "" {
					found = append(found, resolved)
				}
			}
			return file.Language != language.Go || n.Kind == syntax.Block
		})
	}
	return found
}

// Home returns the file or folder that an import brings names from or, without an import, the one
// whose names a file sees anyway. It is empty if that is not in the tree, or if there is none.
func (t *Tree) Home(from *syntax.File, module string) string {
	switch lang := from.Language; {
	case module != "" && hasClassFiles(from):
		return placeOf(from, module)
	case module != "":
		return t.Resolve(from, module)
	case lang == language.Go || hasClassFiles(from):
		return path.Dir(from.Path)
	case lang == language.Rust && !t.IsSupport(from.Path):
		return from.Path
	}
	return ""
}
