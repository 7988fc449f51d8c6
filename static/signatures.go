package static

import (
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// Signatures lists, class by class, how the functions of a name that a test can reach take their
// arguments. It is empty if the change alters that.
func (c *code) Signatures(test *fact.File, name string) [][]match.Signature {
	key := [2]string{test.Path, name}
	current, ok := c.signatures[key]
	if !ok {
		sameLength := func(a, b match.Signature) bool { return len(a) == len(b) }
		current = c.signaturesIn(c.current, test, name)
		if !slices.EqualFunc(c.signaturesIn(c.old, test, name), current, func(a, b []match.Signature) bool { return slices.EqualFunc(a, b, sameLength) }) {
			current = nil
		}
		c.signatures[key] = current
	}
	return current
}

func (c *code) signaturesIn(tree *source.Tree, test *fact.File, name string) (all [][]match.Signature) {
	for _, file := range slices.Compact(slices.Sorted(slices.Values(c.declarersOf(tree, name)))) {
		if !sameFamily(file, test.Path) || !c.leadsTo(test, file) {
			continue
		}
		code, _ := tree.Read(file)
		syntax.Walk(code.Syntax.Root, func(n *syntax.Node) bool {
			if own := overloadsIn(n, name); len(own) > 0 {
				all = append(all, own)
			}
			return true
		})
	}
	return all
}

// overloadsIn lists the functions of a name that stand side by side in a block, or the constructors of a class of that name.
func overloadsIn(n *syntax.Node, name string) (overloads []match.Signature) {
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

func signatureOf(function *syntax.Node) (signature match.Signature) {
	for i, param := range function.List {
		if param.X == nil || param.Has(syntax.Receiver|syntax.Trailing) || i == 0 && (param.X.Text == syntax.Self || param.X.Text == "cls") {
			continue
		}
		signature = append(signature, match.Parameter{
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

// Promotes reports whether the Go structs that have a part embed it, and so have its field as their own.
func (c *code) Promotes(test *fact.File, part, field string) bool {
	if test.Syntax.Language != language.Go {
		return false
	}
	found, hidden := false, false
	note := func(n *syntax.Node) bool {
		has := func(name string) bool {
			return slices.ContainsFunc(n.Body.List, func(member *syntax.Node) bool { return member.X != nil && member.X.Text == name })
		}
		if n.Kind == syntax.Class && n.Body != nil && has(part) {
			found = true
			hidden = hidden || has(field) || !slices.ContainsFunc(n.List, func(base *syntax.Node) bool { return base.Text == part })
		}
		return true
	}
	for _, file := range append(slices.Clip(c.declarersOf(c.current, part)), test.Path) {
		if code, _ := c.current.Read(file); code != nil {
			syntax.Walk(code.Syntax.Root, note)
		}
	}
	return found && !hidden
}
