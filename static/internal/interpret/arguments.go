package interpret

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// argumentWord evaluates the words that pick a list of arguments apart.
func (voc vocabulary) argumentWord(name string, args operands, _ *line) *term.Term {
	x := args.at(0)
	switch name {
	case "option":
		return option(x.Kids, args.at(1).Text, args.at(2))
	case "positional":
		positional, _ := splitArguments(x.Kids)
		return term.New(term.List, "", positional...)
	case "argument":
		positional, named := splitArguments(x.Kids)
		if len(positional) == 0 && len(named) > 0 {
			return term.New(term.Map, "", named...)
		}
		return operands(positional).at(0)
	case "block":
		positional, named := splitArguments(x.Kids)
		for _, arg := range slices.Backward(slices.Concat(named, positional)) {
			if arg.Kind == term.Pair {
				arg = arg.Kids[1]
			}
			if arg.Kind == term.Func {
				return arg
			}
		}
		return term.Nil
	case "pairs":
		var pairs []*term.Term
		for items := x.Kids; len(items) >= 2; items = items[2:] {
			pairs = append(pairs, term.New(term.Pair, "", items[0], items[1]))
		}
		return voc.object(term.New(term.Map, "", pairs...))
	case "callee", "arguments", "receiver":
		return partOfCall(x, name)
	case "spelled":
		return term.Text(x.Text)
	case "handed":
		return voc.escape(x, 0)
	case "csv":
		return csv(x, args.at(1).Text+args.at(2).Text)
	case "lastName":
		if x.Kind != term.Name && x.Kind != term.String {
			return x
		}
		return term.Named(x.Text[strings.LastIndexByte(x.Text, '\\')+1:], term.Bare)
	}
	return nil
}

// partOfCall returns a call's callee, its arguments or its receiver. That of any other value is nil.
func partOfCall(call *term.Term, part string) *term.Term {
	switch {
	case call.Kind != term.Call:
		return term.Nil
	case part == "callee":
		return call.Kids[0]
	case part == "arguments":
		return term.New(term.List, "", call.Kids[1:]...)
	}
	return cmp.Or(call.Owner(), term.Nil)
}

// option returns a named argument. It may also be an entry of a map among the arguments.
func option(args []*term.Term, name string, fallback *term.Term) *term.Term {
	for _, arg := range args {
		switch {
		case arg.Kind == term.Pair && arg.Kids[0].Text == name:
			return arg.Kids[1]
		case arg.Kind == term.Map && arg.Field(name) != nil:
			return arg.Field(name)
		}
	}
	return fallback
}

// csv splits lines into rows of numbers, booleans and text, as JUnit does.
func csv(lines *term.Term, delimiter string) *term.Term {
	if delimiter == "" {
		delimiter = ","
	}
	var rows []*term.Term
	for _, block := range lines.Kids {
		if block.Kind != term.String {
			rows = append(rows, block)
		}
		for line := range strings.Lines(block.Text) {
			if line = strings.TrimSpace(line); block.Kind == term.String && line != "" && line[0] != '#' {
				rows = append(rows, term.New(term.List, "", cells(line, delimiter)...))
			}
		}
	}
	table := term.New(term.List, "", rows...)
	table.Ref = lines.Ref
	return table
}

func cells(line, delimiter string) (values []*term.Term) {
	for more := true; more; {
		var cell string
		if quoted, ok := strings.CutPrefix(strings.TrimSpace(line), "'"); ok && strings.Contains(quoted, "'") {
			cell, line, _ = strings.Cut(quoted, "'")
			var rest string
			rest, line, more = strings.Cut(line, delimiter)
			values = append(values, term.Text(cell+strings.TrimSpace(rest)))
			continue
		}
		cell, line, more = strings.Cut(line, delimiter)
		values = append(values, cellValue(strings.TrimSpace(cell)))
	}
	return values
}

func cellValue(cell string) *term.Term {
	digits, negative := strings.CutPrefix(cell, "-")
	switch number := term.New(term.Number, syntax.NormalNumber(digits)); {
	case cell == "":
		return term.Nil
	case cell == "true" || cell == "false":
		return term.Boolean(cell == "true")
	case digits == "" || !unicode.IsDigit(rune(digits[0])) || !isNumber(number):
		return term.Text(cell)
	case negative:
		return withRef(term.Apply("-", number), spelling(cell))
	default:
		return withRef(number, spelling(cell))
	}
}

