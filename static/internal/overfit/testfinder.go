package overfit

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/source"
)

// testFinder finds the tests that concern some code, without interpreting the others.
type testFinder struct {
	old, current *source.Tree
	changed      []string
	isTest       func(string) bool
	// all lists the tests of the tree, once it has been walked.
	all      []string
	examples map[string][]*example
}

func newTestFinder(old, current *source.Tree, changed []string, isTest func(string) bool) *testFinder {
	return &testFinder{old: old, current: current, changed: changed, isTest: isTest, examples: map[string][]*example{}}
}

// query describes the tests that are wanted.
type query struct {
	// callers starts with the function itself.
	callers []*function
	// texts, if there are any, holds what a test must have one of.
	texts []string
}

// Bounds on one search. The nearest files come first.
const (
	mostFolders     = 5000
	mostRead        = 10000
	mostInterpreted = 6
)

// search hands visit more and more examples, until it is content: those of the tests that are named after
// the code, then those beside it, and then those of any other test that names one of the callers.
func (t *testFinder) search(q query, visit func([]*example) (isContent bool)) {
	code := q.callers[0].file.Path
	var found []*example
	seen := map[string]bool{}
	try := func(names []string, isWanted func([]byte) bool) (isContent bool) {
		names = lists.Without(names, func(name string) bool { return seen[name] })
		for _, name := range names {
			seen[name] = true
		}
		names = t.current.Search(lists.First(names, mostRead), mostInterpreted, isWanted)
		found = append(found, t.examplesIn(names)...)
		return len(names) > 0 && visit(found)
	}
	named := func(names []string) []string {
		return lists.Without(names, func(name string) bool { return !isNamedAfter(name, code) })
	}
	isNearby := func(text []byte) bool { return q.hasText(text) && (len(q.texts) > 0 || q.hasCaller(text)) }
	beside := nearestFirst(code, t.testsIn(path.Dir(code)))
	if path.Ext(code) == ".rs" && try([]string{code}, q.hasText) || try(named(beside), q.hasText) || try(beside, isNearby) {
		return
	}
	if others := nearestFirst(code, t.allTests()); !try(named(others), q.hasText) {
		try(others, func(text []byte) bool { return q.hasCaller(text) && q.hasText(text) })
	}
}

func (q query) hasText(text []byte) bool {
	return len(q.texts) == 0 || slices.ContainsFunc(q.texts, func(wanted string) bool { return bytes.Contains(text, []byte(wanted)) })
}

func (q query) hasCaller(text []byte) bool {
	return slices.ContainsFunc(q.callers, func(fn *function) bool {
		return bytes.Contains(text, []byte(fn.calledAs())) && words.Has(string(text), fn.calledAs())
	})
}

// isTestScript reports whether a file has the name that small Python projects give their one test. Larger ones
// use that name for settings and commands, so it is not guarded as a test.
func isTestScript(name string) bool { return path.Base(name) == "test.py" }

var testWords = vocabulary("test tests spec specs")

// isNamedAfter reports whether a test's name is that of a file of code, as test_cart.py is for cart.py.
func isNamedAfter(test, code string) bool {
	stem := source.Stem(code)
	if stem == "index" || stem == "__init__" || stem == "mod" {
		stem = path.Base(path.Dir(code))
	}
	name := source.Stem(test)
	return len(name) >= len(stem) && len(name) <= len(stem)+len(".tests") && strings.Contains(strings.ToLower(name), strings.ToLower(stem[len(stem)/2:])) &&
		slices.Equal(slices.DeleteFunc(wordsOf(name), testWords.has), wordsOf(stem))
}

// nearestFirst keeps the tests that could call a file, and puts first those that are named after it or share its folders.
func nearestFirst(code string, names []string) []string {
	type ranked struct {
		name string
		rank int
	}
	family, folders := language.Family(code), strings.Split(path.Dir(code), "/")
	var tests []ranked
	for _, name := range names {
		if language.Family(name) != family {
			continue
		}
		rank := 0
		if isNamedAfter(name, code) {
			rank = len(folders) + 1
		}
		for _, folder := range folders {
			if words.Has(name, folder) {
				rank++
			}
		}
		tests = append(tests, ranked{name, rank})
	}
	slices.SortStableFunc(tests, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	sorted := make([]string, len(tests))
	for i, test := range tests {
		sorted[i] = test.name
	}
	return sorted
}

func (t *testFinder) testsIn(folder string) (names []string) {
	for _, entry := range t.current.Entries(folder) {
		if name := path.Join(folder, entry.Name()); entry.Type().IsRegular() && (t.isTest(name) || isTestScript(name)) {
			names = append(names, name)
		}
	}
	return names
}

// allTests passes over the folders that others wrote.
func (t *testFinder) allTests() []string {
	if t.all != nil {
		return t.all
	}
	t.all = []string{}
	for folders, i := []string{"."}, 0; i < len(folders) && i < mostFolders; i++ {
		t.all = append(t.all, t.testsIn(folders[i])...)
		for _, entry := range t.current.Entries(folders[i]) {
			if entry.IsDir() && !isForeign(entry.Name()) {
				folders = append(folders, path.Join(folders[i], entry.Name()))
			}
		}
	}
	return t.all
}

// examplesIn interprets those of some files that have not been, all at once.
func (t *testFinder) examplesIn(names []string) []*example {
	examples := make([][]*example, len(names))
	err := parallel.Each(context.Background(), runtime.GOMAXPROCS(0), len(names), func(_ context.Context, i int) error {
		var isDone bool
		if examples[i], isDone = t.examples[names[i]]; !isDone {
			examples[i] = t.interpret(names[i])
		}
		return nil
	})
	if err != nil {
		panic(err) // A worker panicked.
	}
	for i, name := range names {
		t.examples[name] = examples[i]
	}
	return slices.Concat(examples...)
}

func (t *testFinder) interpret(name string) []*example {
	checks, isChanged := checksIn(t.current, name), slices.Contains(t.changed, name)
	had := map[uint64]bool{}
	if isChanged && len(checks) > 0 {
		for _, check := range checksIn(t.old, name) {
			had[check.Claim.Hash] = true
		}
	}
	var examples []*example
	for _, check := range checks {
		if !check.Implied && check.State == fact.Live {
			examples = append(examples, examplesOf(check, !isChanged || had[check.Claim.Hash])...)
		}
	}
	return examples
}

// checksIn gives none for a test that cannot be read.
func checksIn(tree *source.Tree, name string) []*fact.Check {
	facts, _ := interpret.Read(tree, name)
	if facts == nil {
		return nil
	}
	return facts.Checks
}
