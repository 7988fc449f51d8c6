package golang

import (
	"go/scanner"
	"go/token"
	"slices"
)

// TypeWords lists, sorted, the names and pointer marks in some code. Two pieces that translate alike differ in
// these only by their types. It leaves out what may as well be left unsaid: packages, and the types of literals.
func TypeWords(code string) []string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	var found []string
	var open []token.Token
	previous, isListed := token.ILLEGAL, false
	for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
		switch {
		case kind == token.LBRACE || kind == token.LPAREN:
			open = append(open, kind)
		case kind == token.RBRACE || kind == token.RPAREN:
			open = open[:max(len(open)-1, 0)]
		case kind == token.PERIOD && isListed:
			found = found[:len(found)-1]
		case kind == token.AND && len(open) > 0 && open[len(open)-1] == token.LBRACE && previous != token.COLON:
			// The items of a []*T may be written without it.
		case kind == token.MUL && slices.Contains([]token.Token{token.COMMA, token.LPAREN, token.DEFINE, token.ASSIGN}, previous):
			// It follows a pointer, and is no part of a type.
		case (kind == token.INT || kind == token.FLOAT) && (slices.Contains(found, "NotEqual") || slices.Contains(found, "NotEqualf")):
			// A value differs from every number of another type.
			found = append(found, "<"+kind.String()+">")
		case kind == token.AND || kind == token.MUL:
			found = append(found, kind.String())
		}
		isListed = kind == token.IDENT && !slices.Contains([]string{"int", "string", "bool", "float64", "any", "_"}, text)
		if previous = kind; isListed {
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
