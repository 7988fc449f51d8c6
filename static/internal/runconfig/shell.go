package runconfig

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// hole stands in a word for whatever is worked out at run time.
const hole = "$…"

func isComputed(text string) bool {
	return strings.Contains(text, hole) || strings.Contains(text, "${")
}

// splitWords reads arguments as a shell would, across lines.
func splitWords(text string) []string {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return strings.Fields(text)
		}
		words = append(words, spell(word.Parts, nil))
	}
	return words
}

func spell(parts []syntax.WordPart, variables map[string]string) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(spell(part.Parts, variables))
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 {
				word.WriteString(listingOf(part.Stmts[0], variables))
			} else {
				word.WriteString(hole)
			}
		default:
			value := hole
			if param, ok := part.(*syntax.ParamExp); ok && param.Param != nil && param.Exp == nil && variables[param.Param.Value] != "" {
				value = variables[param.Param.Value]
			}
			word.WriteString(value)
		}
	}
	return word.String()
}

func wordsOf(arguments []*syntax.Word, variables map[string]string) (words []string) {
	for _, argument := range arguments {
		word := spell(argument.Parts, variables)
		if _, unquoted := argument.Parts[0].(*syntax.ParamExp); unquoted {
			words = append(words, splitWords(word)...)
		} else {
			words = append(words, word)
		}
	}
	return words
}

// shell follows which commands of a script can fail it.
type shell struct {
	source            string
	errexit, pipefail bool
	dir               string
	variables         map[string]string
	// piped is the listing that the command in hand reads.
	piped string
	// call is given each command, and why its failure would not fail the script, if it would not.
	call func(words []string, text string, sh *shell, excuse string)
}

// run reports whether the script parses.
func (sh *shell) run(source, excuse string) bool {
	sh.piped = hole
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err == nil {
		sh.source = source
		sh.statements(file.Stmts, excuse)
	}
	return err == nil
}

func (sh *shell) text(n syntax.Node) string {
	return strings.TrimSpace(sh.source[min(int(n.Pos().Offset()), len(sh.source)):min(int(n.End().Offset()), len(sh.source))])
}

func (sh *shell) statements(all []*syntax.Stmt, excuse string) {
	// Up to here, a later statement may still act on a failure.
	lastWatcher := -1
	for i, statement := range all {
		if keepsStatus(sh.text(statement)) || sh.program(statement) == "wait" {
			lastWatcher = i
		}
	}
	for i, statement := range all {
		own, last := excuse, len(all)-1
		switch {
		case statement.Negated:
			own = cmp.Or(own, "!")
		case i <= lastWatcher:
		case statement.Background:
			own = cmp.Or(own, "&")
		case !sh.errexit && i < last:
			own = cmp.Or(own, "; "+firstLine(sh.text(all[last])))
		}
		sh.command(statement.Cmd, own)
		if sh.program(statement) == "exit" {
			return
		}
	}
}

// keepsStatus is true of code that looks at an exit status, or may end the script with a failure.
func keepsStatus(code string) bool {
	code = strings.ReplaceAll(code, "exit 0", "")
	return slices.ContainsFunc([]string{"$?", "PIPESTATUS", "exit ", "return ", "LASTEXITCODE"}, func(sign string) bool { return strings.Contains(code, sign) })
}

func (sh *shell) program(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return spell(call.Args[0].Parts, nil)
	}
	return ""
}

func (sh *shell) command(command syntax.Command, excuse string) {
	switch command := command.(type) {
	case *syntax.CallExpr:
		sh.simple(command, excuse)
	case *syntax.DeclClause:
		sh.assign(command.Args, excuse)
	case *syntax.BinaryCmd:
		sh.binary(command, excuse)
	case *syntax.Block:
		sh.statements(command.Stmts, excuse)
	case *syntax.Subshell:
		inner := *sh
		inner.statements(command.Stmts, excuse)
	case *syntax.IfClause:
		sh.branches(command, excuse)
	case *syntax.ForClause:
		sh.statements(command.Do, excuse)
	case *syntax.WhileClause:
		sh.statements(slices.Concat(command.Cond, command.Do), excuse)
	case *syntax.CaseClause:
		for _, item := range command.Items {
			sh.statements(item.Stmts, excuse)
		}
	case *syntax.FuncDecl:
		sh.statements([]*syntax.Stmt{command.Body}, "")
	case *syntax.TimeClause:
		if command.Stmt != nil {
			sh.statements([]*syntax.Stmt{command.Stmt}, excuse)
		}
	}
}

