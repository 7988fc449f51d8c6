// Package project answers questions about the code under test: what it declares, and what a change did to it.
package project

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// Code is the code under test, before a change and after. It reads nothing until a question is asked.
type Code struct {
	old, current *source.Tree
	paths        []string
	// isWhole is set if paths holds all of a change, and not just one edit of it.
	isWhole bool

	outlines map[*source.File]*outline
	reach    map[string][]string
	declared map[[2]string][2]bool
	// changed lists the production files whose code changed, and gone the names that went with that.
	changed []string
	gone    map[string]bool
	// production lists all production files, once listed is set.
	production []string
	listed     bool
	constants  map[[2]string]*term.Term
	ownerships map[[2]string]Ownership
	forwarders map[[2]string][]string
	signatures map[[2]string][][]Signature
	declarers  map[declaration][]string
}

// New takes the two sides of a change and the paths that differ. Unless those are the whole change,
// no answer rests on what the change did to the code.
func New(old, current *source.Tree, paths []string, isWhole bool) *Code {
	return &Code{
		old: old, current: current, paths: paths, isWhole: isWhole,
		outlines: map[*source.File]*outline{}, reach: map[string][]string{}, declarers: map[declaration][]string{},
		signatures: map[[2]string][][]Signature{}, forwarders: map[[2]string][]string{},
		declared: map[[2]string][2]bool{}, ownerships: map[[2]string]Ownership{}, constants: map[[2]string]*term.Term{},
	}
}

// outline is a production file without its comments, its layout and any tests inside it.
type outline struct {
	hash uint64
	// words holds its names and strings, and declared the names of its functions, classes and fields.
	words, declared map[string]bool
}

func (c *Code) outlineOf(tree *source.Tree, name string) *outline {
	file, _ := tree.Read(name)
	if o := c.outlines[file]; o != nil {
		return o
	}
	o := &outline{words: map[string]bool{}, declared: map[string]bool{}}
	if c.outlines[file] = o; file == nil {
		return o
	}
	syntax.Walk(file.Syntax.Root, func(n *syntax.Node) bool {
		if file.Syntax.Language == language.Rust && slices.ContainsFunc(n.Notes, func(note *syntax.Node) bool { return words.Has(file.Syntax.Text(note), "test") }) {
			return false
		}
		o.hash, o.words[n.Text] = term.Mix(o.hash, term.Mix(uint64(n.Kind), term.HashText(n.Text))), true
		if n.Kind == syntax.Func || n.Kind == syntax.Class {
			o.declared[n.Text] = true
		}
		return true
	})
	return o
}

func (c *Code) isProduction(name string) bool {
	return language.Of(name) != language.None && !c.current.IsSupport(name)
}

// survey finds out what the change did to production code.
func (c *Code) survey() {
	if c.gone != nil {
		return
	}
	c.gone = map[string]bool{}
	kept, declared := map[string]bool{}, map[string]int{}
	for _, name := range c.paths {
		old, current := c.outlineOf(c.old, name), c.outlineOf(c.current, name)
		if !c.isProduction(name) || source.Readable(name) && old.hash == current.hash {
			continue
		}
		c.changed = append(c.changed, name)
		for word := range old.words {
			c.gone[word] = !current.words[word] || c.gone[word]
		}
		for word := range current.words {
			kept[word] = true
		}
		for word := range old.declared {
			declared[word]--
		}
		for word := range current.declared {
			declared[word]++
		}
	}
	for word := range c.gone {
		c.gone[word] = !kept[word] || declared[word] < 0
	}
	c.gone[""] = false
}

// reachOf lists the production files and folders that a test file imports or stands beside.
func (c *Code) reachOf(test *fact.File) []string {
	if paths, ok := c.reach[test.Path]; ok {
		return paths
	}
	var paths []string
	switch test.Syntax.Language {
	case language.Go:
		paths = append(paths, path.Dir(test.Path))
	case language.Rust:
		paths = append(paths, test.Path)
	}
	for _, module := range test.Imports {
		for _, tree := range []*source.Tree{c.old, c.current} {
			if found := tree.Resolve(&source.File{Path: test.Path, Syntax: test.Syntax}, module); found != "" && !slices.Contains(paths, found) {
				paths = append(paths, found)
			}
		}
	}
	for _, conftest := range c.current.Conftests(&source.File{Path: test.Path}) {
		paths = append(paths, conftest.Path)
	}
	for _, helper := range slices.Clone(paths) {
		if c.current.IsSupport(helper) {
			paths = append(paths, c.current.ImportsOf(helper)...)
		}
	}
	c.reach[test.Path] = paths
	return paths
}

