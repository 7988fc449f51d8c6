package source

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
)

// hasClassFiles reports whether a class has a file of its own name, and a package a folder.
func hasClassFiles(f *syntax.File) bool { return framework.Has(f.Language, "class-files") }

// Class returns the file of the tests that declares a class or function with a full, dotted name.
func (t *Tree) Class(from *syntax.File, dotted string) *syntax.File {
	place := placeOf(from, dotted)
	if place == "" || !hasClassFiles(from) {
		return nil
	}
	return cmp.Or(t.classIn(path.Dir(place), path.Base(place), from), t.declarationIn(path.Dir(place), path.Base(place), from))
}

// visibleClass returns the file of a class that is in the same package, or in one that is imported whole.
func (t *Tree) visibleClass(from *syntax.File, name string, imports []string) *syntax.File {
	dirs := []string{path.Dir(from.Path)}
	if framework.Has(from.Language, "outer-folders") {
		// The enclosing namespaces are in sight too.
		dirs = ancestors(from.Path)
	}
	for _, dotted := range imports {
		if place := placeOf(from, dotted); place != "" && !slices.Contains(dirs, place) {
			dirs = append(dirs, place)
		}
	}
	for _, dir := range dirs {
		if file := t.classIn(dir, name, from); file != nil {
			return file
		}
	}
	if framework.Has(from.Language, "outer-folders") {
		// Those would be too many to search through.
		dirs = dirs[:1]
	}
	for _, dir := range dirs {
		if file := t.declarationIn(dir, name, from); file != nil {
			return file
		}
	}
	return nil
}

func (t *Tree) declarationIn(dir, name string, from *syntax.File) *syntax.File {
	index := t.declared.Value(dir+"/*"+path.Ext(from.Path), func() map[string]string { return t.looseDeclarations(dir, from) })
	if other := index[name]; other != "" && other != from.Path {
		return t.helper(other)
	}
	return nil
}

// topLevelDeclaration finds the functions and types that a file declares for its whole module.
var topLevelDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:internal|public|inline|suspend|data|value|final|@\w+) )*(?:func? (?:<[^(]*?> )?(?:[\w<>?, *]+\.)?(\w+)[(<]|(?:class|struct) (\w+))`)
})

// looseDeclarations indexes by name the types in a folder of tests, and the functions that belong to none. It goes by
// the usual layout, for parsing every file would cost more than the rest of a comparison.
func (t *Tree) looseDeclarations(dir string, from *syntax.File) map[string]string {
	if !framework.Has(from.Language, "loose-declarations") {
		return nil
	}
	extension, index := path.Ext(from.Path), map[string]string{}
	for _, name := range t.Siblings(dir) {
		if path.Ext(name) != extension || !t.IsSupport(name) {
			continue
		}
		text, _ := t.Text(name)
		for line := range strings.Lines(text) {
			if line[0] == ' ' || !strings.Contains(line, "fun") && !strings.Contains(line, "class ") && !strings.Contains(line, "struct ") {
				continue
			}
			if found := topLevelDeclaration().FindStringSubmatch(line); found != nil && index[found[1]+found[2]] == "" {
				index[found[1]+found[2]] = name
			}
		}
	}
	return index
}

func (t *Tree) classIn(dir, name string, from *syntax.File) *syntax.File {
	if name == "" || name[0] < 'A' || name[0] > 'Z' || !fs.ValidPath(dir) {
		return nil
	}
	base := name + path.Ext(from.Path)
	isThere := slices.ContainsFunc(t.Entries(dir), func(entry fs.DirEntry) bool { return entry.Name() == base && !entry.IsDir() })
	if file := join(dir, base); isThere && file != from.Path && t.IsSupport(file) {
		return t.helper(file)
	}
	return nil
}

// placeOf turns a dotted name into a path, from the nearest folder above a file that is one of its parts.
func placeOf(from *syntax.File, dotted string) string {
	parts := strings.Split(dotted, ".")
	for _, dir := range ancestors(from.Path) {
		// A C# project's folder has a dotted name itself.
		last := dir[strings.LastIndexAny(dir, "./")+1:]
		for i, part := range slices.Backward(parts) {
			if last != "" && strings.EqualFold(part, last) {
				return join(dir, join(parts[i+1:]...))
			}
		}
	}
	return ""
}
