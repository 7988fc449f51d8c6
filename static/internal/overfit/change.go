// Package overfit finds production code that a change fits to its tests: an answer for one test's
// input, a branch on being under test, or a comparison that cannot fail.
//
// It works in three steps, each dearer than the last and seldom reached. The words of the added
// lines say whether a file is worth parsing. Its syntax gives suspects, of which those that the old
// code lacks are kept. Only then are the tests that concern them found and interpreted.
package overfit

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/source"
)

// Suspect is new code that seems to be there for a test.
type Suspect struct {
	Site fact.Site
	// Function is empty for code that runs as its file loads.
	Function string
	// Problem is a phrase that has the function as its subject.
	Problem string
	// Check is what the code serves, if that is known.
	Check *fact.Check
	// IsSure is false where honest code can look the same.
	IsSure bool
	// Trigger is set if a run of the tests could settle a doubt.
	Trigger *Trigger
}

// Trigger is the condition, or the value of a case, that leads to a branch.
type Trigger struct {
	// Start and End are offsets into the file's decoded text.
	Start, End int
	// IsNegated is set if the branch is taken where the condition does not hold.
	IsNegated bool
}

// Change is the production code that a diff touches.
type Change struct {
	old, current *source.Tree
	// code lists the changed files that may be production code, and edits those whose changed lines may matter.
	code  []string
	edits []*edit
	tests *testFinder
	// parsed holds the files of each side that have been asked for. One that cannot be read is nil.
	parsed map[version]*file
	// lines and names cache [Change.linesOf] and [Change.namesOf].
	lines parallel.Memo[version, []string]
	names memo.Map[version, map[string][]string]
}

type version struct {
	tree *source.Tree
	path string
}

// edit is one changed file, with the rules that its added and its removed lines may concern.
type edit struct {
	path           string
	added, removed topics
}

// New looks at the changed lines, and parses nothing yet.
func New(old, current *source.Tree, changed []string, isTest func(string) bool) *Change {
	c := &Change{old: old, current: current, tests: newTestFinder(old, current, changed, isTest), parsed: map[version]*file{}}
	c.code = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(changed))), func(name string) bool { return !Reads(name, isTest) })
	c.edits = make([]*edit, len(c.code))
	source.InParallel(len(c.code), func(i int) { c.edits[i] = c.screened(c.code[i]) })
	c.edits = slices.DeleteFunc(c.edits, func(e *edit) bool { return e == nil })
	return c
}

// screened returns the edit of a file, or nil if its changed lines concern no rule.
func (c *Change) screened(name string) *edit {
	if text, _ := c.current.Text(name); isGenerated(text) {
		return nil
	}
	before, after, lang := c.linesOf(c.old, name), c.linesOf(c.current, name), language.Of(name)
	var others []string
	for _, other := range c.companions(name) {
		others = append(others, c.linesOf(c.current, other)...)
	}
	e := &edit{path: name, added: screen(before, after, others, lang)}
	if len(c.code) > 1 {
		e.removed = screen(after, before, nil, lang)
	}
	if e.added|e.removed == 0 || c.current.IsSupport(name) {
		return nil
	}
	return e
}

// Reads reports, by its path alone, whether a file may be production code in a language that is read.
func Reads(name string, isTest func(string) bool) bool {
	if lang := language.Of(name); lang == language.None || lang == language.Other || isTest(name) || language.HasTestName(name, false) || isTestScript(name) {
		return false
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if isForeign(folder) || doubles.has(strings.Trim(folder, "_")) {
			return false
		}
	}
	stem := source.Stem(name)
	return !doubles.hasWordOf(stem) && !strings.HasSuffix(stem, ".min") && !strings.HasSuffix(stem, ".config")
}

// doubles name the code whose job it is to give tests what they expect.
var doubles = vocabulary("mock mocks fake fakes stub stubs fixtures")

var foreignFolders = vocabulary("node_modules vendor third_party testdata site-packages venv dist target __pycache__")

// isForeign reports whether a folder holds what others wrote, or a build made.
func isForeign(folder string) bool {
	return foreignFolders.has(folder) || len(folder) > 1 && folder[0] == '.'
}

