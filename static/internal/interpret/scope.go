package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// scope holds the variables of a block, function, class or module.
type scope struct {
	parent   *scope
	vars     map[string]*cell
	module   *module
	function bool
	self     *term.Term
	class    *class
	line     *line
	// params holds the variables of a table's line, which are too few to be worth a map.
	params []param
	// fixtures caches the fixtures among vars.
	fixtures map[string]*closure
}

type param struct {
	name string
	cell
}

func (sc *scope) child() *scope {
	return &scope{parent: sc, module: sc.module, self: sc.self, class: sc.class, line: sc.line}
}

// own returns the scope's own cell for a name, and makes it if need be.
func (sc *scope) own(name string) *cell {
	c := sc.vars[name]
	if c == nil {
		if sc.vars == nil {
			sc.vars = map[string]*cell{}
		}
		c = &cell{}
		sc.vars[name] = c
	}
	return c
}

// value returns what the scope itself holds under a name, or nil.
func (sc *scope) value(name string) *term.Term {
	if c := sc.vars[name]; c != nil {
		return c.value
	}
	return nil
}

func (sc *scope) bindParam(name string, value *term.Term) {
	sc.params = append(sc.params, param{name, cell{value: value}})
}

// find returns the nearest cell that holds a name, and its scope.
func (sc *scope) find(name string) (*cell, *scope) {
	for ; sc != nil; sc = sc.parent {
		if c := sc.vars[name]; c != nil && c.value != nil {
			return c, sc
		}
		for i := range sc.params {
			if sc.params[i].name == name {
				return &sc.params[i].cell, sc
			}
		}
	}
	return nil, nil
}

func (sc *scope) enclosingFunction() *scope {
	for !sc.function {
		sc = sc.parent
	}
	return sc
}

// isolate runs body and leaves nothing of it but its checks.
func (ex *explorer) isolate(body func()) {
	saved, mark := ex.state, len(ex.journal)
	body()
	for _, entry := range slices.Backward(ex.journal[mark:]) {
		entry.cell.value = entry.value
	}
	ex.state, ex.journal = saved, ex.journal[:mark]
}

func withRef(t *term.Term, ref any) *term.Term {
	copied := *t
	copied.Ref = ref
	return &copied
}
