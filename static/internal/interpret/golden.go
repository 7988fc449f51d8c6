package interpret

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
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

// undermine accounts for a check that compares the file with what was written to it. It cannot fail where that was done.
func (s *savedFile) undermine(check *fact.Check, given []fact.Guard) {
	own := lists.Without(s.given, func(g fact.Guard) bool { return slices.Contains(given, g) })
	if len(own) == 0 {
		check.State = fact.Constant
	} else if !slices.ContainsFunc(own, func(g fact.Guard) bool { return isAskedFor(g.Condition) }) {
		last := own[len(own)-1]
		restrict([]*fact.Check{check}, term.New(term.Op, "not rewritten", last.Condition), last.Site)
	}
}

// isAskedFor reports a condition that holds only if someone has set a flag or a variable, or if a file is missing.
func isAskedFor(condition *term.Term) bool {
	switch {
	case condition.Is(term.OpAnd):
		return slices.ContainsFunc(condition.Kids, isAskedFor)
	case condition.Is(term.OpOr):
		return lists.All(condition.Kids, isAskedFor)
	}
	atom := fact.AtomOf(condition)
	var names strings.Builder
	for part := range atom.Term.Parts() {
		if part.Kind == term.Name || part.Kind == term.Member || part.Kind == term.String && atom.Subject.Kind != term.Member {
			names.WriteString(strings.ToLower(part.Text) + " ")
		}
	}
	has := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(names.String(), word) })
	}
	isSet := atom.Not == (atom.Verb.Strictness() > 0 && atom.Expected.IsZero())
	switch {
	case has("notexist"):
		return isSet
	case has("exists is_file isfile"):
		return !isSet
	case atom.Verb == term.Throws || atom.Subject.Is(term.OpResult) && atom.Expected.Kind == term.Null && has("stat readfile"):
		return true
	}
	return isSet && has("updat regen rewrit overwrit record bless accept approve refresh generat bool getenv environ lookupenv getoption") && !slices.Contains(strings.Fields(names.String()), "ci")
}

// isEchoedBy reports whether a claim compares the file with what has just been written to it.
func (s *savedFile) isEchoedBy(claim fact.Atom) bool {
	if s == nil || claim.Not || claim.Verb.Strictness() == 0 {
		return false
	}
	echoes := func(read, value *term.Term) bool {
		return slices.ContainsFunc(s.loads, read.HasPart) && (value.Any(s.holds) || value.Kind == term.Name && term.Same(value, s.data[0]))
	}
	return echoes(claim.Subject, claim.Expected) || echoes(claim.Expected, claim.Subject)
}
