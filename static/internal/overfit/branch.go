package overfit

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// branch is what a function does for values that are written out: an arm of an if, a switch or a
// ternary, an entry of a lookup table, or an operand of a condition that it returns.
type branch struct {
	*function
	site *syntax.Node
	// trigger is nil for an entry of a table, and for an operand.
	trigger *Trigger
	// isWholeResult is set if the function returns nothing but whether the pins hold.
	isWholeResult bool
	pins          conjunction
	// answers holds what it returns, throws, assigns or hands on. It is empty if the branch only leaves something out.
	answers []*term.Term
}

// isConstant reports whether the branch computes nothing.
func (b *branch) isConstant() bool {
	return len(b.answers) > 0 && lists.All(b.answers, isConstant)
}

func (b *branch) pinned() (values []*term.Term) {
	for _, p := range b.pins {
		values = append(values, written(p.value)...)
	}
	return values
}

func (b *branch) answered() (values []*term.Term) {
	for _, answer := range b.answers {
		if !isFailure(answer) {
			values = append(values, written(answer)...)
		}
	}
	return values
}

func (b *branch) key() uint64 { return term.Mix(hashOf(b.pinned()), hashOf(telling(b.answered()))) }

func (b *branch) pinsSameAs(other *branch) bool { return hashOf(b.pinned()) == hashOf(other.pinned()) }

// subjects is the same for the branches that choose by the same things.
func (b *branch) subjects() (hash uint64) {
	for _, p := range b.pins {
		hash += p.subject.Hash
	}
	return hash
}

// branchesOf lists the branches of a function that pin something.
func branchesOf(fn *function) []*branch {
	if fn.branches == nil {
		fn.branches = []*branch{}
		walker{scope: scope{function: fn}, path: unpinned}.visit(fn.node.Body)
	}
	return fn.branches
}

// walker goes through a function, and knows what is pinned on the way to each place.
type walker struct {
	scope
	path []conjunction
	// isUnrolled is set inside a loop that is read once for each item.
	isUnrolled bool
}

// mostEntries bounds a table that is read entry by entry. A longer one was not written for a few tests.
const mostEntries = 64

func (w walker) visit(n *syntax.Node) {
	syntax.Walk(n, func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.Block:
			w.block(n)
		case syntax.If:
			w.conditional(n, n.Else)
		case syntax.Switch:
			w.choice(n)
		case syntax.ForEach:
			return !w.unroll(n)
		case syntax.Return:
			w.returned(n.X, n)
			return true
		case syntax.Index:
			w.lookup(n, n.X, n.Y)
			return true
		case syntax.Call:
			if n.X != nil && n.X.Kind == syntax.Member && len(n.List) > 0 && lookupCalls.has(plainName(n.X.Text)) {
				w.lookup(n, n.X.X, n.List[0])
			}
			return true
		default:
			return true
		}
		return false
	})
}

func (w walker) block(n *syntax.Node) {
	for i, item := range n.List {
		switch rest := n.List[i+1:]; {
		case item == nil:
		case item.Kind == syntax.If && item.Else == nil && len(rest) == 1 && leaves(item.Body):
			// The one statement that is left is as good as an else.
			w.conditional(item, rest[0])
			return
		case n == w.node.Body && len(rest) == 0 && item.Kind == syntax.Binary:
			w.returned(item, item)
			fallthrough
		default:
			w.visit(item)
		}
	}
}

func (w walker) conditional(n, otherwise *syntax.Node) {
	if n.X == nil {
		return
	}
	w.visit(n.X)
	condition := w.evaluate(n.X)
	w.arm(branch{site: n, trigger: &Trigger{n.X.Start, n.X.End, false}}, alternatives(condition, true), n.Body)
	w.arm(branch{site: n, trigger: &Trigger{n.X.Start, n.X.End, true}}, alternatives(condition, false), otherwise)
}

func (w walker) choice(n *syntax.Node) {
	w.visit(n.X)
	subject := w.evaluate(n.X)
	for _, arm := range n.List {
		var ways []conjunction
		for _, test := range arm.List {
			switch {
			case n.X == nil || term.Same(subject, term.True):
				ways = append(ways, alternatives(w.evaluate(test), true)...)
			case test.Kind == syntax.Opaque:
				ways = append(ways, membership(term.New(term.List, "", w.all(test.List...)...), subject)...)
			default:
				ways = append(ways, equality(subject, w.evaluate(test))...)
			}
		}
		b := branch{site: arm}
		if len(arm.List) == 1 {
			b.trigger = &Trigger{Start: arm.List[0].Start, End: arm.List[0].End}
		}
		if len(ways) == 0 {
			ways = unpinned
		}
		w.arm(b, ways, arm.Body)
	}
}

