package golang

import (
	"errors"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/syntax/syntaxtest"
)

func parse(t *testing.T, name, source string) *syntax.File {
	t.Helper()
	file, err := Parse(name, []byte(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return file
}

func TestDeclarations(t *testing.T) {
	syntaxtest.Check(t, "testdata/declarations.txt", func(source string) string {
		return syntaxtest.ShowFile(parse(t, "a_test.go", "package a\n"+source))
	})
}

func TestStatements(t *testing.T) {
	syntaxtest.Check(t, "testdata/statements.txt", func(source string) string {
		return syntaxtest.Show(parse(t, "a_test.go", "package a\nfunc f() {\n"+source+"\n}").Root.List[0].Body)
	})
}

func TestBuildConstraints(t *testing.T) {
	tag := func(name string) string { return "Opaque<'build tag " + name + "'>" }
	for _, tt := range []struct{ name, head, want, place string }{
		{"a_test.go", "// A remark.\n", "", ""},
		{"linux_test.go", "", "", ""},
		{"a_linux_b_test.go", "", "", ""},
		{"_dir/a_test.go", "", "", ""},
		{"_a_test.go", "", "false", "a"},
		{"dir/.a_test.go", "", "false", "a"},
		{"a_linux_test.go", "", tag("linux"), "a"},
		{"a_amd64_test.go", "", tag("amd64"), "a"},
		{"a_linux_amd64_test.go", "", "(" + tag("amd64") + " && " + tag("linux") + ")", "a"},
		{"a_test.go", "//go:build ignore\n", "false", "//go:build ignore"},
		{"a_test.go", "//go:build go1.1 || !slow\n", "(true || !" + tag("slow") + ")", "//go:build go1.1 || !slow"},
		{"a_js_test.go", "// +build go1.999\n", "(" + tag("js") + " && " + tag("go1.999") + ")", "// +build go1.999"},
	} {
		file := parse(t, tt.name, tt.head+"\npackage a\n\n//go:build late\n")
		var got, place string
		for _, note := range file.Root.Notes {
			got, place = got+syntaxtest.Show(note.List[0]), file.Text(note)
		}
		if got != tt.want || place != tt.place {
			t.Errorf("%s with %q: got %s at %q, want %s at %q", tt.name, tt.head, got, place, tt.want, tt.place)
		}
	}
}

func TestPackageName(t *testing.T) {
	for module, want := range map[string]string{
		"fmt": "fmt", "net/http": "http", "a/cart/v2": "cart", "v2": "v2", "a/vault": "vault", "a/2": "2",
		"a/go-cmp": "cmp", "a/yaml.v3": "yaml", "a/cart-go": "cart", "a/.b": ".b",
	} {
		if got := PackageName(module); got != want {
			t.Errorf("PackageName(%q) = %q, want %q", module, got, want)
		}
	}
}

func TestExpression(t *testing.T) {
	const source = "f(a, func() { type T int })"
	n, err := Expression(source)
	if err != nil || syntaxtest.Show(n) != "f(a, Func<{Class<'T'>}>)" || n.Start != 0 || n.End != len(source) {
		t.Errorf("got %+v, %v", n, err)
	}
	if n, err := Expression("f("); n != nil || err == nil {
		t.Errorf("half a call gave %+v, %v", n, err)
	}
}

func TestNodesKnowTheirSource(t *testing.T) {
	const statement = "if a := b; a { c(1) }"
	file := parse(t, "a_test.go", "package a\nfunc f() { "+statement+" }")
	block := file.Root.List[0].Body.List[0]
	for want, n := range map[string]*syntax.Node{file.Source: file.Root, statement: block, "a := b": block.List[0], "c(1)": block.List[1].Body.List[0]} {
		if got := file.Text(n); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for _, tt := range []struct{ head, open, core, close string }{
		{"var x = ", "f(", "1", ")"},
		{"var x = T", "{", "", "}"},
		{"func f() ", "{", "", "}"},
		{"type T ", "struct{ a ", "int", "}"},
	} {
		nested := func(depth int) string {
			return tt.head + strings.Repeat(tt.open, depth) + tt.core + strings.Repeat(tt.close, depth) + "\n"
		}
		for source, want := range map[string]error{
			nested(syntax.MaxDepth - 1):                nil,
			strings.Repeat(nested(3), syntax.MaxDepth): nil,
			nested(syntax.MaxDepth+2) + "var y = 1":    syntax.ErrTooDeep,
			nested(200_000):                            syntax.ErrTooDeep,
		} {
			if _, err := Parse("a_test.go", []byte("package a\n"+source)); !errors.Is(err, want) {
				t.Errorf("%d bytes of %s: got %v, want %v", len(source), tt.open, err, want)
			}
		}
	}
}

func TestALongTextInPiecesIsNotNested(t *testing.T) {
	file := parse(t, "a_test.go", "package a\nvar x = "+strings.Repeat(`"a" + `, 3*syntax.MaxDepth)+`"b"`)
	if got := syntaxtest.Show(file.Root.List[0].Y); strings.Count(got, "a") != 3*syntax.MaxDepth || strings.LastIndex(got, "a") > strings.Index(got, "b") {
		t.Error("the pieces are lost or out of order")
	}
}
