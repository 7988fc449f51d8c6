package treesitter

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
	flagNames = strings.Fields("declare async static getter private abstract rest named-rest trailing receiver")
)

// show prints a tree: common expressions as in most languages, and any other node as Kind<fields>.
func show(n *syntax.Node) string {
	if n == nil {
		return "_"
	}
	var notes string
	for _, note := range n.Notes {
		notes += "@" + show(note) + " "
	}
	return notes + showBare(n)
}

func showBare(n *syntax.Node) string {
	switch n.Kind {
	case syntax.Name, syntax.Number, syntax.Bool:
		return n.Text
	case syntax.Null:
		return "null"
	case syntax.String:
		return strconv.Quote(n.Text)
	case syntax.Member:
		return show(n.X) + "." + n.Text
	case syntax.Pair:
		return show(n.X) + ": " + show(n.Y)
	case syntax.Unary:
		return n.Text + show(n.X)
	case syntax.Binary:
		return fmt.Sprintf("(%s %s %s)", show(n.X), n.Text, show(n.Y))
	case syntax.List:
		return n.Text + "[" + showAll(n.List, ", ") + "]"
	case syntax.Block:
		return n.Text + "{" + showAll(n.List, "; ") + "}"
	case syntax.Call:
		if n.Y != nil {
			return fmt.Sprintf("%s<%s>(%s)", show(n.X), show(n.Y), showAll(n.List, ", "))
		}
		return fmt.Sprintf("%s(%s)", show(n.X), showAll(n.List, ", "))
	}
	var fields []string
	add := func(present bool, text string) {
		if present {
			fields = append(fields, text)
		}
	}
	for bit, name := range flagNames {
		add(n.Has(1<<bit), name)
	}
	add(n.Text != "", "'"+n.Text+"'")
	add(n.X != nil, show(n.X))
	add(n.Y != nil, "= "+show(n.Y))
	add(len(n.List) > 0, "("+showAll(n.List, ", ")+")")
	add(n.Body != nil, show(n.Body))
	add(n.Else != nil, "else "+show(n.Else))
	return kindNames[n.Kind] + "<" + strings.Join(fields, " ") + ">"
}

func showAll(list []*syntax.Node, separator string) string {
	shown := make([]string, len(list))
	for i, n := range list {
		shown[i] = show(n)
	}
	return strings.Join(shown, separator)
}
