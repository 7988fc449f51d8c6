package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// fileWritten returns the path of the file that a step writes or removes, or nil.
func fileWritten(step *fact.Step, table *framework.Table) *term.Term {
	if step.Role == fact.Query {
		return nil
	}
	for link := range step.Term.Spine() {
		if name, operands := pathOperation(link); link.Kind == term.Call && len(operands) > 0 && (table.Has("writers", name) || name == "open" && link != step.Term) {
			return operands[0]
		}
	}
	return nil
}

// forges reports whether a step comes last, after the code under test has acted, and writes the very file that is then looked at.
func (r *reasoner) forges(step *fact.Step, latestFirst []*fact.Step, subject *term.Term) bool {
	file := fileWritten(step, r.table())
	isOwn := func(other *fact.Step) bool { return other.Role != fact.Query && !r.isPlumbing(other.Term) }
	at := slices.Index(latestFirst, step)
	return file != nil && r.isPlumbing(subject) && !slices.ContainsFunc(latestFirst[:at], isOwn) && slices.ContainsFunc(latestFirst[at:], isOwn) &&
		slices.ContainsFunc(slices.Collect(subject.Parts()), func(part *term.Term) bool { return term.Same(part, file) })
}
