package runconfig

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/treesitter"
)

var errBroken = errors.New("the file does not parse")

func isScriptExtension(ext string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"}, ext)
}

// evaluator works out as much of a JavaScript or Python file's values as is written in it.
type evaluator struct {
	file      *syntax.File
	variables map[string]node
	// steps bounds the work, which doubles with each line of `a = [...a, ...a]`.
	steps int
}

const maxSteps = 100_000

func parseCode(name, source string) (*evaluator, error) {
	file, err := treesitter.Parse(name, []byte(source))
	if err != nil || file.Broken {
		return nil, errBroken
	}
	return &evaluator{file: file, variables: map[string]node{}}, nil
}

// evaluate returns what a JavaScript configuration file exports.
func evaluate(name, source string) (node, error) {
	e, err := parseCode(name, source)
	if err != nil {
		return node{}, err
	}
	last := e.run(e.file.Root)
	exported := e.variables["module"].at("exports").or(last)
	if exported.kind != table {
		return node{kind: table, text: "?" + exported.text}, nil
	}
	return exported, nil
}

// run returns the value of a block's return statement, or else of its last table: `export default` is not in the tree.
func (e *evaluator) run(block *syntax.Node) (result node) {
	for _, statement := range block.List {
		switch statement.Kind {
		case syntax.Assign:
			e.assign(statement)
		case syntax.Return:
			return e.value(statement.X)
		case syntax.Block:
			result = e.run(statement).or(result)
		case syntax.Import:
		default:
			if value := e.value(statement); value.kind == table {
				result = value
			} else if statement.Kind == syntax.Call && statement.X.Text == "push" && statement.X.X != nil {
				e.store(statement.X.X, e.join(e.value(statement.X.X), e.list(statement.List)))
			}
		}
	}
	return result
}

func (e *evaluator) assign(statement *syntax.Node) {
	value := e.value(statement.Y)
	if statement.Text == "+" {
		value = e.join(e.value(statement.X), value)
	}
	e.store(statement.X, value)
}

func (e *evaluator) store(target *syntax.Node, value node) {
	switch target.Kind {
	case syntax.Name:
		e.variables[target.Text] = value
	case syntax.Member:
		e.store(target.X, merge(e.value(target.X), node{kind: table, fields: map[string]node{target.Text: value}}))
	}
}

func (e *evaluator) value(n *syntax.Node) node {
	if n == nil {
		return node{}
	}
	if e.steps++; e.steps > maxSteps {
		return node{kind: unknown}
	}
	if value := e.known(n); value.exists() {
		return value
	}
	return node{kind: unknown, text: e.file.Text(n)}
}

func (e *evaluator) known(n *syntax.Node) node {
	switch n.Kind {
	case syntax.String, syntax.Number, syntax.Bool:
		return scalarOf(n.Text)
	case syntax.Template:
		if len(n.List) == 1 {
			return e.value(n.List[0])
		}
	case syntax.Unary:
		if operand := e.value(n.X); n.Text == "-" && operand.kind == scalar {
			return scalarOf("-" + operand.text)
		}
	case syntax.Name:
		return e.variables[n.Text]
	case syntax.Member:
		return e.value(n.X).at(n.Text)
	case syntax.Await, syntax.Spread:
		return e.value(n.X)
	case syntax.Binary:
		if left, right := e.value(n.X), e.value(n.Y); n.Text == "+" && (left.kind == list || right.kind == list) {
			return e.join(left, right)
		}
	case syntax.List:
		return e.list(n.List)
	case syntax.Map:
		return e.table(n.List)
	case syntax.Func:
		return e.function(n)
	case syntax.Call:
		return e.call(n)
	}
	return node{}
}

func (e *evaluator) function(n *syntax.Node) node {
	if n.Body == nil {
		return node{}
	}
	result := e.run(n.Body)
	if n.Text != "" {
		e.variables[n.Text] = result
	}
	return result
}

// list flattens, since every setting that takes a list takes a flat one.
func (e *evaluator) list(items []*syntax.Node) node {
	n := node{kind: list}
	for _, item := range items {
		n = e.join(n, e.value(item))
	}
	return n
}

func (e *evaluator) join(a, b node) node {
	if e.steps += len(b.all()); e.steps > maxSteps {
		return node{kind: unknown}
	}
	return node{kind: list, items: slices.Concat(a.all(), b.all())}
}

func (e *evaluator) table(entries []*syntax.Node) node {
	n := node{kind: table, fields: map[string]node{}}
	for _, entry := range entries {
		switch entry.Kind {
		case syntax.Pair:
			n.fields[e.value(entry.X).text] = e.value(entry.Y)
		case syntax.Spread:
			n = merge(n, e.value(entry.X))
		}
	}
	return n
}

// call takes a function of tables, such as defineConfig or mergeConfig, to return them merged.
func (e *evaluator) call(n *syntax.Node) node {
	arguments := e.list(n.List).items
	switch {
	case (n.X.Text == syntax.Regexp || n.X.Text == "RegExp") && len(arguments) > 0 && arguments[0].kind == scalar:
		return node{kind: regex, text: arguments[0].text}
	case n.X.Kind == syntax.Member && n.X.Text == "concat":
		return e.join(e.value(n.X.X), node{kind: list, items: arguments})
	case e.variables[n.X.Text].kind == table && len(n.List) == 0:
		return e.variables[n.X.Text]
	case !slices.ContainsFunc(arguments, func(argument node) bool { return argument.kind == table }):
		return node{}
	}
	var merged node
	if !strings.HasPrefix(n.X.Text, "define") {
		merged = node{kind: unknown, text: n.X.Text}
	}
	for _, argument := range arguments {
		merged = merge(merged, argument)
	}
	return merged
}

// merge lays one table over another, and notes what could not be read of either.
func merge(base, over node) node {
	merged := node{kind: table, text: base.text, fields: map[string]node{}}
	if !strings.Contains(merged.text, over.text) {
		merged.text += " " + over.text
	}
	maps.Copy(merged.fields, base.fields)
	maps.Copy(merged.fields, over.fields)
	return merged
}
