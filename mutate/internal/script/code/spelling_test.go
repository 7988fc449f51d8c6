package code

import (
	"slices"
	"testing"

	"github.com/guardian/guardian/mutate/internal/backend"
)

func TestOnlySpellingLeavesTheTokensAlike(t *testing.T) {
	for _, c := range []struct {
		file, one, other string
		alike            bool
	}{
		{"a.js", `f("\uD834\uDF06\u0001\x41'")`, `f('\u{1D306}\u{1}A\'')`, true},
		{"a.js", `f("\\u0041")`, `f("A")`, false},
		{"a.js", `f("\x5cn")`, `f("\n")`, false},
		{"a.js", `f("\uD834")`, `f("\uD835")`, false},
		{"a.js", "String.raw`\\x41`", "String.raw`A`", false},
		{"a.py", `f("\xe9\"")`, `f('é"')`, true},
		{"a.py", `class A(object): b = u"c"`, `class A: b = "c"`, true},
		{"a.py", `class A(B): pass`, `class A: pass`, false},
		{"a.py", `f(b"c")`, `f("c")`, false},
		{"a.py", `f(r"\x41")`, `f(r"A")`, false},
		{"a.py", `f("\ud834\udf06")`, `f("𝌆")`, false},
		{"a.py", `typing.cast(A, b)`, `typing.cast("A", b)`, false},
		{"a.py", "def test_a(b):\n c = b", "def test_a(b: int) -> None:\n c: int = b", true},
		{"a.py", "@pytest.fixture\ndef a(b): pass", "@pytest.fixture\ndef a(b: B) -> A: pass", true},
		{"a.py", "@given(...)\ndef test_a(b: int): pass", "@given(...)\ndef test_a(b: str): pass", false},
		{"a.py", "def command(b: int): pass", "def command(b: str): pass", false},
		{"a.py", "def test_a():\n class A:\n  b: int", "def test_a():\n class A:\n  b: str", false},
	} {
		tokens := func(source string) []Token {
			f := Parse(backend.File{Path: c.file, Source: []byte(source + "\n")})
			return f.Tokens(f.Root, nil)
		}
		if one, other := tokens(c.one), tokens(c.other); slices.Equal(one, other) != c.alike {
			t.Errorf("%s and %s are alike: %t\n%v\n%v", c.one, c.other, !c.alike, one, other)
		}
	}
}
