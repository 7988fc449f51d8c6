// Package interpret runs a test file on symbolic values and records what it checks. The tests' own
// helpers, tables, fixtures and classes are followed; a call of anything else stays a term.
package interpret

import (
	"errors"
	"maps"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

const (
	// A file may take this many steps, and more for each of its bytes.
	baseFuel, fuelPerByte = 3_000_000, 20
	// deepestCall bounds helpers that call helpers.
	deepestCall = 40
	// deepestNesting bounds the interpreter's own recursion, by whatever road it comes.
	deepestNesting = 20_000
)

// ErrTooMuchWork is the answer to a file whose helpers and tables multiply past all reason.
var ErrTooMuchWork = errors.New("its helpers and tables expand past the limit of 3 million steps, plus 20 a byte")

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

	fuel   int
	active []*syntax.Node
	// nesting counts the evaluations and calls that are under way.
	nesting int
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

// File returns what a test file checks.
func File(tree *source.Tree, file *source.File) (*fact.File, error) {
	return newInterpreter(tree, file).facts()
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
		fuel:  baseFuel + fuelPerByte*len(file.Syntax.Source),
		frame: &frame{}, group: &group{},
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

func (in *interpreter) facts() (*fact.File, error) {
	in.runFile()
	if in.fuel < 0 {
		return nil, ErrTooMuchWork
	}
	for _, name := range slices.Sorted(maps.Keys(in.modules)) {
		if m := in.modules[name]; m != in.main {
			in.out.Helpers = append(in.out.Helpers, at(m.Syntax.Root, m.scope))
		}
	}
	for _, check := range in.out.Checks {
		if check.State == fact.Live && !check.Implied && !check.Incidental && check.Case.Helper == "" {
			in.out.Explicit++
		}
	}
	return in.out, nil
}

// descend takes a step and goes one level deeper. Past either limit it reports false, and the file is refused.
func (in *interpreter) descend() bool {
	if in.fuel--; in.nesting >= deepestNesting {
		in.fuel = -1
	}
	if in.fuel < 0 {
		return false
	}
	in.nesting++
	return true
}

// at returns the place in the tests that a node stands for. A table's lines stand for their caller.
func at(n *syntax.Node, sc *scope) fact.Site {
	if sc.line != nil {
		return sc.line.site
	}
	return fact.Site{Path: sc.module.Path, File: sc.module.Syntax, Node: n}
}
