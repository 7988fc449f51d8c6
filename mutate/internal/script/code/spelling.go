package code

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// This file tells which differences of spelling mean nothing at run time. It must pass over none that the
// static check doubts, since only a test that counts as changed is compared, and so settled.

var escape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\(u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u\{\w+\}|u\w{4}|x\w\w|.)`)
})

// value is a string's content with one spelling for each quote, and for each character that is given by its number.
func (f *File) value(n *Node) string {
	text := strings.ReplaceAll(f.Content(n), "\r\n", "\n")
	// A raw string keeps its backslashes, and one with a tag or with code in it may.
	if opening := f.Text(n.First); !strings.Contains(text, `\`) || strings.Trim(opening, `u"'`) != "" {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(written string) string {
		if written == `\'` || written == `\"` {
			return written[1:]
		}
		var units []rune
		for digits := range strings.SplitSeq(written[2:], `\u`) {
			unit, err := strconv.ParseUint(strings.Trim(digits, "{}"), 16, 21)
			if err != nil {
				return written
			}
			units = append(units, rune(unit))
		}
		if len(units) == 2 && !f.IsPython {
			units = []rune{utf16.DecodeRune(units[0], units[1])}
		}
		if len(units) > 1 || utf16.IsSurrogate(units[0]) {
			return written
		}
		return strings.ReplaceAll(string(units), `\`, `\\`)
	})
}

// isDefaultBase is true of the brackets in Python's `class A(object)` and `class A()`.
func (f *File) isDefaultBase(n *Node) bool {
	return f.IsPython && n.Field == "superclasses" && (f.Text(n) == "(object)" || f.Text(n) == "()")
}

// isUnreadAnnotation is true of a type in Python that no library looks at: that of a local variable, and those in
// the signature of a test, a fixture or a set-up that only pytest decorates.
func (f *File) isUnreadAnnotation(n *Node) bool {
	if !f.IsPython || !n.Is("type") {
		return false
	}
	function := f.Around(n, Function, Class)
	switch {
	case !function.Is("function_definition"):
		return false
	case f.Is(n.Parent, Assignment):
		return true
	case n.Parent != function && !n.Parent.Is("typed_parameter"):
		return false
	}
	name := strings.ToLower(f.Text(function.Find("name:")))
	isRunners := strings.HasPrefix(name, "test") || strings.HasPrefix(name, "setup") || strings.HasPrefix(name, "teardown")
	for _, decorator := range function.Parent.FindAll("decorator") {
		if isRunners = strings.HasPrefix(f.Text(decorator), "@pytest."); !isRunners {
			break
		}
	}
	return isRunners && f.Around(function, Function) == nil
}
