package instrument

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/mutant"
)

var update = flag.Bool("update", false, "rewrite testdata/rewritten.txt")

// runtimeImporter declares the runtime package. What that imports in turn is left unresolved.
type runtimeImporter struct{ t *testing.T }

func (r runtimeImporter) Import(path string) (*types.Package, error) {
	fset := token.NewFileSet()
	var files []*ast.File
	for name, source := range Runtime() {
		file, err := parser.ParseFile(fset, name, source, 0)
		if err != nil || file.Name.Name != RuntimePackage {
			r.t.Fatalf("%s is not a file of the runtime package: %v", name, err)
		}
		files = append(files, file)
	}
	pkg, _ := (&types.Config{IgnoreFuncBodies: true, Error: func(error) {}}).Check(path, fset, files, nil)
	return pkg, nil
}

func check(t *testing.T, source []byte) mutant.File {
	t.Helper()
	file := mutant.File{Source: source, Fset: token.NewFileSet(), Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var err error
	if file.Syntax, err = parser.ParseFile(file.Fset, "", source, 0); err == nil {
		file.Package, err = (&types.Config{Importer: runtimeImporter{t}}).Check("p", file.Fset, []*ast.File{file.Syntax}, file.Info)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, source)
	}
	return file
}

// rewrite switches the mutants of some operators, or of all, and holds the result to the original's types and lines.
func rewrite(t *testing.T, source []byte, operators ...string) []byte {
	t.Helper()
	file := check(t, source)
	mutants, _ := mutant.List(file, mutant.Selection{
		Changed: func(int) bool { return true }, Unchanged: func(string) bool { return true }, Comparison: slices.ContainsFunc(operators, catalog.ComparisonOnly),
	})
	var sites []Site
	for i, m := range slices.Backward(mutants) {
		if len(operators) == 0 || slices.Contains(operators, m.Operator) {
			sites = append(sites, Site{backend.Slot(i + 1), m.Switch})
		}
	}
	rewritten, err := Rewrite(source, Plan{Sites: sites, Loops: mutant.OpenLoops(file), Runtime: "m/" + RuntimePackage})
	if err != nil {
		t.Fatal(err)
	}
	after := check(t, rewritten)
	for _, name := range file.Package.Scope().Names() {
		was, is := file.Package.Scope().Lookup(name), after.Package.Scope().Lookup(name)
		if was.String() != is.String() || file.Fset.Position(was.Pos()).Line != after.Fset.Position(is.Pos()).Line {
			t.Errorf("%v became %v, or moved", was, is)
		}
	}
	return rewritten
}

func TestRewrite(t *testing.T) {
	source, err := os.ReadFile("testdata/original.txt")
	if err != nil {
		t.Fatal(err)
	}
	got := rewrite(t, source)
	if *update {
		err = os.WriteFile("testdata/rewritten.txt", got, 0o644)
	}
	want, readErr := os.ReadFile("testdata/rewritten.txt")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Error(diff)
	}
	rewrite(t, []byte("\ufeff"+strings.ReplaceAll(string(source), "\n", "\r\n")))
}

func TestRewriteForComparison(t *testing.T) {
	source := []byte(`package p
type span struct{ from, to uint8 }
type flag bool
func take[T any](a, b T) {}
func f(s string, p span, v any, yes, no flag) (n float32) {
	take(yes, no)
	take(p.from < p.to, len(s) > 1 && s[p.from:p.to] == s[1:])
	switch v { case 1, "a", nil: n = 1 << 3 }
	switch v.(type) { case int, uint: _ = append([]byte(nil), "b"...) }
	switch { case p.to > 2: take(span{p.to, p.from}, p) }
	return
}
`)
	got := string(rewrite(t, source, slices.Concat(catalog.Operators(), catalog.ComparisonOperators())...))
	for _, want := range []string{"{ return no }; return yes }()", "{ return yes }; return no }()", "{ return \"a\" }; return 1 }()", ", -1, ", "case uint:"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
}

func TestHalfOfAComparison(t *testing.T) {
	source := []byte("package p\nvar a int\nvar x, y = a < 1, a > 2\n")
	for operator, want := range map[string]string{"boundary": "Greater(3, 0, a , 2)", "negate-comparison": "Less(0, 2, a , 1)"} {
		if got := rewrite(t, source, operator); !strings.Contains(string(got), want) {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
	if _, err := Rewrite([]byte("not Go"), Plan{}); err == nil {
		t.Error("text that is not Go was rewritten")
	}
}

func TestMarksAndOldLanguages(t *testing.T) {
	for start, want := range map[string]string{
		"":                                  "go1.21",
		"\ufeff// A.\n":                     "go1.21",
		"/* A. */\n//go:build a || b\r\n\n": "(a || b) && go1.21",
	} {
		source := start + "package p\nfunc f() {}\n"
		got, err := Rewrite([]byte(source), Plan{Marks: map[int]backend.Mark{len(source) - 2: 7}, Runtime: "m/" + RuntimePackage})
		if got = WithGenerics(got); err != nil || strings.Count(string(got), "//go:build") != 1 || !strings.Contains(string(got), "//go:build "+want) || !strings.Contains(string(got), "{ _guardian.Mark(7); }") {
			t.Fatalf("%q became %q, %v", source, got, err)
		}
		if file := check(t, got); file.Fset.Position(file.Package.Scope().Lookup("f").Pos()).Line != strings.Count(source, "\n") {
			t.Errorf("lines moved in %q", got)
		}
	}
}

func TestRewriteTest(t *testing.T) {
	for loop, counted := range map[string]bool{
		"for {}": true, "for n < 9 {}": true, "for ; n != 9; n++ {}": true, "for ; ok(); n++ {}": true,
		"for ; n < 9; n++ {}": false, "for range 9 {}": false, "for { select {} }": false, "go func() { for {} }()": false, "for {} (": false,
	} {
		got := string(RewriteTest([]byte("package p\nfunc f() { "+loop+" }"), "m/runtime"))
		if strings.Contains(got, "{ _guardian.TestTurn(0); }") != counted || (got != "") != counted {
			t.Errorf("%s became %q", loop, got)
		}
	}
}
