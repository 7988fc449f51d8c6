package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Tests returns the part of a file that is there for tests. That is all of it, but for
// a Rust source file: there the code under test must not be followed as if it were a helper.
func (t *Tree) Tests(file *syntax.File) *syntax.File {
	stem := strings.TrimSuffix(path.Base(file.Path), ".rs")
	if file.Language != language.Rust || t.IsSupport(file.Path) || strings.HasSuffix(stem, "_tests") || slices.ContainsFunc(file.Root.Notes, namesTest) {
		return file
	}
	tests := *file
	if tests.Root = testItems(file.Root); tests.Broken {
		dropCode(&tests)
	}
	return &tests
}

// firstTest finds the first attribute or module that is there for tests.
var firstTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#\s*\[[^\]]*(test|quickcheck)|\bmod\s+tests?\b|$`)
})

// dropCode leaves out what stands before the tests of a file that does not parse, so that the
// assertions of the code are not taken for checks. It keeps every offset and line.
func dropCode(file *syntax.File) {
	end := firstTest().FindStringIndex(file.Source)[0]
	source := []byte(file.Source)
	for i, c := range source[:end] {
		if c != '\n' {
			source[i] = ' '
		}
	}
	file.Source = string(source)
	file.Root.List = slices.DeleteFunc(file.Root.List, func(item *syntax.Node) bool { return item.Kind == syntax.Error && item.End <= end })
}

// testItems copies a block with only its imports, its items for tests, and the modules that hold any.
func testItems(block *syntax.Node) *syntax.Node {
	kept := *block
	kept.List = nil
	for _, item := range block.List {
		switch {
		case item.Kind == syntax.Import || item.Kind == syntax.Error || slices.ContainsFunc(item.Notes, namesTest):
			kept.List = append(kept.List, item)
		case item.Kind == syntax.Class && item.Has(syntax.Static) && item.Body != nil:
			module := *item
			if item.Text != "tests" && item.Text != "test" {
				module.Body = testItems(item.Body)
			}
			if slices.ContainsFunc(module.Body.List, func(n *syntax.Node) bool { return n.Kind != syntax.Import }) {
				kept.List = append(kept.List, &module)
			}
		}
	}
	return &kept
}

// IsForTests reports whether an item of a Rust file is compiled only for its tests.
func IsForTests(f *syntax.File, item *syntax.Node) bool {
	return f.Language == language.Rust && slices.ContainsFunc(item.Notes, namesTest)
}

// namesTest reports whether an attribute is #[test], another crate's, or a cfg that needs test.
func namesTest(note *syntax.Node) bool {
	if note.Kind != syntax.Call {
		return strings.HasSuffix(note.Text, "test") || note.Text == "quickcheck"
	}
	if name := note.X.Text; name == "cfg" || name == "all" {
		return slices.ContainsFunc(note.List, func(part *syntax.Node) bool {
			return part.Text == "test" || part.Kind == syntax.Call && namesTest(part)
		})
	}
	return namesTest(note.X) || note.X.Text == "test_case"
}
