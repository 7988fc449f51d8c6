package interpret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

const (
	opMark   = "mark"   // an annotation or modifier: its kind, then its operands
	opMarked = "marked" // a row of a table, and a list of marks for it
)

// marks is what annotations and modifiers say about a function, class or group.
type marks struct {
	test, hidden, before, after          bool
	context, getter, static, classMethod bool
	instances, double, once              bool
	// contained is set on a test that runs only in a class that is marked as a container.
	contained, container bool
	// void is set on a test that runs only if it returns nothing.
	void bool
	// provided holds, as Pairs, the fixtures that a script's test may ask for by name.
	provided []*term.Term
	// returns is the value that the test must return, if there is one.
	returns  *term.Term
	skips    []fact.Guard
	focus    []fact.Site
	tables   []table
	rows     []turn
	expected []expectation
	uses     []string
	mocks    []*term.Term
	wrappers []*term.Term
	fixture  *fixture
}

// table is a set of rows to run a test with.
type table struct {
	rows *term.Term
	// names are the parameters that a row fills; without them it fills them in order.
	names []string
	// indirect sends the values to the fixtures of those names, or to those in only.
	indirect bool
	only     []string
}

// collect reads the marks among values, and in lists of them.
func (in *interpreter) collect(values ...*term.Term) *marks {
	m := &marks{}
	for _, value := range values {
		m.add(value, 0)
	}
	return m
}

func (m *marks) add(value *term.Term, depth int) {
	const deepest = 8
	site, _ := value.Ref.(fact.Site)
	switch {
	case value.Kind == term.List && depth < deepest:
		for _, item := range value.Kids {
			m.add(item, depth+1)
		}
	case value.Is(opMock):
		m.mocks = append(m.mocks, value)
	case value.Is(opMark) && len(value.Kids) > 0:
		m.set(value.Kids[0].Text, value.Kids[1:], site)
	}
}

func (m *marks) set(kind string, args operands, site fact.Site) {
	flags := map[string]*bool{
		"test": &m.test, "hidden": &m.hidden, "before": &m.before, "after": &m.after,
		"context": &m.context, "getter": &m.getter, "static": &m.static, "classMethod": &m.classMethod,
		"instances": &m.instances, "double": &m.double, "once": &m.once, "contained": &m.contained, "container": &m.container, "void": &m.void,
	}
	if flag := flags[kind]; flag != nil {
		*flag = true
	}
	switch kind {
	case "skip":
		condition := term.True
		if len(args) > 0 {
			condition = args[0]
		}
		m.skips = append(m.skips, fact.Guard{Condition: term.Not(condition), Site: site, Reach: fact.Test})
	case "retry":
		if n, isNumber := args.at(0).Float(); !args.at(0).IsZero() && (!isNumber || n > 0) {
			m.skips = append(m.skips, retryGuard(args.at(0), site))
		}
	case "focus":
		if holds, known := args.at(0).Truth(); len(args) == 0 || holds || !known {
			m.focus = append(m.focus, site)
		}
	case "rows":
		m.tables = append(m.tables, table{rowsOf(args.at(0)), namesIn(args.at(1)), !args.at(2).IsZero(), namesIn(args.at(2))})
	case "row":
		m.rows = append(m.rows, turn{item: args.at(0), site: site})
	case "throws":
		m.expected = append(m.expected, expectation{class: args.at(0), text: args.at(1), site: site})
	case "provides":
		m.provided = append(m.provided, entries(args)...)
	case "returns":
		m.returns = args.at(0)
	case "uses":
		m.uses = append(m.uses, namesIn(args.at(0))...)
	case "fixture":
		m.fixture = &fixture{automatic: !args.at(0).IsZero(), params: args.at(1), name: args.at(2).Text}
	}
}

