package project

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// Signatures lists, class by class, how the functions of a name that a test can reach take their
// arguments. It is empty if the change alters that.
func (c *Code) Signatures(test *fact.File, name string) [][]Signature {
	return c.signatures.Value(inFile{test.Path, name}, func() [][]Signature {
		sameLength := func(a, b Signature) bool { return len(a) == len(b) }
		current := c.signaturesIn(c.current, test, name)
		if !slices.EqualFunc(c.signaturesIn(c.old, test, name), current, func(a, b []Signature) bool { return slices.EqualFunc(a, b, sameLength) }) {
			return nil
		}
		return current
	})
}

func (c *Code) signaturesIn(tree *source.Tree, test *fact.File, name string) (all [][]Signature) {
	for _, file := range c.declarersOf(tree, name) {
		if !sameFamily(file, test.Path) || !c.leadsTo(test, file) {
			continue
		}
		code, _ := tree.Read(file)
		syntax.Walk(code.Root, func(n *syntax.Node) bool {
			if own := overloadsIn(n, name); len(own) > 0 {
				all = append(all, own)
			}
			return true
		})
	}
	return all
}

// overloadsIn lists the functions of a name that stand side by side in a block, or the constructors of a class of that name.
func overloadsIn(n *syntax.Node, name string) (overloads []Signature) {
	if n.Kind == syntax.Class && n.Text == name && n.Body != nil {
		n, name = n.Body, syntax.Constructor
	}
	for _, member := range n.List {
		if member != nil && member.Kind == syntax.Func && member.Text == name {
			overloads = append(overloads, signatureOf(member))
		}
	}
	return overloads
}

func signatureOf(function *syntax.Node) (signature Signature) {
	for i, param := range function.List {
		if param.X == nil || param.Has(syntax.Receiver|syntax.Trailing) || i == 0 && (param.X.Text == syntax.Self || param.X.Text == "cls") {
			continue
		}
		signature = append(signature, Parameter{
			Name: param.X.Text, IsOptional: param.Y != nil, TakesRest: param.Has(syntax.Rest | syntax.NamedRest), Default: defaultOf(param),
		})
	}
	return signature
}

func defaultOf(param *syntax.Node) *term.Term {
	switch value := param.Y; {
	case value == nil:
	case value.Kind == syntax.Bool:
		return term.Boolean(value.Text == "true")
	case value.Kind == syntax.Null:
		return term.Nil
	}
	return literalOf(param.Y)
}

// Signature lists a function's parameters.
type Signature []Parameter

// Parameter is one of a function of the code under test.
type Parameter struct {
	Name                  string
	IsOptional, TakesRest bool
	// Default is nil unless it is a plain literal.
	Default *term.Term
}

// Takes reports whether a call may have that many arguments.
func (s Signature) Takes(count int) bool {
	required, most := 0, len(s)
	for _, p := range s {
		if p.TakesRest {
			most += count
		} else if !p.IsOptional {
			required++
		}
	}
	return required <= count && count <= most
}

// SpellsDefault reports whether an argument at a position may be what its parameter stood for anyway.
func (s Signature) SpellsDefault(arg *term.Term, position int) bool {
	if arg.Kind == term.Pair {
		name := arg.Kids[0].Text
		arg, position = arg.Kids[1], slices.IndexFunc(s, func(p Parameter) bool { return p.Name == name })
	}
	if position < 0 || position >= len(s) || !s[position].IsOptional {
		return false
	}
	return term.Same(s[position].Default, arg) || s[position].Default == nil && len(arg.Kids) == 0
}
