package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/words"
)

// shorten makes text inert, and cuts it to at most limit bytes.
func shorten(text string, limit int) string {
	const ellipsis = "…"
	text = words.Inert(withLF(text))
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// phrase is a stretch of a message: prose, or code that stood between backquotes.
type phrase struct {
	Text string
	Code bool
}

// phrases splits a message at its backquotes. Where they do not pair up, or one opens inside a
// word, they belong to the quoted text, and all of the message is prose.
func phrases(message string) []phrase {
	parts := strings.Split(message, "`")
	if len(parts)%2 == 0 || strings.Contains(message, "``") {
		return []phrase{{Text: message}}
	}
	var list []phrase
	for i, part := range parts {
		opensQuote := i%2 == 0 && i < len(parts)-1
		if opensQuote && part != "" && !strings.ContainsAny(part[len(part)-1:], " \n(") {
			return []phrase{{Text: message}}
		}
		if part != "" {
			list = append(list, phrase{part, i%2 == 1})
		}
	}
	return list
}

// encodeJSON writes a document that is safe to print: what a terminal or a CI runner would obey
// is written as an escape, which a JSON reader undoes.
func encodeJSON(w io.Writer, document any) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	var out strings.Builder
	out.Grow(plain.Len())
	for _, r := range plain.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`).WriteString(w, out.String())
	return err
}

// inertMarkup does the same for XML and HTML, whose readers undo character references.
func inertMarkup(markup string) string {
	return strings.NewReplacer("##[", "#&#35;[", "##vso[", "#&#35;vso[", "::", "&#58;:").Replace(words.Inert(markup))
}

// ordinals tells apart things that would have the same name.
type ordinals map[string]int

// next returns how often name has been seen, this time included.
func (o ordinals) next(name string) int {
	o[name]++
	return o[name]
}
