// Package syntaxtest checks a front end against files of examples.
package syntaxtest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the trees in testdata")

// Example is a paragraph of a file of examples: source, then "=> " and its tree.
type Example struct{ Source, Tree string }

// Read returns the examples in a file.
func Read(t testing.TB, file string) (examples []Example) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n\n") {
		source, tree, _ := strings.Cut(paragraph, "\n=> ")
		examples = append(examples, Example{source, strings.TrimSpace(tree)})
	}
	return examples
}

// Check requires that each example in a file translates to its tree. With -update, it records the trees.
func Check(t *testing.T, file string, translate func(source string) string) {
	var updated []string
	for _, e := range Read(t, file) {
		got := translate(e.Source)
		if updated = append(updated, e.Source+"\n=> "+got+"\n"); got != e.Tree && !*update {
			t.Errorf("%s\n got %s\nwant %s", e.Source, got, e.Tree)
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(updated, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
