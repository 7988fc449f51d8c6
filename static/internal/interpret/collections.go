package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// collectionWord evaluates the words that build, change and go through collections.
func (voc vocabulary) collectionWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "list":
		list := voc.object(term.New(term.List, "", args...))
		if call := l.site.Node; call != nil && call.Kind == syntax.Call && len(args) > 0 && slices.Equal(args, l.args) {
			// A call such as listOf is as good as a literal: its arguments are the rows.
			list.Ref = fact.Origin(l.site)
		}
		return list
	case "set":
		return voc.object(term.New(term.List, "set", args...))
	case "dict":
		return voc.object(term.New(term.Map, "", term.Distinct(entries(args))...))
	case "slots":
		n, _ := x.Int()
		voc.fuel -= n
		return voc.object(term.New(term.List, "", slices.Repeat([]*term.Term{term.Nil}, max(min(n, voc.fuel), 0))...))
	case "span":
		return span(x, args.at(1))
	case "copy":
		if x = settle(x); x.IsContainer() {
			return voc.object(withRef(x, x.Ref))
		}
		return x
	case "append":
		return voc.appended(x, args.from(1)...)
	case "push":
		if x.Kind != term.List {
			return voc.asWritten(l)
		}
		return voc.push(voc.current(x), args.from(1)...)
	case "become":
		return voc.update(x, args.at(1))
	case "cut":
		call := voc.asWritten(l)
		voc.cut(x)
		return call
	case "update":
		for _, entry := range entries(args.from(1)) {
			voc.store(voc.current(x), entry.Kids[0], entry.Kids[1], l.site)
		}
		return voc.current(x)
	case "all", "some":
		return voc.quantified(x, name == "all")
	case "each", "collect":
		results := voc.object(term.New(term.List, ""))
		voc.iterate(x, l.site, func(key, item *term.Term) {
			if value := voc.invoke(args.at(1), l.with(item, key)); name == "collect" {
				voc.push(voc.current(results), value)
			}
		})
		return voc.current(results)
	case "items", "keys", "values", "enumerate":
		return voc.view(x, func(t turn) *term.Term {
			switch name {
			case "keys":
				return t.key
			case "values":
				return t.item
			}
			return term.New(term.List, "", t.key, t.item)
		})
	case "product":
		var pairs []*term.Term
		for _, a := range voc.turnsOf(x) {
			for _, b := range voc.turnsOf(args.at(1)) {
				if voc.fuel > 0 {
					pairs = append(pairs, term.New(term.List, "", a.item, b.item))
				}
			}
		}
		return term.New(term.List, "", pairs...)
	case "zip":
		return voc.view(x, func(t turn) *term.Term {
			row := []*term.Term{t.item}
			for _, other := range args.from(1) {
				if t.repeats && other.Kind == term.List {
					row = append(row, term.New(term.Index, "", other, t.key))
				} else {
					row = append(row, term.IndexOf(other, t.key))
				}
			}
			return term.New(term.List, "", row...)
		})
	}
	return nil
}

// entries gathers Pairs from named arguments, maps, and keys and values in turn.
func entries(args []*term.Term) []*term.Term {
	var pairs []*term.Term
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg.Kind == term.Pair:
			pairs = append(pairs, arg)
		case arg.Kind == term.Map && arg.Sized():
			pairs = append(pairs, entries(arg.Kids)...)
		case arg.Kind == term.String && i+1 < len(args):
			i++
			pairs = append(pairs, term.New(term.Pair, "", arg, args[i]))
		default:
			pairs = append(pairs, term.New(term.Pair, "", term.Text("..."), arg))
		}
	}
	return pairs
}

// view is a list with one item for each item of a collection.
func (voc vocabulary) view(collection *term.Term, item func(turn) *term.Term) *term.Term {
	var items []*term.Term
	for _, t := range voc.turnsOf(collection) {
		if t.repeats {
			items = append(items, many(item(t)).Kids[0])
		} else {
			items = append(items, item(t))
		}
	}
	list := term.New(term.List, "", items...)
	if written, ok := collection.Ref.(fact.Origin); ok {
		list.Ref = written
	}
	return list
}

// quantified states that all of a list's items hold, or that some do.
func (voc vocabulary) quantified(list *term.Term, all bool) *term.Term {
	var parts []*term.Term
	for _, t := range voc.turnsOf(list) {
		item := t.item
		var conditions []*term.Term
		for ; item.Is(term.OpWhen); item = item.Kids[1] {
			conditions = append(conditions, item.Kids[0])
		}
		if all {
			item = term.Not(item)
		}
		// Either way this is now the item that decides: one that fails all, or satisfies some.
		if item = term.Apply(term.OpAnd, append(conditions, item)...); all {
			item = term.Not(item)
		} else if t.repeats {
			item = term.Some(item)
		}
		parts = append(parts, item)
	}
	if all {
		return term.Apply(term.OpAnd, parts...)
	}
	return term.Apply(term.OpOr, parts...)
}

// grown returns a list's items with more. A long list is nested, so that adding to it stays cheap.
func (rec *recorder) grown(list *term.Term, more []*term.Term) []*term.Term {
	const longest = 128
	var items []*term.Term
	switch {
	case list.Kind == term.List && len(list.Kids) < longest:
		items = slices.Clone(list.Kids)
	case list.Kind != term.Null:
		items = []*term.Term{term.New(term.Op, term.OpSpread, list)}
	}
	for _, item := range more {
		if item.Is(term.OpSpread) && item.Kids[0].Kind == term.List {
			items = append(items, item.Kids[0].Kids...)
		} else {
			items = append(items, item)
		}
	}
	rec.fuel -= len(items) / 8
	return items
}

func (ex *explorer) appended(list *term.Term, more ...*term.Term) *term.Term {
	return ex.object(term.New(term.List, "", ex.grown(list, more)...))
}

func (ex *explorer) push(list *term.Term, more ...*term.Term) *term.Term {
	return ex.update(list, list.WithKids(ex.grown(list, more)))
}

// withEntry returns a container with one field or item set.
func (rec *recorder) withEntry(owner, key, value *term.Term) *term.Term {
	rec.fuel -= len(owner.Kids) / 8
	kids := slices.Clone(owner.Kids)
	entry := term.New(term.Pair, "", key, value)
	i := slices.IndexFunc(kids, func(kid *term.Term) bool { return kid.Kind == term.Pair && term.Same(kid.Kids[0], key) })
	if position, ok := key.Int(); ok && owner.Kind == term.List && position >= 0 && position < len(kids) {
		i, entry = position, value
	}
	switch {
	case i >= 0:
		kids[i] = entry
	case key.Has(term.Fixed) && owner.Kind != term.List:
		kids = append(kids, entry)
	default:
		// Any key may now be there.
		kids = append(kids, term.New(term.Op, term.OpSpread, term.New(term.Op, term.OpMany, entry)))
	}
	return owner.WithKids(kids)
}