// Declares reports whether the code that a test file covers has a name, before the change and after.
func (c *Code) Declares(test *fact.File, name string) (before, after bool) {
	key := [2]string{test.Path, name}
	if answer, ok := c.declared[key]; ok {
		return answer[0], answer[1]
	}
	c.survey()
	has := func(tree *source.Tree) bool {
		files := slices.Clone(c.changed)
		for _, place := range c.reachOf(test) {
			if stem := strings.TrimSuffix(path.Base(place), path.Ext(place)); stem == "__init__" || stem == "index" {
				place = path.Dir(place)
			}
			files = append(append(files, place), tree.Siblings(place)...)
		}
		return slices.ContainsFunc(files, func(file string) bool {
			if !c.isProduction(file) {
				return false
			}
			text, _ := tree.Text(file)
			return words.Has(text, name) && c.outlineOf(tree, file).words[name]
		})
	}
	c.declared[key] = [2]bool{has(c.old), has(c.current)}
	return c.declared[key][0], c.declared[key][1]
}

// IsUnchanged reports whether a whole change is in view, and holds no production code.
func (c *Code) IsUnchanged() bool {
	c.survey()
	return c.isWhole && len(c.changed) == 0
}

// Repins reports whether the change touches code that a check may run.
func (c *Code) Repins(check *fact.Check) bool {
	if !c.isWhole {
		return false
	}
	c.survey()
	return slices.ContainsFunc(c.changed, func(name string) bool {
		if c.leadsTo(check.Case.File, name) {
			return true
		}
		declared := c.outlineOf(c.current, name).declared
		return sameFamily(name, check.Case.File.Path) && uses(check, func(word string) bool { return declared[word] })
	})
}

func sameFamily(a, b string) bool { return language.Family(a) == language.Family(b) }

// leadsTo reports whether a test file imports a production file, directly or through others.
func (c *Code) leadsTo(test *fact.File, name string) bool {
	switch test.Syntax.Language {
	case language.Go, language.Python, language.JavaScript:
	default:
		// These languages see a whole project without naming its files.
		return sameFamily(name, test.Path)
	}
	closure := c.closureOf(test)
	if len(closure) == 0 {
		// The test reaches the code by a road that cannot be followed, such as an alias or a server.
		return sameFamily(name, test.Path)
	}
	return slices.Contains(closure, name) || test.Syntax.Language == language.Go && slices.Contains(closure, path.Dir(name))
}

// closureOf lists the production code that a test file imports, and what that imports in turn.
func (c *Code) closureOf(test *fact.File) []string {
	key := "closure " + test.Path
	if closure, ok := c.reach[key]; ok {
		return closure
	}
	const mostPlaces = 400
	places := slices.Clone(c.reachOf(test))
	for i := 0; i < len(places) && i < mostPlaces; i++ {
		for _, found := range c.current.ImportsOf(places[i]) {
			if !slices.Contains(places, found) {
				places = append(places, found)
			}
		}
	}
	c.reach[key] = slices.DeleteFunc(places, c.current.IsSupport)
	return c.reach[key]
}

// Removes reports whether the change removed something that a check uses.
func (c *Code) Removes(check *fact.Check) bool {
	if !c.isWhole {
		return false
	}
	c.survey()
	return len(c.changed) > 0 && uses(check, func(word string) bool { return c.gone[word] })
}

// uses reports whether a check, or a step just before it, holds a name or string that is wanted.
func uses(check *fact.Check, wanted func(string) bool) bool {
	const mostSteps, shortestString = 8, 4
	terms := []*term.Term{check.Claim}
	for step := check.Setup; step != nil && len(terms) <= mostSteps; step = step.Before {
		terms = append(terms, step.Term)
	}
	for _, t := range terms {
		for part := range t.Parts() {
			switch part.Kind {
			case term.Name:
				if slices.ContainsFunc(strings.Split(part.Path, "."), wanted) {
					return true
				}
			case term.Member, term.Record, term.String:
				if (part.Kind != term.String || len(part.Text) >= shortestString) && wanted(part.Text) {
					return true
				}
			}
		}
	}
	return false
}
