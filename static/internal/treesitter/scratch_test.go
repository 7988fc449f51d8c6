package treesitter

import (
	"strings"
	"testing"
)

func TestATreeIsTheSameWhetherOrNotItFitsTheScratchBlock(t *testing.T) {
	for file, statement := range map[string]string{
		"a.py": "if a:\n  f('x', [1])\n", "a.rb": "f(<<~A, \"#{b}\")\n  c\nA\n", "a.cs": "F($\"{a}\");\n", "a.php": "f(\"$a\");\n", "a.kt": "f(\"$a\")\n",
	} {
		const times = 3000
		want := show(parseExample(t, file, statement).Root.List[0])
		list := parseExample(t, file, strings.Repeat(statement, times)).Root.List
		if len(list) != times {
			t.Errorf("%s: got %d statements", file, len(list))
		}
		for i, n := range list {
			if got := show(n); got != want {
				t.Fatalf("%s: statement %d is %s, want %s", file, i, got, want)
			}
		}
	}
}
