// Package code reads Python, JavaScript and TypeScript as far as the back end needs. It gives the nodes of their
// grammars common roles, and finds a file's declarations and imports.
package code

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/concrete"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// Node is a node of a grammar's own tree.
type Node = concrete.Node

// File is a parsed file. Offsets are those of its bytes on disk.
type File struct {
	Path, Source string
	Root         *Node
	// Broken is set if it has syntax errors, or syntax that is too new for the grammar.
	Broken bool
	*Dialect

	lineStarts []int
}

// Parse gives a file that cannot be parsed at all an empty tree.
func Parse(file backend.File) *File {
	f := &File{Path: file.Path, Source: string(file.Source), Dialect: javascript, lineStarts: []int{0}}
	if language.Of(file.Path) == language.Python {
		f.Dialect = python
	}
	root, broken, err := concrete.Parse(f.Path, f.Source)
	plain := withoutMisreadAssertions(root, f.Source)
	if broken {
		plain = typeReexport().ReplaceAllString(plain, "${1}    $2")
		plain = genericSignature().ReplaceAllString(plain, "$1;$2")
	}
	if plain != f.Source {
		root, broken, err = concrete.Parse(f.Path, plain)
	}
	if f.Root, f.Broken = root, broken; err != nil {
		f.Root, f.Broken = &Node{}, true
	}
	for at, c := range file.Source {
		if c == '\n' {
			f.lineStarts = append(f.lineStarts, at+1)
		}
	}
	return f
}

// typeReexport matches `export type * from`, which is newer than TypeScript's grammar.
var typeReexport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\s*export\s+)type(\s*\*)`) })

// genericSignature matches a call signature such as <T>(a: T) after one with no semicolon, which the grammar reads
// as type arguments of that one's result.
var genericSignature = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w>\])}]\r?\n[ \t]*)[ \t](<\w.*>\()`)
})

// withoutMisreadAssertions blanks the mark in a + b!, which TypeScript's grammar takes for (a + b)!.
func withoutMisreadAssertions(root *Node, source string) string {
	plain := []byte(source)
	for n := range All(root) {
		if operand := n.First; n.Is("non_null_expression") && (operand.Has("operator:") || operand.Is("await_expression")) {
			plain[n.End-1] = ' '
		}
	}
	return string(plain)
}

// Walk visits a node and all in it, parents first, but for what lies in a node for which visit is false.
func Walk(n *Node, visit func(*Node) bool) {
	if n != nil && visit(n) {
		for child := range n.Children() {
			Walk(child, visit)
		}
	}
}

// All yields a node and all in it.
func All(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		more := true
		Walk(n, func(n *Node) bool {
			more = more && yield(n)
			return more
		})
	}
}

// Holds reports whether a node, or any in it, passes a test.
func Holds(n *Node, test func(*Node) bool) bool {
	for inner := range All(n) {
		if test(inner) {
			return true
		}
	}
	return false
}

// Parts lists the named children of a node.
func Parts(n *Node) []*Node {
	return slices.DeleteFunc(n.FindAll("*"), func(part *Node) bool { return part.Is("line_continuation") })
}

// Part is the one at a position, or nil.
func Part(n *Node, position int) *Node {
	if parts := Parts(n); position < len(parts) {
		return parts[position]
	}
	return nil
}

// SpanOf gives a node's place.
func SpanOf(n *Node) backend.Span { return backend.Span{Start: n.Start, End: n.End} }

// Text is empty for a nil node.
func (f *File) Text(n *Node) string {
	if n == nil {
		return ""
	}
	return f.Source[n.Start:n.End]
}

// Position gives the line and the column of an offset, from 1.
func (f *File) Position(offset int) (line, column int) {
	line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	return line, offset - f.lineStarts[line-1] + 1
}

// Line is the line of an offset.
func (f *File) Line(offset int) int {
	line, _ := f.Position(offset)
	return line
}

// StartsLine is true of a node with only white space before it on its line.
func (f *File) StartsLine(n *Node) bool {
	return strings.Trim(f.Source[f.lineStarts[f.Line(n.Start)-1]:n.Start], " \t\f\uFEFF") == ""
}

// Unwrap takes off parentheses, `await`, and what only speaks to the type checker.
func (f *File) Unwrap(n *Node) *Node {
	for f.Is(n, Parentheses, Await, Cast) && Part(n, 0) != nil {
		n = Part(n, 0)
	}
	return n
}

// Around finds the innermost node around another that has one of some roles, or nil.
func (f *File) Around(n *Node, roles ...Role) *Node {
	for n = n.Parent; n != nil && !f.Is(n, roles...); n = n.Parent {
	}
	return n
}

// Chain lists the names in a.b(c).d, which are a, b and d.
func (f *File) Chain(n *Node) []string {
	switch n = f.Unwrap(n); f.RoleOf(n) {
	case Name:
		return []string{f.Text(n)}
	case Member:
		return append(f.Chain(n.Find("object:")), f.Text(n.Find("attribute:|property:")))
	case Call:
		return f.Chain(n.Find("function:|constructor:"))
	}
	return nil
}

// Called is the last name of such a chain, or empty.
func (f *File) Called(n *Node) string {
	chain := append([]string{""}, f.Chain(n)...)
	return chain[len(chain)-1]
}

// Arguments lists those of a call. A tagged template and a bare generator are one.
func Arguments(call *Node) []*Node {
	if list := call.Find("arguments:"); list.Is("arguments") || list.Is("argument_list") {
		return Parts(list)
	}
	return call.FindAll("arguments:")
}

// Content is what stands between the quotes of a string, with its escapes as they are written.
func (f *File) Content(n *Node) string {
	if !f.Is(n, String) || n.First == nil {
		return ""
	}
	last := n.First
	for last.Next != nil {
		last = last.Next
	}
	return f.Source[n.First.End:max(last.Start, n.First.End)]
}

// Stem is the name by which a file is imported: its own without the extension, or its folder's.
func Stem(file string) string {
	stem := path.Base(file)
	if language.Of(stem) != language.None {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	if stem == "index" || stem == "__init__" {
		return path.Base(path.Dir(file))
	}
	return stem
}

var generatedMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*(#|//|/?\*+).*(@generated|generated.*do not (edit|modify)|auto-?generated (file|by|from))`)
})

// IsGenerated looks for a comment that says so at the start of a file.
func IsGenerated(source []byte) bool { return generatedMark().Match(source[:min(len(source), 1024)]) }
