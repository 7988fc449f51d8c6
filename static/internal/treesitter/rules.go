package treesitter

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

// shape is a rule that only rearranges children. Its strings, but for text, are selectors.
type shape struct {
	kind syntax.Kind
	// text is the node's Text, unless name leads to an identifier for it.
	text, name string
	// x and y are required; maybeX and maybeY are the same fields where they may be absent.
	x, y, maybeX, maybeY string
	list, body, orElse   string
}

func (s shape) rule(t *translator, n *node) *syntax.Node {
	out := t.at(n, syntax.Node{Kind: s.kind, Text: s.text, X: t.maybe(n, s.maybeX), Y: t.maybe(n, s.maybeY)})
	if s.name != "" {
		out.Text = t.word(n.find(s.name))
	}
	if s.x != "" {
		out.X = t.get(n, s.x)
	}
	if s.y != "" {
		out.Y = t.get(n, s.y)
	}
	out.List = t.list(n, s.list)
	if s.body != "" {
		out.Body = t.body(n, s.body)
	}
	out.Else = t.branch(n, s.orElse)
	return out
}

// opaque keeps a node that has no rule: a leaf by its text, any other by its kind, keywords and parts.
func opaque(t *translator, n *node) *syntax.Node {
	if n.first == nil {
		return t.at(n, syntax.Node{Kind: syntax.Opaque, Text: t.text(n)})
	}
	words := []string{n.kind}
	for child := range n.children() {
		if !child.named && !child.isComment() && !strings.Contains("(){}[],;", child.kind) {
			words = append(words, child.kind)
		}
	}
	return t.at(n, syntax.Node{Kind: syntax.Opaque, Text: strings.Join(words, " "), List: t.list(n, "*")})
}

func errorRegion(t *translator, n *node) *syntax.Node {
	n.recovered = true
	return t.at(n, syntax.Node{Kind: syntax.Error, List: t.statements(n.findAll("*"))})
}

func drop(*translator, *node) *syntax.Node { return nil }

// inner stands for one of its children.
func inner(selector string) rule {
	return func(t *translator, n *node) *syntax.Node { return t.translate(n.find(selector)) }
}

// contents stands for some of its children, in the list around it.
func contents(selector string) rule {
	return func(t *translator, n *node) *syntax.Node { return t.splice(n, t.statements(n.findAll(selector))...) }
}

func block(t *translator, n *node) *syntax.Node { return t.block(n, t.statements(n.findAll("*"))...) }

func identifier(t *translator, n *node) *syntax.Node { return t.name(n, t.word(n)) }

// selfOrName reads Self, the type around it, as the instance.
func selfOrName(t *translator, n *node) *syntax.Node {
	if t.text(n) == "Self" {
		return t.name(n, syntax.Self)
	}
	return identifier(t, n)
}

func dottedName(t *translator, n *node) *syntax.Node { return t.path(n, t.typeName(n)) }

// key is an identifier that stands for its own spelling.
func key(t *translator, n *node) *syntax.Node { return t.str(n, t.word(n)) }

func fixed(kind syntax.Kind, text string) rule { return shape{kind: kind, text: text}.rule }

func boolean(t *translator, n *node) *syntax.Node {
	return t.at(n, syntax.Node{Kind: syntax.Bool, Text: strings.ToLower(t.text(n))})
}

func items(t *translator, n *node) *syntax.Node {
	return t.at(n, syntax.Node{Kind: syntax.List, List: t.list(n, "*")})
}

func member(owner, name string) rule {
	return func(t *translator, n *node) *syntax.Node {
		return t.member(n, t.maybe(n, owner), t.word(n.find(name)))
	}
}

func index(collection, keys string) rule {
	return func(t *translator, n *node) *syntax.Node {
		return t.at(n, syntax.Node{Kind: syntax.Index, X: t.get(n, collection), Y: t.several(n, t.list(n, keys))})
	}
}

func labelled(label, value string) rule {
	return func(t *translator, n *node) *syntax.Node { return t.labelled(n, n.find(label), t.get(n, value)) }
}

// builtin is a keyword that acts as a function.
func builtin(name, args string) rule {
	return func(t *translator, n *node) *syntax.Node { return t.builtin(n, name, t.list(n, args)...) }
}

