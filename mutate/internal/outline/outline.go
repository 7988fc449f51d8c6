// Package outline splits a Go file into the bodies of its functions and the rest, so that a verdict
// can depend on just the functions that were called.
package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
)

// Outline is a file taken apart.
type Outline struct {
	// Rest is all that can matter while no function of the file is called.
	Rest      []byte
	Functions []Function
}

// Function is a function or method with a body.
type Function struct {
	// Name is unique in the file.
	Name string
	// Body is the text from the opening brace on, which is at the offset Start.
	Body  []byte
	Start int
}

// Read takes a file apart. Of one with syntax errors, all is in the rest.
func Read(source []byte) Outline {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return Outline{Rest: source}
	}
	offset := func(at token.Pos) int { return int(at - file.FileStart) }
	o := Outline{Rest: Directives(source)}
	namesakes := map[string]int{}
	for _, decl := range file.Decls {
		from, to := decl.Pos(), decl.End()
		switch decl := decl.(type) {
		case *ast.GenDecl:
			if decl.Doc != nil && decl.Tok == token.IMPORT {
				from = decl.Doc.Pos() // It may be C code.
			}
		case *ast.FuncDecl:
			if decl.Body != nil {
				to = decl.Body.Pos()
				name := string(source[offset(from):offset(decl.Name.End())])
				namesakes[name]++
				o.Functions = append(o.Functions, Function{name + " " + strconv.Itoa(namesakes[name]), source[offset(to):offset(decl.End())], offset(to)})
			}
		}
		o.Rest = append(append(o.Rest, source[offset(from):offset(to)]...), '\n')
	}
	return o
}

// Directives returns the comments of a file that speak to the compiler.
func Directives(source []byte) (found []byte) {
	for line := range bytes.Lines(source) {
		if bytes.HasPrefix(line, []byte("//go:")) {
			found = append(found, line...)
		}
	}
	return found
}
