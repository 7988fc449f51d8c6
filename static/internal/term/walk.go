package term

import (
	"cmp"
	"iter"
)

// reach bounds a walk. Terms share their parts, so one that is small in memory can be vast as a tree.
const reach = 400

// Parts yields a term and those below it, nearest first, up to a fixed number.
func (t *Term) Parts() iter.Seq[*Term] {
	return func(yield func(*Term) bool) {
		if t == nil {
			return
		}
		var queue [reach]*Term
		queue[0] = t
		for i, n := 0, 1; i < n && yield(queue[i]); i++ {
			n += copy(queue[n:], queue[i].Kids)
		}
	}
}

// Any reports whether something is true of one of a term's [Term.Parts].
func (t *Term) Any(holds func(part *Term) bool) bool {
	for part := range t.Parts() {
		if holds(part) {
			return true
		}
	}
	return false
}

// HasPart reports whether one of a term's [Term.Parts] is the same as another term.
func (t *Term) HasPart(wanted *Term) bool {
	return t.Any(func(part *Term) bool { return Same(part, wanted) })
}

// Owner returns the value that a term is read from or a method is called on, if there is one.
func (t *Term) Owner() *Term {
	switch t.Kind {
	case Member, Index:
		return t.Kids[0]
	case Call:
		if callee := t.Kids[0]; callee.Kind == Member {
			return callee.Kids[0]
		} else if callee.Kind != Name {
			return callee
		}
	case Op:
		switch t.Text {
		case OpLen, OpEach, OpKey, OpAwait, OpResult, OpThrown, OpSlice, OpType:
			if len(t.Kids) > 0 {
				return t.Kids[0]
			}
		}
	}
	return nil
}

// Spine yields a term and its owners: for cart.items()[0], itself, cart.items() and cart.
func (t *Term) Spine() iter.Seq[*Term] {
	const longest = 24
	return func(yield func(*Term) bool) {
		for link, n := t, 0; link != nil && n < longest && yield(link); n++ {
			link = link.Owner()
		}
	}
}

// Callee returns the name of the function or method that a Call calls.
func (t *Term) Callee() string {
	if t.Kind == Call && (t.Kids[0].Kind == Name || t.Kids[0].Kind == Member) {
		return t.Kids[0].Text
	}
	return ""
}

// Replace returns t with every part that is the same as old replaced, and folded anew.
func (t *Term) Replace(old, replacement *Term) *Term {
	budget := reach
	var replace func(*Term) *Term
	replace = func(t *Term) *Term {
		if t.Hash == old.Hash {
			return replacement
		}
		if budget--; budget < 0 || t.Has(Literal) {
			return t
		}
		var kids []*Term
		for i, kid := range t.Kids {
			if changed := replace(kid); changed != kid {
				if kids == nil {
					kids = append(kids, t.Kids...)
				}
				kids[i] = changed
			}
		}
		if kids == nil {
			return t
		}
		return t.refold(kids)
	}
	return replace(t)
}

func (t *Term) refold(kids []*Term) *Term {
	switch t.Kind {
	case Member:
		return MemberOf(kids[0], t.Text)
	case Index:
		return IndexOf(kids[0], kids[1])
	case Op:
		return Apply(t.Text, kids...)
	case Relation:
		return Relate(Verb(cmp.Or(t.Path, t.Text)), kids...)
	}
	return t.WithKids(kids)
}

// Closed returns a literal as it was written, as if no code could have changed it.
func (t *Term) Closed() *Term {
	if t.Has(Fixed) || !t.IsScalar() && !t.IsContainer() && t.Kind != Pair {
		return t
	}
	kids := make([]*Term, len(t.Kids))
	for i, kid := range t.Kids {
		kids[i] = kid
		if kid.Has(Literal) {
			kids[i] = kid.Closed()
		}
	}
	return New(t.Kind, t.Text, kids...)
}

// Listed returns xs for Python's list(xs), and otherwise nil.
func (t *Term) Listed() *Term {
	if t.Kind == Call && len(t.Kids) == 2 && t.Kids[0].Path == "list" {
		return t.Kids[1]
	}
	return nil
}
