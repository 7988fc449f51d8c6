package interpret

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/static/internal/source"
)

var update = flag.Bool("update", false, "rewrite the facts in testdata")

// runSnippets holds each snippet of a topic to the facts below it. testdata/README.md has the format.
func runSnippets(t *testing.T, topic string) {
	t.Helper()
	file := filepath.Join("testdata", topic+".facts")
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	snippets := strings.Split("\n"+strings.ReplaceAll(string(data), "\r\n", "\n"), "\n## ")[1:]
	if len(snippets) == 0 {
		t.Fatalf("%s holds no snippet", file)
	}
	for i, snippet := range snippets {
		written, want, _ := strings.Cut(snippet, "\n=>\n")
		written = strings.TrimRight(written, "\n")
		name, _, _ := strings.Cut(written, "\n")
		t.Run(name, func(t *testing.T) {
			facts, err := Read(read(t, written))
			if err != nil {
				t.Fatal(err)
			}
			got := list(facts)
			snippets[i] = written + "\n=>\n" + got
			if diff := cmp.Diff(want, got); diff != "" && !*update {
				t.Errorf("%s (-recorded +got); if the change is meant, run with -update:\n%s", file, diff)
			}
		})
	}
	if *update {
		if err := os.WriteFile(file, []byte("## "+strings.Join(snippets, "\n## ")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// read returns the files in a text, each of which starts at a line "@@ path", and the name of the first.
func read(t *testing.T, text string) (*source.Tree, string) {
	t.Helper()
	files, first := fstest.MapFS{}, ""
	for _, part := range strings.Split("\n"+text, "\n@@ ")[1:] {
		name, code, _ := strings.Cut(part, "\n")
		files[name] = &fstest.MapFile{Data: []byte(code + "\n")}
		if first == "" {
			first = name
		}
	}
	tree, _ := source.Pair(files, files, config.Config{}.IsTest)
	if file, err := tree.Read(first); file == nil {
		t.Fatalf("cannot read %q: %v", first, err)
	}
	return tree, first
}

// interpreterOf returns an interpreter for the first file in a text.
func interpreterOf(t *testing.T, text string) *interpreter {
	t.Helper()
	tree, name := read(t, text)
	file, _ := tree.Read(name)
	return newInterpreter(tree, file)
}