// binary has its operator between its first and last named children.
func binary(t *translator, n *node) *syntax.Node {
	operator := n.token()
	if field := n.find("operator:"); field != nil {
		operator = field.kind
	}
	return t.binary(n, operator, t.get(n, "left:|0"), t.get(n, "right:|-1"))
}

// unary covers every prefix and postfix operator.
func unary(t *translator, n *node) *syntax.Node { return t.unary(n, n.token(), t.get(n, "-1")) }

func (t *translator) unary(n *node, spelling string, x *syntax.Node) *syntax.Node {
	switch operator := t.operator(spelling); operator {
	case "++", "--":
		one := t.at(n, syntax.Node{Kind: syntax.Number, Text: "1"})
		return t.at(n, syntax.Node{Kind: syntax.Assign, Text: operator[:1], X: x, Y: one})
	case "!", "-", "+", "~", "&":
		return t.at(n, syntax.Node{Kind: syntax.Unary, Text: operator, X: x})
	case "*", "!!":
		return x
	default:
		return t.builtin(n, operator, x)
	}
}

// assignment covers plain and compound assignments.
func assignment(t *translator, n *node) *syntax.Node {
	operator := t.operator(strings.TrimSuffix(n.token(), "="))
	return t.at(n, syntax.Node{Kind: syntax.Assign, Text: operator, X: t.get(n, "0"), Y: t.get(n, "right:|result:|-1")})
}

func declarator(target, value string) rule {
	return func(t *translator, n *node) *syntax.Node { return t.declare(n, t.get(n, target), t.maybe(n, value)) }
}

// declarations gives each declarator the modifiers that they share.
func declarations(declarators string) rule {
	return func(t *translator, n *node) *syntax.Node {
		shared, list := t.modify(n, &syntax.Node{}), t.list(n, declarators)
		for _, out := range list {
			out.Flags |= shared.Flags
			out.Notes = shared.Notes
		}
		return t.splice(n, list...)
	}
}

// function selects the parts of a Func. It has statements, or else a value that it returns.
type function struct{ name, params, statements, value string }

func (f function) rule(t *translator, n *node) *syntax.Node {
	out := t.at(n, syntax.Node{Kind: syntax.Func, Text: t.word(n.find(f.name))})
	for _, param := range t.statements(n.findAll(f.params)) {
		out.List = append(out.List, asParam(param))
	}
	if n.has(f.statements) || f.statements != "" && f.value == "" {
		out.Body = t.body(n, f.statements)
	} else {
		out.Body = t.returning(n, t.maybe(n, f.value))
	}
	return t.modify(n, out)
}

// returning is the Block that an expression body stands for.
func (t *translator) returning(n *node, value *syntax.Node) *syntax.Node {
	if value == nil {
		return nil
	}
	return t.block(n, &syntax.Node{Kind: syntax.Return, Start: value.Start, End: value.End, X: value})
}

// constructor is a function that is named as the neutral tree names constructors.
func (f function) constructor(t *translator, n *node) *syntax.Node {
	out := f.rule(t, n)
	out.Text = syntax.Constructor
	return out
}

// constructorIf makes constructors of the functions with a name.
func (f function) constructorIf(name string) rule {
	return func(t *translator, n *node) *syntax.Node {
		out := f.rule(t, n)
		if out.Text == name {
			out.Text = syntax.Constructor
		}
		return out
	}
}

// asParam reads a name, a pattern, a default or a spread as a parameter.
func asParam(n *syntax.Node) *syntax.Node {
	out := n
	switch n.Kind {
	case syntax.Param:
	case syntax.Assign:
		out = &syntax.Node{Kind: syntax.Param, Start: n.Start, End: n.End, X: n.X, Y: n.Y}
	default:
		out = &syntax.Node{Kind: syntax.Param, Start: n.Start, End: n.End, X: n}
	}
	if spread := out.X; spread.Kind == syntax.Spread {
		if out.X = spread.X; spread.Text == "**" {
			out.Flags |= syntax.NamedRest
		} else {
			out.Flags |= syntax.Rest
		}
	}
	return out
}

// parameter selects the parts of a Param.
type parameter struct{ name, declared, value string }

