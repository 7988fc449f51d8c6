package static

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/static/internal/changetest"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/source"
)

func changeOf(input string) (c *comparison, first string) {
	change := changetest.Parse(input)
	options := Options{Changed: change.Paths, IsTest: config.Config{}.IsTest, ExcuseChangedCode: true}
	return &comparison{Options: options, old: change.Old, current: change.Current}, change.First
}

func dependentsOf(c *comparison, _ string) any {
	_, current := interpret.Versions(c.old, c.current, c.testFiles())
	return c.dependents(current)
}

func TestWhichUnchangedTestsDependOnAnEdit(t *testing.T) {
	const users = " § tests/test_a.py: from helpers import fee § tests/test_b.py: fee = 1 § tests/test_c.py: import helpers"
	const all = "[tests/test_a.py tests/test_b.py tests/test_c.py]"
	changetest.Expect(t, changeOf, dependentsOf, `
		tests/helpers.py: fee = «1→2»`+users+` ==> [tests/test_a.py]
		tests/helpers.py: «fee = 1→»`+users+` ==> [tests/test_a.py]
		tests/helpers.py: a = 1«→¶fee = 1»`+users+` ==> []
		tests/helpers.py: a = «1→2»¶fee = 1`+users+` ==> []
		tests/helpers.py: a = «1→2»¶def fee(): return a`+users+` ==> [tests/test_a.py]
		tests/helpers.py: class fee: a = «1→2»`+users+` ==> [tests/test_a.py]
		tests/helpers.py: @a(«1→2»)¶def fee(): pass`+users+` ==> [tests/test_a.py]
		tests/helpers.py: fee(«1→2»)`+users+` ==> []
		tests/helpers.py: @fixture(autouse=True)¶def pytest_a(): return «1→2»`+users+` ==> []
		tests/conftest.py: a = 1«→¶fee = 1»`+users+` ==> [tests/test_a.py tests/test_b.py]
		tests/conftest.py: a = «1→2»¶b = a`+users+` ==> []
		tests/conftest.py: @fixture(autouse=True)¶def a(): return «1→2»`+users+` ==> `+all+`
		tests/conftest.py: a = «1→2»¶@fixture(autouse=True)¶def b(): return a`+users+` ==> `+all+`
		tests/conftest.py: a = 1«¶@fixture(autouse=True)¶def b(): pass→»`+users+` ==> `+all+`
		tests/conftest.py: def pytest_a(): return «1→2»`+users+` ==> `+all+`
		tests/conftest.py: a(«1→2»)`+users+` ==> `+all+`
		tests/conftest.py: a.b = «1→2»`+users+` ==> `+all+`
		tests/test_a.py: fee = «1→2»¶def test_a(): assert fee § tests/test_b.py: from test_a import fee ==> []
		tests/test_a.py: fee = «1→2» § tests/test_b.py: from test_a import fee ==> [tests/test_b.py]
		tests/a.py: fee = «1→2» § tests/b.py: fee = «1→2» § tests/test_c.py: import a, b, fee ==> [tests/test_c.py]
		tests/kit/__init__.py: fee = «1→2» § tests/test_a.py: from kit import fee ==> [tests/test_a.py]
		tests/a/b/kit.py: fee = «1→2» § tests/c/test_a.py: from a.b.kit import fee § test_d.py: from kit import fee ==> [tests/c/test_a.py]
		tests/a/conftest.py: fee = «1→2» § tests/test_b.py: fee ==> []
		test/kit/index.js: const fee = «1→2» § test/kit/a.test.js: import {fee} from '../kit' ==> [test/kit/a.test.js]
		a_test.go: package a¶var fee = «1→2»¶func TestA(t *testing.T) {} § b_test.go: fee § c_test.go: fees ==> [b_test.go]
		a_test.go: package a¶var _ = «1→2» § b_test.go: _ ==> []
		a_test.go: package a¶func TestA(t *testing.T) { «b→c»() } § b_test.go: TestA ==> []
		a_test.go: package a¶func ExampleA() { «b→c»() } § b_test.go: ExampleA ==> []
		a_test.go: package a¶var TestA = «1→2» § b_test.go: TestA ==> [b_test.go]`)
}

func TestWhichTestsAreNearby(t *testing.T) {
	changetest.Expect(t, changeOf, func(c *comparison, first string) any { return c.nearby(first) }, `
		a/a_test.go: x § a/b.go: x § a/test_c.py: x § a/d/e_test.go: x ==> [a/a_test.go]
		tests/a.rs: x § tests/b/c.rs: x ==> [tests/a.rs]
		a/test_a.py: x § a/b/test_c.py: x § a/.d/test_e.py: x § a/venv/test_f.py: x § a/g.py: x § test_h.py: x ==> [a/test_a.py a/b/test_c.py]
		a/test_a.py: x § a/test_b.py/test_c.py: x ==> [a/test_a.py a/test_b.py/test_c.py]
		tests/a/test_a.py: x § tests/test_b.py: x ==> [tests/a/test_a.py]`)
}

