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

// Ownership says whose a name is.
type Ownership uint8

// The kinds of ownership.
const (
	Unknown    Ownership = iota // the project is not in view
	Library                     // the project declares nothing of the name
	Deprecated                  // all that it declares of the name is marked as deprecated
	Own
)

// Ownership reports what a name was to the code in a test's language, before the change.
func (c *Code) Ownership(test *fact.File, name string) Ownership {
	key := [2]string{path.Ext(test.Path), name}
	ownership, ok := c.ownerships[key]
	if !ok {
		ownership = c.ownershipOf(test.Path, name)
		c.ownerships[key] = ownership
	}
	return ownership
}

func (c *Code) ownershipOf(test, name string) Ownership {
	if !c.isWhole {
		return Unknown
	}
	ownership := Unknown
	// An override seldom repeats the mark, so declarations with as many parameters go together.
	deprecated := map[int]bool{}
	for _, file := range c.productionFiles() {
		if !sameFamily(file, test) {
			continue
		}
		ownership = Library
		if text, _ := c.old.Text(file); !words.Has(text, name) {
			continue
		}
		code, _ := c.old.Read(file)
		if code == nil {
			return Own
		}
		syntax.Walk(code.Syntax.Root, func(n *syntax.Node) bool {
			if declares(n, name) {
				deprecated[len(n.List)] = deprecated[len(n.List)] || isDeprecated(code.Syntax, n)
			}
			return true
		})
	}
	for _, isMarked := range deprecated {
		if !isMarked {
			return Own
		}
		ownership = Deprecated
	}
	return ownership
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
		return slices.DeleteFunc(slices.Clone(c.declarersOf(c.old, name.Text)), func(file string) bool {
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
	key := treeName{tree, name}
	files, ok := c.declarers[key]
	if ok {
		return files
	}
	for _, file := range slices.Concat(c.productionFiles(), c.changedCode()) {
		if text, _ := tree.Text(file); !words.Has(text, name) {
			continue
		}
		if code, _ := tree.Read(file); code != nil && declaresAnywhere(code.Syntax, name) {
			files = append(files, file)
		}
	}
	c.declarers[key] = files
	return files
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
			found = declares(n, name) && (n.Kind != syntax.String || file.Language == language.Ruby)
		}
		// Only a constructor, or a script's closure, declares anything for others.
		return !found && (n.Kind != syntax.Func || n.Text == syntax.Constructor || file.Language == language.JavaScript)
	})
	return found
}

// Constant returns the number or string that every declaration of a name gives it, or nil.
func (c *Code) Constant(test *fact.File, name string) *term.Term {
	const mostNames = 64
	key := [2]string{path.Ext(test.Path), name}
	value, ok := c.constants[key]
	if !ok && c.isWhole && len(c.constants) < mostNames {
		value = c.constantOf(test.Path, name)
		c.constants[key] = value
	}
	return value
}

func (c *Code) constantOf(test, name string) (value *term.Term) {
	agree := true
	note := func(n *syntax.Node) bool {
		if n.Kind != syntax.String && declares(n, name) {
			own := literalOf(n.Y)
			agree, value = agree && own != nil && (value == nil || term.Same(value, own)), own
		}
		return agree
	}
	for tree, files := range map[*source.Tree][]string{c.old: c.productionFiles(), c.current: c.changedCode()} {
		for _, file := range files {
			if !sameFamily(file, test) {
				continue
			}
			if text, _ := tree.Text(file); words.Has(text, name) {
				if code, _ := tree.Read(file); code != nil {
					syntax.Walk(code.Syntax.Root, note)
				}
			}
		}
	}
	if !agree {
		return nil
	}
	return value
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

// declares reports whether a node may give a name its meaning. A string may, as in Ruby's attr_reader.
func declares(n *syntax.Node, name string) bool {
	switch n.Kind {
	case syntax.Func, syntax.Class, syntax.String:
		return n.Text == name
	case syntax.Assign:
		return n.X != nil && n.X.Text == name
	}
	return false
}

// isDeprecated looks for the word in a declaration's annotations, and in the comment above it.
func isDeprecated(file *syntax.File, n *syntax.Node) bool {
	var heading []string
	for _, note := range n.Notes {
		heading = append(heading, file.Text(note))
	}
	above := file.Source[:strings.LastIndexByte(file.Source[:n.Start], '\n')+1]
	for above != "" {
		start := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		line := strings.TrimSpace(above[start:])
		if line == "" || !strings.ContainsAny(line[:1], "/*#@[") {
			break
		}
		heading, above = append(heading, line), above[:start]
	}
	return n.Kind != syntax.String && slices.ContainsFunc(heading, func(line string) bool {
		text := strings.ToLower(strings.TrimLeft(line, "/*#@[ \t"))
		return strings.HasPrefix(text, "deprecated") || strings.HasPrefix(text, "obsolete")
	})
}

// listProduction lists the code as it was. It is empty if there is too much to read.
func (c *Code) listProduction() []string {
	const mostFolders, mostFiles = 2000, 5000
	var names []string
	for dirs, i := []string{"."}, 0; i < len(dirs); i++ {
		for _, entry := range c.old.Entries(dirs[i]) {
			switch name := path.Join(dirs[i], entry.Name()); {
			case !entry.IsDir() && c.isProduction(name):
				names = append(names, name)
			case entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages"}, entry.Name()):
				dirs = append(dirs, name)
			}
		}
		if len(dirs) > mostFolders || len(names) > mostFiles {
			return nil
		}
	}
	return names
}
