package interpret

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// promise is a value that must be awaited for its checks to count.
type promise struct {
	value  *term.Term
	checks []*fact.Check
}

// later makes the checks since first depend on the result being awaited.
func (rec *recorder) later(value *term.Term, first int, site fact.Site) *term.Term {
	p := &promise{value: value}
	for _, check := range rec.out.Checks[min(first, len(rec.out.Checks)):] {
		if check.State == fact.Live && !check.Implied {
			check.State, check.Cause = fact.Unawaited, site
			p.checks = append(p.checks, check)
		}
	}
	pending := withRef(value, p)
	pending.Object = 0
	return pending
}

func settle(t *term.Term) *term.Term {
	p, ok := t.Ref.(*promise)
	if !ok {
		return t
	}
	for _, check := range p.checks {
		if check.State == fact.Unawaited {
			check.State, check.Cause = fact.Live, fact.Site{}
		}
	}
	return settle(p.value)
}

func (in *interpreter) await(t *term.Term) *term.Term {
	_, isOurs := t.Ref.(*promise)
	t = settle(t)
	if t.Kind == term.List || t.Is(term.OpChoice) {
		for part := range t.Parts() {
			settle(part)
		}
	}
	if t.Kind == term.Ambient || t.Kind == term.Name && t.Has(term.Imported) && !t.Has(term.Bare) || isOurs && t.Kind != term.Call {
		return t
	}
	return term.Apply(term.OpAwait, t)
}
