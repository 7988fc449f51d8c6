package source

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
)

func join(parts ...string) string { return path.Join(parts...) }

// IsSupport reports whether a file is a test, or code that is only there for tests.
func (t *Tree) IsSupport(name string) bool {
	return t.isTest(name) || hasHelperPath(name) || (hasHelperName(name) || hasGoHelperName(name)) && t.holdsChecks(name)
}

// MayHelp reports, by its path alone, whether a file may be there only for tests.
func MayHelp(name string) bool {
	return hasHelperPath(name) || hasHelperName(name) || hasGoHelperName(name)
}

// hasHelperName reports whether a file has a name that helpers beside their tests often have.
func hasHelperName(name string) bool {
	stem := strings.TrimLeft(strings.TrimSuffix(path.Base(name), path.Ext(name)), "_")
	return path.Ext(name) != ".go" && slices.ContainsFunc([]string{"helper", "testing", "testlib", "checks", "assert", "fixtures", "support", "contract", "mixin"}, func(word string) bool {
		return strings.HasPrefix(stem, word) || strings.HasSuffix(strings.TrimSuffix(stem, "s"), "_"+strings.TrimSuffix(word, "s"))
	})
}

// hasGoHelperName reports whether a Go file or its package is named as those are that help the tests of others.
func hasGoHelperName(name string) bool {
	stem, isGo := strings.CutSuffix(path.Base(name), ".go")
	pkg := path.Base(path.Dir(name))
	return isGo && !strings.HasSuffix(stem, "_test") && (slices.Contains(goHelperPackages, pkg) || slices.ContainsFunc([]string{stem, pkg}, func(word string) bool {
		return word != "testdata" && (strings.HasPrefix(word, "test") || strings.HasSuffix(word, "test") || word == "e2e")
	}))
}

var goHelperPackages = strings.Fields("assert assertions check checks expect fixture fixtures golden harness helper helpers must require")

var assertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(assert |self\.assert|import pytest|(await )?expect\(|.*\btesting\.(T|TB|B|F)\b)`)
})

// holdsChecks reports whether a file asserts, on either side, and has tests beside it but none of its own.
// For Go it is enough that it names a type of the package testing.
func (t *Tree) holdsChecks(name string) bool {
	t.access.Lock()
	defer t.access.Unlock()
	if answer, ok := t.helpers[name]; ok {
		return answer
	}
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	asserts, hasTests, isTested := false, false, false
	for _, side := range t.sides {
		text, _ := fs.ReadFile(side, name)
		asserts = asserts || assertion().Match(text)
		entries, _ := fs.ReadDir(side, path.Dir(name))
		for _, entry := range entries {
			if other := join(path.Dir(name), entry.Name()); t.isTest(other) || entry.IsDir() && hasHelperPath(other) {
				hasTests, isTested = true, isTested || strings.Contains(entry.Name(), stem)
			}
		}
	}
	t.helpers[name] = asserts && (hasTests && !isTested || path.Ext(name) == ".go")
	return t.helpers[name]
}

// hasHelperPath reports whether a path says that its code is only there for tests.
func hasHelperPath(name string) bool {
	if path.Ext(name) == ".go" {
		return false
	}
	if stem := strings.TrimSuffix(path.Base(name), ".php"); strings.HasSuffix(stem, "TestCase") && stem != "TestCase" {
		// PHPUnit asks that of the name of a base class.
		return true
	}
	if _, inside, ok := strings.Cut("/"+name, "/src/"); ok && path.Ext(name) == ".kt" {
		// Kotlin has a source set for each platform, such as commonTest.
		if set, _, _ := strings.Cut(inside, "/"); strings.HasSuffix(set, "Test") {
			return true
		}
	}
	for part := range strings.SplitSeq(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))), "/") {
		if part == "__fixtures__" {
			part = "test"
		}
		switch strings.ReplaceAll(strings.ReplaceAll(part, "_", ""), "-", "") {
		case "test", "tests", "spec", "e2e", "conftest", "testutil", "testutils", "testhelper", "testhelpers", "testsupport":
			return !strings.Contains(name, "node_modules/")
		}
	}
	return false
}

// Import returns the file that an import names, if it is part of the tests.
func (t *Tree) Import(from *syntax.File, module string) *syntax.File {
	if from.Language == language.Go {
		return nil
	}
	return t.imports.Get(importIn{path.Dir(from.Path), module, from.Language}, func() *syntax.File {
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
	return t.resolved.Get(importIn{path.Dir(from.Path), module, from.Language}, func() string {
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

func (t *Tree) goPackage(from, module string) []string {
	for _, dir := range ancestors(from) {
		text, _ := t.Text(join(dir, "go.mod"))
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				if rest, ok := strings.CutPrefix(module+"/", strings.Trim(words[1], `"`)+"/"); ok {
					return []string{join(dir, rest)}
				}
				return nil
			}
		}
	}
	return nil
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

