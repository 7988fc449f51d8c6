package treesitter

import (
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/syntax/syntaxtest"
)

func TestATreeIsTheSameWhetherOrNotItFitsTheScratchBlock(t *testing.T) {
	for file, statement := range map[string]string{
		"a.py": "if a:\n  f('x', [1])\n", "a.rb": "f(<<~A, \"#{b}\")\n  c\nA\n", "a.cs": "F($\"{a}\");\n", "a.php": "f(\"$a\");\n", "a.kt": "f(\"$a\")\n",
	} {
		const times = 3000
		want := syntaxtest.Show(parseExample(t, file, statement).Root.List[0])
		list := parseExample(t, file, strings.Repeat(statement, times)).Root.List
		if len(list) != times {
			t.Errorf("%s: got %d statements", file, len(list))
		}
		for i, n := range list {
			if got := syntaxtest.Show(n); got != want {
				t.Fatalf("%s: statement %d is %s, want %s", file, i, got, want)
			}
		}
	}
}
