package source

import (
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/syntax"
)

// functionsForTests names the functions, modules and imports that are left of a file.
func functionsForTests(t *testing.T, name, text string) string {
	tree := treeOf(files{name: text})
	var names []string
	syntax.Walk(tree.Tests(read(t, tree, name)).Root, func(n *syntax.Node) bool {
		if n.Kind == syntax.Func || n.Kind == syntax.Class || n.Kind == syntax.Import {
			names = append(names, n.Text)
		}
		return true
	})
	return strings.Join(names, " ")
}

func TestOnlyTheTestsOfARustSourceFileAreKept(t *testing.T) {
	for text, want := range map[string]string{
		"use u; fn code() {} #[test] fn a() {}":                                               "u a",
		"#[tokio::test] fn a() {} #[quickcheck] fn b() {} #[inline] fn code() {}":             "a b",
		"#[tokio::test(x)] fn a() {} #[test_case(1)] fn b() {} #[inline(test)] fn code() {}":  "a b",
		"#[cfg(test)] fn a() {} #[cfg(all(unix, test))] fn b() {} #[cfg(unix)] fn code() {}":  "a b",
		"#[cfg(not(test))] fn code() {} #[cfg(all(not(test)))] fn more() {}":                  "",
		"#[cfg(all(all(test)))] fn a() {} #[cfg(latest)] fn code() {}":                        "a",
		"mod tests { fn a() {} } mod test { fn b() {} } mod code { use u; fn c() {} } mod d;": "tests a test b",
		"mod outer { fn code() {} #[test] fn a() {} } impl S { #[test] fn b() {} }":           "outer a",
		"#![cfg(test)] fn a() {}": "a",
	} {
		if got := functionsForTests(t, "src/lib.rs", text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for name, text := range map[string]string{"tests/a.rs": "fn a() {}", "src/cart_tests.rs": "fn a() {}", "src/a.py": "def a(): pass"} {
		if got := functionsForTests(t, name, text); got != "a" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheCodeOfABrokenRustFileIsBlanked(t *testing.T) {
	const code, tests = "fn f() { assert!(a) }\n) )\n", "#[test] fn a() {}\n] ]\n"
	tree := treeOf(files{"src/lib.rs": code + tests, "src/whole.rs": "fn f() {}"})
	file := tree.Tests(read(t, tree, "src/lib.rs"))
	if want := strings.Repeat(" ", 21) + "\n   \n" + tests; file.Source != want {
		t.Errorf("the source is %q", file.Source)
	}
	if items := file.Root.List; len(items) != 2 || items[0].Text != "a" || file.Text(items[1]) != "] ]" {
		t.Errorf("%d items are left", len(items))
	}
	if got := tree.Tests(read(t, tree, "src/whole.rs")).Source; got != "fn f() {}" {
		t.Errorf("a file that parses became %q", got)
	}
}
