package testindex

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/script/code"
)

// file is a test file or a helper, taken apart.
type file struct {
	*code.File
	top   *scope
	tests []*test
	// given lists the files that the runner loads for it.
	given       []string
	occurrences func() map[string][]*node
	// imported holds the names that its imports so far have bound.
	imported map[string]bool
}

// scope is a file, a class or a describe.
type scope struct {
	parent *scope
	// title is what the titles of its tests start with, and label its own name as it is written.
	title pattern
	label string
	// sketch is what is known of a describe's own title.
	sketch pattern
	// pieces holds its statements by the names that they bind.
	pieces map[string][]*piece
}

// ambient stands for the name of what applies to all tests of a scope, such as a hook or a mock.
const ambient = ""

// test is a test with all of its rows, or a statement that makes tests.
type test struct {
	*piece
	scope *scope
	title pattern
	// label is what the static check calls it, if its titles are spelt out. sketch is what is known of that otherwise.
	label  string
	sketch pattern
	line   int
	// isOptional is set where the runner may have no test for it.
	isOptional bool
	// isRest is set on the stand-in for all tests that a scope gets in other ways, as by inheritance.
	isRest bool

	uses parallel.Once[map[string][]*piece]
}

func readFile(parsed *code.File, given []string) *file {
	f := &file{File: parsed, given: given, imported: map[string]bool{}}
	f.occurrences = sync.OnceValue(func() map[string][]*node {
		found := map[string][]*node{}
		for n := range code.All(f.Root) {
			if f.Is(n, code.Name) {
				found[f.Text(n)] = append(found[f.Text(n)], n)
			}
		}
		return found
	})
	f.top = &scope{title: pattern{""}}
	f.readScope(f.top, f.Root)
	return f
}

func (f *file) readScope(s *scope, body *node) {
	s.pieces = map[string][]*piece{}
	for _, statement := range code.Parts(body) {
		switch bindings := f.Bindings(statement); {
		case f.IsInert(statement), f.Is(statement, code.Type), statement.Is("pass_statement"):
		case bindings != nil:
			f.readImport(s, statement, bindings)
		case f.IsPython:
			f.readPython(s, statement)
		default:
			f.readJavaScript(s, statement)
		}
	}
	f.tests = append(f.tests, &test{piece: &piece{file: f.Path}, scope: s, title: s.title.then(anything), line: f.Line(body.Start), isOptional: true, isRest: true})
}

// readImport makes a piece of each name, so that importing one more changes nothing.
func (f *file) readImport(s *scope, statement *node, bindings []code.Binding) {
	for _, b := range bindings {
		if (b.Module == "vitest" || b.Module == "@jest/globals") && b.Local == b.Original {
			continue // It is what the global of that name would be.
		}
		f.imported[b.Local] = true
		tokens := []code.Token{{Text: b.Module}, {Text: b.Original}}
		// `import a.b` binds what `import a` does.
		if f.IsPython && b.Original == "" && strings.HasPrefix(b.Module, b.Local+"/") && !statement.Has("aliased_import") {
			tokens[0].Text = b.Local
		}
		mentions, earlier := append(f.Stems(b), b.Original), s.pieces[b.Local]
		if last := len(earlier) - 1; last >= 0 && slices.Equal(earlier[last].tokens, tokens) {
			earlier[last].mentions = append(earlier[last].mentions, mentions...)
		} else {
			s.add(&piece{file: f.Path, start: statement.Start, parts: []part{{shell: sumOf(tokens)}}, tokens: tokens, mentions: mentions}, b.Local)
		}
	}
}

func (s *scope) add(p *piece, names ...string) {
	for _, name := range names {
		s.pieces[name] = append(s.pieces[name], p)
	}
}

// addStatement files what is no test. A variable can act on tests that never name it, as `const spy = vi.spyOn(...)` does.
func (f *file) addStatement(s *scope, statement *node) {
	p := f.newPiece(statement, nil)
	names, value := f.Declared(statement)
	acts := func(name string) bool {
		return slices.ContainsFunc([]string{"spyon", "stub", "patch", "usefake", "setup", "importorskip"}, func(start string) bool {
			return strings.HasPrefix(strings.ToLower(name), start)
		})
	}
	// Nothing declares what an assignment of JavaScript writes to.
	if s.add(p, names...); len(names) == 0 || !f.IsPython && f.Is(statement, code.Statement) || f.Is(value, code.Call) && slices.ContainsFunc(f.Chain(value), acts) {
		s.add(p, ambient)
	}
}
