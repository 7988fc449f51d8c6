package interpret

import (
	"cmp"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// eval runs a statement or expression and returns its value.
func (in *interpreter) eval(n *syntax.Node, sc *scope) *term.Term {
	if n == nil || !in.descend() {
		return term.Nil
	}
	value := in.evalKind(n, sc)
	in.nesting--
	return value
}

func (in *interpreter) evalKind(n *syntax.Node, sc *scope) *term.Term {
	switch n.Kind {
	case syntax.Name:
		if receiver := in.implicitReceiver(n.Text, sc); receiver != nil {
			return in.member(receiver, n.Text, at(n, sc), sc)
		}
		return in.read(in.lookup(n.Text, sc), at(n, sc), sc)
	case syntax.String:
		return in.text(n.Text)
	case syntax.Number:
		return term.New(term.Number, n.Text)
	case syntax.Bool:
		return term.Boolean(n.Text == "true")
	case syntax.Null:
		typed := *term.Nil
		typed.Path = n.Text
		return &typed
	case syntax.Template:
		parts := in.values(n.List, sc)
		return withRef(term.Apply(term.OpConcat, parts...), template(parts))
	case syntax.List:
		return in.collection(term.List, n, sc)
	case syntax.Map:
		return in.collection(term.Map, n, sc)
	case syntax.Record:
		return in.record(n, sc)
	case syntax.Pair:
		return term.New(term.Pair, "", in.eval(n.X, sc), in.eval(n.Y, sc))
	case syntax.Spread:
		return term.New(term.Op, term.OpSpread, in.eval(n.X, sc))
	case syntax.Member:
		if n.X != nil && n.X.Kind == syntax.Map && len(n.X.List) == 0 {
			// This asks what every object inherits.
			return term.MemberOf(term.Named("Object.prototype", 0), n.Text)
		}
		owner := in.eval(n.X, sc)
		if n.Has(syntax.Optional) {
			in.optional = owner
		}
		value := in.read(in.member(owner, n.Text, at(n, sc), sc), at(n, sc), sc)
		return cmp.Or(in.managedField(owner, n.Text, value, sc), value)
	case syntax.Index:
		owner, key := in.eval(n.X, sc), in.eval(n.Y, sc)
		if owner.Kind == term.Ambient && key.Kind == term.String && owner.Ref != nil {
			return in.member(owner, key.Text, at(n, sc), sc)
		}
		return in.index(owner, key)
	case syntax.Slice:
		operands := []*term.Term{in.eval(n.X, sc)}
		for _, bound := range n.List {
			operands = append(operands, in.eval(bound, sc))
		}
		return term.Apply(term.OpSlice, operands...)
	case syntax.Call:
		return in.call(n, sc)
	case syntax.Unary:
		if n.Text == "&" {
			return in.address(n.X, sc)
		}
		return in.unary(n, in.eval(n.X, sc))
	case syntax.Binary:
		return in.binary(n, sc)
	case syntax.Await:
		if in.statement == n {
			in.statement = n.X
		}
		return in.await(in.eval(n.X, sc))
	case syntax.Func:
		return in.function(n, sc)
	case syntax.Comprehension:
		first := len(in.out.Checks)
		value := in.comprehension(n, sc)
		if n.Has(syntax.Lazy) {
			return in.lazy(value, first, at(n, sc))
		}
		return value
	case syntax.Opaque, syntax.Error:
		return in.opaque(n, sc)
	}
	return in.execute(n, sc)
}

// text is [term.Text], with one term for all equal strings: each test runs its fixtures anew, and its checks keep what they made.
func (in *interpreter) text(s string) *term.Term {
	t := in.texts[s]
	if t == nil {
		t = term.Text(s)
		in.texts[s] = t
	}
	return t
}

// template holds the parts of an interpolated string, which may be a table of cases.
type template []*term.Term

func (in *interpreter) collection(kind term.Kind, n *syntax.Node, sc *scope) *term.Term {
	items := in.values(n.List, sc)
	if kind == term.Map && !in.results {
		items = term.Distinct(items)
	}
	t := in.object(term.New(kind, n.Text, items...))
	if len(t.Kids) > 0 {
		t.Ref = fact.Origin(at(n, sc))
	}
	if n.X != nil {
		t.Path = n.X.Text
	}
	return t
}

// values evaluates items or arguments, with spreads opened where their contents are known.
func (in *interpreter) values(nodes []*syntax.Node, sc *scope) []*term.Term {
	values := make([]*term.Term, 0, len(nodes))
	for i, n := range nodes {
		if n != nil && n.Kind == syntax.Unary && n.Has(syntax.Declare) && n.X.Kind == syntax.Name {
			values = append(values, in.outArgument(n.X, i, sc))
			continue
		}
		value := in.eval(n, sc)
		if n != nil && n.Kind == syntax.Spread && value.Is(term.OpSpread) {
			if all := value.Kids[0]; all.Kind == term.List || all.Kind == term.Map || all.Kind == term.Null {
				in.fuel -= len(all.Kids)
				values = append(values, all.Kids...)
				continue
			}
		}
		values = append(values, value)
	}
	return values
}

// outArgument gives a variable what a call leaves in it, which is known by its place among the arguments.
func (in *interpreter) outArgument(name *syntax.Node, position int, sc *scope) *term.Term {
	value := in.object(withRef(term.New(term.Op, "out", term.Int(position)), pointer{}))
	in.assign(name, value, name.Has(syntax.Declare), sc)
	return value
}

func (in *interpreter) opaque(n *syntax.Node, sc *scope) *term.Term {
	switch {
	case n.Kind == syntax.Error:
		in.statements(n.List, sc)
		return term.New(term.Op, "unread")
	case n.Text == "outer":
		function := sc.enclosingFunction()
		for _, name := range n.List {
			if c, _ := function.parent.find(name.Text); c != nil {
				function.own(name.Text)
				function.vars[name.Text] = c
			}
		}
		return term.Nil
	}
	parts := in.values(n.List, sc)
	for i, part := range parts {
		parts[i] = in.escape(part, 0)
	}
	return term.New(term.Op, "opaque "+n.Text, parts...)
}

func (in *interpreter) binary(n *syntax.Node, sc *scope) *term.Term {
	isStatement := in.statement == n
	x := in.eval(n.X, sc)
	if n.Text == "??" && leaves(n.Y) {
		in.fork(term.Relate(term.Equal, x, term.Nil), at(n, sc), func() *term.Term { return in.perform(n.Y, sc) }, nil)
		return x
	}
	if n.Text != term.OpAnd && n.Text != term.OpOr {
		y := in.eval(n.Y, sc)
		if n.Text == "-" && y.Kind == term.Func {
			// Kotlin spells this method as an operator.
			return in.method(x, "minus", &invocation{args: []*term.Term{y}, site: at(n, sc), scope: sc})
		}
		return cmp.Or(in.ownEquality(n, x, y, sc), interpolated(n.Text, x, y), in.quotient(n, x, y, sc), in.typeTest(n.Text, x, y), operate(n.Text, x, y))
	}
	reached := x
	if n.Text == term.OpOr {
		reached = term.Not(x)
	}
	if isStatement {
		return in.fork(reached, at(n, sc), func() *term.Term { return in.perform(n.Y, sc) }, nil)
	}
	if holds, known := reached.Truth(); known && !holds {
		return x
	}
	return term.Apply(n.Text, x, in.eval(n.Y, sc))
}

// leaves reports whether the operand for a missing value gives none, but ends the test, function or turn.
func leaves(n *syntax.Node) bool {
	return n != nil && (n.Kind >= syntax.Return && n.Kind <= syntax.Continue && n.Kind != syntax.Yield ||
		n.Kind == syntax.Call && n.X != nil && n.X.Kind == syntax.Name && (n.X.Text == "fail" || n.X.Text == "error"))
}

func operate(operator string, x, y *term.Term) *term.Term {
	switch operator {
	case "==":
		return term.Relate(term.Equal, x, y)
	case "===":
		return term.Relate(term.Identical, x, y)
	case "~=":
		return term.Relate(term.Loose, x, y)
	case "!=":
		return term.Not(operate("==", x, y))
	case "!==", "!~=":
		return term.Not(operate(map[string]string{"!==": "===", "!~=": "~="}[operator], x, y))
	case "<":
		return term.Relate(term.Less, x, y)
	case ">":
		return term.Relate(term.Greater, x, y)
	case "<=":
		return term.Not(operate(">", x, y))
	case ">=":
		return term.Not(operate("<", x, y))
	case "in":
		if y.Is(term.OpRange) {
			return term.Apply(term.OpAnd, operate(">=", x, y.Kids[0]), operate("<", x, y.Kids[1]))
		}
		return term.Relate(term.Contains, y, x)
	case "instanceof":
		return term.Relate(term.IsA, x, y)
	case "=~":
		return term.Relate(term.Matches, x, y)
	case "..":
		return span(x, y)
	case "..=":
		return span(x, term.Apply("+", y, term.Int(1)))
	}
	return term.Apply(operator, x, y)
}

// pointer marks a variable that was handed out to be written.
type pointer struct{}

func (in *interpreter) address(n *syntax.Node, sc *scope) *term.Term {
	value := in.eval(n, sc)
	if n == nil || n.Kind != syntax.Name || !value.IsScalar() && !value.IsContainer() {
		return value
	}
	if value.Object == 0 {
		value = in.object(withRef(value.Opened(), pointer{}))
		in.assignName(n.Text, value, false, sc)
	} else if value.Ref == nil {
		value = in.update(value, withRef(value, pointer{}))
	}
	return value
}

func (ex *explorer) index(collection, key *term.Term) *term.Term {
	if arguments := ex.argumentsIn(collection, key); arguments != nil {
		return arguments
	}
	item := term.IndexOf(collection, key)
	if collection.Kind == term.Map && key.Has(term.Fixed) && collection.Sized() && !collection.Has(term.Open) && collection.Lookup(key) == nil {
		return ex.absent
	}
	return ex.current(item)
}
