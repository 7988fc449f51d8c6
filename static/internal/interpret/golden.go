package interpret

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// savedFile is a file that the test has just written.
type savedFile struct {
	path *term.Term
	data []*term.Term
	// given holds the conditions under which it was written, and loads the calls that have read it back.
	given []fact.Guard
	loads []*term.Term
}

// fileOperands lists the receiver, if there is one, and the arguments of a call that a set of the table holds.
func fileOperands(table *framework.Table, set string, call *term.Term) []*term.Term {
	switch {
	case call.Kind != term.Call:
		return nil
	case call.Kids[0].Kind == term.Name && table.Has(set, call.Kids[0].Path):
		return call.Kids[1:]
	case call.Kids[0].Kind == term.Member && table.Has(set, "."+call.Callee()):
		return slices.Concat(call.Kids[0].Kids, call.Kids[1:])
	}
	return nil
}

// after returns what is known of the latest file to be written, once a call is made. The receiver may be nil.
func (s *savedFile) after(call *term.Term, given []fact.Guard, table *framework.Table) *savedFile {
	if operands := fileOperands(table, "savers", call); len(operands) > 1 {
		for i, operand := range operands {
			if opened := fileOperands(table, "loaders", operand); len(opened) > 0 {
				return &savedFile{path: opened[0], data: slices.Delete(slices.Clone(operands), i, i+1), given: given}
			}
		}
		return &savedFile{path: operands[0], data: operands[1:], given: given}
	}
	if s == nil {
		return nil
	}
	if operands := fileOperands(table, "loaders", call); len(operands) > 0 && term.Same(operands[0], s.path) {
		s.loads = append(s.loads, call)
	} else if module, _, _ := strings.Cut(call.Kids[0].Path, "."); len(s.loads) == 0 && !table.Has("standard", module) && !s.holds(call) {
		// The code under test may have written it since.
		return nil
	}
	return s
}

// holds reports whether a value that the code under test gave went into the file.
func (s *savedFile) holds(value *term.Term) bool {
	return value.Kind == term.Call && slices.ContainsFunc(s.data, func(data *term.Term) bool { return data.HasPart(value) })
}

// isEchoedBy reports whether a claim compares the file with what has just been written to it, whatever the conditions.
func (s *savedFile) isEchoedBy(claim fact.Atom, given []fact.Guard) bool {
	if s == nil || claim.Not || claim.Verb.Strictness() == 0 || len(s.given) > len(given) || !slices.Equal(s.given, given[:len(s.given)]) {
		return false
	}
	echoes := func(read, value *term.Term) bool {
		return slices.ContainsFunc(s.loads, read.HasPart) && (slices.ContainsFunc(slices.Collect(value.Parts()), s.holds) || value.Kind == term.Name && term.Same(value, s.data[0]))
	}
	return echoes(claim.Subject, claim.Expected) || echoes(claim.Expected, claim.Subject)
}
