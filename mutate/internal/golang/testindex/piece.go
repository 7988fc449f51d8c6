package testindex

import (
	"crypto/sha256"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"sort"
	"strings"

	"github.com/guardian/guardian/mutate/internal/golang/astname"
)

// piece is a declaration, or a case within one: a row of a table, a subtest or a spec. It goes by
// tokens, so that layout, comments and the wording of failures do not count.
type piece struct {
	file string
	line int
	role role
	// key pairs a declaration with its other version, and names are those that it is filed under.
	key   string
	names []string
	// rebinds is set on a declaration whose mere addition can change what other code does, as a method's can.
	rebinds bool
	// labels are the strings that a case may be named after.
	labels []string
	// ownLabels are those of a row's that, as the name of a subtest, show all its checks to be in subtests named after it.
	ownLabels []string
	// sum covers all of it.
	sum [sha256.Size]byte
	// qualifiers are the names in all of it that may be packages', which imports explains.
	qualifiers []string
	imports    *imports

	// shell is the text without the cases. In a test, each statement is an element.
	shell []string
	// forms holds, for each of those that is a check by itself, its text with the literals left blank.
	forms map[string]string
	// extensible is set where statements can be added to its end and leave the earlier ones as they were.
	extensible bool
	// end is the place after which the shell only closes brackets.
	end int
	// asksName is set if the shell may call t.Name.
	asksName bool
	// shape is the shell with its literals left blank, and literals are those.
	shape    []byte
	literals []string
	// statementEnds holds the length of the shape after each statement of a test.
	statementEnds []int
	// mentions and strings are those of the shell.
	mentions, strings []string
	cases             []*piece

	// place is where a case stands in its parent's shell.
	place int
	// chained is set on a case that may see what its siblings did.
	chained bool
}

// role is what a piece is to a test runner.
type role int

const (
	declaration role = iota
	row
	subtest
	suiteMethod
	specContainer
	spec
)

// source is a parsed test file.
type source struct {
	path    string
	fset    *token.FileSet
	syntax  *ast.File
	tokens  []lexeme
	imports *imports
	tables  tables
}

type lexeme struct {
	at   token.Pos
	kind token.Token
	text string
}

func newSource(file File, fset *token.FileSet, syntax *ast.File) *source {
	s := &source{path: file.Path, fset: fset, syntax: syntax}
	messages := failureMessages(syntax)
	var tokens scanner.Scanner
	scanned := token.NewFileSet().AddFile("", int(syntax.FileStart), len(file.Source))
	tokens.Init(scanned, file.Source, nil, 0)
	for at, kind, text := tokens.Scan(); kind != token.EOF; at, kind, text = tokens.Scan() {
		if last := len(s.tokens) - 1; last >= 0 && s.tokens[last].kind == token.COMMA && (kind == token.RPAREN || kind == token.RBRACE || kind == token.RBRACK) {
			s.tokens = s.tokens[:last]
		}
		switch last := len(s.tokens) - 1; {
		case kind == token.RBRACE && last > 0 && s.tokens[last].kind == token.LBRACE && s.tokens[last-1].kind == token.INTERFACE:
			s.tokens = append(s.tokens[:last-1], lexeme{s.tokens[last-1].at, token.IDENT, "any"})
		case messages[at]:
			s.tokens = append(s.tokens, lexeme{at, kind, `""`})
		case kind != token.SEMICOLON:
			s.tokens = append(s.tokens, lexeme{at, kind, text})
		}
	}
	s.imports = readImports(syntax, s.tokens)
	return s
}

// index is that of the first token at or after a position.
func (s *source) index(at token.Pos) int {
	return sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].at >= at })
}

// piece reads a node of a declaration, from a position on. body is the block whose end is the end of a
// test, if there is one, and extra is any text that belongs to it.
func (s *source) piece(decl, node ast.Node, from token.Pos, body *ast.BlockStmt, extra string) *piece {
	p := &piece{file: s.path, line: s.fset.PositionFor(node.Pos(), false).Line, extensible: body != nil && !runsCodeLater(body), forms: map[string]string{}}
	var breaks []token.Pos
	if body != nil {
		for _, stmt := range body.List {
			breaks = append(breaks, stmt.Pos())
		}
		breaks = append(breaks, body.Rbrace)
	}
	cuts := s.casesIn(decl, node)
	first, end := s.index(from), s.index(node.End())
	p.qualifiers, p.imports = qualifiers(s.tokens[first:end]), s.imports
	p.literals = []string{extra}
	whole, part, size := []byte(extra), []byte(extra), 0
	for _, t := range s.tokens[first:end] {
		whole = append(append(whole, byte(t.kind), 0), t.text...)
	}
	for i := first; i < end; i++ {
		t := s.tokens[i]
		if len(breaks) > 0 && t.at >= breaks[0] {
			if at := len(body.List) - len(breaks); len(part) > 0 {
				if at >= 0 && isLoneCheck(decl, body.List[at]) {
					p.forms[string(part)] = s.formOf(body.List[at])
				}
				p.shell, part, p.statementEnds = append(p.shell, string(part)), nil, append(p.statementEnds, len(p.shape))
			}
			breaks = breaks[1:]
			if len(breaks) == 0 {
				break
			}
		}
		if len(cuts) > 0 && t.at >= cuts[0].node.Pos() {
			cuts[0].place, p.cases = size, append(p.cases, cuts[0].piece)
			if i, cuts = s.index(cuts[0].node.End()), cuts[1:]; i == end || s.tokens[i].kind != token.COMMA {
				i--
			}
			continue
		}
		if size++; t.kind != token.RBRACE && t.kind != token.RPAREN {
			p.end = size
		}
		part = append(append(part, byte(t.kind), 0), t.text...)
		p.addToShape(t)
		switch t.kind {
		case token.IDENT:
			p.mentions = append(p.mentions, mention(t.text))
			p.asksName = p.asksName || t.text == "Name" && i+1 < end && s.tokens[i+1].kind == token.LPAREN
		case token.STRING:
			p.strings = append(p.strings, strings.Trim(t.text, "\"`"))
		}
	}
	if body == nil {
		p.shell = []string{string(part)}
	}
	slices.Sort(p.mentions)
	p.sum, p.mentions = sha256.Sum256(whole), slices.DeleteFunc(slices.Compact(p.mentions), func(name string) bool { return name == everyTest })
	return p
}

func mention(name string) string {
	if strings.HasPrefix(name, specRunner) {
		return specRunner
	}
	return name
}

// runsCodeLater reports whether a body leaves checks to run after its end, where an added statement could upset them.
func runsCodeLater(body *ast.BlockStmt) bool {
	later := false
	ast.PreorderStack(body, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt:
			later = true
		case *ast.DeferStmt:
			later = later || !inFunctionLiteral(stack)
		case *ast.CallExpr:
			name := astname.Called(node)
			later = later || strings.HasSuffix(name, "Cleanup") || name == "Parallel" && len(stack) > 2
		}
		return !later
	})
	return later
}

func inFunctionLiteral(stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(outer ast.Node) bool { _, ok := outer.(*ast.FuncLit); return ok })
}
