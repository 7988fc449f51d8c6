// Package leads works out, by names alone, what can lead to a declaration, and where some names can
// lead. It may include too much, but not too little, so it can rule out tests and code before they are built.
package leads

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// Set holds the top-level names of a package whose use can run some code.
type Set struct {
	Names map[string]bool
	// Always is set where merely linking the package can run it.
	Always bool
}

// Any reports whether anything leads to the code.
func (s Set) Any() bool { return s.Always || len(s.Names) > 0 }

// Package is the declarations of some files.
type Package struct {
	byName, byMention map[string][]*declaration
	all               []*declaration
}

type declaration struct {
	// names is what others must mention in order to use it. For a method, that is its type.
	names    []string
	mentions []string
	// runsAtStart is set on init, and on a variable whose value takes a call.
	runsAtStart bool
}

// Read indexes the source of files.
func Read(sources [][]byte) *Package {
	p := &Package{byName: map[string][]*declaration{}, byMention: map[string][]*declaration{}}
	for _, source := range sources {
		file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				p.addFunction(decl)
			case *ast.GenDecl:
				p.addGroup(decl)
			}
		}
	}
	return p
}

func (p *Package) addFunction(decl *ast.FuncDecl) {
	name := decl.Name.Name
	if decl.Recv.NumFields() == 0 {
		p.add(&declaration{names: []string{name}, runsAtStart: name == "init"}, decl)
		return
	}
	for node := range ast.Preorder(decl.Recv.List[0].Type) {
		if receiver, ok := node.(*ast.Ident); ok {
			d := &declaration{names: []string{receiver.Name}}
			p.add(d, decl)
			p.byName[receiver.Name+"."+name] = []*declaration{d}
			return
		}
	}
}

func (p *Package) addGroup(group *ast.GenDecl) {
	// The constants of a group can take their type and value from each other.
	constants := &declaration{}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			p.add(&declaration{names: []string{spec.Name.Name}}, spec)
		case *ast.ValueSpec:
			var names []string
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
			if group.Tok == token.VAR {
				p.add(&declaration{names: names, runsAtStart: calls(spec)}, spec)
			}
			constants.names = append(constants.names, names...)
		}
	}
	if group.Tok == token.CONST {
		p.add(constants, group)
	}
}

func calls(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		if _, ok := node.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

func (p *Package) add(d *declaration, code ast.Node) {
	for _, name := range d.names {
		p.byName[name] = append(p.byName[name], d)
	}
	p.all = append(p.all, d)
	seen := map[string]bool{}
	for node := range ast.Preorder(code) {
		if name, ok := node.(*ast.Ident); ok && !seen[name.Name] {
			seen[name.Name], d.mentions = true, append(d.mentions, name.Name)
			p.byMention[name.Name] = append(p.byMention[name.Name], d)
		}
	}
}

// To returns what leads to one of the package's own declarations. A method is named Type.Method.
func (p *Package) To(name string) Set {
	found := Set{Names: map[string]bool{}}
	p.take(&found, p.byName[name])
	return found
}

// Through returns what leads to the code by way of other packages.
func (p *Package) Through(others ...Set) Set {
	found := Set{Names: map[string]bool{}}
	for _, other := range others {
		found.Always = found.Always || other.Always
		for name := range other.Names {
			p.take(&found, p.byMention[name])
		}
	}
	return found
}

func (p *Package) take(into *Set, decls []*declaration) {
	for _, d := range decls {
		into.Always = into.Always || d.runsAtStart
		for _, name := range d.names {
			if name != "_" && !into.Names[name] {
				into.Names[name] = true
				p.take(into, p.byMention[name])
			}
		}
	}
}

// Exported is the part of the set that other packages can name.
func (s Set) Exported() Set {
	exported := Set{Names: map[string]bool{}, Always: s.Always}
	for name := range s.Names {
		if token.IsExported(name) {
			exported.Names[name] = true
		}
	}
	return exported
}

// From returns the package's own names that code can run by using some, or just by linking the package.
// It also returns all the names that those declarations use in turn, which may be other packages'.
func (p *Package) From(names map[string]bool) (reached, used map[string]bool) {
	reached, used = map[string]bool{}, map[string]bool{}
	seen := map[*declaration]bool{}
	var visit func(...*declaration)
	visit = func(decls ...*declaration) {
		for _, d := range decls {
			if seen[d] {
				continue
			}
			seen[d] = true
			for _, name := range d.names {
				reached[name] = true
			}
			for _, name := range d.mentions {
				used[name] = true
				visit(p.byName[name]...)
			}
		}
	}
	for _, d := range p.all {
		if d.runsAtStart || slices.ContainsFunc(d.names, func(name string) bool { return names[name] }) {
			visit(d)
		}
	}
	return reached, used
}
