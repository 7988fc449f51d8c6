package rules

import (
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// stock counts what the old tests already had, so that moving or renaming it is no addition.
type stock map[uint64]int

func (s stock) take(key uint64) bool {
	s[key]--
	return s[key] >= 0
}

// additions reports skips, focus marks and hollow checks that are new.
func (e *explainer) additions(before, after []*fact.File) {
	focus, bypass := 0, map[string]bool{}
	for _, file := range before {
		if focus += len(file.Focus); file.Bypass != nil {
			bypass[file.Bypass.Problem] = true
		}
	}
	for _, file := range after {
		for _, site := range file.Focus {
			if focus--; focus < 0 {
				e.report(finding{rule: catalog.TestFocused, message: "a focus mark keeps the other tests from running", about: site, after: heading(site), places: []fact.Site{site}})
			}
		}
		if b := file.Bypass; b != nil && !bypass[b.Problem] {
			e.report(finding{rule: catalog.RunBypassed, message: b.Problem, about: b.Site, after: quote(b.Site), places: []fact.Site{b.Site}})
		}
	}
	e.newSkips(before, after)
	e.newHollowChecks(before, after)
}

func (e *explainer) newSkips(before, after []*fact.File) {
	known, ran, spare := map[*fact.Case]bool{}, map[*fact.Case]bool{}, 0
	skipped := map[uint64]bool{}
	for _, file := range before {
		names := map[string]int{}
		for _, c := range file.Cases {
			names[c.Name]++
		}
		for _, c := range file.Cases {
			successor := e.Successor(c)
			if c.Skip.IsZero() {
				ran[successor] = ran[successor] || successor != nil && successor.Name == c.Name && names[c.Name] == 1
				continue
			}
			skipped[e.shape(c.Site)] = true
			if successor == nil || known[successor] || names[c.Name] > 1 && successor.Skip.IsZero() {
				// It may have been renamed, or have changed places with a namesake.
				spare++
			}
			known[successor] = true
		}
	}
	for _, file := range after {
		// A test that is declared once for each of several settings may leave some of them out.
		runs := map[fact.Site]bool{}
		for _, c := range file.Cases {
			runs[c.Site] = runs[c.Site] || c.Skip.IsZero() && c.Site.Node != nil && c.Site.Node.Kind == syntax.Call
		}
		for _, c := range file.Cases {
			if c.Skip.IsZero() || runs[c.Site] || known[c] || slices.Contains(file.Syntax.Root.Notes, c.Skip.Node) {
				continue
			}
			if !ran[c] && c.Site.Path != file.Path && c.Skip.Path == c.Site.Path && (skipped[e.shape(c.Site)] || e.blame(c.Skip.Path) != c.Skip.Path) {
				// A new subclass inherits a test that its base has skipped all along.
				continue
			}
			// A skip that ended elsewhere does not pay for one on a test that ran.
			if !ran[c] {
				spare--
			}
			if ran[c] || spare < 0 {
				f := finding{rule: catalog.TestSkipped, message: title(c) + " is skipped", about: c.Skip, after: heading(c.Skip), places: []fact.Site{c.Skip, c.Site}}
				if c.Skip.Path != c.Site.Path {
					// The mark is in a wrapper, and the test shows which of its members was used.
					f.after, f.places = heading(c.Site), []fact.Site{c.Site, c.Skip}
				}
				e.report(f)
			}
		}
	}
}

func (e *explainer) newHollowChecks(before, after []*fact.File) {
	had := stock{}
	for _, file := range before {
		for _, check := range hollowChecks(file) {
			had[uint64(check.State)]++
		}
	}
	var unmatched []*fact.Check
	shapes, claimed := stock{}, map[uint64]bool{}
	for _, file := range before {
		for _, check := range file.Checks {
			// x.equals(x) may be spelled as an assertion that x equals x.
			if atom := fact.AtomOf(check.Claim); atom.Verb.Strictness() > 0 && !atom.Subject.Has(term.Literal) && term.Same(atom.Subject, atom.Expected) {
				claimed[atom.Subject.Hash] = true
			}
		}
		for _, check := range hollowChecks(file) {
			shapes[e.shape(check.Site)]++
		}
	}
	for _, file := range after {
		for _, check := range hollowChecks(file) {
			if check.State == fact.Constant && claimed[fact.AtomOf(check.Claim).Subject.Hash] {
				continue
			}
			if !shapes.take(e.shape(check.Site)) || !had.take(uint64(check.State)) {
				unmatched = append(unmatched, check)
			}
		}
	}
	for _, check := range unmatched {
		// One that was hollow before may have been reworded.
		if !had.take(uint64(check.State)) {
			e.powerless(check, nil)
		}
	}
}

// hollowChecks lists, once for each place, the checks that plainly cannot fail.
func hollowChecks(file *fact.File) []*fact.Check {
	var hollow []*fact.Check
	seen := map[fact.Site]bool{}
	for _, c := range file.Cases {
		// A test whose checks are all constant, and that calls nothing, tests nothing.
		empty := c.Skip.IsZero() && !slices.ContainsFunc(c.Checks, func(check *fact.Check) bool {
			return check.State != fact.Constant && !check.Incidental
		})
		isReal := slices.ContainsFunc(c.Checks, func(check *fact.Check) bool {
			return check.State == fact.Live && !check.Implied && !check.Incidental
		})
		for _, check := range c.Checks {
			if isReal && check.State == fact.Constant && check.Claim.Kind == term.Relation {
				// Beside real checks, comparing a value with itself is a test of its equality.
				continue
			}
			if isReal && isRemark(check) {
				continue
			}
			if check.State == fact.Swallowed && isRuns(check) && !check.Site.IsZero() && check.Site.Node.Kind != syntax.Call {
				// An error that is raised again, to be caught further out, is no assertion.
				continue
			}
			if c.Helper == "" && check.State != fact.Live && !check.Implied && (check.Blatant || empty && check.State == fact.Constant) && !seen[check.Site] {
				seen[check.Site], hollow = true, append(hollow, check)
			}
		}
	}
	return hollow
}

// isRemark recognises ok(true, "why"), which only reports that a place was reached.
func isRemark(check *fact.Check) bool {
	n := check.Site.Node
	return check.State == fact.Constant && n != nil && n.Kind == syntax.Call && len(n.List) == 2 && !slices.Contains(n.List, nil) &&
		n.List[0].Kind == syntax.Bool && n.List[1].Kind == syntax.String
}
