package project

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// Ownership says whose a name is.
type Ownership uint8

// The kinds of ownership.
const (
	Unknown Ownership = iota // the project is not in view
	Library                  // the project declares nothing of the name
	Own
)

// Ownership reports what a name was to the code in a test's language, before the change.
func (c *Code) Ownership(test *fact.File, name string) Ownership {
	return c.ownerships.Value(inFile{path.Ext(test.Path), name}, func() Ownership { return c.ownershipOf(test.Path, name) })
}

func (c *Code) ownershipOf(test, name string) Ownership {
	inFamily := func(file string) bool { return sameFamily(file, test) }
	if !c.isWhole || !slices.ContainsFunc(c.productionFiles(), inFamily) {
		return Unknown
	}
	for _, file := range c.productionFiles() {
		if !inFamily(file) {
			continue
		}
		if text, _ := c.old.Text(file); !words.Has(text, name) {
			continue
		}
		if code, _ := c.old.Read(file); code == nil || c.namesIn(code)[name] {
			return Own
		}
	}
	return Library
}

// namesIn holds all that a file may give a meaning, at any depth.
func (c *Code) namesIn(file *syntax.File) map[string]bool {
	return c.names.Value(file, func() map[string]bool {
		names := map[string]bool{}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			names[declaredBy(n)] = true
			return true
		})
		return names
	})
}

// StaysBehind reports whether, after the change, a name is declared in one file or folder apart from
// another. Where tests have a tree of their own, their folder stands for the one of the same name.
func (c *Code) StaysBehind(name, oldHome, newHome string) bool {
	isIn := func(file, home string) bool {
		dir := path.Dir(file)
		return file == home || dir == home || home == dir+"/__init__.py" || path.Ext(file) != ".go" && path.Base(dir) == path.Base(home)
	}
	return slices.ContainsFunc(c.declarersOf(c.current, name), func(file string) bool { return isIn(file, oldHome) && !isIn(file, newHome) })
}

// IsAmbiguous reports whether more than one file declares a name.
func (c *Code) IsAmbiguous(name string) bool {
	return len(c.declarersOf(c.current, name)) > 1
}

// Fields lists the fields that the types of a name declare, in the code that a test file can see.
func (c *Code) Fields(test *fact.File, class string) (fields []string) {
	for _, file := range c.declarersOf(c.current, class) {
		for _, d := range c.outline(c.current, file) {
			if d.owner == class && d.kind == syntax.Assign && sameFamily(file, test.Path) && c.leadsTo(test, file) {
				fields = append(fields, d.name)
			}
		}
	}
	return fields
}

// Coexist reports whether the code that a test file can reach still declares an old name, and
// declared a new one before the change.
func (c *Code) Coexist(test *fact.File, then, now string) bool {
	reached := func(files []string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return sameFamily(file, test.Path) && c.leadsTo(test, file) })
	}
	return reached(c.declarersOf(c.old, now)) && reached(c.declarersOf(c.current, then))
}

// AreDistinct reports whether two modules, or classes, each declare a name before the change and after.
func (c *Code) AreDistinct(test *fact.File, then, now *term.Term) bool {
	homes := func(name *term.Term) []string {
		owner := strings.Trim(strings.ReplaceAll(strings.TrimSuffix(name.Path, name.Text), ".", "/"), "/")
		if owner == "" {
			return nil
		}
		return lists.Without(c.declarersOf(c.old, name.Text), func(file string) bool {
			module := strings.TrimSuffix(file, path.Ext(file))
			if stem := path.Base(module); stem == "__init__" || stem == "index" || path.Ext(file) == ".go" {
				module = path.Dir(module)
			}
			return !sameFamily(file, test.Path) || !strings.HasSuffix("/"+module, "/"+owner) || !slices.Contains(c.declarersOf(c.current, name.Text), file)
		})
	}
	if then.Path == now.Path || then.Path == then.Text || now.Path == now.Text {
		return false
	}
	old, current := homes(then), homes(now)
	return len(old) > 0 && len(current) > 0 && !slices.ContainsFunc(old, func(file string) bool { return slices.Contains(current, file) })
}

// declarersOf lists the production files of a tree that declare a name.
func (c *Code) declarersOf(tree *source.Tree, name string) []string {
	return c.declarers.Value(treeName{tree, name}, func() (files []string) {
		for _, file := range slices.Concat(c.productionFiles(), c.changedCode()) {
			if text, _ := tree.Text(file); !words.Has(text, name) {
				continue
			}
			if code, _ := tree.Read(file); code != nil && declaresAnywhere(code, name) {
				files = append(files, file)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(files)))
	})
}

// treeName is a name in one of the two trees.
type treeName struct {
	tree *source.Tree
	name string
}

// declaresAnywhere reports whether a file has a function, class or field of a name.
func declaresAnywhere(file *syntax.File, name string) (found bool) {
	syntax.Walk(file.Root, func(n *syntax.Node) bool {
		switch {
		case found:
		case n.Kind == syntax.Pair:
			found = n.X != nil && n.X.Text == name && n.Y != nil && n.Y.Kind == syntax.Func
		default:
			found = declaredBy(n) == name && (n.Kind != syntax.String || file.Language == language.Ruby)
		}
		// Only a constructor, or a script's closure, declares anything for others.
		return !found && (n.Kind != syntax.Func || n.Text == syntax.Constructor || file.Language == language.JavaScript)
	})
	return found
}

func literalOf(n *syntax.Node) *term.Term {
	switch {
	case n == nil:
	case n.Kind == syntax.String:
		return term.Text(n.Text)
	case n.Kind == syntax.Number:
		return term.New(term.Number, n.Text)
	}
	return nil
}

// declaredBy returns the name that a node may give its meaning, or "". A string may, as in Ruby's attr_reader.
func declaredBy(n *syntax.Node) string {
	switch {
	case n.Kind == syntax.Func, n.Kind == syntax.Class, n.Kind == syntax.String:
		return n.Text
	case n.Kind == syntax.Assign && n.X != nil:
		return n.X.Text
	}
	return ""
}

// listProduction lists the code as it was. It is empty if there is too much to read.
func (c *Code) listProduction() []string {
	const mostFolders, mostFiles = 2000, 5000
	names, isAll := c.old.FilesUnder(".", mostFolders)
	if names = slices.DeleteFunc(names, func(name string) bool { return !c.isProduction(name) }); !isAll || len(names) > mostFiles {
		return nil
	}
	return names
}
