// Package fact holds what a test file checks, in terms that no language or framework shows through.
//
// These words are used all through static. For cart.add("tea"); assert cart.total() == 7:
//
//	check        the assertion, once for each row and caller that it is made for
//	claim        what it says: cart.total() == 7
//	subject      the side that comes from the code under test: cart.total()
//	step         a call or assignment before it: cart.add("tea")
//	set-up       the steps that touch the subject
//	pin          to expect one exact value, as this claim does
//	written out  a literal, or a list or map of literals
//	hollow       true whatever the code does, as 7 == 7 is
//	stands for   a new check stands for an old one that it implies; until then it is free
//	lost         an old check that no new one stands for
//	successor    the new test that carries on an old one, under any name
package fact

import (
	"iter"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// File is everything that one test file does when it is run.
type File struct {
	Path   string
	Syntax *syntax.File
	// Typed is set for a language in which only a boolean can be true or false.
	Typed bool
	Cases []*Case
	// Checks holds those of all cases. Of what set-up implies again for each test, it holds one copy.
	Checks []*Check
	// Focus lists the marks that limit a run to some cases.
	Focus []Site
	// Bypass is set if the file takes over the run and may hide its result.
	Bypass *Bypass
	// Imports lists the modules that the file imports, as written.
	Imports []string
	// Helpers lists the other files of the tests that it loads.
	Helpers []Site
	// Used holds the functions that its tests call, in this file or another, as in [Case.Helper].
	Used map[string]bool
	// Home returns the file or folder of the tree that a Name of the code under test comes from, as far as
	// the test shows. It is empty for a library, and where the language has one namespace for all.
	Home func(name *term.Term) string
}

// Bypass is a way in which a file keeps failures from ending a run.
type Bypass struct {
	Site    Site
	Problem string
}

// Site is a place in a source file.
type Site struct {
	File *syntax.File
	Node *syntax.Node
}

// IsZero reports whether there is no place.
func (s Site) IsZero() bool { return s.Node == nil }

// Path returns the path of the site's file, or "" if it has none.
func (s Site) Path() string {
	if s.File == nil {
		return ""
	}
	return s.File.Path
}

// Origin is the literal that a collection was written as.
type Origin Site

// Contains reports whether another site lies within this one.
func (s Site) Contains(other Site) bool {
	return !s.IsZero() && !other.IsZero() && s.File == other.File && s.Node.Start <= other.Node.Start && other.Node.End <= s.Node.End
}

// ReadsAs reports whether two sites hold the same code, whatever its spacing and comments.
func (s Site) ReadsAs(other Site) bool { return s.Node.Shape() == other.Node.Shape() }

// Line returns the line on which the site starts.
func (s Site) Line() int {
	if s.IsZero() {
		return 0
	}
	return s.File.Line(s.Node.Start)
}

// Text returns the source at the site.
func (s Site) Text() string {
	if s.IsZero() {
		return ""
	}
	return strings.TrimSpace(s.File.Text(s.Node))
}

// Case is one test, with all its rows and subtests.
type Case struct {
	Name string
	File *File
	Site Site
	// Skip is where the case, or part of it, is switched off whatever the conditions.
	Skip   Site
	Checks []*Check
	// Helper is set, to a path and a name, if the case is a function that no test of its file calls.
	Helper string
}

// State says whether a check can fail its test, and if not, why.
type State uint8

// The states of a check.
const (
	Live        State = iota
	Skipped           // in a case that is skipped or expected to fail
	Unreachable       // in code that never runs
	Swallowed         // its failure is caught and dropped
	Unawaited         // its failure comes after the test has ended
	Constant          // true whatever the code under test does
)

// Timing says how sure it is that a check is made, and its failure seen, before its test ends.
type Timing uint8

// The timings.
const (
	InStep    Timing = iota
	Signalled        // in a callback that the test waits for by name
	Unwatched        // in a callback, in a test that waits for nothing
	Detached         // on a thread, or in a handler, whose outcome the test never asks for
)

// Serves reports whether a check with this timing is as sure as one with another.
func (t Timing) Serves(old Timing) bool {
	return t < Unwatched || old >= Unwatched || t == Unwatched && old == InStep
}

// Check is one statement that a test makes about the code under test.
type Check struct {
	// Claim is a Relation, or any value that must count as true; or the negation of either.
	Claim *term.Term
	// Given lists the conditions under which the claim is made.
	Given  []Guard
	State  State
	Timing Timing
	// InCallback marks a check in a function that was handed to other code.
	InCallback bool
	// Cause is the code that keeps the check from failing, if that is not the check itself.
	Cause Site
	// Setup is the last step taken before the check.
	Setup *Step
	Case  *Case
	// Site is the assertion. Call is the statement of the test that leads there through helpers,
	// and Row the row of a table that it is made for.
	Site, Call, Row Site
	// Implied marks what a test requires without asserting it, such as that an unpacked value has
	// as many items as there are names. It can stand in for a check, but is not missed.
	Implied bool
	// Opaque marks the call of an assertion or helper that cannot be followed. Its claim is only that it returns.
	Opaque bool
	// Incidental marks a check that is made in set-up or tear-down.
	Incidental bool
	// Expecting marks the checks of a test that has to end with an error, from whichever of its calls.
	Expecting bool
	// Blatant marks a check that is hollow as it is written, whatever values reach it.
	Blatant bool
	// Folded marks a Constant check that is not hollow as it is written: its claim was computed from the
	// tests' own values. Code that was not followed may have a say in those, so it must still be kept.
	Folded bool
}

// History is a hash of the steps before the check.
func (c *Check) History() uint64 {
	all, _ := c.Setup.Hashes()
	return all
}

// Effects is like [Check.History], but leaves out the queries.
func (c *Check) Effects() uint64 {
	_, effects := c.Setup.Hashes()
	return effects
}

// LongestHistory is how far back the steps before a check are usually looked at.
const LongestHistory = 100

// Steps yields at most so many of the steps before the check, latest first.
func (c *Check) Steps(most int) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for step, n := c.Setup, 0; step != nil && n < most && yield(step); n++ {
			step = step.Before
		}
	}
}

