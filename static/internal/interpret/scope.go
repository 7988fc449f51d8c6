package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// cell holds a variable, or the present contents of an object. It is unset while value is nil.
type cell struct{ value *term.Term }

// change is a cell with a value: the one it had, in the journal, or the one that a branch gave it.
type change struct {
	cell  *cell
	value *term.Term
}

type scope struct {
	parent   *scope
	vars     map[string]*cell
	module   *module
	function bool
	self     *term.Term
	class    *class
	line     *line
	// fixtures caches the fixtures among vars.
	fixtures map[string]*closure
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

// find returns the nearest cell that holds a name, and its scope.
func (sc *scope) find(name string) (*cell, *scope) {
	for ; sc != nil; sc = sc.parent {
		if c := sc.vars[name]; c != nil && c.value != nil {
			return c, sc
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

func (in *interpreter) write(c *cell, value *term.Term) {
	in.journal = append(in.journal, change{c, c.value})
	c.value = value
}

// undo takes back the writes since mark. It returns the last value of each cell that was written.
func (in *interpreter) undo(mark int) []change {
	if mark == len(in.journal) {
		return nil
	}
	var writes []change
	seen := map[*cell]bool{}
	for _, entry := range slices.Backward(in.journal[mark:]) {
		if !seen[entry.cell] {
			seen[entry.cell] = true
			writes = append(writes, change{entry.cell, entry.cell.value})
		}
		entry.cell.value = entry.value
	}
	in.journal = in.journal[:mark]
	return writes
}

// isolate runs body and leaves nothing of it but its checks.
func (in *interpreter) isolate(body func()) {
	saved, mark := in.state, len(in.journal)
	body()
	for _, entry := range slices.Backward(in.journal[mark:]) {
		entry.cell.value = entry.value
	}
	in.state, in.journal = saved, in.journal[:mark]
}

// object gives a newly made term an identity.
func (in *interpreter) object(t *term.Term) *term.Term {
	in.objects++
	t.Object = in.objects
	return t
}

// current returns an object as it is now.
func (in *interpreter) current(t *term.Term) *term.Term {
	if t.Object != 0 {
		if c := in.heap[t.Object]; c != nil && c.value != nil {
			return c.value
		}
	}
	return t
}

// update records the new contents of an object.
func (in *interpreter) update(old, changed *term.Term) *term.Term {
	if old.Object == 0 {
		return changed
	}
	c := in.heap[old.Object]
	if c == nil {
		c = &cell{value: old}
		in.heap[old.Object] = c
	}
	in.write(c, changed)
	return changed
}

func withRef(t *term.Term, ref any) *term.Term {
	copied := *t
	copied.Ref = ref
	return &copied
}
