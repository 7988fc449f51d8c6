package interpret

import (
	"strings"

	"github.com/guardian/guardian/static/internal/term"
)

var unindenters = map[string]func(string) string{"margin": withoutMargin, "common": withoutCommonIndentation}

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

// withoutCommonIndentation is Python's textwrap.dedent. A tab and a space are not alike to it.
func withoutCommonIndentation(text string) string {
	lines := strings.Split(text, "\n")
	common, seen := "", false
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		if content == "" {
			lines[i] = ""
		} else if !seen {
			common, seen = strings.TrimSuffix(line, content), true
		}
		for content != "" && !strings.HasPrefix(line, common) {
			common = common[:len(common)-1]
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, common)
	}
	return strings.Join(lines, "\n")
}

// withoutMargin is Kotlin's trimMargin.
func withoutMargin(text string) string {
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
