package script

import (
	"fmt"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// status is how a command ends.
type status int

const (
	undecided status = iota
	success
	failure
)

func statusOf(ok bool) status {
	if ok {
		return success
	}
	return failure
}

func (s status) not() status {
	if s == undecided {
		return s
	}
	return statusOf(s == failure)
}

// jump is a transfer of control that is under way.
type jump int

const (
	noJump jump = iota
	continuing
	breaking
	returning
	exiting
)

// shell is the state of one shell process.
type shell struct {
	*pass
	dir       string
	dirStack  []string
	vars      map[string]expand.Variable
	params    []string
	functions map[string]*syntax.Stmt
	traps     []string
	jump      jump
	// lastCapture is how the latest command substitution ended, and exitsOnError is `set -e`.
	lastCapture  status
	exitsOnError bool
}

// fork starts a subshell.
func (sh *shell) fork() *shell {
	sh.spend((len(sh.vars)+len(sh.functions))/8, 0)
	return &shell{pass: sh.pass, dir: sh.dir, vars: maps.Clone(sh.vars), params: sh.params, functions: maps.Clone(sh.functions), exitsOnError: sh.exitsOnError}
}

// leave ends the process.
func (sh *shell) leave() {
	for _, trap := range sh.traps {
		sh.jump = noJump
		sh.script(trap, streams{})
	}
}

func (sh *shell) subshell(stmts []*syntax.Stmt, std streams) status {
	child := sh.fork()
	defer child.leave()
	return child.list(stmts, std)
}

func (sh *shell) script(text string, std streams) status {
	stmts, whole := sh.parse(text)
	if !whole {
		sh.mayChangeAnything()
	}
	return sh.nested(func() status { return sh.list(stmts, std) })
}

// nested bounds recursion through functions, scripts and wrappers.
func (sh *shell) nested(run func() status) status {
	sh.calls++
	defer func() { sh.calls-- }()
	if sh.calls > maxCalls {
		sh.fail(fmt.Errorf("its commands call each other more than %d deep", maxCalls))
		return undecided
	}
	return run()
}

func (sh *shell) list(stmts []*syntax.Stmt, std streams) status {
	last := success
	for _, stmt := range stmts {
		if sh.jump != noJump {
			break
		}
		last = sh.statement(stmt, std)
		// Only a pass with a fault ends here, since a failure that is misjudged must hide no effect.
		if _, isList := stmt.Cmd.(*syntax.BinaryCmd); last == failure && sh.exitsOnError && sh.fault != nothingFails && !isList {
			sh.jump = exiting
		}
	}
	return last
}

func (sh *shell) statement(stmt *syntax.Stmt, std streams) status {
	if !sh.spend(1, 0) {
		return undecided
	}
	if stmt.Background || stmt.Disown {
		sh.plan.Detaches = true
		sh = sh.fork()
	}
	var argv []string
	if call, isCall := stmt.Cmd.(*syntax.CallExpr); isCall {
		// Its words are expanded before a redirection empties a file that they read.
		sh.lastCapture = undecided
		argv = sh.fields(call.Args...)
	}
	std, closeFiles := sh.redirect(stmt.Redirs, std)
	result := sh.command(stmt.Cmd, argv, std)
	closeFiles()
	if stmt.Negated {
		return result.not()
	}
	return result
}

func (sh *shell) command(cmd syntax.Command, argv []string, std streams) status {
	switch cmd := cmd.(type) {
	case nil:
		return success
	case *syntax.CallExpr:
		return sh.simple(cmd, argv, std)
	case *syntax.BinaryCmd:
		return sh.binary(cmd, std)
	case *syntax.Block:
		return sh.list(cmd.Stmts, std)
	case *syntax.Subshell:
		return sh.subshell(cmd.Stmts, std)
	case *syntax.IfClause:
		return sh.ifClause(cmd, std)
	case *syntax.CaseClause:
		sh.caseClause(cmd, std)
	case *syntax.ForClause:
		sh.forClause(cmd, std)
	case *syntax.WhileClause:
		sh.whileClause(cmd, std)
	case *syntax.TestClause:
		return sh.testExpr(cmd.X)
	case *syntax.DeclClause:
		sh.declare(cmd)
	case *syntax.FuncDecl:
		sh.define(cmd, std)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return sh.statement(cmd.Stmt, std)
		}
	case *syntax.CoprocClause:
		sh.plan.Detaches = true
		sh.fork().statement(cmd.Stmt, streams{})
	default:
		sh.substitutionsIn(cmd)
	}
	return undecided
}

func (sh *shell) define(decl *syntax.FuncDecl, std streams) {
	if decl.Name == nil {
		// Zsh runs a function without a name at once.
		sh.statement(decl.Body, std)
		return
	}
	if sh.functions == nil {
		sh.functions = map[string]*syntax.Stmt{}
	}
	sh.functions[decl.Name.Value] = decl.Body
}

func (sh *shell) binary(cmd *syntax.BinaryCmd, std streams) status {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		var pipe strings.Builder
		sh.fork().statement(cmd.X, streams{in: std.in, out: &pipe})
		return sh.fork().statement(cmd.Y, streams{in: &input{pipe.String()}, out: std.out})
	}
	goesOn := statusOf(cmd.Op == syntax.AndStmt)
	switch first := sh.statement(cmd.X, std); {
	case sh.jump != noJump || first == goesOn.not():
		return first
	case first == goesOn:
		return sh.statement(cmd.Y, std)
	}
	second := undecided
	sh.perhaps(func() { second = sh.statement(cmd.Y, std) })
	if second == goesOn.not() {
		return second // The list ends so whether or not the second command runs.
	}
	return undecided
}

// perhaps simulates what may or may not run. Its effects count, but it cannot skip what follows.
func (sh *shell) perhaps(run func()) {
	dir := sh.dir
	run()
	if sh.jump != noJump {
		sh.jump, sh.dir = noJump, dir
	}
}

func (sh *shell) simple(cmd *syntax.CallExpr, argv []string, std streams) status {
	for _, assign := range cmd.Assigns {
		if len(argv) > 0 && assign.Name != nil {
			defer sh.saveVariable(assign.Name.Value)()
		}
		sh.assign(assign)
	}
	switch {
	case sh.jump != noJump:
		return failure
	case len(argv) == 0 && sh.fault == wrongFolder:
		return sh.lastCapture
	case len(argv) == 0:
		return undecided
	}
	if cmd.Args[0].Lit() == "" {
		// The program's name was computed, and at run time it may be another.
		sh.plan.ReadOnly = false
	}
	if body := sh.functions[argv[0]]; body != nil {
		return sh.callFunction(argv, body, std)
	}
	return sh.run(argv, std)
}

// callFunction follows recursion no further than the first call, since its end is rarely decidable.
func (sh *shell) callFunction(argv []string, body *syntax.Stmt, std streams) status {
	params := sh.params
	sh.params = argv[1:]
	delete(sh.functions, argv[0])
	sh.nested(func() status { return sh.statement(body, std) })
	sh.params, sh.functions[argv[0]] = params, body
	if sh.jump != exiting {
		sh.jump = noJump
	}
	// It may have returned early, under a condition that was left open.
	return undecided
}
