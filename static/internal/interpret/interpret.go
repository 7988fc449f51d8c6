// Package interpret runs a test file on symbolic values and records what it checks. The tests' own
// helpers, tables, fixtures and classes are followed; a call of anything else stays a term.
package interpret

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// traits are the ways in which a language differs from the rest. The tables' README names them.
type traits struct {
	functionScope, explicitSelf, implicitSelf, implicitReturn, bareCalls bool
	anyOrder, results, fixtures, publicTests, scriptTests                bool
	typed, classBased, labels, namedRows, extensions, methodNames        bool
	realDivision                                                         bool
}

type interpreter struct {
	tree  *source.Tree
	table *framework.Table
	traits
	out     *fact.File
	main    *module
	modules map[string]*module
	homes   homes
	// assigned caches [interpreter.assignedIn].
	assigned map[*source.File]map[string]bool
	// absent is the value of an argument or entry that is left out.
	absent *term.Term

	// overrides holds the functions that the tests put in the place of the framework's.
	overrides map[string]*cell

	heap    map[uint32]*cell
	objects uint32
	journal []change

	budget
	active []*syntax.Node
	// summarising lists the functions that are being run as callbacks.
	summarising []*syntax.Node
	// statement is the expression being evaluated for its effect alone.
	statement *syntax.Node
	// optional is the value behind the latest ?. in the chain being evaluated.
	optional *term.Term
	// last is the latest value that may have raised an error.
	last *term.Term

	state
	frame  *frame
	run    *run
	group  *group
	plans  []plan
	shared []*sharedGroup
	// annotated names the function whose annotations are being read.
	annotated string
}

// state is what holds on one path through a test.
type state struct {
	guards        []fact.Guard
	trace         *fact.Step
	skipped, dead fact.Site
	via, row      fact.Site
	flow          flow
	failed        bool
	// raising is set where an error is what the code is there to produce, and so no failure.
	raising bool
	// inCallback is set in a function that the code under test may or may not call.
	inCallback bool
	// turns is the product of the lengths of the loops being unrolled.
	turns int
	try   *attempted
}

func newInterpreter(tree *source.Tree, file *source.File) *interpreter {
	table := framework.For(file.Syntax.Language)
	has := func(trait string) bool { return table.Has("traits", trait) }
	in := &interpreter{
		tree: tree, table: table, absent: term.Nil, last: term.Nil,
		traits: traits{
			functionScope: has("function-scope"), explicitSelf: has("explicit-self"), implicitSelf: has("implicit-self"),
			implicitReturn: has("implicit-return"), bareCalls: has("bare-calls"), anyOrder: has("any-order"), results: has("results"),
			fixtures: has("fixtures"), publicTests: has("public-tests"), scriptTests: has("script-tests"),
			typed: has("typed"), classBased: has("class-based"), labels: has("argument-labels"), namedRows: has("named-rows"),
			extensions: has("extensions"), methodNames: has("method-names"), realDivision: has("real-division"),
		},
		out:      &fact.File{Path: file.Path, Syntax: file.Syntax, Typed: has("typed"), Used: map[string]bool{}},
		assigned: map[*source.File]map[string]bool{}, modules: map[string]*module{}, heap: map[uint32]*cell{}, overrides: map[string]*cell{},
		budget: budget{detail: details[0], fuel: baseFuel + fuelPerByte*len(file.Syntax.Source)},
		frame:  &frame{}, group: &group{},
	}
	in.homes = homes{tree, file, map[string]importedFrom{}}
	in.out.Home = in.homes.of
	if has("undefined") {
		in.absent = term.New(term.Null, "undefined")
	}
	if in.main = in.newModule(tree.Tests(file)); file.Syntax.Broken {
		// Its words are compared too, and only those of the tests may be.
		in.out.Syntax = in.main.Syntax
	}
	return in
}

// at returns the place in the tests that a node stands for. A table's lines stand for their caller.
func at(n *syntax.Node, sc *scope) fact.Site {
	if sc.line != nil {
		return sc.line.site
	}
	return fact.Site{Path: sc.module.Path, File: sc.module.Syntax, Node: n}
}
