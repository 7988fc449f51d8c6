package rules

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

// editedHelper returns a helper or fixture that was edited and that a check goes through, if the test's own part in the check is as it was.
func (e *explainer) editedHelper(old *fact.Check) (helper fact.Site) {
	test := old.Case.Site
	if test.IsZero() {
		return helper
	}
	sites := []fact.Site{old.Site, old.Call, old.Row}
	for _, step := range e.Matching.Setup(old) {
		sites = append(sites, step.Site)
	}
	for step := range old.Steps(fact.LongestHistory) {
		if step.Role == fact.Query && !test.Contains(step.Site) && !e.isStillWritten(step.Site) && old.Claim.HasPart(step.Term) {
			sites = append(sites, step.Site)
		}
	}
	for _, site := range sites {
		switch {
		case site.IsZero() || e.isStillWritten(site):
		case site == old.Row || test.Contains(site):
			return fact.Site{}
		case helper.IsZero():
			helper = functionAround(site)
		}
	}
	// An approval of the helper's file must not lift what the test's own edit did.
	if helper.Contains(test) || helper.Path() != test.Path() && !e.isStillWritten(test) {
		return fact.Site{}
	}
	return helper
}

func (e *explainer) isStillWritten(site fact.Site) bool {
	return len(e.copies(site)) > 0 || !slices.Contains(e.Edited, site.Path())
}

// functionAround returns the innermost function with a name that holds a place.
func functionAround(site fact.Site) (function fact.Site) {
	syntax.Walk(site.File.Root, func(n *syntax.Node) bool {
		isAround := n.Start <= site.Node.Start && site.Node.End <= n.End
		if isAround && n.Kind == syntax.Func && n.Text != "" {
			function = fact.Site{File: site.File, Node: n}
		}
		return isAround
	})
	return function
}
