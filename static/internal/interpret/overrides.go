package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// storeOverFramework notes an assignment to a function of the framework, such as an assertion.
func (in *interpreter) storeOverFramework(owner *term.Term, name string, function *term.Term) {
	if owner.Kind != term.Name || function.Kind != term.Func {
		return
	}
	if key := in.plainMember(owner, name).Path; len(in.table.Entries(key)) > 0 {
		in.override(key, function)
	} else if key = syntax.Self + "." + name; in.table.Has("test-bases", owner.Text) && len(in.table.Entries(key)) > 0 {
		in.override(key, function)
	}
}

// unbind deletes a test, or rows of a table, as Python's del does.
func (in *interpreter) unbind(target *syntax.Node, sc *scope) {
	switch target.Kind {
	case syntax.Name:
		if c, _ := sc.find(target.Text); c != nil && isDefinition(c.value) {
			in.write(c, term.Nil)
		}
	case syntax.Member, syntax.Index, syntax.Slice:
		if target.X.Kind != syntax.Name {
			return
		}
		owner := in.lookup(target.X.Text, sc)
		if c, ok := owner.Ref.(*class); ok {
			in.write(c.scope.own(target.Text), term.Nil)
		}
		in.cut(owner)
	}
}

func isDefinition(value *term.Term) bool {
	_, isClass := value.Ref.(*class)
	return isClass || value.Kind == term.Func
}

// cut makes the items of a list unknown, for some have been taken out.
func (mem *memory) cut(list *term.Term) {
	if list.Kind == term.List && len(list.Kids) > 0 && !list.Has(term.Open) {
		mem.update(list, list.WithKids([]*term.Term{term.New(term.Op, term.OpSpread, term.New(term.Op, "part", list))}))
	}
}

// isPatched reports whether the running test has put a mock in the place of one of its own helpers.
func (rec *recorder) isPatched(c *closure) bool {
	return rec.functionScope && c.class == nil && c.scope == c.scope.module.scope && slices.ContainsFunc(rec.run.mocks, func(r replacement) bool {
		return r.name == c.node.Text && r.by != c.node
	})
}

// takesOver reports whether a function stands in for part of the runner, and never hands on to it.
func takesOver(function *syntax.Node, runner ...string) bool {
	return !mentions(function.Body, runner...)
}

func mentions(code *syntax.Node, names ...string) (found bool) {
	syntax.Walk(code, func(n *syntax.Node) bool {
		found = found || (n.Kind == syntax.Name || n.Kind == syntax.Member) && slices.Contains(names, n.Text)
		return !found
	})
	return found
}
