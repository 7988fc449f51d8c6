package code

import (
	"slices"
	"strings"
	"unicode"
)

// Token is a word of code, or the start or end of a construct.
type Token struct {
	Text      string
	IsLiteral bool
}

// Tokens spells a node without comments, layout, types that nothing reads, and all else that a formatter may change. It
// leaves out what lies in the nodes for which skip is true.
func (f *File) Tokens(n *Node, skip func(*Node) bool) (tokens []Token) {
	var spell func(*Node)
	spell = func(n *Node) {
		switch role := f.RoleOf(n); {
		case n.IsComment(), role == Type && !f.IsPython, skip != nil && skip(n), !n.Named && slices.Contains([]string{",", ";", "(", ")"}, n.Kind),
			n.Is("line_continuation"), f.isDefaultBase(n), f.isUnreadAnnotation(n), !n.Named && n.Next != nil && f.isUnreadAnnotation(n.Next):
		case n.Is("typed_parameter") && f.isUnreadAnnotation(n.Find("type:")):
			spell(n.First)
		case role == Parentheses && len(Parts(n)) == 1, role == Cast:
			spell(Part(n, 0))
		case n.Is("formal_parameters"), n.Is("required_parameter"): // x => x may be written (x) => x.
			for child := range n.Children() {
				spell(child)
			}
		case role == String:
			prefix := strings.Trim(f.Text(n.First), "u\"'`")
			tokens = append(tokens, Token{prefix + `"` + f.value(n), true})
		case n.First == nil:
			tokens = append(tokens, Token{strings.ReplaceAll(f.Text(n), "\r\n", "\n"), role == Number || role == Boolean})
		default:
			tokens = append(tokens, Token{Text: "(" + n.Kind})
			for child := range n.Children() {
				spell(child)
			}
			tokens = append(tokens, Token{Text: ")"})
		}
	}
	if n != nil {
		spell(n)
	}
	return tokens
}

// Mentions lists the names in a node, each once. A string without spaces may be a name too, or the path of a module.
func (f *File) Mentions(n *Node, skip func(*Node) bool) (names []string) {
	Walk(n, func(n *Node) bool {
		switch text := f.Content(n); {
		case skip != nil && skip(n), f.Is(n, Type) && !f.IsPython:
			return false
		case f.Is(n, Name):
			names = append(names, f.Text(n))
		case text != "" && len(text) < 200 && !strings.ContainsAny(text, " \n"):
			names = append(append(names, Stem(text)), strings.FieldsFunc(text, func(r rune) bool { return !IsOfName(r) })...)
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// IsOfName is true of the characters of identifiers.
func IsOfName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$' }

// OneLine respells a part of the source without line breaks, so that a copy of it moves no line. The node holds that
// part. It is not ok where a line break has a meaning.
func (f *File) OneLine(n *Node, start, end int) (_ string, ok bool) {
	text := []byte(f.Source[start:end])
	if !slices.Contains(text, '\n') {
		return string(text), true
	}
	for inner := range All(n) {
		switch {
		case inner.End <= start || inner.Start >= end:
		case inner.IsComment(), inner.Is("line_continuation"):
			for at := max(inner.Start, start); at < min(inner.End, end); at++ {
				text[at-start] = '\n'
			}
		case (f.Is(inner, String, Block, Class) || inner.Is("jsx_element")) && strings.Contains(f.Text(inner), "\n"):
			return "", false
		}
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(strings.TrimSpace(line), `\`)
	}
	return " " + strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), " ") + " ", true
}
