package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/changetest"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

func codeOf(input string) (c *Code, first string) {
	change := changetest.Parse(input)
	return New(change.Old, change.Current, change.Paths, true), change.First
}

func oldFacts(c *Code, name string) *fact.File { return changetest.Facts(c.old, name) }

func lastCheck(c *Code, name string) *fact.Check {
	checks := oldFacts(c, name).Checks
	return checks[len(checks)-1]
}

func TestWhatCountsAsAChangeOfCode(t *testing.T) {
	changetest.Expect(t, codeOf, func(c *Code, _ string) any { return c.IsUnchanged() }, `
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
	changetest.Expect(t, codeOf, func(c *Code, first string) any {
		code, test := c, oldFacts(c, first)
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
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return c.Affects(lastCheck(c, first)) }, `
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
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return c.Removes(lastCheck(c, first)) }, `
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
	c, test := codeOf("test_a.py: def test_a(): assert fee() == 1 § shop.py: «fee→tax» = 1")
	c.isWhole = false
	if check := lastCheck(c, test); c.Affects(check) || c.Removes(check) {
		t.Error("a change to the code was taken as an excuse")
	}
	if c.paths = nil; c.IsUnchanged() {
		t.Error("one edit was taken for the whole change")
	}
}

func TestWhatANameIsToTheCode(t *testing.T) {
	const test = "ATest.java: class ATest {} § "
	words := map[Ownership]string{Unknown: "unknown", Library: "library", Own: "own"}
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return words[c.Ownership(oldFacts(c, first), "fee")] }, `
		`+test+`a.py: fee = 1 ==> unknown
		`+test+`a.py: fee = 1 § b/B.java: class B {} ==> library
		`+test+`a.py: b = 1 § b/B.java: class B { int fee() {} } ==> own
		`+test+`B.java: class B {} § .cache/C.java: class C { int fee() {} } § vendor/D.java: class D { int fee() {} } ==> library`)
}

func TestWhichNamesHaveTwoHomes(t *testing.T) {
	const test = "test_a.py: import a § "
	changetest.Expect(t, codeOf, func(c *Code, first string) any {
		return c.AreDistinct(oldFacts(c, first), term.Named("a.fee", 0), term.Named("b.fee", 0))
	}, `
		`+test+`a.py: fee = 1 § b.py: fee = 2 ==> true
		`+test+`a/__init__.py: fee = 1 § b/__init__.py: fee = 2 ==> true
		`+test+`a/x.py: fee = 1 § b.py: fee = 2 ==> false
		`+test+`a.py: «fee→tax» = 1 § b.py: fee = 2 ==> false
		a.test.js: b § a/index.js: module.exports = { fee: () => 1 } § b.js: function fee() {} ==> true
		a.test.js: b § a.js: module.exports = { fee: 1, tax: () => 1 } § b.js: function fee() {} ==> false
		a_test.go: package a § a/x.go: package a¶func fee() {} § b/y.go: package b¶func fee() {} ==> true`)
}

func TestOnlyCodeThatACheckCanReachAffectsIt(t *testing.T) {
	const (
		golang = "a/a_test.go: package a¶func TestA(t *testing.T) { assert.Equal(t, 1, Fee(2)) } § go.mod: module m § "
		python = "test_a.py: from shop import Cart¶def test_a(): assert Cart().total() == 1 § "
		java   = "ATest.java: class ATest { @Test void a() { assertEquals(1, new Cart().total()); } } § "
		script = "a.test.js: const { fee } = require('./shop')¶it('a', () => { expect(fee()).toBe(1) }) § "
	)
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return c.Affects(lastCheck(c, first)) }, `
		`+golang+`a/a.go: package a¶func Fee(n int) int { return «1→2» } ==> true
		`+golang+`a/a.go: package a¶func Fee(n int) int { return 1 }¶func Tax() int { return «1→2» } ==> false
		`+golang+`a/a.go: package a¶func Fee(n int) int { return 1 }«→¶func unused() {}» ==> false
		`+golang+`a/a.go: package a¶func Fee(n int) int { return tax() } § a/b.go: package a¶func tax() int { return rate }¶const rate = «1→2» ==> true
		`+golang+`a/a.go: package a¶func Fee(n int) int { return 1 }¶func init() { load(«1→2») } ==> true
		`+golang+`a/a.go: package a¶func Fee(n int) Money { return 1 }¶type Money int¶func (Money) String() string { return "«a→b»" } ==> true
		`+golang+`a/a.go: package a¶import "m/b"¶func Fee(n int) int { return b.Tax() } § b/b.go: package b¶func Tax() int { return «1→2» } ==> true
		`+golang+`a/a.go: package a¶import "m/b"¶func Fee(n int) int { return b.Tax() } § b/b.go: package b¶func Tax() {}¶func Fee() int { return «1→2» } ==> false
		`+golang+`a/a.go: package a¶func Fee(n int) int { return 1 } § b/b.go: package b¶func Fee() int { return «1→2» } ==> false
		`+python+`shop.py: class Cart:¶  def total(self): return 1¶  def count(self): return «1→2» ==> false
		`+python+`shop.py: class Cart:¶  def total(self): return self.count()¶  def count(self): return «1→2» ==> true
		`+python+`shop.py: class Cart:¶  def __init__(self): self.n = «1→2»¶  def total(self): return self.n ==> true
		`+python+`shop.py: class Cart:¶  def total(self): return 1¶class Bill:¶  def total(self): return «1→2» ==> false
		`+python+`shop.py: «→import json¶»class Cart:¶  def total(self): return 1 ==> false
		`+python+`shop.py: from «a→b» import rate¶class Cart:¶  def total(self): return rate ==> true
		`+python+`shop.py: from a import rate¶class Cart:¶  def total(self): return rate § a.py: rate = «1→2» ==> true
		`+python+`shop.py: class Cart:¶  def total(self): return app.run()¶@app.route("/")¶def index(): return «1→2» ==> true
		`+java+`Cart.java: class Cart { int total() { return 1; } } § Bill.java: class Bill { int total() { return «1→2»; } } ==> false
		`+python+`shop.py: class Cart: pass¶def main(): return «1→2»¶if __name__ == "__main__": main() ==> false
		a.test.js: import fee from './shop'¶import { n } from './n'¶it('a', () => { expect(fee(n)).toBe(1) }) § shop.js: export default function price() { return «1→2» } § n.js: export const n = 1 ==> true
		ATests.swift: class ATests: XCTestCase { func testA() { XCTAssertEqual(Cart().items[0], 1) } } § Cart.swift: struct Cart {¶typealias Items = Shelf¶var items: Items¶} § Shelf.swift: struct Shelf { subscript(i: Int) -> Int { return «1→2» } } ==> true
		`+java+`Cart.java: class Cart extends Bill {} § Bill.java: class Bill { int total() { return «1→2»; } } ==> true
		`+script+`shop.js: function fee() { return 1 }¶function tax() { return «1→2» }¶module.exports = { fee, tax } ==> false
		`+script+`shop.js: function tax() { return «1→2» }¶module.exports = { fee: tax } ==> true`)
}

func TestOnlyTheLossOfWhatACheckDependsOnRemovesIt(t *testing.T) {
	const test = "test_a.py: from shop import Cart¶def test_a(): assert Cart(rate=2).total() == 'empty' § shop.py: "
	const cart = "class Cart:¶  def total(self): return 1¶"
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return c.Removes(lastCheck(c, first)) }, `
		`+test+`class Cart:¶  def «total→tax»(self): return 1 ==> true
		`+test+`class Cart:¶  def __init__(self): self.«total→tax» = f ==> true
		`+test+`class Cart:¶  def __init__(self«, rate→»): pass ==> true
		`+test+`class Cart:¶  def total(self): return "«empty→none»" ==> true
		test_a.py: import shop¶def test_a(): assert shop.fee(1, 2) == 3 § shop.py: def fee(kg«, zone→»): pass ==> true
		test_a.py: import shop¶def test_a(): assert shop.fee(1) == 3 § shop.py: def fee(kg«, zone=1→»): pass ==> false
		`+test+`class Cart:¶  def __init__(self): «total→sum» = 1 ==> false
		`+test+cart+`def other(): «total→sum» = 1 ==> false
		`+test+cart+`def other(«rate→»): pass ==> false
		`+test+cart+`def other(): return "«empty→none»" ==> false
		`+test+cart+`class Bill:¶  def «total→tax»(self): return 1 ==> false`)
}

func TestWhichDataChangesLetATestExpectAnew(t *testing.T) {
	const test = "tests/test_a.py: import shop¶def test_a(): assert shop.say() == '5 millions' § src/shop/__init__.py: def say(): pass § "
	changetest.Expect(t, codeOf, func(c *Code, first string) any { return c.ChangesData(lastCheck(c, first)) }, `
		`+test+`src/shop/locale/fr.po: msgstr "«billions→millions»" ==> true
		`+test+`src/shop/locale/fr.po: msgstr "millions"¶«a→b» ==> false
		`+test+`src/shop/README.md: «billions→millions» ==> false
		`+test+`src/shop/testdata/a.json: «billions→millions» ==> false
		`+test+`docs/a.json: «billions→millions» ==> false`)
}
