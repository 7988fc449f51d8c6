// Package directive reads the `// guardian:` comments of Go source.
package directive

import (
	"bytes"
	"go/scanner"
	"go/token"
	"strings"
)

// Kind is the word after "guardian:".
type Kind string

// The directives. All but Hot opt code out of a check.
const (
	NoMutate Kind = "nomutate"
	NoFuzz   Kind = "nofuzz"
	NoBench  Kind = "nobench"
	Hot      Kind = "hot"
)

const prefix = "guardian:"

// Directive is one such comment.
type Directive struct {
	Kind   Kind
	Reason string
	// Line is set by Added only.
	Line int
}

// Parse reads one comment, given with its slashes.
func Parse(comment string) (Directive, bool) {
	body, isLine := strings.CutPrefix(comment, "//")
	rest, marked := strings.CutPrefix(strings.TrimSpace(body), prefix)
	words := strings.Fields(rest)
	if !isLine || !marked || len(words) == 0 {
		return Directive{}, false
	}
	switch kind := Kind(words[0]); kind {
	case NoMutate, NoFuzz, NoBench, Hot:
		return Directive{Kind: kind, Reason: strings.Join(words[1:], " ")}, true
	}
	return Directive{}, false
}

// Added lists the opt-outs of after that before lacks. One that moved to other code is new there;
// one whose reason was reworded, or whose line was edited within its function, is not.
func Added(before, after []byte) []Directive {
	known := map[placement]int{}
	for _, old := range optOuts(before) {
		known[old.placement]++
	}
	var added []Directive
	for _, found := range optOuts(after) {
		if known[found.placement] > 0 {
			known[found.placement]--
			continue
		}
		added = append(added, found.Directive)
	}
	return added
}

// placement is what an opt-out covers: the named function, or a line inside it.
type placement struct {
	kind     Kind
	function string
	whole    bool
}

type optOut struct {
	Directive
	placement
}

// optOuts scans tokens and does not parse, so that a half-written file hides nothing.
func optOuts(src []byte) []optOut {
	if !bytes.Contains(src, []byte(prefix)) {
		return nil
	}
	file := token.NewFileSet().AddFile("", -1, len(src))
	var tokens scanner.Scanner
	tokens.Init(file, src, nil, scanner.ScanComments)

	var (
		found   []optOut
		unnamed int // index of the first opt-out that waits for the next function's name
		cursor  functionCursor
	)
	for {
		pos, tok, text := tokens.Scan()
		if tok == token.EOF {
			return found
		}
		if d, ok := Parse(text); tok == token.COMMENT && ok && d.Kind != Hot {
			d.Line = file.PositionFor(pos, false).Line
			found = append(found, optOut{d, placement{d.Kind, cursor.name, cursor.depth == 0}})
		}
		if cursor.advance(tok, text) {
			for ; unnamed < len(found); unnamed++ {
				if found[unnamed].whole {
					found[unnamed].function = cursor.name
				}
			}
		}
	}
}

// functionCursor follows which top-level function the scanner is in.
type functionCursor struct {
	name      string
	depth     int
	afterFunc bool
}

// advance takes one token and reports whether it was the name of a top-level function.
func (c *functionCursor) advance(tok token.Token, text string) bool {
	switch {
	case tok == token.LBRACE || tok == token.LPAREN:
		c.depth++
	case tok == token.RBRACE || tok == token.RPAREN:
		c.depth = max(c.depth-1, 0)
	case c.depth > 0:
	case tok == token.FUNC:
		c.afterFunc = true
	case tok == token.IDENT && c.afterFunc:
		c.name, c.afterFunc = text, false
		return true
	}
	return false
}
