package interpret

import (
	"slices"
	"strconv"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// An argument that a table's line does not take may make a check stricter or laxer. Nothing says
// which, so it becomes part of the claim, and the claim is then equal only to itself.

// opWith is a value or condition, and the options under which it was computed.
const opWith = "with"

// options lists the arguments that bear on a line although it does not take them.
func (voc vocabulary) options(entry *framework.Entry, extra []*term.Term, l *line) (options []*term.Term) {
	if h := l.handle(); h != nil {
		options = slices.Clip(h.options)
	}
	for _, arg := range extra {
		name := ""
		if arg.Kind == term.Pair {
			name = arg.Kids[0].Text
		}
		if !l.tookAll && !entry.IsMessage(name) && !voc.isAmbient(arg) {
			options = append(options, arg)
		}
	}
	return options
}

// withOptions makes options part of the checks that a line has made, or else of its result.
func (voc vocabulary) withOptions(result *term.Term, options []*term.Term, l *line) *term.Term {
	if len(options) == 0 {
		return result
	}
	if h, ok := result.Ref.(*handle); ok {
		next := *h
		next.options = options
		result = next.term()
	}
	with := func(t *term.Term) *term.Term {
		return term.New(term.Op, opWith, t, verbatim(voc.escape(term.New(term.List, "", options...), 0)))
	}
	isAssertion := false
	for _, check := range slices.Clone(voc.out.Checks[min(l.first, len(voc.out.Checks)):]) {
		if isOwn := check.Site == l.site; isOwn && !check.Implied {
			check.Claim = term.New(term.Relation, string(term.Unknown), fact.AtomOf(check.Claim).Subject, with(check.Claim))
		} else if isOwn && fact.AtomOf(check.Claim).Verb != term.Runs {
			check.Claim = with(check.Claim)
		}
		isAssertion = isAssertion || !check.Implied
	}
	switch {
	case result.Kind == term.Pattern:
		return term.New(term.Pattern, "", term.Coerced(with(result.Kids[0])))
	case isAssertion || result.Ref != nil || result.Has(term.Double) || result.Kind < term.Member || result.Kind == term.Func || result.Kind == term.Ambient:
		return result
	case result.IsCondition():
		return term.Coerced(with(result))
	}
	return with(result)
}

// verbatim lists options, and the arguments of those that are calls, by their hashes alone. So no
// change to one passes for a harmless one, and they can be counted.
func verbatim(options *term.Term) *term.Term {
	var items []*term.Term
	for _, option := range options.Kids {
		parts := []*term.Term{option}
		if option.Kind == term.Call {
			parts = option.Kids
		}
		for _, part := range parts {
			items = append(items, term.New(term.Op, "option "+strconv.FormatUint(part.Hash, 16)))
		}
	}
	return term.New(term.List, "", items...)
}
