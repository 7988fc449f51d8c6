package testindex

import (
	"crypto/sha256"
	"maps"
	"path"
	"slices"
	"strings"
)

// Change is a test that the other version does not have in the same form.
type Change struct {
	Test
	// Rewritten is set where the test's own function differs, and not just something that it uses.
	Rewritten bool
	// Files lists the test files that hold the difference.
	Files []string
}

// ChangedFrom lists the tests that differ from all tests of other, themselves or through what they use.
// A test that was only renamed or moved is not among them.
func (x *Index) ChangedFrom(other *Index) []Change {
	twins := map[[sha256.Size]byte]Test{}
	for _, test := range other.Tests {
		twins[test.decl.sum] = test
	}
	var changes []Change
	for _, test := range x.Tests {
		twin, unchanged := twins[test.decl.sum]
		if !unchanged {
			twin = other.Find(test.Name)
		}
		mine := x.closure(test)
		var files []string
		if twin.decl == nil {
			files = []string{test.File}
		} else {
			theirs := other.closure(twin)
			files = slices.Concat(filesOfMissing(mine, theirs), filesOfMissing(theirs, mine))
		}
		if slices.Sort(files); len(files) > 0 {
			changes = append(changes, Change{Test: test, Rewritten: !unchanged, Files: slices.Compact(files)})
		}
	}
	return changes
}

type declarations map[[sha256.Size]byte]*declaration

func filesOfMissing(these, from declarations) []string {
	var files []string
	for sum, d := range these {
		if from[sum] == nil {
			files = append(files, d.file)
		}
	}
	return files
}

// closure goes by names alone, so it may hold too much but never too little.
func (x *Index) closure(test Test) declarations {
	found := declarations{}
	var visit func(...*declaration)
	visit = func(decls ...*declaration) {
		for _, d := range decls {
			if d == nil || found[d.sum] != nil {
				continue
			}
			found[d.sum] = d
			for _, name := range d.mentions {
				visit(x.byName[name]...)
			}
		}
	}
	visit(test.decl)
	visit(x.global...)
	return found
}

// Mentions lists the identifiers in a test and in what it uses.
func (x *Index) Mentions(test Test) []string {
	names := map[string]bool{}
	for _, d := range x.closure(test) {
		for _, name := range d.mentions {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Named picks the data files that a test names, by a string that ends in the file's name.
func (x *Index) Named(test Test, files []string) []string {
	names := map[string]bool{}
	for _, d := range x.closure(test) {
		for _, text := range d.strings {
			names[path.Base(text)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name := path.Base(file)
		return !names[name] && !names[strings.TrimSuffix(name, path.Ext(name))]
	})
}
