package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// filesRead lists the paths, where they are written out, of the files that a claim reads. Any action that names one may write it.
func filesRead(claim *term.Term, table *framework.Table) (paths []*term.Term) {
	for part := range claim.Parts() {
		name, operands := Operation(part)
		if part.Kind != term.Call || len(operands) == 0 || !table.Has("loaders", name) {
			continue
		}
		path := operands[0]
		if wrapper, parts := Operation(path); len(parts) == 1 && table.Has("paths", wrapper) {
			path = parts[0]
		}
		if path.Kind == term.String {
			paths = append(paths, path)
		}
	}
	return paths
}

// namesFile reports whether a step holds a path, by itself or as a word of a command line.
func namesFile(step, path *term.Term) bool {
	return step.Any(func(part *term.Term) bool {
		return part.Kind == term.String && strings.Contains(part.Text, path.Text) &&
			(part.Text == path.Text || slices.Contains(strings.FieldsFunc(part.Text, func(r rune) bool { return strings.ContainsRune(` >;&|="'`, r) }), path.Text))
	})
}

// FileWritten returns the path of the file that a step writes or removes, or nil.
func FileWritten(step *fact.Step, table *framework.Table) *term.Term {
	if step.Role == fact.Query {
		return nil
	}
	call := step.Term
	if step.Role == fact.Tamper {
		call = call.Kids[len(call.Kids)-1]
	}
	for link := range call.Spine() {
		switch name, operands := Operation(link); {
		case link.Kind != term.Call:
		case len(operands) > 1 && table.Has("copiers", name):
			return operands[1]
		case len(operands) > 0 && (table.Has("writers", name) || name == "open" && link != call):
			return operands[0]
		}
	}
	return nil
}
