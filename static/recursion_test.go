package static

import (
	"fmt"
	"strings"
	"testing"
)

func TestCyclesHideNoChangedCheck(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"a function that returns itself":          {"a.test.js": "function f() { return f }\nit('a', () => { expect(run(f)).toBe(180) })"},
		"an object that holds its maker":          {"a.test.js": "const f = () => ({ next: f, all: [f, f] })\nit('a', () => { expect(run(f)).toBe(180) })"},
		"a function with its own members":         {"a.test.js": "const f = () => 1\nObject.assign(f, f, { f })\nit('a', () => { expect(run(f.f.f())).toBe(180) })"},
		"classes that extend each other":          {"ATest.java": "class B extends ATest {}\nclass ATest extends B { @Test void a() { assertEquals(180, run(new B())); } }"},
		"a class that makes itself":               {"ATest.java": "class ATest { static class N { N next = new N(); }\n@Test void a() { assertEquals(180, run(new N())); } }"},
		"fixtures that need each other":           {"test_a.py": "import pytest\n@pytest.fixture\ndef a(b): return b\n@pytest.fixture\ndef b(a): return a\ndef test_a(a):\n    assert run(a) == 180\n"},
		"lazy values that read each other":        {"a_spec.rb": "describe 'a' do\nlet(:a) { b }\nlet(:b) { a }\nit('a') { expect(run(a)).to eq(180) }\nend"},
		"shared examples that include themselves": {"a_spec.rb": "shared_examples('s') { include_examples 's' }\ndescribe 'a' do\ninclude_examples 's'\nit('a') { expect(run).to eq(180) }\nend"},
		"a very long chain of calls":              {"test_a.py": "def test_a():\n    x = start()\n" + strings.Repeat("    x = x.next\n", 9000) + "    assert x == 180\n"},
		"modules that import each other": {
			"test/a.test.js": "import { b } from './b.js'\nit('a', () => { expect(run(b)).toBe(180) })",
			"test/b.js":      "export * from './c.js'",
			"test/c.js":      "export * from './b.js'\nexport { b } from './b.js'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			after := map[string]string{}
			for file, text := range files {
				after[file] = strings.Replace(text, "180", "190", 1)
			}
			expectRules(t, compareTrees(t, files, after), []string{"expected-changed"})
		})
	}
}

func TestDeclarationsThatNestPastAllReasonAreRefused(t *testing.T) {
	var chain strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&chain, "var v%d = v%d\n", i, i+1)
	}
	findings := compareFile(t, "a_test.go", "package a\n", "package a\n"+chain.String()+"func TestA(t *testing.T) { use(v0) }")
	expectRules(t, findings, []string{"test-unreadable"})
}
