// Package project answers questions about the code under test: what it declares, and what a change did to it.
package project

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Code is the code under test, before a change and after. It reads nothing until a question is asked, and is safe for concurrent use.
type Code struct {
	// TestData lists the changed files that tests read as data, which excuse nothing.
	TestData []string

	old, current *source.Tree
	paths        []string
	touched      map[string]bool
	// isWhole is set if paths holds all of a change, and not just one edit of it.
	isWhole bool

	// The rest holds the answers so far.
	changedCode, productionFiles func() []string
	changedDeclaring             func() map[string][]string
	outlines                     parallel.Memo[*syntax.File, []*declaration]
	names                        parallel.Memo[*syntax.File, map[string]bool]
	supports                     parallel.Memo[string, bool]
	mentioned                    parallel.Memo[*source.Tree, map[string]bool]
	ownerships                   parallel.Memo[inFile, Ownership]
	declarers                    parallel.Memo[treeName, []string]
	// graphs, imports and closures are keyed by a test file, imported by a file of code, and graphsOf by all the files of a graph.
	graphs, graphsOf            parallel.Memo[string, *graph]
	imports, closures, imported parallel.Memo[string, []string]
	homes                       parallel.Memo[inFile, string]
	declared                    parallel.Memo[inFile, [2]bool]
	signatures                  parallel.Memo[inFile, [][]Signature]
	removes                     parallel.Memo[checkInFile, bool]
}

// inFile is a name as a test file uses it.
type inFile struct{ path, name string }

// New takes the two sides of a change and the paths that differ. Unless those are the whole change,
// no answer rests on what the change did to the code.
func New(old, current *source.Tree, paths []string, isWhole bool) *Code {
	c := &Code{old: old, current: current, paths: paths, touched: map[string]bool{}, isWhole: isWhole}
	for _, name := range paths {
		c.touched[name] = true
	}
	c.changedCode, c.productionFiles = sync.OnceValue(c.listChanged), sync.OnceValue(c.listProduction)
	c.changedDeclaring = sync.OnceValue(c.listChangedDeclaring)
	return c
}

func (c *Code) isProduction(name string) bool {
	return language.Of(name) != language.None && !c.isSupport(name) && !strings.Contains("/"+name, "/testdata/")
}

// isSupport is cached, since it matches globs and is asked of every file for each file of tests.
func (c *Code) isSupport(name string) bool {
	return c.supports.Value(name, func() bool { return c.current.IsSupport(name) })
}

// listChanged lists the production files in which more than comments and layout changed.
func (c *Code) listChanged() []string {
	code := lists.Without(c.paths, func(name string) bool { return !c.isProduction(name) })
	source.InParallel(2*len(code), func(i int) { c.outline([...]*source.Tree{c.old, c.current}[i%2], code[i/2]) })
	return slices.DeleteFunc(code, func(name string) bool {
		return source.Readable(name) && len(differing(c.outline(c.old, name), c.outline(c.current, name))) == 0
	})
}

// Declares reports whether the code that a test file covers has a name, before the change and after.
func (c *Code) Declares(test *fact.File, name string) (before, after bool) {
	has := func(tree *source.Tree) bool {
		if c.changeMentions(tree, name) {
			return true
		}
		var files []string
		for _, place := range c.importsOf(test) {
			if stem := source.Stem(place); stem == "__init__" || stem == "index" {
				place = path.Dir(place)
			}
			files = append(append(files, place), tree.Siblings(place)...)
		}
		return slices.ContainsFunc(files, func(file string) bool { return c.mentions(tree, file, name) })
	}
	answers := c.declared.Value(inFile{test.Path, name}, func() [2]bool { return [2]bool{has(c.old), has(c.current)} })
	return answers[0], answers[1]
}

// mentions reports whether a production file has a name outside its comments.
func (c *Code) mentions(tree *source.Tree, file, name string) bool {
	if !c.isProduction(file) {
		return false
	}
	text, _ := tree.Text(file)
	return words.Has(text, name) && slices.ContainsFunc(c.outline(tree, file), func(d *declaration) bool { return d.has(name) })
}

// changeMentions reports whether any of the changed production files has a name.
func (c *Code) changeMentions(tree *source.Tree, name string) bool {
	return c.mentioned.Value(tree, func() map[string]bool {
		all := map[string]bool{}
		for _, file := range c.changedCode() {
			for _, d := range c.outline(tree, file) {
				all[d.name] = true
				for _, set := range []map[string]bool{d.names, d.members, d.keys} {
					maps.Copy(all, set)
				}
			}
		}
		return all
	})[name]
}

// IsUnchanged reports whether a whole change is in view, and holds no production code.
func (c *Code) IsUnchanged() bool {
	return c.isWhole && len(c.changedCode()) == 0
}

func (c *Code) changesCode() bool { return c.isWhole && len(c.changedCode()) > 0 }

// Touches reports whether the change adds, edits or deletes a file.
func (c *Code) Touches(name string) bool { return c.touched[name] }