func (p parameter) rule(t *translator, n *node) *syntax.Node {
	out := syntax.Node{Kind: syntax.Param, X: t.get(n, p.name), Y: t.maybe(n, p.value), Text: t.typeName(n.find(p.declared))}
	return t.modify(n, t.at(n, out))
}

// class selects the parts of a Class.
type class struct{ name, bases, members string }

func (c class) rule(t *translator, n *node) *syntax.Node {
	out := syntax.Node{Kind: syntax.Class, Text: t.typeName(n.find(c.name)), List: t.list(n, c.bases)}
	out.Body = t.block(n, t.statements(n.findAll(c.members))...)
	return t.modify(n, t.at(n, out))
}

// ifChain is an if whose elif and else clauses are its own children.
func ifChain(body string) rule {
	return func(t *translator, n *node) (out *syntax.Node) {
		for _, clause := range slices.Backward(append([]*node{n}, t.nestable(n.findAll("alternative:"))...)) {
			if clause != n && !clause.has("condition:") {
				out = t.body(clause, "body:")
				continue
			}
			if out != nil && out.Kind == syntax.If {
				out = t.block(clause, out)
			}
			out = t.at(clause, syntax.Node{Kind: syntax.If, X: t.get(clause, "condition:"), Body: t.body(clause, body), Else: out})
		}
		return out
	}
}

// conditional is an if expression, whose branches are values.
func conditional(condition, then, otherwise string) rule {
	return func(t *translator, n *node) *syntax.Node {
		return t.at(n, syntax.Node{Kind: syntax.If, X: t.get(n, condition), Body: t.get(n, then), Else: t.get(n, otherwise)})
	}
}

// countingLoop is the for loop of C.
func countingLoop(start, step string) rule {
	return func(t *translator, n *node) *syntax.Node {
		loop := syntax.Node{Kind: syntax.Loop, X: t.maybe(n, "condition:"), Body: t.body(n, "body:")}
		if steps := t.list(n, step); len(steps) == 1 {
			loop.Y = steps[0]
		} else if len(steps) > 1 {
			loop.Y = t.block(n, steps...)
		}
		return t.preceded(n, t.list(n, start), t.at(n, loop))
	}
}

// cases is a switch whose arms fall through: one without statements shares those of the next.
func cases(value, arms string) rule {
	return func(t *translator, n *node) *syntax.Node {
		out := t.at(n, syntax.Node{Kind: syntax.Switch, X: t.get(n, value)})
		var waiting []*syntax.Node
		for _, arm := range t.list(n, arms) {
			switch {
			case arm.Kind != syntax.Arm:
			case len(arm.Body.List) == 0 && len(arm.List) > 0:
				waiting = append(waiting, arm.List...)
			default:
				if len(arm.List) > 0 {
					arm.List = append(waiting, arm.List...)
				}
				out.List, waiting = append(out.List, arm), nil
			}
		}
		return out
	}
}

// armAfterColon is an arm whose statements follow its colon.
func armAfterColon(values string) rule {
	return func(t *translator, n *node) *syntax.Node {
		var statements []*node
		for child := n.find("after :"); child != nil; child = child.nextNamed() {
			statements = append(statements, child)
		}
		return t.at(n, syntax.Node{Kind: syntax.Arm, List: t.list(n, values), Body: t.block(n, t.statements(statements)...)})
	}
}

// try selects the parts of a Try.
type try struct{ body, catches, orElse, finally string }

func (s try) rule(t *translator, n *node) *syntax.Node {
	return t.at(n, syntax.Node{
		Kind: syntax.Try, Body: t.body(n, s.body), List: t.list(n, s.catches), Else: t.branch(n, s.orElse), Y: t.branch(n, s.finally),
	})
}

// within nests a body in resources, each a value or an Assign of one.
func (t *translator) within(n *node, resources []*node, body *syntax.Node) *syntax.Node {
	for _, resource := range slices.Backward(t.nestable(resources)) {
		with := t.at(n, syntax.Node{Kind: syntax.With, Y: t.get(resource, "."), Body: body})
		if bound := with.Y; bound.Kind == syntax.Assign && bound.Y != nil {
			with.X, with.Y = bound.X, bound.Y
		}
		body = t.block(n, with)
	}
	if len(body.List) == 1 {
		return body.List[0]
	}
	return body
}

