package treesitter

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/syntax/syntaxtest"
)

func exampleFiles(t testing.TB) []string {
	files, err := filepath.Glob("testdata/trees.*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	return files
}

func parseExample(t testing.TB, file, source string) *syntax.File {
	t.Helper()
	if strings.HasSuffix(file, ".php") {
		source = "<?php " + source
	}
	parsed, err := Parse(file, []byte(source+"\n"))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return parsed
}

func TestTrees(t *testing.T) {
	for _, file := range exampleFiles(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(name, func(t *testing.T) {
			syntaxtest.Check(t, file, func(source string) string {
				parsed := parseExample(t, name, source)
				checkShape(t, parsed)
				got := syntaxtest.ShowFile(parsed)
				if saved := syntaxtest.ShowFile(parseExample(t, name, strings.ReplaceAll(source, "\n", "\r\n"))); saved != got {
					t.Errorf("%s\nwith CRLF %s\n  with LF %s", source, saved, got)
				}
				return got
			})
		})
	}
}

func TestLanguage(t *testing.T) {
	for file, want := range map[string]language.Language{
		"a.test.tsx": language.JavaScript, "a.mjs": language.JavaScript, "a.ipynb": language.Python, "A.CS": language.CSharp, "a.go": "", "a": "",
	} {
		if got, ok := Language(file); got != want || ok != (want != "") {
			t.Errorf("Language(%q) = %q, %t; want %q", file, got, ok, want)
		}
	}
	if _, err := Parse("a.go", nil); err == nil {
		t.Error("a Go file was parsed")
	}
}

func TestCallsKnowTheirSource(t *testing.T) {
	for _, tt := range []struct{ file, source, want string }{
		{"a.py", "\ufeffé = 1\r\nassert f(1)", "assert f(1)|f(1)"},
		{"a.rs", "assert_eq!(f(1), vec![g(2)]);", "assert_eq!(f(1), vec![g(2)])|f(1)|g(2)"},
		{"a.kt", "f(1) { g() }", "f(1) { g() }|g()"},
		{"a.swift", "#expect(1 + a.f(2) == 3)", "#expect(1 + a.f(2) == 3)|a.f(2)"},
		{"a.ipynb", notebookOf(`"f(1)"`, `["%pip list\n", "g(2)"]`), "f(1)|g(2)"},
	} {
		file := parseExample(t, tt.file, tt.source)
		var calls []string
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			if n.Kind == syntax.Call {
				calls = append(calls, file.Text(n))
			}
			return true
		})
		if got := strings.Join(calls, "|"); got != tt.want {
			t.Errorf("%s: calls are %q, want %q", tt.file, got, tt.want)
		}
	}
}

func notebookOf(sources ...string) string {
	const cell = `{"cell_type": "code", "source": `
	return `{"cells": [` + cell + strings.Join(sources, "}, "+cell) + `}]}`
}

func TestNotebooks(t *testing.T) {
	for name, tt := range map[string]struct{ notebook, want string }{
		"empty file":      {"", "{}"},
		"markdown":        {`{"cells": [{"cell_type": "markdown", "source": "assert a"}]}`, "{}"},
		"line magics":     {notebookOf(`"if a:\n  !ls -l\n  %time f()\nx = (b\n  % c\n  != d)"`), "{If<a {f()}>; Assign<x = ((b % c) != d)>}"},
		"python magic":    {notebookOf(`"%%ipytest -q\nassert a"`), "{assert(a)}"},
		"other magic":     {notebookOf(`"%%script false\nassert a"`, `"b"`), "{b}"},
		"skipped cell":    {notebookOf(`"assert a", "metadata": {"tags": ["skip-execution"]}`), "{}"},
		"other tag":       {notebookOf(`"assert a", "metadata": {"tags": ["slow"]}`), "{assert(a)}"},
		"one broken cell": {notebookOf(`"("`, `"assert a"`), "broken {Error<>; assert(a)}"},
	} {
		if got := syntaxtest.ShowFile(parseExample(t, "a.ipynb", tt.notebook)); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
	if _, err := Parse("a.ipynb", []byte(`{"cells": [`)); err == nil {
		t.Error("half a notebook was accepted")
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) string {
		return "x = " + strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth) + ";"
	}
	for _, file := range []string{"a.py", "a.js", "a.java", "a.kt", "a.cs", "a.rb", "a.rs", "a.swift"} {
		if _, err := Parse(file, []byte(nested(syntax.MaxDepth/4))); err != nil {
			t.Errorf("%s within the limit: %v", file, err)
		}
		if _, err := Parse(file, []byte(nested(syntax.MaxDepth+1))); !errors.Is(err, syntax.ErrTooDeep) {
			t.Errorf("%s past the limit: got %v", file, err)
		}
	}
	for file, source := range map[string]string{
		"a.py":    "if a: pass\n" + strings.Repeat("elif a: pass\n", syntax.MaxDepth),
		"a.swift": "#if a\n" + strings.Repeat("#elseif a\n", syntax.MaxDepth) + "#endif\n",
	} {
		if _, err := Parse(file, []byte(source)); !errors.Is(err, syntax.ErrTooDeep) {
			t.Errorf("%s with a chain past the limit: got %v", file, err)
		}
	}
}

func TestALongTextInPiecesIsNotNested(t *testing.T) {
	for file, format := range map[string]string{
		"a.py": "x = %s", "a.js": "x = %s", "a.java": "class A { String x = %s; }", "a.kt": "val x = %s", "a.cs": "x = %s;",
		"a.rb": "x = %s", "a.swift": "let x = %s", "a.php": "<?php $x = %s;",
	} {
		plus := map[bool]string{true: " . ", false: " + "}[file == "a.php"]
		parsed, err := Parse(file, fmt.Appendf(nil, format, strings.Repeat(`"a"`+plus, 3*syntax.MaxDepth)+`"b"`))
		if err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		var text strings.Builder
		syntax.Walk(parsed.Root, func(n *syntax.Node) bool {
			if n.Kind == syntax.String {
				text.WriteString(n.Text)
			}
			return true
		})
		if text.String() != strings.Repeat("a", 3*syntax.MaxDepth)+"b" {
			t.Errorf("%s: the pieces are lost or out of order", file)
		}
	}
}
