package source

import (
	"path"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

func (t *Tree) goPackage(from, module string) []string {
	for _, dir := range ancestors(from) {
		text, _ := t.Text(join(dir, "go.mod"))
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				if rest, ok := strings.CutPrefix(module+"/", strings.Trim(words[1], `"`)+"/"); ok {
					return []string{join(dir, rest)}
				}
				return nil
			}
		}
	}
	return nil
}

// Assigning lists the other test files of a Go package that seem to assign to a variable.
func (t *Tree) Assigning(from *syntax.File, variable string) (files []*syntax.File) {
	dir := path.Dir(from.Path)
	for _, name := range t.assigners.Value(dir, func() map[string][]string { return t.goAssignments(dir) })[variable] {
		if name == from.Path {
			continue
		}
		if file := t.helper(name); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// goAssignments indexes a folder's test files by the names that stand before an equals sign, or after an ampersand.
func (t *Tree) goAssignments(dir string) map[string][]string {
	index := map[string][]string{}
	for _, name := range t.Siblings(dir) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, _ := t.Text(name)
		for line := range strings.Lines(text) {
			targets, _, assigns := strings.Cut(line, " = ")
			if !assigns {
				_, targets, _ = strings.Cut(line, "(&")
			}
			for word := range strings.FieldsFuncSeq(targets, func(r rune) bool { return strings.ContainsRune(" \t,{;)[", r) }) {
				word, _, _ = strings.Cut(word, ".")
				if files := index[word]; len(files) == 0 || files[len(files)-1] != name {
					index[word] = append(files, name)
				}
			}
		}
	}
	return index
}

func packageOf(text string) string {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "package "); ok {
			return leadingName(rest)
		}
	}
	return ""
}

func leadingName(text string) string {
	if end := strings.IndexAny(text, " \t\n([,=;"); end >= 0 {
		return text[:end]
	}
	return text
}

// goDeclarations indexes a folder's test files by package and declared name. It goes by gofmt's
// layout, for parsing them all would cost more than the rest of a comparison.
func (t *Tree) goDeclarations(dir string) map[string]string {
	index := map[string]string{}
	for _, name := range t.Siblings(dir) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, _ := t.Text(name)
		prefix, inGroup := packageOf(text)+" ", false
		for line := range strings.Lines(text) {
			keyword, rest, _ := strings.Cut(line, " ")
			switch {
			case inGroup && len(line) > 1 && line[0] == '\t' && line[1] != '\t':
				rest = line[1:]
			case keyword != "func" && keyword != "var" && keyword != "const" && keyword != "type":
				inGroup = inGroup && line[0] != ')'
				continue
			case keyword == "func" && strings.HasPrefix(rest, "("):
				_, method, _ := strings.Cut(rest, ") ")
				rest = "." + method
			case strings.HasPrefix(rest, "("):
				inGroup = true
			}
			for more := true; more; {
				word := leadingName(rest)
				if index[prefix+word] == "" {
					index[prefix+word] = name
				}
				rest, more = strings.CutPrefix(rest[len(word):], ", ")
			}
		}
	}
	return index
}
