package source

import (
	"slices"
	"strings"
	"testing"
)

func TestMayHelp(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "tests/a.py Spec/a.rb src/test-utils.ts src/__fixtures__/a.js conftest.py helpers.py _helper.py db_helpers.py db_check.py db_fixture.py asserts.js tests/a.go testutil/a.go carttest/a.go cart/testing.go",
		false: "src/a.py fixtures/a.py contest.py cart/a.go cart/a_test.go helpers.go node_modules/tests/a.js dbhelpers.py",
	} {
		for name := range strings.FieldsSeq(names) {
			if MayHelp(name) != want {
				t.Errorf("MayHelp(%q) is not %v", name, want)
			}
		}
	}
}

func TestAHelperByNameMustAssertAndStandBesideTestsOfOtherCode(t *testing.T) {
	const asserts, plain = "def f():\n    assert a\n", "def f(): pass\n"
	for name, tt := range map[string]struct {
		before, after, beside string
		want                  bool
	}{
		"beside a test":           {asserts, asserts, "a_test.py", true},
		"beside a folder":         {asserts, asserts, "tests/a.py", true},
		"asserted before":         {asserts, plain, "a_test.py", true},
		"asserts now":             {plain, asserts, "a_test.py", true},
		"never asserts":           {plain, plain, "a_test.py", false},
		"beside code":             {asserts, asserts, "a.py lib/a.py", false},
		"beside a file of a name": {asserts, asserts, "tests.py", false},
		"has a test":              {asserts, asserts, "helpers_test.py z_test.py", false},
	} {
		before, after := files{"d/helpers.py": tt.before, "d/cart.py": asserts}, files{"d/helpers.py": tt.after}
		for other := range strings.FieldsSeq(tt.beside) {
			before["d/"+other], after["d/"+other] = "", ""
		}
		old, current := Pair(fsOf(before), fsOf(after), isTest)
		if old.IsSupport("d/helpers.py") != tt.want || current.IsSupport("d/helpers.py") != tt.want || old.IsSupport("d/cart.py") {
			t.Errorf("%s: want %v, and only for the helper", name, tt.want)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, tt := range []struct{ from, module, others, want string }{
		{"a/b/t.py", "m.n", "a/m/n.py m/n.py", "a/m/n.py"},
		{"a/b/t.py", "m", "src/m/__init__.py", "src/m/__init__.py"},
		{"a/b/t.py", ".m", "a/b/m.py", "a/b/m.py"},
		{"a/b/t.py", ".m", "a/m.py", ""},
		{"a/b/t.py", "..m", "a/b/m.py a/m.py", "a/m.py"},
		{"a/t.ts", "./m", "a/m.ts a/m/index.js", "a/m.ts"},
		{"a/t.ts", "./m.js", "a/m.ts", "a/m.ts"},
		{"a/t.ts", "./m.ts", "a/m.ts a/m.js", "a/m.ts"},
		{"a/t.ts", "./m.spec", "a/m.ts a/m.spec.ts", "a/m.spec.ts"},
		{"a/t.ts", "../m", "m/index.ts", "m/index.ts"},
		{"a/t.ts", "m", "a/m.ts", ""},
		{"a/t.rb", "m.rb", "a/m.rb lib/m.rb", "a/m.rb"},
		{"a/t.rb", "m", "lib/m.rb", "lib/m.rb"},
		{"a/t.java", "m", "a/m.java", ""},
	} {
		tree := treeWith(append(strings.Fields(tt.others), tt.from)...)
		if got := tree.Resolve(read(t, tree, tt.from), tt.module); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestResolveGoesByTheNearestGoModule(t *testing.T) {
	tree := treeOf(files{
		"go.mod": "module x/top\n", "lib/a.go": "", "m/go.mod": "// Remark\nmodule\nmodule \"x/m\"\n", "m/p/a_test.go": "package p", "m/q/a.go": "",
	})
	for module, want := range map[string]string{"x/m": "m", "x/m/q": "m/q", "x/mq": "", "x/m/none": "", "x/top/lib": "", "q": ""} {
		if got := tree.Resolve(read(t, tree, "m/p/a_test.go"), module); got != want {
			t.Errorf("%s is in %q, want %q", module, got, want)
		}
	}
}

func TestImportGivesOnlyCodeOfTheTests(t *testing.T) {
	tree := treeWith("tests/a_test.py", "tests/support/__init__.py", "cart.py")
	for module, want := range map[string]string{"support": "tests/support/__init__.py", "cart": "", "none": "", "...tests.support": ""} {
		if got := pathOf(tree.Import(read(t, tree, "tests/a_test.py"), module)); got != want {
			t.Errorf("%s is %q, want %q", module, got, want)
		}
	}
}

func TestConftests(t *testing.T) {
	tree := treeOf(files{"conftest.py": "a", "a/b/conftest.py": "a", "c/conftest.py": "a", "a/b/t.py": "a", "a/t.ipynb": "{}", "a/t.js": "a"})
	for from, want := range map[string]string{
		"a/b/t.py": "a/b/conftest.py conftest.py", "a/t.ipynb": "conftest.py", "a/b/conftest.py": "conftest.py", "a/t.js": "",
	} {
		var got []string
		for _, file := range tree.Conftests(read(t, tree, from)) {
			got = append(got, file.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s sees %q, want %q", from, got, want)
		}
	}
}

func TestNeighbourInGo(t *testing.T) {
	tree := treeOf(files{
		"a_test.go": "// A remark.\npackage p\n\nfunc own() {}\n",
		"b_test.go": "package p\n\nfunc helper() {\n\tlocal := 1\n}\n\nvar (\n\tfirst = T{\n\t\tdeep: 1,\n\t}\n\n// remark\n\tsecond, _ = 1, 2\n)\n\n" +
			"func (s *suite) method() {\n\tinner()\n}\n\ntype row[T any] int\nconst limit = 1\nimport alias \"a\"\nvar last",
		"c_test.go": "package p\nfunc helper() {}\nfunc own() {}\nvar (\n\t",
		"d_test.go": "package p_test\nfunc outside() {}\n",
		"code.go":   "package p\nfunc code() {}\n",
	})
	from := read(t, tree, "a_test.go")
	for want, names := range map[string]string{
		"b_test.go": "helper first second .method row limit last",
		"":          "own local deep deep: inner method alias outside code",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := pathOf(tree.Neighbour(from, name, nil)); got != want {
				t.Errorf("%s is declared in %q, want %q", name, got, want)
			}
		}
	}
}

func TestNeighbourAmongClasses(t *testing.T) {
	tree := treeWith(
		"test/shop/ATest.java", "test/shop/Base.java", "test/shop/Aid.java", "test/shop/Zed.java", "test/shop/lower.java", "test/shop/1.java", "test/Outer.java", "test/shop/util/Tool.java",
		"test/Shop.Tests/Cart/ATest.cs", "test/Shop.Tests/Base.cs", "test/Shop.Tests/Util/Tool.cs", "test/a/ATest.swift", "test/Base.swift",
		"src/ATest.java", "src/Cart.java", "test/a.py", "test/Base.py",
	)
	for _, tt := range []struct{ from, name, imports, want string }{
		{"test/shop/ATest.java", "Base", "", "test/shop/Base.java"},
		{"test/shop/ATest.java", "Aid", "", "test/shop/Aid.java"},
		{"test/shop/ATest.java", "Zed", "", "test/shop/Zed.java"},
		{"test/shop/ATest.java", "lower", "", ""},
		{"test/shop/ATest.java", "1", "", ""},
		{"test/shop/ATest.java", "", "", ""},
		{"test/shop/ATest.java", "ATest", "", ""},
		{"test/shop/ATest.java", "Outer", "", ""},
		{"test/shop/ATest.java", "Tool", "java.util", ""},
		{"test/shop/ATest.java", "Tool", "java.util com.shop.util", "test/shop/util/Tool.java"},
		{"test/Shop.Tests/Cart/ATest.cs", "Base", "", "test/Shop.Tests/Base.cs"},
		{"test/Shop.Tests/Cart/ATest.cs", "Tool", "Shop.tests.Util", "test/Shop.Tests/Util/Tool.cs"},
		{"test/a/ATest.swift", "Base", "", "test/Base.swift"},
		{"src/ATest.java", "Cart", "", ""},
		{"test/a.py", "Base", "", ""},
	} {
		if got := pathOf(tree.Neighbour(read(t, tree, tt.from), tt.name, strings.Fields(tt.imports))); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
	for _, tt := range []struct{ from, dotted, want string }{
		{"test/shop/ATest.java", "com.shop.util.Tool", "test/shop/util/Tool.java"},
		{"test/shop/ATest.java", "shop.com.shop.Base", "test/shop/Base.java"},
		{"test/shop/ATest.java", "com.other.Base", ""},
		{"test/shop/ATest.java", ".test.Outer", "test/Outer.java"},
		{"test/a.py", "test.Base", ""},
	} {
		if got := pathOf(tree.Class(read(t, tree, tt.from), tt.dotted)); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestImportsOf(t *testing.T) {
	tree := treeOf(files{
		"a.py": "import b, os\nfrom p import c\ndef f():\n    from . import d\n", "b.py": "", "p/__init__.py": "", "p/c.py": "", "d.py": "",
		"a.js": "import {e} from './b'\nrequire('./c'); import('./d'); load('./e'); require('./e', 1); require()", "b.js": "", "c.js": "", "d.js": "", "e.js": "", "b/e.js": "",
		"go.mod": "module m\n", "g/a.go": "package g\nimport \"m/h\"\nvar _ = require(\"m/i\")", "g/a_test.go": "package g\nimport \"m/i\"", "g/A.txt": "a", "g/0.go": "",
		"h/a.go": "", "i/a.go": "",
	})
	for place, want := range map[string]string{"a.py": "b.py p/__init__.py p/c.py d.py", "a.js": "b.js c.js d.js", "g": "h", "none": ""} {
		if got := tree.ImportsOf(place); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s imports %q, want %q", place, got, want)
		}
	}
}