func numbered(format string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestTheSearchForDependentsIsBounded(t *testing.T) {
	c, _ := changeOf("a_test.go: package a¶var fee = «1→2»" + numbered(" § b%d_test.go: fee", 20))
	if _, current := interpret.Versions(c.old, c.current, c.testFiles()); len(c.dependents(current)) != mostDependents {
		t.Errorf("got %v, want %d files", c.dependents(current), mostDependents)
	}
	c, first := changeOf("test_a.py: x" + numbered(" § b%d/test_c.py: x", 300))
	if got := len(c.nearby(first)); got != 200 {
		t.Errorf("got %d files, want one from each of 200 folders", got)
	}
	c, first = changeOf("tests/helpers.py: a = «1→2»" + numbered("¶b%d = a", 200))
	if changed, _ := c.changedDeclarations(first); len(changed) != 8*mostDependents {
		t.Errorf("got %d changed names, want %d", len(changed), 8*mostDependents)
	}
}

func duplicatesOf(c *comparison) []string {
	names := c.testFiles()
	var sides [2][]*fact.File
	for _, name := range names {
		for i, tree := range []*source.Tree{c.old, c.current} {
			facts, _ := interpret.Read(tree, name)
			sides[i] = append(sides[i], present(facts)...)
		}
	}
	return c.filesWith(c.linesOfRemovedTests(match.Files(sides[0], sides[1], project.New(c.old, c.current, c.Changed, true))), names)
}

func TestWhichUnchangedTestsMayRepeatARemovedOne(t *testing.T) {
	const check, removed = "assert fee() == 1", "«def test_a(): assert fee() == 1→»"
	changetest.Expect(t, changeOf, func(c *comparison, _ string) any { return duplicatesOf(c) }, `
		test_a.py: `+removed+` § test_b.py: `+check+` § test_c.py: assert fee() == 2 ==> [test_b.py]
		test_a.py: `+removed+` § test_b.py: `+removed+` § test_c.py: `+check+` ==> [test_c.py]
		test_a.py: `+removed+` § test_b.py: «→# `+check+`» ==> []
		test_a.py: def test_a(): «`+check+`→pass» § test_b.py: `+check+` ==> []
		test_a.py: def test_«a(): `+check+`; →b(): »assert g(1, 2, 3, 4, 5) § test_b.py: `+check+` ==> [test_b.py]
		test_a.py: «def test_a(): assert fee()→» § test_b.py: assert fee() ==> [test_b.py]
		test_a.py: «def test_a(): assert fe()→» § test_b.py: assert fe() ==> []
		test_a.py: «def same(a): `+check+`¶def test_a(): same(1234567)→» § test_b.py: same(1234567) § test_c.py: `+check+` ==> [test_b.py]
		test_a.py: «def teardown_function(): `+check+`¶def test_a(): pass→» § test_b.py: `+check+` ==> []
		tests/a/test_a.py: `+removed+` § tests/b/test_b.py: `+check+` ==> [tests/b/test_b.py]
		a/test_a.py: `+removed+` § b/test_b.py: `+check+` ==> []`)
	c, _ := changeOf("test_a.py: " + removed + " § test_b.py: " + check)
	if c.ExcuseChangedCode = false; duplicatesOf(c) != nil {
		t.Error("the edit guard names such files itself")
	}
}

func TestTheSearchForDuplicatesIsBounded(t *testing.T) {
	removed := "test_a.py: «def test_a():" + numbered("¶  assert fee(%[1]d) == 1¶  assert fee(%[1]d) == 1", 20) + "→»"
	rows := map[string]int{
		" § test_b.py: assert fee(15) == 1":                                     1,
		" § test_b.py: assert fee(16) == 1":                                     0,
		numbered(" § test_b%d.py: assert fee(0) == 1", 20):                      mostDependents,
		numbered(" § test_b%d.py: x", 399) + " § test_c.py: assert fee(0) == 1": 1,
		numbered(" § test_b%d.py: x", 400) + " § test_c.py: assert fee(0) == 1": 0,
	}
	for _, others := range slices.Sorted(maps.Keys(rows)) {
		if c, _ := changeOf(removed + others); len(duplicatesOf(c)) != rows[others] {
			t.Errorf("beside %d files (%.40s): want %d duplicates", strings.Count(others, "§"), others, rows[others])
		}
	}
}

func TestWhichFilesAreCompared(t *testing.T) {
	changetest.Expect(t, changeOf, func(c *comparison, _ string) any {
		result, err := c.tests()
		return fmt.Sprint(result.Files, err)
	}, `
		a.py: a = «1→2» ==> 0 <nil>
		test_a.py: a = «1→2» § test_b.py: a = «1→2» ==> 2 <nil>
		src/a.rs: fn a() { «1→2»; } ==> 0 <nil>
		src/a.rs: «→#[test]» fn a() {} ==> 1 <nil>
		src/a.rs: «#[test]→» fn a() {} ==> 1 <nil>
		tests/helpers.py: fee = «1→2» § tests/test_a.py: from helpers import fee ==> 1 <nil>`)
}
