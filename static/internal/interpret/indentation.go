package interpret

import (
	"strings"

	"github.com/guardian/guardian/static/internal/margin"
	"github.com/guardian/guardian/static/internal/term"
)

var unindenters = map[string]func(string) string{"margin": afterBars, "common": dedented}

// unindented removes the indentation of a text that is written out, and returns nil for any other.
// A value that is put into the text is taken to hold no line break.
func unindented(text *term.Term, how string) *term.Term {
	const hole = "\x00"
	parts := []*term.Term{text}
	if text.Is(term.OpConcat) {
		parts = text.Kids
	} else if text.Kind != term.String {
		return nil
	}
	var whole strings.Builder
	var values []*term.Term
	for _, part := range parts {
		switch {
		case part.Kind != term.String:
			whole.WriteString(hole)
			values = append(values, part)
		case strings.Contains(part.Text, hole):
			return nil
		default:
			whole.WriteString(part.Text)
		}
	}
	pieces := strings.Split(unindenters[how](whole.String()), hole)
	result := []*term.Term{term.Text(pieces[0])}
	for i, value := range values {
		result = append(result, value, term.Text(pieces[i+1]))
	}
	return term.Apply(term.OpConcat, result...)
}

// dedented is Python's textwrap.dedent, which also empties blank lines.
func dedented(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.Trim(line, " \t") == "" {
			lines[i] = ""
		}
	}
	return margin.Strip(strings.Join(lines, "\n"))
}

// afterBars is Kotlin's trimMargin.
func afterBars(text string) string {
	lines := strings.Split(text, "\n")
	var kept []string
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "|"); ok {
			line = rest
		} else if (i == 0 || i == len(lines)-1) && strings.TrimSpace(line) == "" {
			continue
		}
		kept = append(kept, line)
	}
	return strings.Join(kept, "\n")
}
