package datafile

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/syntax"
)

// testsIn lists the tests of a file. One that cannot be read has none.
func (r *Readers) testsIn(name string) []*fact.Case {
	return r.tests.Get(name, func() []*fact.Case {
		facts, _ := interpret.Read(r.tree, name)
		if facts == nil {
			return nil
		}
		return lists.Without(facts.Cases, func(c *fact.Case) bool { return c.Helper != "" || c.Site.IsZero() })
	})
}

// usersOf lists the tests that run the code at a site: those around it, and those that use the helper, fixture
// or constant around it, in any of some files. Set-up that nothing names serves all the tests beside it.
func (r *Readers) usersOf(start fact.Site, files []string) []*fact.Case {
	return r.users.Get(start, func() []*fact.Case { return r.followUses(start, files) })
}

func (r *Readers) followUses(start fact.Site, files []string) (tests []*fact.Case) {
	followed := map[*syntax.Node]bool{}
	for queue := []fact.Site{start}; len(queue) > 0; queue = queue[1:] {
		site := queue[0]
		declaration, around := r.surroundings(site)
		if declaration == nil {
			tests = append(tests, around...)
			continue
		}
		if followed[declaration] {
			continue
		}
		followed[declaration] = true
		uses := r.usesOf(fact.Site{File: site.File, Node: declaration}, files)
		switch name := nameOf(declaration); {
		case len(uses) > 0:
			queue = append(queue, uses...)
		case name == "TestMain" || name == "init" || path.Base(site.Path()) == "conftest.py" && strings.Contains(site.File.Source, "pytest_generate_tests"):
			for _, other := range files {
				if path.Dir(other) == path.Dir(site.Path()) {
					tests = append(tests, r.testsIn(other)...)
				}
			}
		case site.File.Language != language.Go && site.File.Language != language.Rust || strings.HasPrefix(name, "Setup"):
			tests = append(tests, around...)
		}
	}
	return tests
}

// surroundings returns the tests in the smallest part of a file that holds a site and any test, and the
// outermost declaration around the site that holds none.
func (r *Readers) surroundings(site fact.Site) (declaration *syntax.Node, tests []*fact.Case) {
	tests = r.testsIn(site.Path())
	if own := lists.Without(tests, func(test *fact.Case) bool { return !isAround(test.Site, site) }); len(own) > 0 {
		return nil, own
	}
	syntax.Walk(site.File.Root, func(n *syntax.Node) bool {
		part := fact.Site{File: site.File, Node: n}
		if declaration != nil || !isAround(part, site) {
			return false
		}
		if inside := lists.Without(tests, func(test *fact.Case) bool { return !part.Contains(test.Site) }); len(inside) > 0 {
			tests = inside
		} else if nameOf(n) != "" {
			declaration = n
		}
		return true
	})
	return declaration, tests
}

// isAround takes the annotations of a declaration as part of it.
func isAround(outer, inner fact.Site) bool {
	return outer.Contains(inner) || slices.ContainsFunc(outer.Node.Notes, func(note *syntax.Node) bool {
		return fact.Site{File: outer.File, Node: note}.Contains(inner)
	})
}

// nameOf is what other code calls a function, variable or import, or "".
func nameOf(n *syntax.Node) string {
	switch {
	case n.Kind == syntax.Func:
		return n.Text
	case (n.Kind == syntax.Assign || n.Kind == syntax.Import) && n.X != nil:
		return n.X.Text
	}
	return ""
}

// usesOf finds where the name of a declaration stands, outside it, in the files that can see it.
func (r *Readers) usesOf(declaration fact.Site, files []string) (uses []fact.Site) {
	name := nameOf(declaration.Node)
	for _, other := range files {
		if other != declaration.Path() && (!r.tree.CanSee(other, declaration.Path()) || declaration.Node.Kind == syntax.Import) {
			continue
		}
		var file *syntax.File
		if text, _ := r.tree.Text(other); words.Has(text, name) {
			file, _ = r.tree.Read(other)
		}
		if file == nil {
			continue
		}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			// A fixture or a provider of rows may be asked for by a string.
			if n.Text == name && (n.Kind == syntax.Name || n.Kind == syntax.Member || n.Kind == syntax.String && file.Language != language.Go) {
				uses = append(uses, fact.Site{File: file, Node: n})
			}
			return n != declaration.Node && n.Kind != syntax.Import && (other == declaration.Path() || nameOf(n) != name)
		})
	}
	return uses
}
