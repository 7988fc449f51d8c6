package interpret

import (
	"strings"

	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// importedFrom is an import, and the file that it is written in.
type importedFrom struct {
	file   *syntax.File
	module string
}

// homes ties the names that a test file uses to the places in the tree that they come from.
type homes struct {
	tree *source.Tree
	test *syntax.File
	// imports is keyed by the path of the Name that stands for a module, or for a name taken from one.
	imports map[string]importedFrom
}

func (h homes) note(name string, file *syntax.File, module string) {
	if _, known := h.imports[name]; !known {
		h.imports[name] = importedFrom{file, module}
	}
}

// of is [fact.File.Home].
func (h homes) of(name *term.Term) string {
	for prefix := name.Path; prefix != ""; prefix = prefix[:max(strings.LastIndexByte(prefix, '.'), 0)] {
		if from, ok := h.imports[prefix]; ok {
			return h.tree.Home(from.file, from.module)
		}
	}
	return h.tree.Home(h.test, "")
}
