package treesitter

import (
	"strconv"
	"unicode"

	"github.com/guardian/guardian/static/internal/syntax"
)

// rustTarget reads a pattern that cannot fail as the target of an assignment.
func rustTarget(t *translator, n *node) *syntax.Node {
	switch {
	case n == nil || n.is("_"):
		return t.name(n, "_")
	case n.is("reference_pattern") || n.is("mut_pattern") || n.is("ref_pattern"):
		return rustTarget(t, n.find("-1"))
	case n.is("struct_pattern"):
		out := t.at(n, syntax.Node{Kind: syntax.Map})
		for _, field := range n.findAll("field_pattern") {
			out.List = append(out.List, t.labelled(field, field.find("name:"), rustTarget(t, field.find("pattern:|name:"))))
		}
		return out
	case n.is("tuple_pattern") || n.is("slice_pattern") || n.is("tuple_struct_pattern"):
		out := t.at(n, syntax.Node{Kind: syntax.List})
		for _, part := range rustParts(n) {
			out.List = append(out.List, rustTarget(t, part))
		}
		return out
	}
	return identifier(t, n)
}

// rustParts returns the patterns inside brackets, of which _ has no name in the grammar.
func rustParts(n *node) (parts []*node) {
	for child := range n.children() {
		if child.field != "type" && (child.named || child.is("_")) {
			parts = append(parts, child)
		}
	}
	return parts
}

// rustMatcher restates patterns as the conditions that they test and the names that they bind.
type rustMatcher struct {
	*translator
	conditions, bindings []*syntax.Node
}

func (m *rustMatcher) require(n *node, operator string, x, y *syntax.Node) {
	m.conditions = append(m.conditions, m.binary(n, operator, x, y))
}

// match reads Some(x), Ok(x) and Err(x) as the methods that test for them. A success stands for its value, as after ?.
func (m *rustMatcher) match(value *syntax.Node, n *node) {
	method := func(name string) *syntax.Node { return m.call(n, m.member(n, value, name)) }
	switch text := m.text(n); {
	case n == nil || n.is("_") || n.is("remaining_field_pattern"):
	case n.is("reference_pattern") || n.is("mut_pattern") || n.is("ref_pattern"):
		m.match(value, n.find("-1"))
	case n.is("captured_pattern"):
		m.match(value, n.find("0"))
		m.match(value, n.find("1"))
	case n.is("shorthand_field_identifier") || n.is("identifier") && text != "" && !unicode.IsUpper(rune(text[0])):
		m.bindings = append(m.bindings, m.declare(n, m.name(n, text), value))
	case n.is("or_pattern") && n.has("1"):
		m.require(n, "||", m.alternative(value, n.find("0")), m.alternative(value, n.find("1")))
	case n.is("struct_pattern"):
		m.require(n, "instanceof", value, m.get(n, "type:"))
		for _, field := range n.findAll("field_pattern") {
			m.match(m.member(field, value, m.text(field.find("name:"))), field.find("pattern:|name:"))
		}
	case n.is("tuple_struct_pattern") && m.text(n.find("type:")) == "Some":
		m.conditions = append(m.conditions, method("is_some"))
		m.match(value, n.find("1"))
	case n.is("tuple_struct_pattern") && m.text(n.find("type:")) == "Ok":
		m.conditions = append(m.conditions, method("is_ok"))
		m.match(value, n.find("1"))
	case n.is("tuple_struct_pattern") && m.text(n.find("type:")) == "Err":
		m.conditions = append(m.conditions, method("is_err"))
		m.match(method("err"), n.find("1"))
	case n.is("tuple_struct_pattern") || n.is("tuple_pattern") || n.is("slice_pattern"):
		parts := rustParts(n)
		switch {
		case n.has("type:"):
			m.require(n, "instanceof", value, m.get(n, "type:"))
		case !n.is("slice_pattern"):
		case !n.has("remaining_field_pattern"):
			m.require(n, "==", method("len"), m.integer(n, len(parts)))
		case len(parts) > 1:
			m.require(n, ">=", method("len"), m.integer(n, len(parts)-1))
		}
		for i, part := range parts {
			m.match(m.at(part, syntax.Node{Kind: syntax.Index, X: value, Y: m.integer(part, i)}), part)
		}
	case n.is("range_pattern"):
		m.require(n, "in", value, rustRange(m.translator, n))
	default:
		m.require(n, "==", value, m.get(n, "."))
	}
}

