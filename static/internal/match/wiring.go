package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// wiring is a check taken apart into what it asks of the project, and the libraries and fakes that
// carry values to and from that.
type wiring struct {
	m    *Matching
	file *fact.File
	// contacts holds each use of the project, with what it is given directly.
	contacts map[uint64]*term.Term
	// library holds the names of all else that is called or read.
	library map[string]bool
	// literals lists the numbers and strings, each once, in the order of evaluation.
	literals []string
	// outlines has an entry for each term that was met.
	outlines map[uint64]uint64
}

// mostWires bounds the terms of one wiring.
const mostWires = 5000

func (m *Matching) newWiring(check *fact.Check) *wiring {
	return &wiring{m: m, file: check.Case.File, contacts: map[uint64]*term.Term{}, library: map[string]bool{}, outlines: map[uint64]uint64{}}
}

// wiringsOf returns the wiring of a check's subject and set-up, and that of what it expects.
func (m *Matching) wiringsOf(check *fact.Check) (subject, expected *wiring) {
	subject, expected = m.newWiring(check), m.newWiring(check)
	atom := fact.AtomOf(check.Claim)
	subject.add(atom.Subject)
	for _, step := range m.setupOf(check).steps {
		if step.Role != fact.Query {
			subject.add(step.Term)
		}
	}
	if atom.Term.Kind == term.Relation {
		for _, kid := range atom.Term.Kids[1:] {
			expected.add(kid)
		}
	}
	return subject, expected
}

// add notes a term, and returns its outline: a hash in which all that comes from a library looks alike.
func (w *wiring) add(t *term.Term) uint64 {
	outline, ok := w.outlines[t.Hash]
	if ok || len(w.outlines) > mostWires {
		return outline
	}
	outline = term.Mix(uint64(t.Kind), term.HashText(t.Text))
	for i, kid := range t.Kids {
		if t.Kind == term.Pair && i == 0 && kid.Kind == term.String {
			// A key only says where a value goes.
			outline = term.Mix(outline, kid.Hash)
			continue
		}
		outline = term.Mix(outline, w.add(kid))
	}
	switch name := accessor(t); {
	case t.Kind == term.String || t.Kind == term.Number:
		w.literals = append(w.literals, t.Text)
	case w.isOwn(t):
		w.contacts[outline] = t
	case t.Is(term.OpAwait):
		outline = w.add(t.Kids[0])
	case t.Kind == term.Call, t.Kind == term.Name, t.Kind == term.Member, t.Kind == term.Record, t.Kind == term.Ambient:
		w.library[name], outline = true, 0
	case t.Kind == term.Func, t.Kind == term.Op && !t.Is(term.OpConcat) && strings.Trim(t.Text, "+-*/%!") != "":
		outline = 0
	}
	w.outlines[t.Hash] = outline
	return outline
}

// isOwn reports whether a term calls or reads something that the project declares.
func (w *wiring) isOwn(t *term.Term) bool {
	if t.Kind != term.Call && t.Kind != term.Name && t.Kind != term.Member && t.Kind != term.Record || t.Has(term.Local) {
		return false
	}
	root, name := rootName(t), accessor(t)
	module, _, _ := strings.Cut(root.Path, ".")
	table := framework.For(w.file.Syntax.Language)
	isDeclared := func(name string) bool { return name != "" && w.m.code.Ownership(w.file, name) != project.Library }
	switch {
	case root.Has(term.Imported) && strings.HasPrefix(root.Path, "/"):
		// A script's default export goes by the path of its file.
		return root == t || t.Kind == term.Call && t.Kids[0] == root || isDeclared(name)
	case table.Has("standard", module), root.Kind == term.Record && table.Has("standard", root.Text):
		return false
	case table.Has("traits", "extensions") && !root.Has(term.Imported):
		// The project may add a method to anything.
	case root.Is(term.OpChoice), root.Kind == term.Ambient, root.IsScalar():
		return false
	case root.Kind == term.Name && !isDeclared(root.Text) && (root.Has(term.Imported) || isConstructor(root)):
		// Whatever the project may call alike, this is a member of a library's object.
		return false
	}
	return isDeclared(name)
}

// rootName returns what a chain of calls and reads starts from.
func rootName(t *term.Term) *term.Term {
	if t = origin(t); t.Kind == term.Call {
		return t.Kids[0]
	}
	return t
}

// readers lists the library's calls and members through which a check reads its subject, last first.
func (w *wiring) readers(check *fact.Check) (names []string) {
	for link := range fact.AtomOf(check.Claim).Subject.Spine() {
		if w.isOwn(link) {
			break
		}
		if link.Kind == term.Call || link.Kind == term.Member {
			names = append(names, accessor(link))
		}
	}
	return names
}

