package interpret

import (
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// Go gives names, and with them methods, to slices and maps. Such a value is an ordinary
// List or Map whose Path is the name of its type.

// literalOf reads a literal whose type is declared in another file, as the slice or map that it is.
func (in *interpreter) literalOf(c *class, n *syntax.Node, sc *scope) *term.Term {
	shape, literal := c.node.Else, *n
	literal.List = make([]*syntax.Node, len(n.List))
	typed := func(item *syntax.Node) *syntax.Node {
		if item == nil || item.Kind != syntax.Record || item.X != nil {
			return item
		}
		record := *item
		record.X = shape.X
		return &record
	}
	kind := term.List
	for i, item := range n.List {
		if literal.List[i] = typed(item); item.Kind == syntax.Pair {
			entry := *item
			entry.Y, literal.List[i], kind = typed(item.Y), &entry, term.Map
		}
	}
	if shape.Kind == syntax.Map {
		kind = term.Map
	}
	return in.collection(kind, &literal, sc)
}

// namedAs gives a slice or map the name of a type.
func namedAs(value *term.Term, name string) *term.Term {
	if value.Kind != term.List && value.Kind != term.Map {
		return value
	}
	named := *value
	named.Path = name
	return &named
}

// methodOfType returns a method of a named slice or map, or nil.
func (in *interpreter) methodOfType(owner *term.Term, name string, sc *scope) *term.Term {
	if !owner.IsContainer() || owner.Path == "" {
		return nil
	}
	if c, ok := in.lookup(owner.Path, sc).Ref.(*class); ok {
		return in.classMember(c, name, owner)
	}
	return nil
}
