package treesitter

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/syntax/syntaxtest"
)

// checkShape fails unless a tree has what the interpreter relies on.
func checkShape(t *testing.T, file *syntax.File) {
	t.Helper()
	needX := []syntax.Kind{
		syntax.Pair, syntax.Spread, syntax.Member, syntax.Index, syntax.Slice, syntax.Call, syntax.Unary, syntax.Binary,
		syntax.Await, syntax.Param, syntax.Assign, syntax.If, syntax.Defer,
	}
	needY := []syntax.Kind{syntax.Pair, syntax.Index, syntax.Binary, syntax.ForEach, syntax.With}
	syntax.Walk(file.Root, func(n *syntax.Node) bool {
		switch {
		case n.X == nil && slices.Contains(needX, n.Kind), n.Y == nil && slices.Contains(needY, n.Kind):
			t.Errorf("%s lacks an operand in %q", syntaxtest.Show(n), file.Source)
		case n.Kind != syntax.Slice && slices.Contains(n.List, nil), slices.Contains(n.Notes, nil):
			t.Errorf("%s lists nil in %q", syntaxtest.Show(n), file.Source)
		case n.Kind == syntax.Block && n.Text != "":
			t.Errorf("%s is still to be spliced in %q", syntaxtest.Show(n), file.Source)
		}
		return true
	})
}

// FuzzParse feeds every front end. Its seeds are the examples, whole and half written.
func FuzzParse(f *testing.F) {
	names := []string{"a.ipynb"}
	f.Add(uint8(0), notebookOf(`"%time assert a"`))
	for _, file := range exampleFiles(f) {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".txt"))
		for _, e := range syntaxtest.Read(f, file) {
			f.Add(uint8(len(names)-1), e.Source)
			f.Add(uint8(len(names)-1), e.Source[:len(e.Source)/2])
		}
	}
	f.Fuzz(func(t *testing.T, language uint8, source string) {
		name := names[int(language)%len(names)]
		if strings.HasSuffix(name, ".php") {
			source = "<?php " + source
		}
		if file, err := Parse(name, []byte(source)); err == nil {
			checkShape(t, file)
		}
	})
}

// BenchmarkParse shows that time and memory grow in step with the lines.
func BenchmarkParse(b *testing.B) {
	for _, tt := range []struct{ file, open, test, close string }{
		{"a.py", "", "def test_a():\n    cart = Cart(items=[1, 2])\n    assert cart.total('eur') == 3\n", ""},
		{"a.ts", "", "it('adds', () => {\n  expect(new Cart([1, 2]).total('eur')).toBe(3)\n})\n", ""},
		{"a.java", "class T {", "@Test void a() {\n  assertEquals(3, new Cart(1, 2).total(\"eur\"));\n}\n", "}"},
		{"a.kt", "class T {\n", "@Test fun a() {\n  assertEquals(3, Cart(1, 2).total(\"eur\"))\n}\n", "}"},
		{"a.cs", "class T {", "[Fact] public void A() {\n  Assert.Equal(3, new Cart(1, 2).Total(\"eur\"));\n}\n", "}"},
		{"a.rb", "", "it 'adds' do\n  expect(Cart.new(1, 2).total(:eur)).to eq(3)\nend\n", ""},
		{"a.rs", "", "#[test] fn a() {\n  assert_eq!(Cart::new(1, 2).total(\"eur\"), 3);\n}\n", ""},
		{"a.swift", "class T {\n", "func testA() {\n  XCTAssertEqual(Cart(1, 2).total(in: \"eur\"), 3)\n}\n", "}"},
		{"a.php", "<?php class T {", "function testA() {\n  $this->assertSame(3, (new Cart(1, 2))->total('eur'));\n}\n", "}"},
	} {
		for _, lines := range []int{300, 30_000} {
			source := []byte(tt.open + strings.Repeat(tt.test, lines/3) + tt.close)
			b.Run(fmt.Sprintf("%s/%d", tt.file, lines), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					if _, err := Parse(tt.file, source); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
