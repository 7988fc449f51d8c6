// Package words makes the small pieces of English that messages share.
package words

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Count gives n with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Inert spells out the characters that a terminal would obey, or that reorder the text around
// them. Tabs and newlines stay.
func Inert(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, string(utf8.RuneError)) {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Line is Inert for text that must stay on one line.
func Line(text string) string { return strings.ReplaceAll(Inert(text), "\n", `\n`) }

// Clip cuts text that is longer than limit characters, and marks the cut.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// WithoutWorkflowCommands keeps a CI runner that reads this log from obeying quoted text.
func WithoutWorkflowCommands(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`).Replace(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		out.WriteString(line)
	}
	return out.String()
}

// Has reports whether text holds a word on its own, and not only as part of a longer identifier.
func Has(text, word string) bool {
	isPart := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		if from += i + len(word); !isPart(from-len(word)-1) && !isPart(from) {
			return true
		}
	}
	return false
}

// Runs yields the runs of letters and digits in a text.
func Runs(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// List joins a few names as a sentence does, and counts the rest.
func List(names []string) string {
	const most = 3
	switch last := len(names) - 1; {
	case last < 1:
		return strings.Join(names, "")
	case last < most:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
}
