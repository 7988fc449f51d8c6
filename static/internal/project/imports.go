package project

import (
	"path"
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
)

// importsOf lists the production files and folders that a test file imports or stands beside.
func (c *Code) importsOf(test *fact.File) []string {
	return c.imports.Value(test.Path, func() []string { return c.listImports(test) })
}

func (c *Code) listImports(test *fact.File) (paths []string) {
	switch test.Syntax.Language {
	case language.Go:
		paths = append(paths, path.Dir(test.Path))
	case language.Rust:
		paths = append(paths, test.Path)
	}
	for _, module := range test.Imports {
		for _, tree := range []*source.Tree{c.old, c.current} {
			if found := tree.Resolve(test.Syntax, module); found != "" && !slices.Contains(paths, found) {
				paths = append(paths, found)
			}
		}
	}
	for _, conftest := range c.current.Conftests(test.Syntax) {
		paths = append(paths, conftest.Path)
	}
	for _, helper := range slices.Clone(paths) {
		if c.current.IsSupport(helper) {
			paths = append(paths, c.current.ImportsOf(helper)...)
		}
	}
	return paths
}

func sameFamily(a, b string) bool { return language.Family(a) == language.Family(b) }

// leadsTo reports whether a test file imports a production file, directly or through others.
func (c *Code) leadsTo(test *fact.File, name string) bool {
	if !namesItsFiles(test) {
		return sameFamily(name, test.Path)
	}
	closure := c.closureOf(test)
	if len(closure) == 0 {
		// The test reaches the code in a way that cannot be followed, as through an alias or a server.
		return sameFamily(name, test.Path)
	}
	_, isImported := slices.BinarySearch(closure, name)
	return isImported || test.Syntax.Language == language.Go && slices.Contains(closure, path.Dir(name))
}

// closureOf lists, in order, the production code that a test file imports, and what that imports in turn.
func (c *Code) closureOf(test *fact.File) []string {
	return c.closures.Value(test.Path, func() []string { return c.listClosure(test) })
}

func (c *Code) listClosure(test *fact.File) []string {
	const mostPlaces = 400
	places := slices.Clone(c.importsOf(test))
	seen := map[string]bool{}
	for _, place := range places {
		seen[place] = true
	}
	for i := 0; i < len(places) && i < mostPlaces; i++ {
		for _, found := range c.importedBy(places[i]) {
			if !seen[found] {
				seen[found], places = true, append(places, found)
			}
		}
	}
	slices.Sort(places)
	return slices.DeleteFunc(places, c.isSupport)
}

// visibleFrom lists, in order, the production files whose code a test file may run.
func (c *Code) visibleFrom(test *fact.File) []string {
	var files []string
	if !namesItsFiles(test) || len(c.closureOf(test)) == 0 {
		files = slices.Clone(c.productionFiles())
	} else if files = slices.Clone(c.closureOf(test)); test.Syntax.Language == language.Go {
		for _, dir := range c.closureOf(test) {
			files = append(files, c.current.Siblings(dir)...)
		}
	}
	files = slices.DeleteFunc(append(files, c.changedCode()...), func(file string) bool {
		return !c.isProduction(file) || !sameFamily(file, test.Path) || !c.leadsTo(test, file)
	})
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// namesItsFiles is false for the languages that see a whole project without importing its files.
func namesItsFiles(test *fact.File) bool {
	return slices.Contains([]language.Language{language.Go, language.Python, language.JavaScript}, test.Syntax.Language)
}

// importedBy lists what a file or Go package imports, before the change or after.
func (c *Code) importedBy(place string) []string {
	return c.imported.Value(place, func() []string {
		if slices.ContainsFunc(c.paths, func(name string) bool { return name == place || path.Dir(name) == place }) {
			return append(c.current.ImportsOf(place), c.old.ImportsOf(place)...)
		}
		return c.current.ImportsOf(place)
	})
}
