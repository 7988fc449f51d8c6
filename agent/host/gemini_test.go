package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGeminiReplacement(t *testing.T) {
	type edit = geminiReplacement
	tests := []struct {
		name, text    string
		edit          edit
		want, wantErr string
	}{
		{"exact", "x = 1\n", edit{Old: "1", New: "$&"}, "x = $&\n", ""},
		{"everywhere", "1 1\n", edit{Old: "1", New: "2", All: true}, "2 2\n", ""},
		{"the final newline stays", "a\nb\n", edit{Old: "b\n", New: "c"}, "a\nc\n", ""},
		{"no final newline comes", "a", edit{Old: "a", New: "b\n"}, "b", ""},
		{"CRLF arguments", "a\nb\n", edit{Old: "a\r\nb", New: "c\r\nd"}, "c\nd\n", ""},
		{"creation", "", edit{New: "new"}, "new", ""},
		{"other indentation", "\tif a {\n\t\tb\n\t}\n", edit{Old: "if a {\n  b\n}", New: "if c {\n  d\n}"}, "\tif c {\n\t  d\n\t}\n", ""},
		{"lines deleted", "a\n\tb\n\tc\nd\n", edit{Old: "b\nc"}, "a\nd\n", ""},
		{"other spacing", "  f(a,\n    b) // x\n", edit{Old: "f( a, b )", New: "g()"}, "  g() // x\n", ""},
		{"one digit off", "\twant := compute(5, 1000)\n", edit{Old: "want := compute(5, 1001)", New: "want := 0"}, "\twant := 0\n", ""},
		{"the nearer of two that overlap", "aaaaaaaaab\naaaaaaaaaa\naaaaaaaaaa\n", edit{Old: "aaaaaaaaaa\naaaaaaaaac", New: "x"}, "aaaaaaaaab\nx\n", ""},
		{"too short to be fuzzy", "abcdefghi\n", edit{Old: "abcdefghx", New: "y"}, "", "not in the file"},
		{"too far", "want := compute(5, 1000)\n", edit{Old: "want := compute(7, 2222)", New: "y"}, "", "not in the file"},
		{"ambiguous", "x x\n", edit{Old: "x", New: "y"}, "", "matches 2 times"},
		{"ambiguous when fuzzy", "value = 1000\nvalue = 1002\n", edit{Old: "value = 1001", New: "y"}, "", "matches 2 times"},
		{"creation over content", "x", edit{New: "new"}, "", "old_string is empty"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := tt.edit.apply(tt.text)
			checkEdit(t, got, err, tt.want, tt.wantErr)
		})
	}
}

func TestGeminiFindsTheFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"top.py", "tests/top.py", "tests/unit/a.py", "tests/b.py", "src/b.py", "@scope/c.py", "node_modules/a.py"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string][]string{
		"top.py":       {"top.py"},
		"a.py":         {"tests/unit/a.py"},
		"unit/a.py":    {"tests/unit/a.py"},
		"b.py":         {"src/b.py", "tests/b.py"},
		"@tests/b.py":  {"tests/b.py"},
		"@/tests/b.py": {"tests/b.py"},
		"@scope/c.py":  {"@scope/c.py"},
		"missing.py":   {"missing.py"},
	} {
		got := geminiCandidates(dir, geminiPath(dir, path))
		for i := range got {
			got[i] = filepath.ToSlash(strings.TrimPrefix(got[i], dir+string(filepath.Separator)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s means %q, want %q", path, got, want)
		}
	}
}
