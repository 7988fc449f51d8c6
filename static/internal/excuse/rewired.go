package excuse

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// rewired makes a warning of a check that asks the same of the project, and expects the same, by way
// of other libraries, fakes or helpers. Whether those do the same cannot be read from the tests.
var rewired = excuse{
	name:   "rewired",
	warns:  comparison.isRewired,
	advice: "Only the libraries or fakes on the way to the check changed. Make sure that the new ones do the same.",
}

// wiring is a check taken apart into what it asks of the project, and the libraries and fakes that
// carry values to and from that.
type wiring struct {
	c    comparison
	file *fact.File
	// uses holds each use of the project, with what it is given directly.
	uses map[uint64]*term.Term
	// library holds the names of all else that is called or read.
	library map[string]bool
	// literals lists the numbers and strings, each once, in the order of evaluation.
	literals []string
	// shapes has an entry for each term that was met.
	shapes map[uint64]uint64
	// hasError is set if an error is made on the way, and raises if something is told to raise what it is given.
	hasError, raises bool
}

// mostWires bounds the terms of one wiring.
const mostWires = 5000

func (c comparison) newWiring(check *fact.Check) *wiring {
	return &wiring{c: c, file: check.Case.File, uses: map[uint64]*term.Term{}, library: map[string]bool{}, shapes: map[uint64]uint64{}}
}

// wiringsOf returns the wiring of a check's subject and set-up, and that of what it expects.
func (c comparison) wiringsOf(check *fact.Check) (subject, expected *wiring) {
	subject, expected = c.newWiring(check), c.newWiring(check)
	atom := fact.AtomOf(check.Claim)
	subject.add(atom.Subject)
	for _, step := range c.matching.Setup(check) {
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

// add notes a term, and returns its shape: a hash in which all that comes from a library looks alike.
func (w *wiring) add(t *term.Term) uint64 {
	shape, ok := w.shapes[t.Hash]
	if ok || len(w.shapes) > mostWires {
		return shape
	}
	shape = term.Mix(uint64(t.Kind), term.HashText(t.Text))
	for i, kid := range t.Kids {
		if t.Kind == term.Pair && i == 0 && kid.Kind == term.String {
			// A key only says where a value goes.
			shape = term.Mix(shape, kid.Hash)
			continue
		}
		shape = term.Mix(shape, w.add(kid))
	}
	w.hasError = w.hasError || t.Is(term.OpRaise) || t.IsError()
	w.raises = w.raises || t.Is(term.OpRaise) || (t.Kind == term.Member || t.Kind == term.Name) && w.c.Table().Has("raisers", "."+t.Text)
	switch name := match.Accessor(t); {
	case t.Kind == term.String || t.Kind == term.Number:
		w.literals = append(w.literals, t.Text)
	case w.isOwn(t):
		w.uses[shape] = t
	case t.Is(term.OpAwait):
		shape = w.add(t.Kids[0])
	case t.Kind == term.Call, t.Kind == term.Name, t.Kind == term.Member, t.Kind == term.Record, t.Kind == term.Ambient:
		w.library[name], shape = true, 0
	case t.Kind == term.Func, t.Kind == term.Op && !t.Is(term.OpConcat) && strings.Trim(t.Text, "+-*/%!") != "":
		shape = 0
	}
	w.shapes[t.Hash] = shape
	return shape
}

// failsLike reports whether the fakes of two wirings both raise an error, both return one, or neither.
func (w *wiring) failsLike(other *wiring) bool {
	return w.hasError == other.hasError && (!w.hasError || w.raises == other.raises)
}

// isOwn reports whether a term calls or reads something that the project declares.
func (w *wiring) isOwn(t *term.Term) bool {
	if t.Kind != term.Call && t.Kind != term.Name && t.Kind != term.Member && t.Kind != term.Record || t.Has(term.Local) {
		return false
	}
	root, name := rootName(t), match.Accessor(t)
	module, _, _ := strings.Cut(root.Path, ".")
	table := framework.For(w.file.Syntax.Language)
	isDeclared := func(name string) bool { return name != "" && w.c.code.Ownership(w.file, name) != project.Library }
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
	case root.Kind == term.Name && !isDeclared(root.Text) && (root.Has(term.Imported) || strings.IndexFunc(root.Text, unicode.IsUpper) == 0):
		// This is a member of a library's object, even if the project has one of the same name.
		return false
	}
	return isDeclared(name)
}

// rootName returns what a chain of calls and reads starts from.
func rootName(t *term.Term) *term.Term {
	if t = match.Root(t); t.Kind == term.Call {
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
			names = append(names, match.Accessor(link))
		}
	}
	return names
}

