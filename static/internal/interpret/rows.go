package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// row is one combination of the rows of a test's tables.
type row struct {
	args, indirect []*term.Term
	marks          *marks
	site           fact.Site
}

// eachRow yields the rows that a test is run with. A test without a table has one.
func (rn runner) eachRow(m *marks, yield func(row)) {
	var product func(tables []table, so row)
	product = func(tables []table, so row) {
		if len(tables) == 0 {
			yield(so)
			return
		}
		turns, outer := rn.turnsOf(tables[0].rows), rn.turns
		for _, t := range turns {
			rn.beginRow(outer)
			if rn.turns = max(outer, 1) * len(turns); rn.fuel > 0 {
				product(tables[1:], rn.withRow(so, t, tables[0]))
			}
		}
		rn.turns = outer
	}
	for _, t := range m.rows {
		rn.beginRow(rn.turns)
		yield(rn.withRow(row{marks: &marks{}}, t, table{}))
	}
	switch {
	case rn.fixtures || len(m.tables)+len(m.rows) == 0 || len(m.tables) > 0 && (m.tables[0].names != nil || m.tables[0].indirect):
		product(m.tables, row{marks: &marks{}})
	default:
		for i := range m.tables {
			product(m.tables[i:i+1], row{marks: &marks{}})
		}
	}
}

func (rn runner) withRow(r row, t turn, from table) row {
	item := t.item
	if h, ok := item.Ref.(*handle); ok {
		item = h.value
	}
	for ; item.Is(term.OpWhen); item = item.Kids[1] {
		// A row that a filter may leave out is as good as skipped on that condition.
		r.marks = r.marks.inherit(&marks{skips: []fact.Guard{{Condition: item.Kids[0], Site: t.site, Reach: fact.Test}}})
	}
	whole := len(from.names) == 1
	for item.Is(opMarked) {
		own := rn.collect(item.Kids[1])
		focus := slices.Concat(r.marks.focus, own.focus)
		r.marks, item, whole = own.inherit(r.marks), item.Kids[0], false
		r.marks.focus = focus
	}
	if r.site.IsZero() {
		r.site = t.site
	}
	var args []*term.Term
	switch {
	case whole:
		args = []*term.Term{term.New(term.Pair, "", term.Text(from.names[0]), item)}
	case len(from.names) > 0:
		for i, name := range from.names {
			args = append(args, term.New(term.Pair, "", term.Text(name), rn.index(item, term.Int(i))))
		}
	case item.Kind == term.List:
		args = item.Kids
	case t.repeats:
		args = []*term.Term{term.New(term.Op, term.OpSpread, item)}
	default:
		args = []*term.Term{item}
	}
	r.args, r.indirect = slices.Clip(r.args), slices.Clip(r.indirect)
	for _, arg := range args {
		if from.indirect && (from.only == nil || arg.Kind == term.Pair && slices.Contains(from.only, arg.Kids[0].Text)) {
			r.indirect = append(r.indirect, arg)
		} else {
			r.args = append(r.args, arg)
		}
	}
	return r
}

// provider returns the rows that a member of the test's class holds or returns.
func (voc vocabulary) provider(name string, l *line) *term.Term {
	rows := voc.lookup(name, l.scope)
	if c := l.scope.class; c != nil && rows.Kind == term.Name {
		if member := voc.classMember(c, name, c.term); member != nil {
			rows = member
		}
	}
	if rows.Kind == term.Func {
		return voc.invoke(rows, l.with())
	}
	return rows
}
