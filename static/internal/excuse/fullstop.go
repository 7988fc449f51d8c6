package excuse

import (
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// fullStop lets a sentence become a regular expression, though its full stop then matches any character.
var fullStop = excuse{name: "full-stop", atoms: func(c comparison, a, b fact.Atom) bool {
	return a.Verb == term.Matches && b.Verb == term.Contains && !a.Not && !b.Not && a.Expected.Kind == term.String &&
		c.same(a.Subject, b.Subject) && match.MatchHolds(withFullStops(a.Expected.Text), b.Expected)
}}

// withFullStops reads the dots that end the sentences of a regular expression as their writer
// meant them. A dot within a word or a number still stands for any character.
func withFullStops(pattern string) string {
	var out strings.Builder
	for i := range len(pattern) {
		if pattern[i] == '.' && i > 0 && pattern[i-1] != '\\' && pattern[i-1] != '.' && pattern[i-1] != ' ' && (i+1 == len(pattern) || pattern[i+1] == ' ') {
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}
