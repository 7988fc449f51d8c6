package match

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// mostParts bounds the values that are taken apart.
const mostParts = 64

// matchInParts lets a comparison of a whole value be made field by field.
func (m *Matching) matchInParts(old *fact.Check) bool {
	atom := fact.AtomOf(old.Claim)
	return atom.Verb == term.Equal && (m.matchAll(old, fieldClaims(atom)) || m.matchAll(old, argumentClaims(atom)))
}

// matchAll finds a check for each of the claims that together say what an old check did.
func (m *Matching) matchAll(old *fact.Check, claims []*term.Term) bool {
	var taken []*fact.Check
	for _, claim := range claims {
		part := *old
		part.Claim = claim
		by := cmp.Or(m.find(&part, m.Near(&part), false), m.find(&part, m.About(&part), false))
		if by == nil {
			return false
		}
		taken = append(taken, by)
	}
	for _, by := range taken {
		m.take(old, by)
	}
	return len(taken) > 0
}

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

// byItems reports whether a claim on one item follows from a new one on a list that was made from them all.
func (r *reasoner) byItems(a fact.Atom, then *term.Term) bool {
	if source, _ := mappingOf(a.Subject); source == a.Subject || a.Verb.Strictness() < term.Equal.Strictness() {
		return false
	}
	return slices.ContainsFunc(fieldClaims(a), func(part *term.Term) bool { return r.implies(part, then) })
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
