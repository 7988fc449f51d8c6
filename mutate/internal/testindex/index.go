// Package testindex reads a package's test files, and tells which tests differ between two versions of them.
package testindex

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// File is a test file.
type File struct {
	Path   string
	Source []byte
}

// Test is a top-level test, fuzz target or example that `go test` runs.
type Test struct {
	Name string
	File string
	Line int
	decl *declaration
}

// Index holds the tests and the other declarations of a package's test files.
type Index struct {
	// Tests is in the order in which they run.
	Tests []Test
	// byName files a method under its own name and under its receiver's.
	byName map[string][]*declaration
	// global holds what acts on every test: TestMain, init, and variables that exist for their effect.
	global []*declaration
}

type declaration struct {
	file string
	// sum covers the tokens, so that layout and comments do not count, nor does a test's own name.
	sum      [sha256.Size]byte
	mentions []string
	strings  []string
}

// Read indexes files, given in the order in which their tests run. Of a file with syntax errors it reads what it can.
func Read(files []File) *Index {
	index := &Index{byName: map[string][]*declaration{}}
	for _, file := range files {
		index.read(file)
	}
	kind := func(t Test) int { return strings.IndexByte("TFE", t.Name[0]) }
	slices.SortStableFunc(index.Tests, func(a, b Test) int { return kind(a) - kind(b) })
	return index
}

func (x *Index) read(file File) {
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, "", file.Source, parser.ParseComments|parser.SkipObjectResolution)
	outputs := map[string]string{}
	for _, example := range doc.Examples(syntax) {
		if example.Output != "" || example.EmptyOutput {
			outputs["Example"+example.Name] = fmt.Sprint(example.Unordered, example.Output)
		}
	}
	declare := func(from, to token.Pos, extra string) *declaration {
		tokens := fset.File(syntax.FileStart)
		return scan(file.Path, file.Source[tokens.Offset(from):tokens.Offset(to)], extra)
	}
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name := decl.Name.Name
			output, isExample := outputs[name]
			if decl.Recv != nil || !isExample && !isTestName(name) {
				x.add(declare(decl.Pos(), decl.End(), ""), functionNames(decl))
				continue
			}
			d := declare(decl.Name.End(), decl.End(), output)
			x.add(d, []string{name})
			x.Tests = append(x.Tests, Test{Name: name, File: file.Path, Line: fset.PositionFor(decl.Pos(), false).Line, decl: d})
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				// A constant's value can come from its place in the group.
				var extent ast.Node = spec
				if decl.Tok == token.CONST {
					extent = decl
				}
				x.add(declare(extent.Pos(), extent.End(), ""), specNames(spec))
			}
		}
	}
}

func (x *Index) add(d *declaration, names []string) {
	for _, name := range names {
		if name == "init" || name == "TestMain" || name == "_" {
			x.global = append(x.global, d)
		} else {
			x.byName[name] = append(x.byName[name], d)
		}
	}
}

func functionNames(decl *ast.FuncDecl) []string {
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return []string{decl.Name.Name, receiver.Name}
			}
		}
	}
	return []string{decl.Name.Name}
}

func specNames(spec ast.Spec) []string {
	var names []string
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		names = append(names, spec.Name.Name)
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			names = append(names, name.Name)
		}
	case *ast.ImportSpec:
		names = append(names, path.Base(strings.Trim(spec.Path.Value, "\"`")))
		if spec.Name != nil {
			names[0] = strings.Replace(spec.Name.Name, ".", "_", 1) // Any name may come from a dot import.
		}
	}
	return names
}

func isTestName(name string) bool {
	return name != "TestMain" && slices.ContainsFunc([]string{"Test", "Fuzz"}, func(prefix string) bool {
		rest, ok := strings.CutPrefix(name, prefix)
		first, _ := utf8.DecodeRuneInString(rest)
		return ok && !unicode.IsLower(first)
	})
}

func scan(file string, source []byte, extra string) *declaration {
	d := &declaration{file: file}
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	text := []byte(extra)
	for {
		_, tok, literal := tokens.Scan()
		switch tok {
		case token.EOF:
			d.sum = sha256.Sum256(text)
			slices.Sort(d.mentions)
			d.mentions = slices.Compact(d.mentions)
			return d
		case token.SEMICOLON, token.COMMA:
			continue
		case token.IDENT:
			d.mentions = append(d.mentions, literal)
		case token.STRING:
			d.strings = append(d.strings, strings.Trim(literal, "\"`"))
		}
		text = append(append(text, byte(tok), 0), literal...)
	}
}

// Names lists the tests in the order in which they run. A name that two packages share comes once.
func (x *Index) Names() []string {
	var names []string
	seen := map[string]bool{}
	for _, test := range x.Tests {
		if !seen[test.Name] {
			seen[test.Name], names = true, append(names, test.Name)
		}
	}
	return names
}

// Find returns the test of a name, or one that has nothing but that name.
func (x *Index) Find(name string) Test {
	if at := slices.IndexFunc(x.Tests, func(t Test) bool { return t.Name == name }); at >= 0 {
		return x.Tests[at]
	}
	return Test{Name: name}
}
