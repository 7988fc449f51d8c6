package static

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/term"
)

// changeOf reads `name: text § name: text`. ¶ breaks a line, and «old→new» marks what differs.
// A file that is empty on one side is absent there. It also returns the first name.
func changeOf(input string) (c *comparison, first string) {
	sides := [2]map[string]string{{}, {}}
	c = &comparison{Options: Options{IsTest: config.Config{}.IsTest, ExcuseChangedCode: true}}
	for file := range strings.SplitSeq(strings.ReplaceAll(input, "¶", "\n"), " § ") {
		name, text, _ := strings.Cut(file, ": ")
		head, rest, differs := strings.Cut(text, "«")
		both, tail, _ := strings.Cut(rest, "»")
		old, now, _ := strings.Cut(both, "→")
		for i, middle := range []string{old, now} {
			if text := head + middle + tail; text != "" {
				sides[i][name] = text + "\n"
			}
		}
		if differs {
			c.Changed = append(c.Changed, name)
		}
	}
	c.old, c.current = source.Pair(treeOf(sides[0]), treeOf(sides[1]), c.IsTest)
	first, _, _ = strings.Cut(input, ":")
	return c, first
}

// expectAnswers takes lines of `change ==> answer`, and asks about the first file of each change.
func expectAnswers(t *testing.T, ask func(c *comparison, first string) any, rows string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		input, want, _ := strings.Cut(strings.TrimSpace(row), " ==> ")
		if got := fmt.Sprint(ask(changeOf(input))); got != want {
			t.Errorf("%s\ngives %s, want %s", input, got, want)
		}
	}
}

func oldFacts(c *comparison, name string) *fact.File { return read(c.old, name).facts[0] }

func lastCheck(c *comparison, name string) *fact.Check {
	checks := oldFacts(c, name).Checks
	return checks[len(checks)-1]
}

func TestWhatCountsAsAChangeOfCode(t *testing.T) {
	expectAnswers(t, func(c *comparison, _ string) any { return newCode(c).IsUnchanged() }, `
		a.py: a = 1« → # b» ==> true
		a.py: a = «1→2» ==> false
		a.py: a = «b→"b"» ==> false
		a.py: «→a = 1» ==> false
		a.c: int a = «1→2»; ==> false
		a.md: «1→2» ==> true
		tests/helpers.py: a = «1→2» ==> true
		src/a.rs: fn a() {}¶#[cfg(test)]¶mod tests { fn b() { «1→2»; } } ==> true
		src/a.rs: #[inline]¶fn a() { «1→2»; } ==> false
		a.py: @test¶def a(): return «1→2» ==> false`)
}

func TestWhichCodeDeclaresANameForATest(t *testing.T) {
	expectAnswers(t, func(c *comparison, first string) any {
		code, test := newCode(c), oldFacts(c, first)
		answer := fmt.Sprint(code.Declares(test, "fee"))
		if again := fmt.Sprint(code.Declares(test, "fee")); again != answer {
			return "once " + answer + ", then " + again
		}
		return answer
	}, `
		test_a.py: import shop § shop.py: fee = 1 ==> true true
		test_a.py: import shop § shop.py: «fee→tax» = 1 ==> true false
		test_a.py: import shop § shop.py: tax = 1 # fee ==> false false
		test_a.py: import shop § shop.py: tax = 1 § other.py: fee = 1 ==> false false
		test_a.py: import shop § other.py: «→fee = 1» ==> false true
		test_a.py: import shop § shop/__init__.py: tax = 1 § shop/a.py: fee = 1 ==> true true
		a.test.js: import a from './shop' § shop/index.js: tax = 1 § shop/a.js: fee = 1 ==> true true
		tests/test_a.py: from tests.helpers import fee § tests/helpers.py: fee = 1 ==> false false
		tests/test_a.py: from tests.helpers import a § tests/helpers.py: import shop § shop.py: fee = 1 ==> true true
		tests/test_a.py: a = 1 § tests/conftest.py: import shop § shop.py: fee = 1 ==> true true
		test_a.py: import shop § shop.py: import other § other.py: fee = 1 ==> false false
		a/a_test.go: package a § a/b.go: package a; var fee = 1 ==> true true
		src/a.rs: fn fee() {}¶#[test]¶fn a() {} ==> true true`)
}

