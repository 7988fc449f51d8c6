// Package interpret runs a test file on symbolic values and records what it checks. The tests' own
// helpers, tables, fixtures and classes are followed; a call of anything else stays a term.
//
// The work is divided among types, each of which builds on those before it:
//
//	dialect      what the language's table says of a name
//	memory       variables and objects, with a journal so that writes can be undone
//	budget       the steps that are left, and how far tests are expanded
//	recorder     the checks and steps made on one path through a test
//	explorer     branches, loops and returns: many paths, joined again
//	interpreter  syntax: expressions, functions, classes and modules
//	runner       finds the tests, and runs them within their hooks and fixtures
//	vocabulary   the lines of the table, and the words that they are written in
//	reader       chooses which tests to run, and gathers the facts
//
// Only the interpreter calls ahead, to hand the vocabulary a call that the tests do not define.
package interpret

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// interpreter evaluates the syntax of a test file, and of the helpers that it loads.
type interpreter struct {
	explorer
	tree    *source.Tree
	main    *module
	modules map[string]*module
	homes   homes
	// assigned caches [interpreter.assignedIn].
	assigned memo.Map[*syntax.File, map[string]bool]
	texts    map[string]*term.Term

	// active lists the functions that are running, and summarising those that are being run as callbacks.
	active, summarising []*syntax.Node
	// statement is the expression being evaluated for its effect alone.
	statement *syntax.Node
	// optional is the value behind the latest ?. in the chain being evaluated.
	optional *term.Term
	// annotated names the function whose annotations are being read.
	annotated string

	// group is the one being declared. plans and shared are what has been declared so far.
	group  *group
	plans  []plan
	shared []*sharedGroup
}

func newInterpreter(tree *source.Tree, file *syntax.File) *interpreter {
	in := &interpreter{
		tree: tree, modules: map[string]*module{},
		homes: homes{tree, file, map[string]importedFrom{}}, group: &group{}, texts: map[string]*term.Term{},
	}
	in.dialect, in.memory, in.frame, in.last = newDialect(file.Language), newMemory(), &frame{}, term.Nil
	in.budget = budget{detail: details[0], fuel: baseFuel + fuelPerByte*len(file.Source)}
	in.out = &fact.File{Path: file.Path, Syntax: file, Typed: in.typed, Used: map[string]bool{}, Home: in.homes.of}
	if in.main = in.newModule(tree.Tests(file)); file.Broken {
		// Its words are compared too, and only those of the tests may be.
		in.out.Syntax = in.main.File
	}
	return in
}

// at returns the place in the tests that a node stands for. A table's lines stand for their caller.
func at(n *syntax.Node, sc *scope) fact.Site {
	if sc.line != nil {
		return sc.line.site
	}
	return fact.Site{File: sc.module.File, Node: n}
}