// namesIn reads "a, b" or a list of names.
func namesIn(t *term.Term) []string {
	if t.Kind == term.String {
		return strings.FieldsFunc(t.Text, func(r rune) bool { return r == ',' || r == ' ' || r == '|' || r == '\n' || r == '\t' })
	}
	var names []string
	for _, kid := range t.Kids {
		if t.Kind == term.List && kid.Kind == term.String {
			names = append(names, kid.Text)
		}
	}
	return names
}

// rowsOf reads a table that is written as a template: a heading, and then its values.
func rowsOf(t *term.Term) *term.Term {
	parts, ok := t.Ref.(template)
	if !ok || len(parts) == 0 {
		return t
	}
	names := namesIn(parts[0])
	var rows, row []*term.Term
	for _, part := range parts[1:] {
		if len(names) == 0 || part.Kind == term.String && part.Text != "" && strings.Trim(part.Text, " |\n\t") == "" {
			continue
		}
		if row = append(row, term.New(term.Pair, "", term.Text(names[len(row)]), part)); len(row) == len(names) {
			rows, row = append(rows, term.New(term.Map, "", row...)), nil
		}
	}
	return term.New(term.List, "", rows...)
}

// inherit adds what an enclosing class or group says about all its tests.
func (m *marks) inherit(outer *marks) *marks {
	joined := *m
	joined.hidden = m.hidden || outer.hidden
	joined.container = m.container || outer.container
	joined.returns = cmp.Or(m.returns, outer.returns)
	joined.skips = slices.Concat(outer.skips, m.skips)
	joined.tables = slices.Concat(m.tables, outer.tables)
	joined.uses = slices.Concat(outer.uses, m.uses)
	joined.mocks = slices.Concat(outer.mocks, m.mocks)
	return &joined
}

// annotations evaluates the notes on a declaration.
func (in *interpreter) annotations(notes []*syntax.Node, sc *scope) *marks {
	m := &marks{}
	if len(notes) == 0 {
		return m
	}
	in.apart(func() {
		for _, note := range notes {
			value := in.annotation(note, sc)
			if m.add(value, 0); value.Kind == term.Func && in.functionScope {
				m.wrappers = append(m.wrappers, value)
			}
		}
	})
	return m
}

func (in *interpreter) annotation(note *syntax.Node, sc *scope) *term.Term {
	name := calleeOf(note)
	if name.Text == syntax.CompiledIf && len(note.List) == 2 {
		return onlyIf(in.eval(note.List[0], sc), in.annotation(note.List[1], sc), at(note, sc))
	}
	if key := "@" + name.Text; len(in.table.Entries(key)) > 0 {
		c := &invocation{site: at(note, sc), scope: sc, name: name.Text}
		if name != note {
			c.args = in.values(note.List, sc)
		}
		for _, c.isRead = range [...]bool{false, true} {
			if result := in.framework().consult(c, key); result != nil {
				return result
			}
		}
	}
	if in.functionScope && name == note {
		if f, ok := in.lookup(name.Text, sc).Ref.(*closure); ok && f.notes == sc && f.node.End > note.Start {
			// The function is defined after this line has run, and only then hides the earlier one of its name.
			return in.read(term.Named(name.Text, term.Bare), at(note, sc), sc)
		}
	}
	value := in.eval(note, sc)
	if (value.Kind == term.Name || value.Kind == term.Call) && in.table.Has("skips", name.Text) {
		// No table knows its condition, but its name says what it does.
		return withRef(term.New(term.Op, opMark, term.Text("skip"), term.New(term.Op, "unless", term.Text(name.Text))), at(note, sc))
	}
	return value
}

// onlyIf returns what the marks in a value say when they are compiled only under a condition.
func onlyIf(condition, value *term.Term, site fact.Site) *term.Term {
	mark := func(kind string, operand *term.Term) *term.Term {
		return withRef(term.New(term.Op, opMark, term.Text(kind), operand), site)
	}
	if value.Kind == term.List {
		items := slices.Clone(value.Kids)
		for i, item := range items {
			items[i] = onlyIf(condition, item, site)
		}
		return term.New(term.List, "", items...)
	}
	if !value.Is(opMark) {
		return value
	}
	args, otherwise := operands(value.Kids), mark("skip", term.Not(condition))
	switch args.at(0).Text {
	case "skip":
		if len(args) > 1 {
			condition = term.Apply(term.OpAnd, condition, args[1])
		}
		return mark("skip", condition)
	case "row":
		return mark("row", term.New(term.Op, opMarked, args.at(1), term.New(term.List, "", otherwise)))
	case "test", "rows", "container", "throws":
		return term.New(term.List, "", value, otherwise)
	}
	return value
}

