package rules

import (
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// subjectsOf names the function whose result a check is about, or one for each way through a helper.
func subjectsOf(check *fact.Check) []string {
	if check.Implied || check.Incidental {
		return nil
	}
	const mostWays = 8
	var names []string
	for ways, i := []*term.Term{fact.AtomOf(check.Claim).Subject}, 0; i < min(len(ways), mostWays); i++ {
		if ways[i].Is(term.OpChoice) {
			ways = append(ways, ways[i].Kids[1:]...)
		} else if name := calleeIn(check.Case.File, ways[i]); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// isOfSameFunction reports whether two checks read the same part of one function's result.
func isOfSameFunction(old, by *fact.Check) bool {
	names := subjectsOf(old)
	return len(names) > 0 && slices.Equal(names, subjectsOf(by)) && match.Accessor(fact.AtomOf(old.Claim).Subject) == match.Accessor(fact.AtomOf(by.Claim).Subject)
}

// calleeIn names the outermost call in a value that may be the project's, or else the outermost call. Two checks are not related by using str.
func calleeIn(file *fact.File, value *term.Term) string {
	for part := range value.Parts() {
		isMethod := part.Kind == term.Call && part.Kids[0].Kind == term.Member && !slices.Contains([]string{"Error", "String", "toString"}, part.Callee())
		if isMethod || isProjectCall(file, part) {
			return homeOf(file, part) + " " + part.Callee()
		}
	}
	for link := range value.Spine() {
		if link.Kind == term.Call {
			return link.Callee()
		}
	}
	return ""
}

// homeOf gives the place that the first of the project's functions in a value comes from.
func homeOf(file *fact.File, value *term.Term) string {
	for part := range value.Parts() {
		if isProjectCall(file, part) {
			return file.Home(part.Kids[0])
		}
	}
	return ""
}

func isProjectCall(file *fact.File, t *term.Term) bool {
	return t.Kind == term.Call && t.Kids[0].Kind == term.Name && file.Home(t.Kids[0]) != ""
}

// looksInto reports whether a check rests on a value, and asks nothing more of the project.
func looksInto(check *fact.Check, value *term.Term) bool {
	if check.Claim.Any(func(part *term.Term) bool { return isProjectCall(check.Case.File, part) && !value.HasPart(part) }) {
		return false
	}
	return check.Claim.HasPart(value) || slices.ContainsFunc(check.Given, func(g fact.Guard) bool { return g.Condition.HasPart(value) })
}

// isAboutSetup reports a check that says nothing of the project, in a set-up that was edited. It asks that a Go library's
// call succeed before any of the project's code has run, or is about the answer of a helper that now reads otherwise.
func (e *explainer) isAboutSetup(check *fact.Check) bool {
	atom, file := fact.AtomOf(check.Claim), check.Case.File
	if check.Folded {
		return slices.ContainsFunc(file.Syntax.Root.List, func(n *syntax.Node) bool {
			helper := fact.Site{File: file.Syntax, Node: n}
			return n != nil && n.Kind == syntax.Func && !helper.Contains(check.Site) && words.Has(check.Case.Site.Text(), n.Text) && !e.isStillWritten(helper)
		})
	}
	return file.Syntax.Language == language.Go && pins(atom) && atom.Expected.Kind == term.Null && atom.Subject.Kind == term.Call && atom.Subject.Kids[0].Has(term.Imported) &&
		homeOf(file, check.Claim) == "" && !lists.Any(check.Steps(fact.LongestHistory), func(step *fact.Step) bool { return homeOf(file, step.Term) != "" })
}