// yieldEach is a yield of every item of a collection.
func (t *translator) yieldEach(n *node, collection *syntax.Node) *syntax.Node {
	const item = "<item>"
	yield := t.at(n, syntax.Node{Kind: syntax.Yield, X: t.name(n, item)})
	return t.at(n, syntax.Node{Kind: syntax.ForEach, X: t.name(n, item), Y: collection, Body: t.block(n, yield)})
}

// yield hands out one value, or each item where the marker is present.
func yield(marker string) rule {
	return func(t *translator, n *node) *syntax.Node {
		for child := range n.children() {
			if child.kind == marker {
				return t.yieldEach(n, t.get(n, "0"))
			}
		}
		return t.at(n, syntax.Node{Kind: syntax.Yield, X: t.maybe(n, "0")})
	}
}

// importOf binds local to a name of a module. An empty name is the module; an empty local takes every name.
func (t *translator) importOf(n *node, module, name, local string) *syntax.Node {
	out := t.at(n, syntax.Node{Kind: syntax.Import, Text: module})
	if name != "" {
		out.Y = t.str(n, name)
	}
	if local != "" {
		out.X = t.name(n, local)
	}
	return out
}

// importPath binds the last name of a dotted path, or every name if that is *.
func (t *translator) importPath(n *node, path, alias string) *syntax.Node {
	cut := strings.LastIndexByte(path, '.')
	module, name := path[:max(cut, 0)], path[cut+1:]
	if name == "*" {
		return t.importOf(n, module, "", "")
	}
	if alias == "" {
		alias = name
	}
	if cut < 0 {
		return t.importOf(n, name, "", alias)
	}
	return t.importOf(n, module, name, alias)
}

// flagged adds flags to the declarations that a rule gives.
func flagged(flags syntax.Flags, r rule) rule {
	return func(t *translator, n *node) *syntax.Node {
		out := r(t, n)
		for _, declaration := range appendSpliced(nil, out) {
			declaration.Flags |= flags
		}
		return out
	}
}

// withFields gives a class the constructor that its own parameters stand for, storing each as a field.
func withFields(params string, r rule) rule {
	return func(t *translator, n *node) *syntax.Node {
		out := r(t, n)
		constructor := function{params: params}.constructor(t, n)
		if constructor.List == nil {
			return out
		}
		constructor.Body, constructor.Notes, constructor.Flags = t.block(n), nil, 0
		for _, param := range constructor.List {
			constructor.Body.List = append(constructor.Body.List, t.storeField(n, param.X.Text, param.X))
		}
		out.Body.List = append([]*syntax.Node{constructor}, out.Body.List...)
		return out
	}
}

func (t *translator) storeField(n *node, name string, value *syntax.Node) *syntax.Node {
	return t.at(n, syntax.Node{Kind: syntax.Assign, X: t.member(n, t.name(n, syntax.Self), name), Y: value})
}

// enumConstant is a static field that is known by its name and arguments.
func enumConstant(name, args string) rule {
	return func(t *translator, n *node) *syntax.Node {
		word := t.word(n.find(name))
		value := t.at(n, syntax.Node{Kind: syntax.Opaque, Text: "constant " + word, List: t.list(n, args)})
		return t.at(n, syntax.Node{Kind: syntax.Assign, Flags: syntax.Declare | syntax.Static, X: t.name(n, word), Y: value})
	}
}

// arrayCreation is an array's items, or else a new array of a size.
func arrayCreation(initializer, sizes string) rule {
	return func(t *translator, n *node) *syntax.Node {
		if n.has(initializer) {
			return t.get(n, initializer)
		}
		lengths := t.list(n, sizes)
		if len(lengths) > 0 && lengths[0].Kind == syntax.Number && lengths[0].Text == "0" {
			return t.at(n, syntax.Node{Kind: syntax.List})
		}
		return t.builtin(n, "<array>", lengths...)
	}
}

// typeTest is x instanceof T, which may also bind x to a name.
func typeTest(value, class, binding string) rule {
	return func(t *translator, n *node) *syntax.Node {
		return t.binary(n, "instanceof", t.bound(n, n.find(binding), t.get(n, value)), t.get(n, class))
	}
}

