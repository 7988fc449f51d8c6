package project

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Forwards reports whether the functions of a name do nothing but hand their arguments to another.
// A test's call does not show which class it goes to, so every one in the changed code must.
func (c *Code) Forwards(test *fact.File, from, to string) bool {
	key := [2]string{test.Path, from}
	callees, ok := c.forwarders[key]
	if !ok {
		callees = c.forwardees(test, from)
		c.forwarders[key] = callees
	}
	return len(callees) > 0 && !slices.ContainsFunc(callees, func(callee string) bool { return callee != to })
}

// forwardees has an entry for each function of a name in the changed code that a test can reach.
func (c *Code) forwardees(test *fact.File, name string) (callees []string) {
	for _, file := range c.changedCode() {
		code, _ := c.current.Read(file)
		if code == nil || !sameFamily(file, test.Path) || !c.leadsTo(test, file) {
			continue
		}
		table := framework.For(code.Syntax.Language)
		syntax.Walk(code.Syntax.Root, func(n *syntax.Node) bool {
			if n.Kind == syntax.Func && n.Text == name && n.Body != nil {
				callees = append(callees, forwardee(n, table, slices.Contains(code.Syntax.Root.List, n) && n.X == nil))
			}
			return true
		})
	}
	return callees
}

// forwardee names the function of the same object or module whose result is all that another
// returns, for the arguments that it was given. It is empty if there is none.
func forwardee(function *syntax.Node, table *framework.Table, isGlobal bool) string {
	isTyped := table.Has("traits", "typed")
	// Without types, an annotation is a decorator, which may do anything.
	if len(function.Body.List) != 1 || function.Has(syntax.Async) || !isTyped && len(function.Notes) > 0 {
		return ""
	}
	call := function.Body.List[0]
	if call != nil && call.Kind == syntax.Return {
		call = call.X
	} else if !isTyped && !table.Has("traits", "implicit-return") {
		return ""
	}
	isPassedOn := func(arg *syntax.Node, p Parameter) bool {
		return arg != nil && arg.Kind == syntax.Name && arg.Text == p.Name && !p.IsOptional
	}
	if call == nil || call.Kind != syntax.Call || call.X == nil || !slices.EqualFunc(call.List, signatureOf(function), isPassedOn) {
		return ""
	}
	if call.X.Kind == syntax.Name && (isGlobal || table.Has("traits", "implicit-self")) || call.X.Kind == syntax.Member && isReceiver(call.X.X, function) {
		return call.X.Text
	}
	return ""
}

func isReceiver(owner, function *syntax.Node) bool {
	return owner != nil && (owner.Text == syntax.Self || len(function.List) > 0 && function.List[0].Has(syntax.Receiver) && function.List[0].X.Text == owner.Text)
}
