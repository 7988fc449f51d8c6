package syntaxtest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

var (
	kindNames = strings.Fields(`Opaque Error Name String Number Bool Null Template List Map Record Pair Spread Member Index
		Slice Call Unary Binary Await Func Param Comprehension Block Assign If Switch Arm ForEach Loop Try Catch With Return
		Yield Throw Break Continue Defer Class Import`)
	flagNames = strings.Fields("declare async static getter private abstract rest named-rest trailing receiver optional lazy valued extending goroutine")
)

// Show prints a tree: common expressions as in most languages, and any other node as Kind<fields>.
func Show(n *syntax.Node) string {
	if n == nil {
		return "_"
	}
	var notes string
	for _, note := range n.Notes {
		notes += "@" + Show(note) + " "
	}
	var flags []string
	for bit, name := range flagNames {
		if n.Has(1 << bit) {
			flags = append(flags, name)
		}
	}
	switch expression := showExpression(n); {
	case expression == "":
		return notes + showFields(n, flags)
	case flags != nil:
		return notes + strings.Join(flags, " ") + "<" + expression + ">"
	default:
		return notes + expression
	}
}

// ShowFile prints the tree of a file, and says whether it is broken.
func ShowFile(file *syntax.File) string {
	if file.Broken {
		return "broken " + Show(file.Root)
	}
	return Show(file.Root)
}

func showExpression(n *syntax.Node) string {
	switch n.Kind {
	case syntax.Name, syntax.Number, syntax.Bool:
		return n.Text
	case syntax.Null:
		return strings.TrimSpace("null " + n.Text)
	case syntax.String:
		return strconv.Quote(n.Text)
	case syntax.Member:
		return Show(n.X) + "." + n.Text
	case syntax.Pair:
		return Show(n.X) + ": " + Show(n.Y)
	case syntax.Unary:
		return n.Text + Show(n.X)
	case syntax.Binary:
		return fmt.Sprintf("(%s %s %s)", Show(n.X), n.Text, Show(n.Y))
	case syntax.List:
		return n.Text + "[" + showAll(n.List, ", ") + "]"
	case syntax.Block:
		return n.Text + "{" + showAll(n.List, "; ") + "}"
	case syntax.Call:
		if n.Y != nil {
			return fmt.Sprintf("%s<%s>(%s)", Show(n.X), Show(n.Y), showAll(n.List, ", "))
		}
		return fmt.Sprintf("%s(%s)", Show(n.X), showAll(n.List, ", "))
	}
	return ""
}

func showFields(n *syntax.Node, fields []string) string {
	add := func(present bool, text string) {
		if present {
			fields = append(fields, text)
		}
	}
	add(n.Text != "", "'"+n.Text+"'")
	add(n.X != nil, Show(n.X))
	add(n.Y != nil, "= "+Show(n.Y))
	add(len(n.List) > 0, "("+showAll(n.List, ", ")+")")
	add(n.Body != nil, Show(n.Body))
	add(n.Else != nil, "else "+Show(n.Else))
	return kindNames[n.Kind] + "<" + strings.Join(fields, " ") + ">"
}

func showAll(list []*syntax.Node, separator string) string {
	shown := make([]string, len(list))
	for i, n := range list {
		shown[i] = Show(n)
	}
	return strings.Join(shown, separator)
}