func (sh *shell) branches(clause *syntax.IfClause, excuse string) {
	tested := excuse
	if !keepsStatus(sh.source[clause.Pos().Offset():]) {
		tested = cmp.Or(excuse, "if")
	}
	for ; clause != nil; clause = clause.Else {
		for _, condition := range clause.Cond {
			sh.command(condition.Cmd, tested)
		}
		if len(clause.Cond) != 1 || sh.program(clause.Cond[0]) != "false" {
			sh.statements(clause.Then, excuse)
		}
	}
}

func (sh *shell) binary(command *syntax.BinaryCmd, excuse string) {
	left := excuse
	switch {
	case command.Op == syntax.OrStmt && sh.succeeds(command.Y):
		left = cmp.Or(excuse, "|| "+sh.text(command.Y))
	case command.Op == syntax.OrStmt || command.Op == syntax.AndStmt:
	case !sh.pipefail && wordlist.Has("tee cat tail head grep sed awk true", sh.program(command.Y)) && !strings.Contains(sh.source, "PIPESTATUS"):
		left = cmp.Or(excuse, "| "+sh.program(command.Y))
	}
	sh.statements([]*syntax.Stmt{command.X}, left)
	if command.Op == syntax.OrStmt && sh.succeeds(command.X) || sh.program(command.X) == "exit" || command.Op == syntax.AndStmt && sh.program(command.X) == "false" {
		return
	}
	if command.Op == syntax.Pipe {
		sh.piped = listingOf(command.X, sh.variables)
	}
	sh.statements([]*syntax.Stmt{command.Y}, excuse)
}

// succeeds is true of a statement that surely ends with status 0, and records no failure.
func (sh *shell) succeeds(statement *syntax.Stmt) bool {
	var parts []*syntax.Stmt
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		parts = command.Stmts
	case *syntax.Subshell:
		parts = command.Stmts
	case *syntax.BinaryCmd:
		parts = []*syntax.Stmt{command.X, command.Y}
	default:
		records := slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.AppOut })
		return wordlist.Has("true /bin/true : echo printf", sh.program(statement)) && !records || strings.TrimSuffix(sh.text(statement), ";") == "exit 0"
	}
	return lists.All(parts, sh.succeeds)
}

func (sh *shell) assign(assigns []*syntax.Assign, excuse string) {
	for _, assign := range assigns {
		if assign.Name == nil || assign.Value == nil {
			continue
		}
		sh.variables[assign.Name.Value] = spell(assign.Value.Parts, sh.variables)
		syntax.Walk(assign.Value, func(n syntax.Node) bool {
			inner, substitutes := n.(*syntax.CmdSubst)
			if substitutes {
				sh.statements(inner.Stmts, excuse)
			}
			return !substitutes
		})
	}
}

func (sh *shell) simple(call *syntax.CallExpr, excuse string) {
	sh.assign(call.Assigns, excuse)
	words := wordsOf(call.Args, sh.variables)
	if len(words) > 1 && words[0] == "xargs" {
		words = append(words, sh.piped)
	}
	switch {
	case len(words) == 0:
	case words[0] == "set":
		sh.set(words[1:])
	case (words[0] == "cd" || words[0] == "pushd") && len(words) > 1:
		sh.dir = within(sh.dir, words[1])
	default:
		sh.call(words, sh.text(call), sh, excuse)
	}
}

func (sh *shell) set(options []string) {
	on := true
	for _, option := range options {
		flags := strings.HasPrefix(option, "-") || strings.HasPrefix(option, "+")
		if flags {
			on = option[0] == '-'
		}
		switch {
		case option == "pipefail":
			sh.pipefail = on
		case option == "errexit" || flags && !strings.HasPrefix(option, "--") && strings.Contains(option, "e"):
			sh.errexit = on
		}
	}
}
