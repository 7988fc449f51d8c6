package match

import (
	"math"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// interval is the numbers that a claim allows.
type interval struct {
	low, high         float64
	lowOpen, highOpen bool
}

func intervalOf(a fact.Atom) (interval, bool) {
	bound, ok := a.Expected.Float()
	all := interval{low: math.Inf(-1), high: math.Inf(1)}
	isCount := a.Subject.Is(term.OpLen)
	switch {
	case !ok:
		return all, false
	case a.Verb == term.Less && !a.Not, a.Verb == term.Greater && a.Not:
		if all.high, all.highOpen = bound, !a.Not; isCount && all.highOpen {
			all.high, all.highOpen = math.Ceil(bound)-1, false
		}
	case a.Verb == term.Less, a.Verb == term.Greater:
		if all.low, all.lowOpen = bound, !a.Not; isCount && all.lowOpen {
			all.low, all.lowOpen = math.Floor(bound)+1, false
		}
	case a.Verb == term.Near && !a.Not:
		margin, known := a.Term.Margin()
		return interval{low: bound - margin, high: bound + margin}, known
	default:
		return all, false
	}
	return all, true
}

func boundsImply(a, b fact.Atom) bool {
	now, ok := intervalOf(a)
	if !ok {
		return false
	}
	if excluded, isNumber := b.Expected.Float(); isNumber && b.Not && IsEquality(b) {
		return excluded < now.low || excluded > now.high || excluded == now.low && now.lowOpen || excluded == now.high && now.highOpen
	}
	then, ok := intervalOf(b)
	return ok && (now.low > then.low || now.low == then.low && (now.lowOpen || !then.lowOpen)) &&
		(now.high < then.high || now.high == then.high && (now.highOpen || !then.highOpen))
}

// narrower compares the margins of two Near relations.
func narrower(now, then *term.Term) bool {
	a, okA := now.Margin()
	b, okB := then.Margin()
	if okA && okB {
		return a <= b
	}
	for i := 2; i < 4; i++ {
		a, okA = now.Kids[i].Float()
		b, okB = then.Kids[i].Float()
		if !term.Same(now.Kids[i], then.Kids[i]) && now.Kids[i].Kind != term.Null && (!okA || !okB || a > b) {
			return false
		}
	}
	return true
}
