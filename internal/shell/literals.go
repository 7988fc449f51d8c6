package shell

import (
	"slices"
	"strings"
	"unicode"
)

// literal is a quoted text in a program, with the code since the last one and up to the next.
type literal struct {
	text, before, after string
	start, end          int
}

// literals finds the quoted texts of most languages. A quote that its line does not close, as in a
// comment, is passed over.
func literals(code string) []literal {
	var found []literal
	last := 0
	for i := 0; i < len(code); i++ {
		if c := code[i]; c != '\'' && c != '"' && c != '`' {
			continue
		}
		text, end, closed := quotedAt(code, i)
		if !closed {
			i = end - 1
			continue
		}
		between := strings.TrimSpace(code[last:i])
		if len(found) > 0 {
			found[len(found)-1].after = between
		}
		found = append(found, literal{text: unescaped(text), before: between, after: strings.TrimSpace(code[end:]), start: i, end: end})
		last, i = end, end-1
	}
	return found
}

func quotedAt(code string, start int) (text string, end int, closed bool) {
	quote := code[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(code); i++ {
		switch {
		case strings.HasPrefix(code[i:], quote):
			return code[start+len(quote) : i], i + len(quote), true
		case code[i] == '\\':
			i++
		case code[i] == '\n' && (quote == "'" || quote == `"`):
			return "", i, false
		}
	}
	return "", len(code), false
}

func notInName(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// wordsOutside returns the identifiers of a program.
func wordsOutside(code string, found []literal) map[string]bool {
	words, last := map[string]bool{}, 0
	for _, l := range append(slices.Clone(found), literal{start: len(code)}) {
		for word := range strings.FieldsFuncSeq(code[last:l.start], notInName) {
			words[word] = true
		}
		last = l.end
	}
	return words
}

// callee is the function whose first argument the literal is, or starts.
func (l literal) callee() string {
	code := l.before
	if open := strings.LastIndexAny(code, "(["); open >= 0 && len(code)-open <= 2 && strings.Trim(code[open+1:], "rfb") == "" {
		code = strings.TrimRight(code[:open], "( \n")
	}
	return code[strings.LastIndexFunc(code, notInName)+1:]
}

// isWriteMode recognises the second argument of open.
func (l literal) isWriteMode() bool {
	isArgument := strings.HasSuffix(l.before, ",") || strings.HasSuffix(l.before, "mode=") || l.callee() == "open"
	return isArgument && (listed("w wb wt w+ a ab a+ r+ rb+ r+b", l.text) || strings.HasPrefix(l.text, ">"))
}

func (l literal) onlyRead(following []literal) bool {
	callee := l.callee()
	if callee == "open" {
		return !l.isWriteMode() && (strings.HasPrefix(l.after, ")") || strings.HasPrefix(l.after, ", encoding") ||
			l.after == "," && len(following) > 0 && listed("r rb rt", following[0].text))
	}
	isWriteTarget := callee == "write" && strings.HasPrefix(l.after, ",")
	return listed(readingCalls, callee) && !isWriteTarget || strings.HasPrefix(l.after, ").read") || strings.HasPrefix(l.after, ").exists") ||
		strings.HasPrefix(callee, "copy") && strings.HasPrefix(l.after, ",")
}

// joinedPath puts together a path that is spelt in parts, as in Path("tests") / "a.py" or join("tests", "a.py").
func joinedPath(found []literal) string {
	const maxParts = 12
	name := found[0].text
	joins := listed("join Path resolve", found[0].callee())
	for _, next := range found[1:min(len(found), maxParts)] {
		switch glue := strings.Trim(next.before, ") "); {
		case glue == "/" || glue == "," && joins && !strings.Contains(next.before, ")"):
			name += "/" + next.text
		case glue == "+":
			name += next.text
		default:
			return name
		}
	}
	return name
}

// variable is the name to which the literal is assigned, or "".
func (l literal) variable() string {
	code, assigned := strings.CutSuffix(l.before, "=")
	if code = strings.TrimSpace(code); !assigned {
		return ""
	}
	return code[strings.LastIndexFunc(code, notInName)+1:]
}