// rewired reports whether a new check asks the same of the project as an old one, and expects the
// same, by way of other libraries, fakes or helpers.
func (m *Matching) rewired(old, by *fact.Check) bool {
	if m.code.Ownership(old.Case.File, accessor(fact.AtomOf(old.Claim).Subject)) == project.Unknown {
		return false
	}
	then, wanted := m.wiringsOf(old)
	now, wants := m.wiringsOf(by)
	if max(len(then.outlines), len(now.outlines), len(wanted.outlines), len(wants.outlines)) > mostWires ||
		!m.keepsContacts(then, now, by) || !m.keepsContacts(wanted, wants, by) || !slices.Equal(wanted.literals, wants.literals) {
		return false
	}
	wrote, writes := writtenFor(old), writtenFor(by)
	inputs := func(w *wiring) []string {
		return slices.DeleteFunc(slices.Clone(w.literals), func(text string) bool { return !wrote[text] || !slices.Contains(then.literals, text) })
	}
	lost := slices.Concat(onlyIn(then.library, now.library), onlyIn(wanted.library, wants.library))
	gained := slices.Concat(onlyIn(now.library, then.library), onlyIn(wants.library, wanted.library))
	isWritten := func(words map[string]bool) func(string) bool { return func(name string) bool { return words[name] } }
	switch {
	case !slices.Equal(inputs(then), inputs(now)):
		return false
	case len(lost)+len(gained) == 0:
		// The way is the same, so it may only carry more, and that from outside the test.
		more := without(now.literals, then.literals)
		return len(more) > 0 && len(without(then.literals, now.literals)) == 0 && !slices.ContainsFunc(more, isWritten(writes))
	case len(lost) == 0 && len(without(then.literals, now.literals)) == 0 && slices.ContainsFunc(gained, isWritten(writes)), len(onlyIn(wants.library, wanted.library)) > 0 && len(wanted.library) == 0:
		// Nothing was exchanged, so something more is done.
		return false
	case slices.ContainsFunc(lost, func(name string) bool {
		isTelling := len(gained) == 0 || slices.Contains(then.readers(old), name)
		return isTelling && wrote[name] && m.vocabularyOf(by.Case.File).names[name]
	}):
		// A step or reader that the file's other tests still use was not dropped for the library's sake.
		return false
	}
	return readsAlike(then.readers(old), now.readers(by), len(then.contacts) > 0, framework.For(old.Case.File.Syntax.Language))
}

// keepsContacts reports whether all that was asked of the project still is, and nothing more that
// could change the outcome: what the test itself names, a step, or a link on the way to the subject.
func (m *Matching) keepsContacts(then, now *wiring, by *fact.Check) bool {
	for outline := range then.contacts {
		if now.contacts[outline] == nil {
			return false
		}
	}
	links := slices.Collect(fact.AtomOf(by.Claim).Subject.Spine())
	for _, step := range m.setupOf(by).steps {
		links = append(links, step.Term)
	}
	written := writtenFor(by)
	for outline, contact := range now.contacts {
		if then.contacts[outline] != nil {
			continue
		}
		isCalledOnOwn := contact.Kind == term.Call && contact.Owner() != nil && now.isOwn(contact.Owner())
		if isCalledOnOwn || written[accessor(contact)] && contact.Kind != term.Member || slices.ContainsFunc(links, func(link *term.Term) bool { return term.Same(link, contact) }) {
			return false
		}
	}
	return true
}

func without(texts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return slices.Contains(others, text) })
}

// readsAlike reports whether the way in which a value is read hides no more of it than before.
// Where the project is not called directly, the last reader is all that tells what is checked.
func readsAlike(then, now []string, hasContacts bool, table *framework.Table) bool {
	if !hasContacts && len(then) > 0 && !slices.Equal(then[:min(len(then), 1)], now[:min(len(now), 1)]) {
		return false
	}
	return !slices.ContainsFunc(now, func(name string) bool {
		return !slices.Contains(then, name) && (len(then) == 0 && hasContacts || table.Has("builtins", name) || table.Has("builtins", "."+name))
	})
}

// writtenFor returns the names and literals that are written in a check's own test and row.
func writtenFor(check *fact.Check) map[string]bool {
	words := map[string]bool{}
	for _, site := range []fact.Site{check.Case.Site, check.Row} {
		syntax.Walk(site.Node, func(n *syntax.Node) bool {
			words[n.Text] = n.Text != ""
			return true
		})
	}
	return words
}