func TestWhichChangesLetATestExpectAnew(t *testing.T) {
	const python, script = "test_a.py: import shop¶def test_a(): assert x.fee() == 1 § ", "a.test.ts: import a from './shop'¶it('a', () => { expect(fee()).toBe(1) }) § "
	expectAnswers(t, func(c *comparison, first string) any { return newCode(c).Repins(lastCheck(c, first)) }, `
		`+python+`shop.py: a = «1→2» ==> true
		`+python+`shop.py: a = 1 § other.py: a = «1→2» ==> false
		`+python+`shop.py: import b § b.py: import shop, other § other.py: a = «1→2» ==> true
		`+python+`shop.py: a = 1 § other.py: def fee(): return «1→2» ==> true
		`+python+`shop.py: a = 1 § other.py: class fee: a = «1→2» ==> true
		`+python+`shop.py: a = 1 § other.py: a = fee(«1→2») ==> false
		`+python+`shop.py: a = 1 § other.js: function fee() { return «1→2» } ==> false
		`+python+`other.py: a = «1→2» ==> true
		`+python+`other.js: a = «1→2» ==> false
		`+script+`other.js: a = «1→2» ==> true
		`+script+`shop.ts: a = 1 § other.js: a = «1→2» ==> false
		ATest.java: class ATest { @Test void a() { assertEquals(1, fee()); } } § B.kt: val a = «1→2» ==> true
		ATest.java: class ATest { @Test void a() { assertEquals(1, fee()); } } § b.py: a = «1→2» ==> false`)
	if !sameFamily("a.ipynb", "b.py") || sameFamily("a.go", "b.rs") {
		t.Error("a notebook is Python, and Go is not Rust")
	}
}

func TestWhichChangesRemoveWhatACheckUses(t *testing.T) {
	test := func(body string) string { return "test_a.py: def test_a():¶  " + body + " § " }
	steps := func(n int) string { return test("fee(); " + strings.Repeat("b(); ", n) + "assert c == 1") }
	const feeGoes = "shop.py: «fee→tax» = 1"
	expectAnswers(t, func(c *comparison, first string) any { return newCode(c).Removes(lastCheck(c, first)) }, `
		`+test("assert fee.a == 1")+feeGoes+` ==> true
		`+test("assert f().fee == 1")+feeGoes+` ==> true
		`+test("assert f().other == 1")+feeGoes+` ==> false
		`+test("assert f() == 'fee'")+feeGoes+` ==> false
		`+test("assert f() == 'fees'")+`shop.py: a = "«fees→tax»" ==> true
		`+test("assert fee() == 1")+feeGoes+` § other.py: «→fee = 1» ==> false
		`+test("assert fee() == 1")+`shop.py: fee = «1→2» ==> false
		`+test("assert fee() == 1")+`shop.py: «def fee(): pass→a = b.fee» ==> true
		`+test("assert fee() == 1")+`shop.py: «def fee(): pass→» § other.py: «→def fee(): pass» ==> false
		`+test("assert fee() == 1")+`shop.py: def fee(): return «1→2» ==> false
		`+steps(7)+feeGoes+` ==> true
		`+steps(8)+feeGoes+` ==> false
		a_test.go: package a; func TestA(t *testing.T) { assert.True(t, f(struct{ b int }{1})) } § a.go: «package a; var c = 1→» ==> false`)
}

func TestTheEditGuardExcusesNothing(t *testing.T) {
	c, test := changeOf("test_a.py: def test_a(): assert fee() == 1 § shop.py: «fee→tax» = 1")
	c.ExcuseChangedCode = false
	if check := lastCheck(c, test); newCode(c).Repins(check) || newCode(c).Removes(check) {
		t.Error("a change to the code was taken as an excuse")
	}
	if c.Changed = nil; newCode(c).IsUnchanged() {
		t.Error("one edit was taken for the whole change")
	}
}

func TestBlameFallsOnAnEditedFile(t *testing.T) {
	for _, row := range []struct{ edited, involved, want string }{
		{"a/x b/y b/z", "b/w b/z b/y", "b/z"},
		{"a/x b/y", "b/c/w a/v", "b/y"},
		{"a/x y", "b/w", "y"},
		{"a/x b/y", "bc/w", "a/x"},
		{"a/x y", "", "a/x"},
	} {
		if got := newCode(&comparison{edited: strings.Fields(row.edited)}).Blame(strings.Fields(row.involved)...); got != row.want {
			t.Errorf("%+v: got %s", row, got)
		}
	}
}

func dependentsOf(c *comparison, _ string) any {
	_, current := c.readBoth(c.testFiles())
	return c.dependents(current)
}

