package interpret

import (
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/golang"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// importModule returns a module as a value: one of the tests' own, or a Name.
func (in *interpreter) importModule(from *module, written string) *term.Term {
	from.imports = append(from.imports, written)
	if from == in.main {
		in.out.Imports = append(in.out.Imports, written)
	}
	name := written
	switch from.Language {
	case language.Go:
		name = golang.PackageName(written)
	case language.JavaScript:
		// The file that a module is in may move. Its name says which it is.
		if strings.HasPrefix(written, ".") {
			name = "./" + source.Stem(written)
		}
		name = strings.ReplaceAll(name, ".", "")
	}
	value := term.Named(name, term.Imported)
	in.homes.note(name, from.File, written)
	if m := in.load(in.tree.Import(from.File, written)); m != nil {
		value.Ref = m
	}
	return value
}

func (in *interpreter) importName(n *syntax.Node, sc *scope) {
	value := in.importModule(sc.module, n.Text)
	if in.classBased && in.importFromClass(n, sc) {
		return
	}
	if in.classBased && n.X != nil && n.Y != nil && n.Text != "super" {
		// Such a name goes without its module.
		in.homes.note(n.Y.Text, sc.module.File, n.Text)
	}
	m, isOurs := value.Ref.(*module)
	if in.functionScope {
		value = in.canonical(value, at(n, sc), sc)
	}
	switch {
	case n.X == nil:
		if isOurs {
			sc.module.stars = append(sc.module.stars, m)
		} else if !in.classBased {
			sc.module.foreignStars = append(sc.module.foreignStars, value.Path)
		}
		return
	case n.Y != nil:
		if in.functionScope && (!isOurs || in.global(m, n.Y.Text) == nil) {
			if inner := in.load(in.tree.Import(sc.module.File, strings.TrimSuffix(n.Text, ".")+"."+n.Y.Text)); inner != nil {
				in.assignName(n.X.Text, withRef(term.Named(n.Y.Text, term.Imported), inner), true, sc)
				return
			}
		}
		if value = in.take(value, n.Y.Text, at(n, sc), sc); value.Kind == term.Member {
			value = term.Named(n.Y.Text, term.Bare|term.Imported)
		}
	case isOurs && in.global(m, "default") != nil:
		value = in.global(m, "default")
	case isOurs && in.scriptTests && in.global(m, n.X.Text) != nil:
		// A default export that is declared with a name is most often imported by that name.
		value = in.global(m, n.X.Text)
	case in.functionScope && strings.HasPrefix(n.Text, n.X.Text+"."):
		value = term.Named(n.X.Text, term.Imported)
	case in.table.Has("globals", n.X.Text) && len(in.table.Entries(value.Path)) == 0:
		value = term.Named(n.X.Text, term.Bare)
	}
	in.assignName(n.X.Text, value, true, sc)
}

// importFromClass binds one of the tests' own classes, or its static members. It reports whether the import was of those.
func (in *interpreter) importFromClass(n *syntax.Node, sc *scope) bool {
	named := func(dotted string) *term.Term {
		if m := in.load(in.tree.Class(sc.module.File, dotted)); m != nil {
			return in.global(m, dotted[strings.LastIndexByte(dotted, '.')+1:])
		}
		return nil
	}
	owner := named(n.Text)
	if n.X != nil && n.Y != nil {
		value := named(n.Text + "." + n.Y.Text)
		if owner != nil {
			value = in.own(owner, n.Y.Text)
		}
		if value != nil {
			in.assignName(n.X.Text, value, true, sc)
		}
		return value != nil
	}
	if n.X != nil || owner == nil {
		return false
	}
	c, ok := owner.Ref.(*class)
	if !ok {
		return false
	}
	for _, name := range c.names {
		if value := in.own(owner, name); value != nil && sc.vars[name] == nil {
			in.assignName(name, value, true, sc)
		}
	}
	return true
}

// canonical returns a module under the name by which the table knows it.
func (in *interpreter) canonical(module *term.Term, site fact.Site, sc *scope) *term.Term {
	if module.Kind == term.Name && module.Ref == nil && module.Has(term.Imported) {
		if alias := in.read(module, site, sc); alias.Kind == term.Name {
			return term.Named(alias.Path, term.Imported)
		}
	}
	return module
}

// export binds what a CommonJS module assigns to its exports. It reports whether that is all there is
// to do: an anonymous function is compared only through the assignment.
func (in *interpreter) export(m *module, owner *term.Term, name string, value *term.Term) bool {
	if m == nil || !in.scriptTests {
		return false
	}
	var exported []*term.Term
	switch isWhole := owner.Path == "module" && name == "exports"; {
	case isWhole && value.Kind == term.Map:
		exported = value.Kids
	case isWhole:
		exported = []*term.Term{term.New(term.Pair, "", term.Text("default"), value)}
	case owner.Path == "exports" || owner.Path == "module.exports":
		exported = []*term.Term{term.New(term.Pair, "", term.Text(name), value)}
	default:
		return false
	}
	isDone := true
	for _, entry := range exported {
		if entry.Kind == term.Pair {
			in.write(m.scope.own(entry.Kids[0].Text), entry.Kids[1])
			isDone = isDone && (m != in.main || !isAnonymous(entry.Kids[1]))
		}
	}
	return isDone
}