// spelling is the text that a number in a table was read from, for a parameter that takes text.
type spelling string

func isNumber(t *term.Term) bool {
	_, ok := t.Float()
	return ok
}

// fitRow hands a row to a test's parameters: whole to a single one, and in parts to several.
func (rn runner) fitRow(body *term.Term, args []*term.Term) []*term.Term {
	f, ok := body.Ref.(*closure)
	if !ok || !rn.classBased || len(args) == 0 {
		return args
	}
	params := f.node.List
	switch first := args[0]; {
	case len(params) == 1 && len(args) > 1 && rn.labels:
		return []*term.Term{term.New(term.List, "", args...)}
	case len(args) == 1 && (first.Kind == term.Map && rn.namedRows || first.Kind == term.Record && first.Text == "" && len(params) > 1):
		args = nil
		for _, t := range rn.turnsOf(term.New(term.Map, "", first.Kids...)) {
			args = append(args, t.item)
		}
	}
	args = slices.Clone(args)
	for i, param := range params[:min(len(params), len(args))] {
		if text, ok := args[i].Ref.(spelling); ok && param.Text == "String" {
			args[i] = term.Text(string(text))
		}
	}
	return args
}

// overloadFor picks the overload that a call is for, or nil if none takes its arguments.
func (in *interpreter) overloadFor(c *closure, args []*term.Term) *closure {
	var best *closure
	most := -1
	for d := c.declared; d != nil; d = d.overload {
		if score := fit(d.node.List, args); score > most && !slices.Contains(in.active, d.node) {
			best, most = &closure{d, c.self}, score
		}
	}
	return best
}

// fit scores how well arguments suit parameters. It is negative if they cannot be meant for them.
func fit(params []*syntax.Node, args []*term.Term) int {
	required, most, score := 0, len(params), 0
	for i, param := range params {
		switch {
		case param.Has(syntax.Rest):
			most = max(most, len(args))
		case param.Y == nil && !param.Has(syntax.Receiver):
			required++
		}
		if i < len(args) && suits(args[i], param) {
			score++
		}
	}
	if len(args) < required || len(args) > most {
		return -1
	}
	if len(args) == len(params) {
		score++
	}
	return score
}

// suits reports whether an argument has a parameter's label, or plainly has its type.
func suits(arg *term.Term, param *syntax.Node) bool {
	declared := strings.ToLower(param.Text)
	switch arg.Kind {
	case term.Pair:
		return arg.Kids[0].Text == param.X.Text
	case term.String:
		return declared == "string"
	case term.Bool:
		return strings.HasPrefix(declared, "bool")
	case term.Number:
		return slices.Contains([]string{"int", "long", "double", "float", "decimal"}, declared)
	}
	return param.Text != "" && (arg.Callee() == param.Text || arg.Text == param.Text)
}

// takeBlock removes the block from a call of a Ruby method, and returns what yield then does.
func (in *interpreter) takeBlock(c *closure, call *invocation, sc *scope) (*invocation, func(*term.Term) *term.Term) {
	last := len(call.args) - 1
	block := term.Nil
	if f, ok := operands(call.args).at(max(last, 0)).Ref.(*closure); ok && f.node.Has(syntax.Trailing) {
		block, call = call.args[last], call.with(call.args[:last]...)
	}
	sc.own("block_given?").value = term.Boolean(block != term.Nil)
	if i := slices.IndexFunc(c.node.List, func(param *syntax.Node) bool { return param.Has(syntax.Trailing) }); i >= 0 {
		call = call.with(append(slices.Clip(call.args), term.New(term.Pair, "", term.Text(c.node.List[i].X.Text), block))...)
	}
	return call, func(value *term.Term) *term.Term { return in.invoke(block, call.with(value)) }
}

// withoutBraces spells a last argument that is a hash as named arguments, which Ruby holds to be the same.
func withoutBraces(args []*term.Term) []*term.Term {
	last := len(args) - 1
	if last > 0 && args[last].Kind == term.Func {
		// A block comes after the last argument.
		last--
	}
	if last < 0 || args[last].Kind != term.Map || len(args[last].Kids) == 0 || !args[last].Sized() {
		return args
	}
	return slices.Concat(args[:last], args[last].Kids, args[last+1:])
}