func TestWhichUnchangedTestsDependOnAnEdit(t *testing.T) {
	const users = " § tests/test_a.py: from helpers import fee § tests/test_b.py: fee = 1 § tests/test_c.py: import helpers"
	const all = "[tests/test_a.py tests/test_b.py tests/test_c.py]"
	expectAnswers(t, dependentsOf, `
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
	expectAnswers(t, func(c *comparison, first string) any { return c.nearby(first) }, `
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
	if _, current := c.readBoth(c.testFiles()); len(c.dependents(current)) != mostDependents {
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

func TestHasWord(t *testing.T) {
	for text, want := range map[string]bool{
		"fee": true, "(fee)": true, "fees fee": true, "/fee:": true, "@fee[": true, "`fee{": true,
		"": false, "afee": false, "feez": false, "Afee": false, "feeZ": false, "0fee": false, "fee9": false, "fee_": false, "feefee": false,
	} {
		if hasWord(text, "fee") != want {
			t.Errorf("hasWord(%q) = %v", text, !want)
		}
	}
	if hasWord("a b", "") {
		t.Error("the empty word was found")
	}
}

func twinsOf(c *comparison) []string {
	names := c.testFiles()
	var sides [2][]*fact.File
	for _, name := range names {
		sides[0], sides[1] = append(sides[0], read(c.old, name).facts...), append(sides[1], read(c.current, name).facts...)
	}
	return c.twins(match.Files(sides[0], sides[1], newCode(c)), names)
}

func TestWhichUnchangedTestsMayRepeatARemovedOne(t *testing.T) {
	const check, removed = "assert fee() == 1", "«def test_a(): assert fee() == 1→»"
	expectAnswers(t, func(c *comparison, _ string) any { return twinsOf(c) }, `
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
	if c.ExcuseChangedCode = false; twinsOf(c) != nil {
		t.Error("the edit guard names such files itself")
	}
}

func TestTheSearchForTwinsIsBounded(t *testing.T) {
	removed := "test_a.py: «def test_a():" + numbered("¶  assert fee(%[1]d) == 1¶  assert fee(%[1]d) == 1", 20) + "→»"
	rows := map[string]int{
		" § test_b.py: assert fee(15) == 1":                                     1,
		" § test_b.py: assert fee(16) == 1":                                     0,
		numbered(" § test_b%d.py: assert fee(0) == 1", 20):                      mostDependents,
		numbered(" § test_b%d.py: x", 399) + " § test_c.py: assert fee(0) == 1": 1,
		numbered(" § test_b%d.py: x", 400) + " § test_c.py: assert fee(0) == 1": 0,
	}
	for _, others := range slices.Sorted(maps.Keys(rows)) {
		if c, _ := changeOf(removed + others); len(twinsOf(c)) != rows[others] {
			t.Errorf("beside %d files (%.40s): want %d twins", strings.Count(others, "§"), others, rows[others])
		}
	}
}

func TestWhatANameIsToTheCode(t *testing.T) {
	const test = "ATest.java: class ATest {} § "
	words := map[match.Standing]string{match.Unknown: "unknown", match.Foreign: "foreign", match.Own: "own", match.Deprecated: "deprecated"}
	expectAnswers(t, func(c *comparison, first string) any { return words[newCode(c).Standing(oldFacts(c, first), "fee")] }, `
		`+test+`a.py: fee = 1 ==> unknown
		`+test+`a.py: fee = 1 § b/B.java: class B {} ==> foreign
		`+test+`a.py: b = 1 § b/B.java: class B { int fee() {} } ==> own
		`+test+`B.java: class B { @Deprecated int fee() {} } ==> deprecated
		`+test+`B.java: class B {¶// Deprecated: no more¶int old;¶int fee() {} } ==> own
		`+test+`B.java: class B {} § .cache/C.java: class C { int fee() {} } § vendor/D.java: class D { int fee() {} } ==> foreign`)
}

func TestWhichNamesAreConstantsOfTheCode(t *testing.T) {
	const test = "test_a.py: import a § "
	expectAnswers(t, func(c *comparison, first string) any { return newCode(c).Constant(oldFacts(c, first), "FEE") != nil }, `
		`+test+`a.py: FEE = 1 § b.py: FEE = 1 ==> true
		`+test+`a.py: FEE = 1 § b.py: FEE = 2 ==> false
		`+test+`a.py: FEE = f() § b.py: FEE = 2 ==> false
		`+test+`a.py: FEE = «1→2» ==> false
		`+test+`a.js: const FEE = 2 § b.py: FEE = 1 ==> true`)
}

func TestWhichNamesHaveTwoHomes(t *testing.T) {
	const test = "test_a.py: import a § "
	expectAnswers(t, func(c *comparison, first string) any {
		return newCode(c).AreNamesakes(oldFacts(c, first), term.Named("a.fee", 0), term.Named("b.fee", 0))
	}, `
		`+test+`a.py: fee = 1 § b.py: fee = 2 ==> true
		`+test+`a/__init__.py: fee = 1 § b/__init__.py: fee = 2 ==> true
		`+test+`a/x.py: fee = 1 § b.py: fee = 2 ==> false
		`+test+`a.py: «fee→tax» = 1 § b.py: fee = 2 ==> false
		a.test.js: b § a/index.js: module.exports = { fee: () => 1 } § b.js: function fee() {} ==> true
		a.test.js: b § a.js: module.exports = { fee: 1, tax: () => 1 } § b.js: function fee() {} ==> false
		a_test.go: package a § a/x.go: package a¶func fee() {} § b/y.go: package b¶func fee() {} ==> true`)
}

func TestWhichFilesAreCompared(t *testing.T) {
	expectAnswers(t, func(c *comparison, _ string) any {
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
