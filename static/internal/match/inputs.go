package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// isOnOtherInput reports whether a new check makes an old one's call on another literal, and so
// cannot stand for it. That is far cheaper to see than it is to try every rule of implication.
func (m *Matching) isOnOtherInput(old, by *fact.Check) bool {
	now, then := fact.AtomOf(by.Claim), fact.AtomOf(old.Claim)
	// Otherwise the new check may speak of the old one's condition, or have its sides swapped.
	if len(old.Given) > 0 || !now.Expected.Has(term.Literal) && now.Expected.Kind != term.Name {
		return false
	}
	r := m.reasoner(old, by, true)
	r.inInput = true
	return r.differInLiteral(now.Subject, then.Subject)
}

// differInLiteral follows two chains of calls and reads while they agree, in search of a literal argument that does not.
func (r *reasoner) differInLiteral(now, then *term.Term) bool {
	if now.Hash == then.Hash || now.Kind != then.Kind || now.Text != then.Text || len(now.Kids) != len(then.Kids) {
		return false
	}
	if now.Kind == term.Member || now.Is(term.OpAwait) || now.Is(term.OpResult) || now.Is(term.OpLen) || now.Is(term.OpThrown) {
		return r.differInLiteral(now.Kids[0], then.Kids[0])
	}
	if now.Kind != term.Call {
		return false
	}
	if !term.Same(now.Kids[0], then.Kids[0]) {
		return r.differInLiteral(now.Kids[0], then.Kids[0])
	}
	for i := 1; i < len(now.Kids) && now.Kids[i].Kind != term.Pair && then.Kids[i].Kind != term.Pair; i++ {
		if arg, was := now.Kids[i], then.Kids[i]; arg.IsScalar() && was.IsScalar() && arg.Hash != was.Hash {
			return arg.Kind != term.String || !r.alike(arg, was)
		}
	}
	return false
}

// isNewRoute reports whether a condition in a fake only turns away a path that the tests did not
// use before and do now, as one more case of a test server does.
func (r *reasoner) isNewRoute(by, old *fact.Check, condition *term.Term) bool {
	if !by.InCallback || old.Site.IsZero() || by.Site.IsZero() {
		return false
	}
	return slices.ContainsFunc(atomsOf(condition), func(a fact.Atom) bool {
		if !a.Not || !isEquality(a) || a.Expected.Kind != term.String || !strings.HasPrefix(a.Expected.Text, "/") || !rootName(a.Subject).Is(term.OpArgument) {
			return false
		}
		was, checksThen := r.m.usage(r.m.before, old.Site.File, a.Expected.Text)
		is, checksNow := r.m.usage(r.m.current, by.Site.File, a.Expected.Text)
		// One use is the condition itself.
		return was == 0 && is > 1 && checksNow > checksThen
	})
}

// usage counts how often a text is written in some tests and in a helper, and the checks of those tests.
func (m *Matching) usage(files []*fact.File, helper *syntax.File, text string) (uses, checks int) {
	uses = m.uses(helper, text)
	for _, file := range files {
		if checks += file.Explicit; file.Syntax != helper {
			uses += m.uses(file.Syntax, text)
		}
	}
	return uses, checks
}

func (m *Matching) uses(file *syntax.File, text string) int {
	key := spelled{file, text}
	if _, ok := m.spellings[key]; !ok {
		m.spellings[key] = strings.Count(file.Source, text)
	}
	return m.spellings[key]
}

type spelled struct {
	file *syntax.File
	text string
}