func (m *rustMatcher) alternative(value *syntax.Node, n *node) *syntax.Node {
	inner := rustMatcher{translator: m.translator}
	inner.match(value, n)
	if m.bindings == nil {
		m.bindings = inner.bindings
	}
	return m.and(n, inner.conditions)
}

func (t *translator) integer(n *node, value int) *syntax.Node {
	return t.at(n, syntax.Node{Kind: syntax.Number, Text: strconv.Itoa(value)})
}

// hold names a value, so that it is worked out once however often a pattern looks at it.
func (m *rustMatcher) hold(n *node) *syntax.Node {
	value := m.get(n, ".")
	if n == nil {
		return value
	}
	name := m.name(n, "<matched "+strconv.Itoa(n.start)+">")
	m.bindings = append(m.bindings, m.declare(n, name, value))
	return name
}

// condition adds a condition that may hold let.
func (m *rustMatcher) condition(n *node) {
	switch {
	case n.is("let_chain"):
		for _, link := range n.findAll("*") {
			m.condition(link)
		}
	case n.is("let_condition"):
		m.match(m.hold(n.find("value:")), n.find("pattern:"))
	case n != nil:
		m.conditions = append(m.conditions, m.get(n, "."))
	}
}

func rustIf(t *translator, n *node) *syntax.Node {
	m := rustMatcher{translator: t}
	m.condition(n.find("condition:"))
	out := shape{kind: syntax.If, body: "consequence:", orElse: "alternative:"}.rule(t, n)
	out.X = t.and(n, m.conditions)
	return t.preceded(n, m.bindings, out)
}

func rustWhile(t *translator, n *node) *syntax.Node {
	m := rustMatcher{translator: t}
	m.condition(n.find("condition:"))
	return t.preceded(n, m.bindings, t.at(n, syntax.Node{Kind: syntax.Loop, X: t.and(n, m.conditions), Body: t.body(n, "body:")}))
}

func rustFor(t *translator, n *node) *syntax.Node {
	out := shape{kind: syntax.ForEach, y: "value:", body: "body:"}.rule(t, n)
	out.X = rustTarget(t, n.find("pattern:"))
	return out
}

func rustLet(t *translator, n *node) *syntax.Node {
	if !n.has("alternative:") {
		return t.declare(n, rustTarget(t, n.find("pattern:")), t.maybe(n, "value:"))
	}
	m := rustMatcher{translator: t}
	m.match(m.hold(n.find("value:")), n.find("pattern:"))
	otherwise := t.at(n, syntax.Node{Kind: syntax.If, X: t.not(n, t.and(n, m.conditions)), Body: t.body(n, "alternative:")})
	return t.splice(n, append(m.bindings, otherwise)...)
}

// rustMatch is a Switch on conditions. The last arm is the default, since a match covers every value.
func rustMatch(t *translator, n *node) *syntax.Node {
	held := rustMatcher{translator: t}
	value, arms := held.hold(n.find("value:")), n.findAll("body:/match_arm")
	out := t.at(n, syntax.Node{Kind: syntax.Switch})
	for i, arm := range arms {
		m := rustMatcher{translator: t}
		m.match(value, arm.find("pattern:").firstChild())
		guard := arm.find("pattern:/condition:")
		m.condition(guard)
		translated := t.at(arm, syntax.Node{Kind: syntax.Arm, Body: t.body(arm, "value:")})
		if guard != nil {
			held.bindings = append(held.bindings, m.bindings...)
		}
		translated.Body.List = append(m.bindings, translated.Body.List...)
		if i < len(arms)-1 {
			translated.List = []*syntax.Node{t.and(arm, m.conditions)}
		}
		out.List = append(out.List, translated)
	}
	return t.preceded(n, held.bindings, out)
}
