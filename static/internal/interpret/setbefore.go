package interpret

import (
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// asTestsFindIt returns a module's variable as it may be once what runs before the tests has set it up.
func (in *interpreter) asTestsFindIt(m *module, variable string, value *term.Term) *term.Term {
	switch {
	case !value.IsScalar() && value.Kind != term.Record && (!value.Sized() || len(value.Kids) > 0), !in.isSetBeforeTests(m, variable, value):
		return value
	case value.IsScalar():
		return term.New(term.Op, "set up", value)
	}
	return value.Opened()
}

// isSetBeforeTests reports whether a module's variable may be given another value before a test runs:
// by a function of its own file where something takes over the run, as TestMain does, or by one of another file.
func (in *interpreter) isSetBeforeTests(m *module, variable string, value *term.Term) bool {
	mains := in.table.Words("main")
	if len(mains) > 0 && (value.IsZero() || value.IsContainer()) && slices.ContainsFunc(in.tree.Assigning(m.File, variable), func(file *syntax.File) bool { return in.assignedIn(file)[variable] }) {
		return true
	}
	return slices.ContainsFunc(mains, func(main string) bool {
		file := in.tree.Neighbour(m.File, main, nil)
		if m.scope.vars[main] != nil {
			file = m.File
		}
		if file == nil {
			return false
		}
		// A struct may be filled in by any function or method that it is handed to.
		isHandedOn := value.Kind == term.Record && slices.ContainsFunc(file.Root.List, func(n *syntax.Node) bool {
			return n.Text == main && words.Has(file.Text(n), variable)
		})
		return isHandedOn || in.assignedIn(m.File)[variable] || in.assignedIn(file)[variable]
	})
}

// assignedIn lists the variables that a file's functions assign to, in whole or in part, or take the address of.
// It leaves out the tests, and what has already run.
func (in *interpreter) assignedIn(file *syntax.File) map[string]bool {
	return in.assigned.Get(file, func() map[string]bool { return in.listAssigned(file) })
}

func (in *interpreter) listAssigned(file *syntax.File) map[string]bool {
	assigned := map[string]bool{}
	syntax.Walk(file.Root, func(n *syntax.Node) bool {
		if n.X != nil && (n.Kind == syntax.Assign && !n.Has(syntax.Declare) || n.Kind == syntax.Unary && n.Text == "&") {
			for _, target := range append([]*syntax.Node{n.X}, n.X.List...) {
				assigned[syntax.Variable(target)] = true
			}
		}
		return !isDeclaration(n) || in.table.Has("main", n.Text) || !in.table.Has("tests", n.Text) && (file != in.main.File || !in.table.Has("init", n.Text))
	})
	return assigned
}
