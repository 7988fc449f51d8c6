package match

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// filesRead lists the paths, where they are written out, of the files that a claim reads. Any action that names one may write it.
func filesRead(claim *term.Term, table *framework.Table) (paths []*term.Term) {
	for part := range claim.Parts() {
		if part.Kind != term.Call || len(part.Kids) < 2 || part.Kids[1].Kind != term.String {
			continue
		}
		if table.Has("loaders", part.Kids[0].Path) {
			paths = append(paths, part.Kids[1])
		}
	}
	return paths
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
