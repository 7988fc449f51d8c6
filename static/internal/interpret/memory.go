package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// cell holds a variable, or the present contents of an object. It is unset while value is nil.
type cell struct {
	value *term.Term
	// isListed is set only within [memory.undo].
	isListed bool
}

// change is a cell with a value: the one it had, in the journal, or the one that a branch gave it.
type change struct {
	cell  *cell
	value *term.Term
}

// memory holds the objects of a run, and a journal of all writes.
type memory struct {
	heap map[uint32]*cell
	// objects is the identity of the latest object.
	objects uint32
	journal []change
	// overrides holds the functions that the tests put in the place of the framework's.
	overrides map[string]*cell
}

func newMemory() memory { return memory{heap: map[uint32]*cell{}, overrides: map[string]*cell{}} }

// override notes that the tests put a function of their own in the place of a table's line.
func (mem *memory) override(key string, function *term.Term) {
	if mem.overrides[key] == nil {
		mem.overrides[key] = &cell{}
	}
	mem.write(mem.overrides[key], function)
}

// overridden returns the function that has taken the place of a table's line, or nil.
func (mem *memory) overridden(key string) *term.Term {
	if c := mem.overrides[key]; c != nil {
		return c.value
	}
	return nil
}

func (mem *memory) write(c *cell, value *term.Term) {
	mem.journal = append(mem.journal, change{c, c.value})
	c.value = value
}

// undo takes back the writes since mark. It returns the last value of each cell that was written.
func (mem *memory) undo(mark int) []change {
	if mark == len(mem.journal) {
		return nil
	}
	writes := make([]change, 0, len(mem.journal)-mark)
	for _, entry := range slices.Backward(mem.journal[mark:]) {
		if !entry.cell.isListed {
			entry.cell.isListed = true
			writes = append(writes, change{entry.cell, entry.cell.value})
		}
		entry.cell.value = entry.value
	}
	for _, w := range writes {
		w.cell.isListed = false
	}
	mem.journal = mem.journal[:mark]
	return writes
}

// object gives a newly made term an identity.
func (mem *memory) object(t *term.Term) *term.Term {
	mem.objects++
	t.Object = mem.objects
	return t
}

// current returns an object as it is now.
func (mem *memory) current(t *term.Term) *term.Term {
	if t.Object != 0 {
		if c := mem.heap[t.Object]; c != nil && c.value != nil {
			return c.value
		}
	}
	return t
}

// update records the new contents of an object.
func (mem *memory) update(old, changed *term.Term) *term.Term {
	if old.Object == 0 {
		return changed
	}
	c := mem.heap[old.Object]
	if c == nil {
		c = &cell{value: old}
		mem.heap[old.Object] = c
	}
	mem.write(c, changed)
	return changed
}
