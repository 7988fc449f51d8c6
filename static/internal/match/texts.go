package match

import (
	resyntax "regexp/syntax"
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// HasText reports whether one string contains, starts with or ends with another, as the verb says.
func HasText(whole, part *term.Term, verb term.Verb) bool {
	if whole.Kind != term.String || part.Kind != term.String {
		return false
	}
	holds, known := term.Relate(verb, whole.Closed(), part.Closed()).Truth()
	return known && holds
}

// printers are what the languages name a value's text, or an error's.
var printers = []string{"str", "repr", "String", "Error", "toString", "ToString", "to_s", "to_string", "getMessage", "message", "Message"}

func isText(t *term.Term) bool {
	return t.Is(term.OpConcat) || slices.Contains(printers, t.Callee()) || t.Kind == term.Member && slices.Contains(printers, t.Text)
}

// MatchHolds reports whether every match of a regular expression contains a string.
func MatchHolds(pattern string, part *term.Term) bool {
	parsed, err := resyntax.Parse(pattern, resyntax.Perl)
	if err != nil {
		return false
	}
	pieces := []*resyntax.Regexp{parsed}
	if parsed.Op == resyntax.OpConcat {
		pieces = parsed.Sub
	}
	return slices.ContainsFunc(pieces, func(piece *resyntax.Regexp) bool {
		return piece.Op == resyntax.OpLiteral && piece.Flags&resyntax.FoldCase == 0 && HasText(term.Text(string(piece.Rune)), part, term.Contains)
	})
}