func (c comparison) isRewired() bool {
	old, by := c.Old, c.New
	a, b := fact.AtomOf(old.Claim), fact.AtomOf(by.Claim)
	if a.Verb != b.Verb || a.Not != b.Not || c.code.Ownership(old.Case.File, match.Accessor(a.Subject)) == project.Unknown || c.callsOtherOfSameName(old, by) {
		return false
	}
	then, wanted := c.wiringsOf(old)
	now, wants := c.wiringsOf(by)
	if max(len(then.shapes), len(now.shapes), len(wanted.shapes), len(wants.shapes)) > mostWires || !then.failsLike(now) ||
		!c.keepsUses(then, now, by) || !c.keepsUses(wanted, wants, by) || !slices.Equal(wanted.literals, wants.literals) {
		return false
	}
	wrote, writes := c.writtenFor(old), c.writtenFor(by)
	inputs := func(w *wiring) []string {
		return lists.Without(w.literals, func(text string) bool { return !wrote[text] || !slices.Contains(then.literals, text) })
	}
	lost := slices.Concat(onlyIn(then.library, now.library), onlyIn(wanted.library, wants.library))
	gained := slices.Concat(onlyIn(now.library, then.library), onlyIn(wants.library, wanted.library))
	isWritten := func(words map[string]bool) func(string) bool { return func(name string) bool { return words[name] } }
	switch {
	case !slices.Equal(inputs(then), inputs(now)):
		return false
	case len(lost)+len(gained) == 0:
		// The same library calls are made. They may only gain literals, and only ones that a helper supplies.
		more := without(now.literals, then.literals)
		return len(more) > 0 && len(without(then.literals, now.literals)) == 0 && !slices.ContainsFunc(more, isWritten(writes))
	case len(lost) == 0 && len(without(then.literals, now.literals)) == 0 && slices.ContainsFunc(gained, isWritten(writes)), len(onlyIn(wants.library, wanted.library)) > 0 && len(wanted.library) == 0:
		// A library call was added and none was dropped, so the value is treated further.
		return false
	case slices.ContainsFunc(lost, func(name string) bool {
		matters := len(gained) == 0 || slices.Contains(then.readers(old), name)
		return matters && wrote[name] && c.vocabularyOf(by.Case.File).names[name]
	}):
		// A step or reader that the file's other tests still use was not dropped for the library's sake.
		return false
	}
	return readsAlike(then.readers(old), now.readers(by), len(then.uses) > 0, framework.For(old.Case.File.Syntax.Language))
}

// keepsUses reports whether all that was asked of the project still is, and nothing more that
// could change the outcome: what the test itself names, a step, or a link on the way to the subject.
func (c comparison) keepsUses(then, now *wiring, by *fact.Check) bool {
	for shape := range then.uses {
		if now.uses[shape] == nil {
			return false
		}
	}
	links := slices.Collect(fact.AtomOf(by.Claim).Subject.Spine())
	for _, step := range c.matching.Setup(by) {
		links = append(links, step.Term)
	}
	written := c.writtenFor(by)
	for shape, use := range now.uses {
		if then.uses[shape] != nil {
			continue
		}
		isCalledOnOwn := use.Kind == term.Call && use.Owner() != nil && now.isOwn(use.Owner())
		if isCalledOnOwn || written[match.Accessor(use)] && use.Kind != term.Member || slices.ContainsFunc(links, func(link *term.Term) bool { return term.Same(link, use) }) {
			return false
		}
	}
	return true
}

func without(texts, others []string) []string {
	return lists.Without(texts, func(text string) bool { return slices.Contains(others, text) })
}

// readsAlike reports whether the way in which a value is read hides no more of it than before.
// Where the project is not called directly, the last reader is all that tells what is checked.
func readsAlike(then, now []string, usesProject bool, table *framework.Table) bool {
	if !usesProject && len(then) > 0 && !slices.Equal(lists.First(then, 1), lists.First(now, 1)) {
		return false
	}
	return !slices.ContainsFunc(now, func(name string) bool {
		return !slices.Contains(then, name) && (len(then) == 0 && usesProject || table.Has("builtins", name) || table.Has("builtins", "."+name))
	})
}

// writtenFor returns the names and literals that are written in a check's own test and row.
func (c comparison) writtenFor(check *fact.Check) map[string]bool {
	code := [2]*syntax.Node{check.Case.Site.Node, check.Row.Node}
	return c.written.Get(code, func() map[string]bool {
		words := map[string]bool{}
		syntax.Walk(&syntax.Node{List: code[:]}, func(n *syntax.Node) bool {
			words[n.Text] = n.Text != ""
			return true
		})
		return words
	})
}

func onlyIn(a, b map[string]bool) (names []string) {
	for name := range a {
		if !b[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// callsOtherOfSameName reports whether a new check's subject comes from another of the project's functions of the same name.
func (c comparison) callsOtherOfSameName(old, by *fact.Check) bool {
	return fact.AtomOf(old.Claim).Subject.Any(func(then *term.Term) bool {
		return then.Kind == term.Name && then.Path != then.Text && fact.AtomOf(by.Claim).Subject.Any(func(now *term.Term) bool {
			return now.Kind == term.Name && then.Text == now.Text && c.code.AreDistinct(by.Case.File, then, now)
		})
	})
}