// bound is a value that is also given a name, if there is one.
func (t *translator) bound(n, name *node, value *syntax.Node) *syntax.Node {
	if name == nil {
		return value
	}
	return t.declare(n, identifier(t, name), value)
}

// withTrailing adds blocks to the arguments of a call that has its parentheses already.
func (t *translator) withTrailing(n *node, call *syntax.Node, blocks []*syntax.Node) *syntax.Node {
	call.List, call.End = append(call.List, blocks...), t.offset+n.end
	return call
}

// instance is an object of a class without a name.
func instance(r rule) rule {
	return func(t *translator, n *node) *syntax.Node { return t.call(n, r(t, n)) }
}

// fileNote is an annotation on the whole file.
func fileNote(selector string) rule {
	return func(t *translator, n *node) *syntax.Node {
		t.fileNotes = append(t.fileNotes, t.list(n, selector)...)
		return nil
	}
}

// parametersWithDefaults reads a list in which modifiers and default values stand beside their parameters.
func parametersWithDefaults(t *translator, n *node) *syntax.Node {
	var params []*syntax.Node
	var modifiers syntax.Node
	for child := range n.children() {
		switch {
		case child.is("parameter_modifiers"):
			t.modify(child, &modifiers)
		case child.is("parameter"):
			param := t.get(child, ".")
			param.Flags, param.Notes, modifiers = param.Flags|modifiers.Flags, modifiers.Notes, syntax.Node{}
			params = append(params, param)
		case child.is("=") && params != nil:
			params[len(params)-1].Y = t.optional(child.nextNamed())
		}
	}
	return t.splice(n, params...)
}

// jump is the statement that a keyword names.
func (t *translator) jump(n *node, keyword string, value *syntax.Node) *syntax.Node {
	switch keyword {
	case "return":
		return t.at(n, syntax.Node{Kind: syntax.Return, X: value})
	case "throw":
		return t.at(n, syntax.Node{Kind: syntax.Throw, X: value})
	case "break":
		return t.at(n, syntax.Node{Kind: syntax.Break})
	}
	return t.at(n, syntax.Node{Kind: syntax.Continue})
}

// formatted is an interpolated value with its format, if it has one.
func (t *translator) formatted(n *node, value *syntax.Node, format string) *syntax.Node {
	if format == "" {
		return value
	}
	return t.at(n, syntax.Node{Kind: syntax.Opaque, Text: "format " + format, List: []*syntax.Node{value}})
}

// compiledIf is conditional compilation. Statements go into an If; declarations
// stay where they are, with a note that calls [syntax.CompiledIf] on the condition.
func (t *translator) compiledIf(n *node, condition *syntax.Node, then, otherwise []*syntax.Node) *syntax.Node {
	var hoisted []*syntax.Node
	statements := func(list []*syntax.Node, condition *syntax.Node) *syntax.Node {
		body := t.block(n)
		for _, item := range list {
			if item.Kind == syntax.Func || item.Kind == syntax.Class || item.Kind == syntax.Import || item.Has(syntax.Declare) {
				item.Notes = append(slices.Clip(item.Notes), t.builtin(n, syntax.CompiledIf, condition))
				hoisted = append(hoisted, item)
			} else {
				body.List = append(body.List, item)
			}
		}
		return body
	}
	out := t.at(n, syntax.Node{Kind: syntax.If, X: condition, Body: statements(then, condition), Else: statements(otherwise, t.not(n, condition))})
	if len(out.Body.List)+len(out.Else.List) > 0 {
		hoisted = append(hoisted, out)
	}
	return t.splice(n, hoisted...)
}

// arrayPattern keeps the positions that a pattern skips.
func arrayPattern(t *translator, n *node) *syntax.Node {
	out, filled := t.at(n, syntax.Node{Kind: syntax.List}), false
	for child := range n.children() {
		switch {
		case child.named:
			out.List, filled = append(out.List, t.get(child, ".")), true
		case child.is(","):
			if !filled {
				out.List = append(out.List, t.name(child, "_"))
			}
			filled = false
		}
	}
	return out
}