// decorated makes a function. One that a test declares and hands to decorators of the code under test,
// as a route or command, is whatever they return.
func (in *interpreter) decorated(n *syntax.Node, sc *scope) *term.Term {
	value := in.function(n, sc)
	if !in.functionScope || len(in.active) == 0 || len(n.Notes) == 0 {
		return value
	}
	own := &marks{}
	value.Ref.(*closure).marks = own
	for i, decorator := range slices.Backward(in.values(n.Notes, sc)) {
		if own.add(decorator, 0); !decorator.Is(opMark) && !decorator.Is(opMock) {
			// Only a method of some object can be there to register the function with it.
			registers := decorator.Owner() != nil
			value = in.invoke(decorator, &invocation{args: []*term.Term{value}, site: at(n.Notes[i], sc), scope: sc, isStatement: registers})
		}
	}
	return value
}

func (in *interpreter) marksOf(c *closure) *marks {
	if c.marks == nil {
		// An annotation may call the function that it is on.
		c.marks = &marks{}
		in.annotated = c.node.Text
		if c.marks = in.annotations(c.node.Notes, c.notes); in.classBased {
			in.parameterMarks(c, c.marks)
		}
	}
	return c.marks
}

// variableMarks adds the marks that a module or class holds in a variable.
func (rn runner) variableMarks(m *marks, sc *scope) *marks {
	for _, name := range rn.table.Words("marks") {
		if value := sc.value(name); value != nil {
			m.add(rn.current(value), 0)
			m.hidden = m.hidden || value.Kind == term.Bool && value.IsZero()
		}
	}
	return m
}

func (in *interpreter) isGetter(c *closure) bool {
	return c.node.Has(syntax.Getter) || len(c.node.Notes) > 0 && in.marksOf(c).getter
}

func (in *interpreter) isStatic(c *closure) bool {
	return len(c.node.Notes) > 0 && in.marksOf(c).static
}

func (in *interpreter) isClassMethod(c *closure) bool {
	return len(c.node.Notes) > 0 && in.marksOf(c).classMethod
}

// applyMarks applies marks to the running test, or else to the group being declared.
func (ex *explorer) applyMarks(m *marks) {
	for _, site := range m.focus {
		if !slices.Contains(ex.out.Focus, site) {
			ex.out.Focus = append(ex.out.Focus, site)
		}
	}
	for _, g := range m.skips {
		if holds, known := g.Condition.Truth(); known && !holds {
			ex.skip(g.Site)
		} else {
			ex.assume(g.Condition, g.Site, fact.Test)
		}
	}
	ex.run.expected = append(ex.run.expected, m.expected...)
	for _, mock := range m.mocks {
		site, _ := mock.Ref.(fact.Site)
		ex.replace(mock.Kids[0].Text, site)
		ex.noteAnswer(mock.Kids[0], mock.Kids[1], site)
	}
}

func (rec *recorder) skip(site fact.Site) {
	if rec.skipped.IsZero() {
		rec.skipped = site
	}
}

// markByCall applies a mark that is called on a function or class, as a decorator is.
func (in *interpreter) markByCall(mark, target *term.Term) *term.Term {
	switch ref := target.Ref.(type) {
	case *class:
		ref.marks = append(ref.marks, mark)
	case *closure:
		if in.run.isTest {
			in.applyMarks(in.collect(mark))
		} else {
			in.marksOf(ref).add(mark, 0)
		}
	default:
		return mark
	}
	return target
}
