package excuse

import (
	"slices"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// inParts lets a whole value be compared part by part, or the reverse, if no part is left out.
var inParts = excuse{
	name: "in-parts",
	parts: func(s *Set, old *fact.Check) [][]*term.Term {
		atom := fact.AtomOf(old.Claim)
		if atom.Verb != term.Equal || s.leavesOutField(old.Case.File, atom.Expected) {
			return nil
		}
		return [][]*term.Term{fieldClaims(atom), argumentClaims(atom)}
	},
	claims: func(c comparison, now, then *term.Term) bool {
		a := fact.AtomOf(now)
		if a.Not || a.Verb.Strictness() < term.Equal.Strictness() {
			return false
		}
		source, _ := mappingOf(a.Subject)
		contents := contentsOf(a.Expected)
		if a.Expected = contents; source == a.Subject && contents == fact.AtomOf(now).Expected {
			return false
		}
		return slices.ContainsFunc(fieldClaims(a), func(part *term.Term) bool { return c.implies(part, then) })
	},
}

// leavesOutField reports whether a record pins a field of its type to zero, by not naming it.
func (s *Set) leavesOutField(test *fact.File, record *term.Term) bool {
	return record.Kind == term.Record && len(record.Kids) > 0 && record.Kids[0].Kind == term.Pair &&
		slices.ContainsFunc(s.code.Fields(test, record.Text), func(field string) bool { return record.Field(field) == nil })
}

// contentsOf reads a constructor's call as the record of its arguments. It returns any other term.
func contentsOf(pinned *term.Term) *term.Term {
	if name := pinned.Callee(); name != "" && unicode.IsUpper(rune(name[0])) {
		return term.New(term.Record, name, pinned.Kids[1:]...)
	}
	return pinned
}

// mostParts bounds the values that are taken apart.
const mostParts = 64

// fieldClaims restates an equality with a value that is written out as one claim for each part, and its length.
func fieldClaims(atom fact.Atom) (claims []*term.Term) {
	whole := atom.Expected
	if atom.Not || !whole.IsContainer() || whole.Text == "set" || len(whole.Kids) == 0 || len(whole.Kids) > mostParts {
		return nil
	}
	source, item := mappingOf(atom.Subject)
	for i, kid := range whole.Kids {
		key := term.Int(i)
		if kid.Kind == term.Pair {
			key, kid = kid.Kids[0], kid.Kids[1]
		}
		part := item.Replace(term.New(term.Op, term.OpEach, source), term.IndexOf(source, key))
		claims = append(claims, term.Relate(term.Equal, part, kid))
	}
	if whole.Kind != term.Record {
		claims = append(claims, term.Relate(term.Equal, term.Apply(term.OpLen, source), term.Int(len(whole.Kids))))
	}
	return claims
}

// mappingOf returns the collection that a list was made from item by item, and what it holds for each.
// Any other value is made from itself.
func mappingOf(list *term.Term) (source, item *term.Term) {
	if list.Kind == term.List && list.Text == "" && len(list.Kids) == 1 && list.Kids[0].Is(term.OpSpread) && list.Kids[0].Kids[0].Is(term.OpMany) {
		item = list.Kids[0].Kids[0].Kids[0]
		for link := range item.Spine() {
			if link.Is(term.OpEach) {
				return link.Kids[0], item
			}
		}
	}
	return list, term.New(term.Op, term.OpEach, list)
}

// argumentClaims restates a claim on a mock's call as one on its positional arguments and one on its named ones.
func argumentClaims(atom fact.Atom) (claims []*term.Term) {
	all := atom.Expected.Kids
	first := slices.IndexFunc(all, func(arg *term.Term) bool { return arg.Kind == term.Pair })
	if atom.Not || atom.Expected.Kind != term.List || first < 0 {
		return nil
	}
	if first > 0 {
		claims = append(claims, term.Relate(term.Equal, atom.Subject, term.New(term.List, "", all[:first]...)))
	}
	return append(claims, term.Relate(term.Equal, atom.Subject, term.New(term.Map, "", all[first:]...)))
}
