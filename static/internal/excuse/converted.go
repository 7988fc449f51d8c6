package excuse

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// converted lets a value be pinned as it is, where it was converted to be compared.
var converted = excuse{name: "converted", atoms: comparison.byConversion}

func (c comparison) byConversion(a, b fact.Atom) bool {
	call := b.Subject
	if a.Not || b.Not || !match.IsEquality(a) || a.Verb.Strictness() < b.Verb.Strictness() || !match.IsEquality(b) || call.Kind != term.Call {
		return false
	}
	name, value := "."+call.Callee(), call.Owner()
	if value == nil && len(call.Kids) == 2 {
		name, value = call.Callee(), call.Kids[1]
	} else if len(call.Kids) > 1 {
		return false
	}
	return value != nil && c.Table().Has("conversions", name) && c.same(a.Subject, value) && c.same(a.Expected, b.Expected)
}
