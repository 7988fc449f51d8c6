package excuse

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// observing lets a test take a new step that only looks: a call that is itself checked, or that is named as waiting, asserting or logging.
var observing = excuse{name: "observing", added: func(c comparison, step *fact.Step, _ []*fact.Step) bool {
	if step.Role == fact.Action && slices.Contains(observingVerbs, verbOf(step.Term.Callee())) {
		return true
	}
	if match.FileWritten(step, c.Table()) != nil {
		return false
	}
	checks := c.New.Case.Checks
	return slices.ContainsFunc(lists.First(checks, mostChecks), func(check *fact.Check) bool {
		atom := fact.AtomOf(check.Claim)
		isAsserted := atom.Verb == term.Throws && term.Same(atom.Subject, step.Term) || check.Site.Contains(step.Site)
		return isAsserted && !check.Implied && check.State == fact.Live
	})
}}

var observingVerbs = []string{"wait", "await", "assert", "verify", "expect", "raise", "log", "print", "debug", "dump"}

// verbOf returns the first word of a function's name.
func verbOf(name string) string {
	for i, r := range name {
		if i > 0 && !unicode.IsLower(r) {
			return strings.ToLower(name[:i])
		}
	}
	return strings.ToLower(name)
}
