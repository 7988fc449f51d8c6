package term

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
)

const (
	negationDepth = 3
	widestJoin    = 24
)

// Truth returns whether a term counts as true, if that is certain in every language.
func (t *Term) Truth() (holds, known bool) {
	switch {
	case t.Has(Open):
		return false, false
	case t.IsScalar():
		return !t.IsZero(), true
	case t.Kind == Func:
		return true, true
	case t.Is(OpConcat):
		return true, slices.ContainsFunc(t.Kids, func(part *Term) bool { return part.Kind == String && part.Text != "" })
	}
	return len(t.Kids) > 0, t.Sized()
}

// IsCondition reports whether a term is a relation, or is built from conditions.
func (t *Term) IsCondition() bool {
	return t.Kind == Relation || t.Is(OpNot) || t.Is(OpSome) || (t.Is(OpAnd) || t.Is(OpOr)) && t.Kids[len(t.Kids)-1].IsCondition()
}

// Not negates a condition. Negations are pushed inwards, so that equal conditions get equal terms.
func Not(t *Term) *Term {
	if holds, known := t.Truth(); known {
		return Boolean(!holds)
	}
	if reason := filled(t); reason != nil {
		return Not(reason)
	}
	if t.Is(OpChoice) {
		then, knownThen := t.Kids[1].Truth()
		if otherwise, known := t.Kids[2].Truth(); known && knownThen {
			return Apply(OpChoice, t.Kids[0], Boolean(!then), Boolean(!otherwise))
		}
	}
	switch {
	case t.Is(OpNot):
		return t.Kids[0]
	case t.Is(OpSome) && !t.Kids[0].Has(Fixed):
		// That no item satisfies a condition is a claim about each.
		return Not(t.Kids[0])
	case (t.Is(OpAnd) || t.Is(OpOr)) && t.shallow(negationDepth):
		negated := make([]*Term, len(t.Kids))
		for i, kid := range t.Kids {
			negated[i] = Not(kid)
		}
		if t.Is(OpAnd) {
			return connect(OpOr, negated)
		}
		return connect(OpAnd, negated)
	}
	return New(Op, OpNot, t)
}

// shallow reports whether && and || are nested at most depth deep.
func (t *Term) shallow(depth int) bool {
	if !t.Is(OpAnd) && !t.Is(OpOr) {
		return true
	}
	return depth > 0 && lists.All(t.Kids, func(kid *Term) bool { return kid.shallow(depth - 1) })
}

// connect joins operands with && or ||. As in most languages, the result may be an operand itself.
func connect(operator string, operands []*Term) *Term {
	decisive := operator == OpOr
	var kept []*Term
	for i, operand := range operands {
		holds, known := operand.Truth()
		switch {
		case known && holds == decisive && (len(kept) == 0 || operand.Kind == Bool):
			return operand
		case known && holds != decisive && (i < len(operands)-1 || len(kept) > 0 && operand.Kind == Bool):
		case operand.Is(operator) && len(operand.Kids) < widestJoin:
			kept = append(kept, operand.Kids...)
		case !slices.ContainsFunc(kept, func(t *Term) bool { return Same(t, operand) && t.Object == operand.Object }):
			kept = append(kept, operand)
		}
	}
	switch len(kept) {
	case 0:
		return Boolean(!decisive)
	case 1:
		return kept[0]
	}
	return New(Op, operator, kept...)
}