// ModuleName is the word by which others import a file.
func ModuleName(name string) string {
	if stem := strings.TrimSuffix(path.Base(name), path.Ext(name)); stem != "__init__" && stem != "index" && language.Of(name) != language.Go {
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
		if other := t.declared.Get(dir, func() map[string]string { return t.goDeclarations(dir) })[packageOf(from.Source)+" "+name]; other != "" && other != from.Path {
			return t.helper(other)
		}
	case hasClassFiles(from):
		return t.visibleClass(from, name, imports)
	}
	return nil
}

// Assigning lists the other test files of a Go package that seem to assign to a variable.
func (t *Tree) Assigning(from *syntax.File, variable string) (files []*syntax.File) {
	dir := path.Dir(from.Path)
	for _, name := range t.assigners.Get(dir, func() map[string][]string { return t.goAssignments(dir) })[variable] {
		if name == from.Path {
			continue
		}
		if file := t.helper(name); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// goAssignments indexes a folder's test files by the names that stand before an equals sign, or after an ampersand.
func (t *Tree) goAssignments(dir string) map[string][]string {
	index := map[string][]string{}
	for _, name := range t.Siblings(dir) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, _ := t.Text(name)
		for line := range strings.Lines(text) {
			targets, _, assigns := strings.Cut(line, " = ")
			if !assigns {
				_, targets, _ = strings.Cut(line, "(&")
			}
			for word := range strings.FieldsFuncSeq(targets, func(r rune) bool { return strings.ContainsRune(" \t,{;)[", r) }) {
				word, _, _ = strings.Cut(word, ".")
				if files := index[word]; len(files) == 0 || files[len(files)-1] != name {
					index[word] = append(files, name)
				}
			}
		}
	}
	return index
}

func packageOf(text string) string {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "package "); ok {
			return leadingName(rest)
		}
	}
	return ""
}

func leadingName(text string) string {
	if end := strings.IndexAny(text, " \t\n([,=;"); end >= 0 {
		return text[:end]
	}
	return text
}

// goDeclarations indexes a folder's test files by package and declared name. It goes by gofmt's
// layout, for parsing them all would cost more than the rest of a comparison.
func (t *Tree) goDeclarations(dir string) map[string]string {
	index := map[string]string{}
	for _, name := range t.Siblings(dir) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, _ := t.Text(name)
		prefix, inGroup := packageOf(text)+" ", false
		for line := range strings.Lines(text) {
			keyword, rest, _ := strings.Cut(line, " ")
			switch {
			case inGroup && len(line) > 1 && line[0] == '\t' && line[1] != '\t':
				rest = line[1:]
			case keyword != "func" && keyword != "var" && keyword != "const" && keyword != "type":
				inGroup = inGroup && line[0] != ')'
				continue
			case keyword == "func" && strings.HasPrefix(rest, "("):
				_, method, _ := strings.Cut(rest, ") ")
				rest = "." + method
			case strings.HasPrefix(rest, "("):
				inGroup = true
			}
			for more := true; more; {
				word := leadingName(rest)
				if index[prefix+word] == "" {
					index[prefix+word] = name
				}
				rest, more = strings.CutPrefix(rest[len(word):], ", ")
			}
		}
	}
	return index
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