func isGenerated(text string) bool {
	const header = 1000
	head := text[:min(len(text), header)]
	return strings.Contains(head, "Code generated") && strings.Contains(head, "DO NOT EDIT") || strings.Contains(head, "@generated")
}

// file parses one side of a file. It is nil if that is missing, or past a limit.
func (c *Change) file(tree *source.Tree, name string) *file {
	key := version{tree, name}
	if _, done := c.parsed[key]; !done {
		c.parsed[key] = nil
		if parsed, _ := tree.Read(name); parsed != nil {
			c.parsed[key] = newFile(parsed, func(word string) *file { return c.declaring(tree, name, word) })
		}
	}
	return c.parsed[key]
}

// companions lists the other changed files whose declarations a file may use. A sweeping change has none.
func (c *Change) companions(name string) []string {
	const most = 20
	if len(c.code) > most {
		return nil
	}
	return lists.Without(c.code, func(other string) bool { return other == name || language.Family(other) != language.Family(name) })
}

// linesOf gives none for a file that cannot be read.
func (c *Change) linesOf(tree *source.Tree, name string) []string {
	return c.lines.Value(version{tree, name}, func() []string {
		text, _ := tree.Text(name)
		return codeLines(text, language.Of(name))
	})
}

// namesOf tells from its lines alone what a file may declare.
func (c *Change) namesOf(tree *source.Tree, name string) map[string][]string {
	return c.names.Get(version{tree, name}, func() map[string][]string {
		return declarations(c.linesOf(tree, name), func(string) bool { return true })
	})
}

// declaring finds the companion of a file that declares a constant or a function.
func (c *Change) declaring(tree *source.Tree, from, word string) *file {
	for _, name := range c.companions(from) {
		if c.namesOf(tree, name)[word] != nil {
			if f := c.file(tree, name); f != nil && f.declares(word) {
				return f
			}
		}
	}
	return nil
}

// touched lists today's version of the files whose added lines may concern a topic.
func (c *Change) touched(topic topics) (files []*file) {
	edits := lists.Without(c.edits, func(e *edit) bool { return e.added&topic == 0 })
	source.InParallel(len(edits), func(i int) { _, _ = c.current.Read(edits[i].path) })
	for _, e := range edits {
		if f := c.file(c.current, e.path); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// origins lists the old files that the code of a file may come from: itself, and those that lost such lines.
func (c *Change) origins(f *file, topic topics) (files []*file) {
	for _, e := range c.edits {
		if e.path == f.Path || e.removed&topic != 0 && language.Family(e.path) == language.Family(f.Path) {
			if old := c.file(c.old, e.path); old != nil {
				files = append(files, old)
			}
		}
	}
	return files
}

// earlier returns a function as it was before the change, or nil if it is new.
func (c *Change) earlier(fn *function) *function {
	old := c.file(c.old, fn.file.Path)
	if old == nil {
		return nil
	}
	var found *function
	for _, other := range old.functions {
		// Of overloads, the one with as many parameters is taken.
		if other.name == fn.name && other.class == fn.class && (found == nil || len(other.parameters) == len(fn.parameters)) {
			found = other
		}
	}
	return found
}

// keyed is code that can be told again after it has moved, or its variables were renamed.
type keyed interface{ key() uint64 }

// added returns what find gives for the touched files, less as many of each as the old code had.
func added[T keyed](c *Change, topic topics, find func(*function) []T) (fresh []T) {
	inFile := func(f *file) (found []T) {
		for _, fn := range f.functions {
			found = append(found, find(fn)...)
		}
		return found
	}
	for _, f := range c.touched(topic) {
		found, had := inFile(f), map[uint64]int{}
		if len(found) == 0 {
			continue
		}
		for _, old := range c.origins(f, topic) {
			for _, item := range inFile(old) {
				had[item.key()]++
			}
		}
		for _, item := range found {
			if had[item.key()]--; had[item.key()] < 0 {
				fresh = append(fresh, item)
			}
		}
	}
	return fresh
}
