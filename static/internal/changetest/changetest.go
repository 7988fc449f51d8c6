// Package changetest lets a test write a small change to a project on one line.
package changetest

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/source"
)

// Change is a project before and after an edit.
type Change struct {
	Old, Current *source.Tree
	// Paths lists the files that differ.
	Paths []string
	// First names the file that was written first.
	First string
}

// Parse reads `name: text § name: text`. ¶ breaks a line, and «old→new» marks what differs.
// A file that is empty on one side is absent there.
func Parse(input string) Change {
	var change Change
	sides := [2]fstest.MapFS{{}, {}}
	for file := range strings.SplitSeq(strings.ReplaceAll(input, "¶", "\n"), " § ") {
		name, text, _ := strings.Cut(file, ": ")
		if strings.Contains(text, "«") {
			change.Paths = append(change.Paths, name)
		}
		for i, side := range sides {
			if text := version(text, i); text != "" {
				side[name] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
		}
	}
	change.Old, change.Current = source.Pair(sides[0], sides[1], config.Config{}.IsTest)
	change.First, _, _ = strings.Cut(input, ":")
	return change
}

// version resolves each «old→new» to side 0 or 1.
func version(text string, side int) string {
	head, rest, differs := strings.Cut(text, "«")
	if !differs {
		return text
	}
	both, tail, _ := strings.Cut(rest, "»")
	return head + strings.Split(both, "→")[side] + version(tail, side)
}

// Facts returns what a test file checks. It panics if the file cannot be read.
func Facts(tree *source.Tree, name string) *fact.File {
	facts, err := interpret.Read(tree, name)
	if err != nil {
		panic(err)
	}
	return facts
}

// Expect takes lines of `change ==> answer`. It opens each change, and asks about its first file.
func Expect[T any](t *testing.T, open func(input string) (T, string), ask func(opened T, first string) any, rows string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		input, want, _ := strings.Cut(strings.TrimSpace(row), " ==> ")
		if got := fmt.Sprint(ask(open(input))); got != want {
			t.Errorf("%s\ngives %s, want %s", input, got, want)
		}
	}
}