// Key is the same for checks that say the same, under the same conditions and after the same steps.
func (c *Check) Key() uint64 {
	key := c.History()
	for _, g := range c.Given {
		key = term.Mix(key, g.Condition.Hash)
	}
	return term.Mix(key, c.Claim.Hash)
}

// Guard is a condition that must hold for a check to be made.
type Guard struct {
	Condition *term.Term
	Site      Site
	Reach     Reach
}

// IsRetry reports whether the guard stands for retries: a failure counts only if it comes often enough.
func (g Guard) IsRetry() bool { return AtomOf(g.Condition).Subject.Is(term.OpFailures) }

// Reach says what is left out if a guard does not hold.
type Reach uint8

// The reaches, narrowest first.
const (
	Branch   Reach = iota
	Turn           // the rest of a loop's turn
	Loop           // the rest of a loop
	Function       // the rest of a function
	Test           // the rest of the test, which is skipped
)

// Atom is a claim taken apart.
type Atom struct {
	Verb              term.Verb
	Not               bool
	Subject, Expected *term.Term
	// Term is the claim without its negation.
	Term *term.Term
}

// AtomOf takes a claim apart.
func AtomOf(claim *term.Term) Atom {
	a := Atom{Verb: term.Truthy, Expected: term.Nil}
	if claim.Is(term.OpNot) {
		a.Not, claim = true, claim.Kids[0]
	}
	a.Term, a.Subject = claim, claim
	if claim.Kind == term.Relation {
		a.Verb, a.Subject, a.Expected = term.Verb(claim.Text), claim.Kids[0], claim.Kids[1]
	}
	return a
}

// AsEquality restates a claim that a boolean is true or false as the value that it has.
func (a Atom) AsEquality() Atom {
	switch {
	case a.Verb == term.Truthy:
		a.Verb, a.Expected, a.Not = term.Equal, term.Boolean(!a.Not), false
	case a.Not && a.Verb == term.Equal && a.Expected.Kind == term.Bool:
		a.Expected, a.Not = term.Boolean(a.Expected.IsZero()), false
	}
	return a
}

// Role is what a step does for the checks after it.
type Role uint8

// The roles of a step.
const (
	Query  Role = iota // a call whose result is used
	Action             // a call made for its effect
	Tamper             // an action that edits its first operand, such as sorting or clearing it
	Store              // an assignment; the term's operands are the place and the value
)

// Step is a call or assignment in a test. Steps link backwards, so checks share them.
type Step struct {
	Term   *term.Term
	Role   Role
	Site   Site
	Before *Step
	// Hash covers this step and all before it. Effects does too, but leaves out queries.
	Hash, Effects uint64
}

// Then returns the history that ends with next. The receiver may be nil.
func (s *Step) Then(next Step) *Step {
	next.Before = s
	next.Hash, next.Effects = s.Hashes()
	next.Hash = term.Mix(next.Hash, next.Term.Hash)
	if next.Role != Query {
		next.Effects = term.Mix(next.Effects, next.Term.Hash)
	}
	return &next
}

// Hashes returns Hash and Effects of a step that may be nil.
func (s *Step) Hashes() (all, effects uint64) {
	if s == nil {
		return 0, 0
	}
	return s.Hash, s.Effects
}
