package static

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
)

// mostDependents bounds the unchanged files that one edit brings into a comparison. A few
// callers show what became of a helper as well as all would.
const mostDependents = 12

// dependents lists unchanged test files that use a helper, fixture or constant which changed.
func (c *comparison) dependents(readings []interpret.Reading) []string {
	hasTests := map[string]bool{}
	for _, r := range readings {
		for _, file := range present(r.Facts) {
			hasTests[file.Path] = holdsTests(file.Path, c.IsTest) && slices.ContainsFunc(file.Cases, func(c *fact.Case) bool { return c.Helper == "" })
		}
	}
	var found []string
	for _, name := range c.edited {
		// Outside Go, tests seldom import from a file of tests.
		if hasTests[name] && path.Ext(name) != ".go" {
			continue
		}
		changed, affectsAll := c.changedDeclarations(name)
		if len(changed) == 0 {
			continue
		}
		count := 0
		for _, other := range c.nearby(c.atTop(name)) {
			if count == mostDependents || slices.Contains(c.edited, other) || slices.Contains(found, other) {
				continue
			}
			text, _ := c.current.Text(other)
			if affectsAll || c.current.CanSee(other, name) && slices.ContainsFunc(changed, func(word string) bool { return words.Has(text, word) }) {
				found, count = append(found, other), count+1
			}
		}
	}
	return found
}

// changedDeclarations names what a file declares for others and no longer declares as it did.
func (c *comparison) changedDeclarations(name string) (changed []string, affectsAll bool) {
	old, current := declarations(c.old, name), declarations(c.current, name)
	isConftest := path.Base(name) == "conftest.py"
	for _, side := range []map[string]string{old, current} {
		for word, text := range side {
			if old[word] != current[word] && (old[word] != "" || isConftest) {
				changed = append(changed, word)
				affectsAll = affectsAll || isConftest && (strings.Contains(text, "autouse") || strings.HasPrefix(word, "pytest_") || word == onLoading)
			}
		}
	}
	// What uses a changed name has changed too.
	for word, text := range current {
		if len(changed) < 8*mostDependents && slices.ContainsFunc(changed, func(used string) bool { return words.Has(text, used) }) {
			changed = append(changed, word)
			affectsAll = affectsAll || isConftest && strings.Contains(text, "autouse")
		}
	}
	return changed, affectsAll
}

// onLoading stands among a file's names for what it does to other modules as it loads.
const onLoading = "<loading>"

// declarations maps the names at the top of a file, but for its tests, to their source.
func declarations(tree *source.Tree, name string) map[string]string {
	texts := map[string]string{}
	file, _ := tree.Read(name)
	if file == nil {
		return texts
	}
	for _, n := range file.Root.List {
		word := n.Text
		if n.X != nil {
			word = n.X.Text
		}
		if n.Kind == syntax.Call || n.Kind == syntax.Assign && n.X.Kind != syntax.Name {
			texts[onLoading] += file.Text(n)
		}
		if file.Language == language.JavaScript && (n.Kind == syntax.Name || n.Kind == syntax.Func && word == "") {
			// A default export goes by whatever name its importers give it.
			texts[source.ModuleName(name)] += file.Text(n)
		}
		if n.Kind == syntax.Func && n.Text == "TestMain" {
			// What it assigns is part of a variable's declaration.
			syntax.Walk(n, func(part *syntax.Node) bool {
				if variable := syntax.Variable(part.X); part.Kind == syntax.Assign && !part.Has(syntax.Declare) && variable != "" {
					texts[variable] += "="
				}
				return true
			})
		}
		isTest := n.Kind == syntax.Func && (strings.HasPrefix(n.Text, "Test") || strings.HasPrefix(n.Text, "test_") || strings.HasPrefix(n.Text, "Example"))
		if (n.Kind == syntax.Func || n.Kind == syntax.Class || n.Kind == syntax.Assign) && !isTest && word != "" && word != "_" {
			for _, note := range n.Notes {
				texts[word] += file.Text(note)
			}
			texts[word] += file.Text(n)
		}
	}
	return texts
}

// atTop moves a file of helpers to the top of its tree of tests, any of which may import it.
func (c *comparison) atTop(name string) string {
	dir, base := path.Dir(name), path.Base(name)
	if path.Ext(name) == ".go" || base == "conftest.py" {
		return name
	}
	for dir != "." && c.current.IsSupport(path.Join(path.Dir(dir), "x")) {
		dir = path.Dir(dir)
	}
	return path.Join(dir, base)
}

// nearby lists the test files beside a file and, but for Go and Rust, below it.
func (c *comparison) nearby(name string) []string {
	mostFolders := 200
	if path.Ext(name) == ".go" || path.Ext(name) == ".rs" {
		mostFolders = 1
	}
	names, _ := c.current.FilesUnder(path.Dir(name), mostFolders)
	return slices.DeleteFunc(names, func(other string) bool { return path.Ext(other) != path.Ext(name) || !c.IsTest(other) })
}