// arm notes a branch for each way into a body that pins something, and goes on inside.
func (w walker) arm(b branch, ways []conjunction, body *syntax.Node) {
	if statements := statementsOf(body); len(statements) != 1 || statements[0].Kind != syntax.If && statements[0].Kind != syntax.Switch {
		for _, way := range ways {
			if len(way.narrowed()) > 0 {
				w.add(b, way, w.answersOf(statements))
			}
		}
	} else if len(ways) == 1 && len(ways[0]) > 0 && statements[0].Kind == syntax.If && statements[0].Else == nil {
		// Two ifs, one in the other, are one condition.
		if inner := alternatives(w.evaluate(statements[0].X), true); len(inner) == 1 && len(inner[0].narrowed()) == 0 {
			w.add(b, slices.Concat(ways[0], inner[0]), w.answersOf(statementsOf(statements[0].Body)))
		}
	}
	w.path = both(w.path, ways)
	w.visit(body)
}

func (w walker) add(b branch, way conjunction, answers []*term.Term) {
	for _, before := range w.path {
		made := b
		made.function, made.pins = w.function, slices.Concat(before, way).narrowed()
		for _, answer := range answers {
			// Where kg is 50, kg*3 - 10 is 140.
			for _, p := range made.pins {
				if p.kind == equal && p.margin == 0 && p.value.IsScalar() && isIdentifier(p.subject) {
					answer = answer.Replace(p.subject, p.value)
				}
			}
			made.answers = append(made.answers, answer)
		}
		if len(made.pins) > 0 {
			w.branches = append(w.branches, &made)
		}
	}
}

func (w walker) answersOf(statements []*syntax.Node) (answers []*term.Term) {
	for i, n := range statements {
		switch {
		case n.Kind == syntax.Assign && n.Text != "":
			answers = append(answers, unknown)
		case n.Kind == syntax.Break || n.Kind == syntax.Return && n.X == nil && i > 0:
		case n.Kind == syntax.Call && i < len(statements)-1 && isQuiet(w.evaluate(n)):
		case n.Kind == syntax.Call && i < len(statements)-1:
			// What it writes or sends is as good as a result.
			answers = append(answers, term.New(term.List, "", w.all(n.List...)...))
		default:
			answers = append(answers, w.evaluate(n))
		}
	}
	return answers
}

// returned reads return year == 1900 || isLeap(year) as a branch that gives true.
func (w walker) returned(value, site *syntax.Node) {
	if value == nil || value.Kind != syntax.Binary && value.Kind != syntax.Call {
		return
	}
	outcome := value.Text != term.OpAnd
	for _, way := range alternatives(w.evaluate(value), outcome) {
		if len(way.narrowed()) > 0 {
			w.add(branch{site: site, isWholeResult: outcome && value.Text != term.OpOr}, way, []*term.Term{term.Boolean(outcome)})
		}
	}
}

var lookupCalls = vocabulary("get getordefault fetch trygetvalue getvalueordefault getvalue getorelse")

func (w walker) lookup(site, table, key *syntax.Node) {
	entries := entriesOf(w.evaluate(table))
	if len(entries) == 0 || len(entries) > mostEntries {
		return
	}
	subject := w.evaluate(key)
	for _, entry := range entries {
		if way := equality(subject, entry[0])[0]; len(way) > 0 {
			w.add(branch{site: site}, way, entry[1:])
		}
	}
}

// entriesOf gives the keys and values of a map, however its language writes one.
func entriesOf(table *term.Term) (entries [][]*term.Term) {
	items := table.Kids
	switch {
	case table.Kind == term.Map:
	case table.Kind != term.Call:
		return nil
	case len(items) == 1 && table.Owner() != nil:
		return entriesOf(table.Owner()) // {...}.freeze
	case len(items) == 2 && items[1].IsContainer():
		items = items[1].Kids // new Map([[1, 2]])
	case table.Callee() == "of" && table.Owner() != nil && table.Owner().Text == "Map" && len(items)%2 == 1:
		return slices.Collect(slices.Chunk(items[1:], 2))
	default:
		items = items[1:] // mapOf(1 to 2)
	}
	for _, item := range items {
		pair := item.Kids
		if operands := operandsOf(item); len(operands) >= 2 && (item.Callee() == "to" || item.Callee() == "entry") {
			pair = operands[len(operands)-2:]
		} else if item.Kind != term.Pair && item.Kind != term.List || len(pair) != 2 {
			continue
		}
		entries = append(entries, pair)
	}
	return entries
}

// unroll reads a loop over rows that are written out once for each row, since that is a lookup too.
func (w walker) unroll(n *syntax.Node) bool {
	rows := w.evaluate(n.Y)
	if rows.Kind == term.Call && len(rows.Kids) == 1 && rows.Owner() != nil {
		rows = rows.Owner() // table.items()
	}
	if w.isUnrolled || n.X == nil || !rows.IsContainer() || len(rows.Kids) == 0 || len(rows.Kids) > mostEntries || !isConstant(rows) {
		return false
	}
	for _, row := range rows.Kids {
		inner := w
		inner.isUnrolled = true
		switch {
		case row.Kind == term.Pair && n.Else != nil:
			inner.scope = w.with(n.Else.Text, row.Kids[0]).with(n.X.Text, row.Kids[1])
		case n.X.Kind == syntax.List && len(n.X.List) == len(row.Kids):
			for i, target := range n.X.List {
				inner.scope = inner.with(target.Text, row.Kids[i])
			}
		default:
			inner.scope = w.with(n.X.Text, row)
		}
		inner.visit(n.Body)
	}
	return true
}
