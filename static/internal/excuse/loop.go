package excuse

import (
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/term"
)

// longerLoop lets a loop that is too long to unroll make more turns.
var longerLoop = excuse{name: "longer-loop", terms: func(c comparison, now, then *term.Term) bool {
	return (now.Is(term.OpEach) || now.Is(term.OpKey)) && then.Is(now.Text) && c.includes(now.Kids[0], then.Kids[0])
}}

// includes reports whether a loop over now makes every turn that a loop over then did.
func (c comparison) includes(now, then *term.Term) bool {
	if now.Is(term.OpRange) && then.Is(term.OpRange) {
		a, okA := now.Kids[1].Float()
		b, okB := then.Kids[1].Float()
		return okA && okB && a >= b && term.Same(now.Kids[0], then.Kids[0])
	}
	if now.Kind != then.Kind || !now.IsContainer() {
		return false
	}
	c.Spend(len(now.Kids) / 16)
	items := make(map[uint64]bool, len(now.Kids))
	for _, item := range now.Kids {
		items[item.Hash] = true
	}
	return lists.All(then.Kids, func(item *term.Term) bool { return items[item.Hash] })
}
