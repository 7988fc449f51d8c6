package rules

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// removal is an old check with nothing in its place, and what is left of it in the new source.
type removal struct {
	old *fact.Check
	// successor is the test that carries on its own, or nil.
	successor *fact.Case
	// Each of these is set if that part of it is still written.
	hasRow, hasCall, hasSite bool
	// unused is where it is still written, if no check is made there.
	unused fact.Site
}

func (e *explainer) newRemoval(old *fact.Check) *removal {
	isWritten := func(site fact.Site) bool { return len(e.copies(site)) > 0 }
	return &removal{
		old: old, successor: e.Matching.Successor(old.Case), unused: e.unused(shown(old)),
		hasRow: isWritten(old.Row), hasCall: isWritten(old.Call), hasSite: isWritten(old.Site),
	}
}

// isWholeTest reports whether the check's test is gone too.
func (r *removal) isWholeTest() bool { return r.successor == nil && r.old.Case.Name != "" }

// describeRemoval starts the finding for a removal. It is a warning if the check's subject went too.
func (e *explainer) describeRemoval(r *removal, message string) *finding {
	old := r.old
	f := &finding{
		message: message, outcome: report.Removed, advice: adviceIf(e.Code.Removes(old)), subjectStays: !e.Code.Deletes(old),
		about: old.Site, via: old.Call, before: quote(shown(old)), places: places(old, nil),
	}
	if r.successor != nil {
		f.places = places(old, nil, r.successor.Site)
		f.hollows = !slices.ContainsFunc(r.successor.Checks, func(c *fact.Check) bool {
			return c.State == fact.Live && !c.Implied && fact.AtomOf(c.Claim).Verb != term.Runs
		})
	}
	return f
}

// count counts the checks of a case, which may be nil, whose row and place read as old ones did.
// Without a place, any will do.
func (e *explainer) count(c *fact.Case, site, row fact.Site) (n int) {
	const farthest = 500
	if c == nil {
		return 0
	}
	rowShape, siteShape := row.Node.Shape(), site.Node.Shape()
	for _, check := range lists.First(c.Checks, farthest) {
		if check.State == fact.Live && !check.Implied && check.Row.Node.Shape() == rowShape && (site.IsZero() || check.Site.Node.Shape() == siteShape) {
			n++
		}
	}
	return n
}
