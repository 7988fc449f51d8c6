package script

import (
	"slices"
	"strings"
	"unicode"
)

// literal is a quoted text in a program, with the code since the last one, and all that follows it.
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
		found = append(found, literal{text: unescaped(text), before: strings.TrimSpace(code[last:i]), after: strings.TrimSpace(code[end:]), start: i, end: end})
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

// isGivenToMethod reports the second literal of Path("drafts").glob("*").
func (l literal) isGivenToMethod() bool { return l.before == ")."+l.callee()+"(" }

// isWriteMode recognises the second argument of open.
func (l literal) isWriteMode() bool {
	isArgument := strings.HasSuffix(l.before, ",") || strings.HasSuffix(l.before, "mode=") || l.callee() == "open"
	return isArgument && (listed("w wb wt w+ wb+ a ab at a+ r+ rb+ r+b", l.text) || strings.HasPrefix(l.text, ">"))
}

// unwrapped looks through Path(...), so that the literal stands where the path does.
func (l literal) unwrapped() literal {
	before, wrapped := strings.CutSuffix(l.before, "Path(")
	after, closed := strings.CutPrefix(l.after, ")")
	if wrapped && closed {
		l.before, l.after = strings.TrimSpace(strings.TrimSuffix(before, "pathlib.")), after
	}
	return l
}

// method is the name that follows the literal after a dot, or "".
func (l literal) method() string {
	rest, isMember := strings.CutPrefix(l.after, ".")
	if !isMember {
		return ""
	}
	return rest[:strings.IndexFunc(rest+" ", notInName)]
}

// onlyRead reports whether the place where a name stands leaves its file as it is.
func (l literal) onlyRead() bool {
	callee, method := l.callee(), l.method()
	if callee == "open" || method == "open" {
		arguments := l.laterArguments()
		given := literals(arguments)
		return !l.isWriteMode() && !slices.ContainsFunc(given, func(mode literal) bool { return mode.isWriteMode() || listed("w wb a", mode.text) }) &&
			(len(given) > 0 || strings.Trim(arguments, "( ") == "")
	}
	isFirst := strings.HasPrefix(l.after, ",")
	return method == "" && listed(readingCalls, callee) && (callee != "write" || !isFirst) ||
		strings.HasPrefix(method, "read") || listed("exists is_file stat", method) || strings.HasPrefix(l.after, ").read") ||
		(strings.HasPrefix(callee, "copy") || listed("cp cpSync", callee)) && isFirst
}

// startsName reports a place that is only the first part of a name.
func (l literal) startsName() bool {
	next := strings.TrimSpace(l.after)
	return strings.HasPrefix(next, "+") || strings.HasPrefix(next, "/")
}

// isOverwritten reports whether the place where a name stands drops all that its file holds.
func (l literal) isOverwritten() bool {
	arguments := l.laterArguments()
	switch callee, method := l.callee(), l.method(); {
	case l.isWriteMode() && strings.HasPrefix(l.text, ">"): // Perl puts the mode before the name.
		return !strings.HasPrefix(l.text, ">>")
	case l.startsName():
		return false
	case callee == "open" || method == "open":
		return slices.ContainsFunc(literals(arguments), func(mode literal) bool { return listed("w wb wt w+ wb+", mode.text) })
	case method != "":
		return listed("write_text write_bytes", method)
	default:
		mayAppend := strings.Contains(arguments, "APPEND") || strings.Contains(arguments, "flag") || strings.Contains(arguments, "mode:")
		return listed(overwritingCalls, callee) && !mayAppend && (callee != "write" || strings.HasPrefix(arguments, ","))
	}
}

// laterArguments is the code from the literal to the end of its call, or of a call of open on it.
func (l literal) laterArguments() string {
	const maxArguments = 200
	arguments, _, _ := strings.Cut(strings.TrimPrefix(l.after[:min(len(l.after), maxArguments)], ".open"), ")")
	return arguments
}

// uses returns the places where a variable stands in the code after it was given the literal.
func (l literal) uses(variable string) []literal {
	const maxBefore = 64
	isPrefix := func(rest string) bool { return rest[0] == '\'' || rest[0] == '"' } // As in f"...".
	var found []literal
	for code, at := l.after, 0; ; {
		next := strings.Index(code[at:], variable)
		if next < 0 {
			return found
		}
		start, end := at+next, at+next+len(variable)
		if at = end; (start == 0 || notInName(rune(code[start-1]))) && (end == len(code) || notInName(rune(code[end])) && !isPrefix(code[end:])) {
			found = append(found, literal{before: strings.TrimSpace(code[max(0, start-maxBefore):start]), after: code[end:]}.unwrapped())
		}
	}
}

// variable is the name to which the literal is assigned, or "".
func (l literal) variable() string {
	code, assigned := strings.CutSuffix(l.before, "=")
	if code = strings.TrimSpace(code); !assigned {
		return ""
	}
	return code[strings.LastIndexFunc(code, notInName)+1:]
}
