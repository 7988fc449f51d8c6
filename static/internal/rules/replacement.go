package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// "Removed" claims that nothing took a check's place. So lost checks are counted against the new ones
// that stand for nothing else, and only the surplus is removed.

// unit is what counts as one: a whole row, or an assertion for all of its rows.
type unit struct{ row, site, call *syntax.Node }

// spare is a unit of new checks that stands for no old one.
type spare struct {
	checks []*fact.Check
	isRow  bool
	// isUncountable is set if it may do the work of any number of checks, as a helper that cannot be followed may.
	isUncountable, isUsed bool
}

type replacements struct {
	*explainer
	// destinations lists the new tests that make a check of an old one.
	destinations map[*fact.Case][]*fact.Case
	// pairedRows holds the rows, old and new, of which some check has a counterpart.
	pairedRows map[*syntax.Node]bool
	spares     memo.Map[*fact.Case, []*spare]
	// about lists the tests with a check that stands for no old one, by the functions that such checks are about.
	about map[string][]*fact.Case
	found memo.Map[lostUnit, *spare]
}

type lostUnit struct {
	unit
	test *fact.Case
}

// newReplacements must be called once every edit is explained.
func (e *explainer) newReplacements() *replacements {
	r := &replacements{explainer: e, destinations: map[*fact.Case][]*fact.Case{}, pairedRows: map[*syntax.Node]bool{}, about: map[string][]*fact.Case{}}
	for _, file := range e.After {
		for _, by := range file.Checks {
			for _, old := range slices.Concat(e.Matching.Owners(by), e.editsOf[by]) {
				r.pairedRows[old.Row.Node], r.pairedRows[by.Row.Node] = true, true
				isNewHome := e.Matching.IsAdded(by.Case) || e.Matching.Successor(old.Case) == nil || e.Matching.Succeeds(by.Case, old.Case)
				if isNewHome && !old.Incidental && !slices.Contains(r.destinations[old.Case], by.Case) {
					r.destinations[old.Case] = append(r.destinations[old.Case], by.Case)
				}
			}
			if r.isSpare(by) && by.Case.Helper == "" {
				for _, name := range subjectsOf(by) {
					if !slices.Contains(r.about[name], by.Case) {
						r.about[name] = append(r.about[name], by.Case)
					}
				}
			}
		}
	}
	return r
}

func (r *replacements) isSpare(check *fact.Check) bool {
	return check.State == fact.Live && !check.Implied && (!isRuns(check) || check.Opaque) && !r.Matching.Taken(check) && r.editsOf[check] == nil
}

func (r *replacements) unitOf(check *fact.Check) unit {
	if !check.Row.IsZero() && !r.pairedRows[check.Row.Node] {
		return unit{row: check.Row.Node}
	}
	return unit{site: check.Site.Node, call: check.Call.Node}
}

func (r *replacements) sparesOf(test *fact.Case) []*spare {
	return r.spares.Get(test, func() []*spare { return r.listSpares(test) })
}

func (r *replacements) listSpares(test *fact.Case) (spares []*spare) {
	byUnit := map[unit]*spare{}
	for _, check := range test.Checks {
		if !r.isSpare(check) {
			continue
		}
		key := r.unitOf(check)
		if byUnit[key] == nil {
			byUnit[key] = &spare{isRow: key.row != nil}
			spares = append(spares, byUnit[key])
		}
		s := byUnit[key]
		s.checks, s.isUncountable = append(s.checks, check), s.isUncountable || !s.isRow && isUncountable(check)
	}
	return spares
}

// isUncountable reports an assertion that no table knows, or one on rows or expected output that are read at run time.
func isUncountable(check *fact.Check) bool {
	atom := fact.AtomOf(check.Claim)
	for part := range check.Claim.Parts() {
		if name := strings.ToLower(part.Callee()); part.Is(term.OpEach) && !term.Same(part, atom.Subject) && atom.Expected.HasPart(part) ||
			strings.HasPrefix(name, "readfile") || name == "read_text" {
			return true
		}
	}
	return check.Opaque || atom.Verb == term.Unknown
}

// of returns the new checks that took the place of a lost one, or nil.
func (r *replacements) of(gone *removal) []*fact.Check {
	old := gone.old
	if !gone.hasRow && r.editedRows[old.Row.Node] != nil {
		return []*fact.Check{r.editedRows[old.Row.Node]}
	}
	if by := cmp.Or(r.wholeValue(gone), r.forBothBranches(gone)); by != nil {
		return []*fact.Check{by}
	}
	key := lostUnit{r.unitOf(old), old.Case}
	if found := r.found.Get(key, func() *spare { return r.take(gone, key.row != nil) }); found != nil {
		return found.checks
	}
	return nil
}

// wholeValue returns a new comparison of a whole list or record that a lost check looked into. It may do the work of many.
func (r *replacements) wholeValue(gone *removal) *fact.Check {
	old := gone.old
	for by := range r.Matching.Near(old) {
		now := fact.AtomOf(by.Claim)
		if by.State != fact.Live || by.Implied || !pins(now) || now.Expected.Kind <= term.Number || term.Same(now.Subject, fact.AtomOf(old.Claim).Subject) {
			continue
		}
		if looksInto(old, now.Subject) && !slices.ContainsFunc(slices.Concat(r.Matching.Owners(by), r.editsOf[by]), func(was *fact.Check) bool {
			then := fact.AtomOf(was.Claim)
			return pins(then) && term.Same(then.Subject, now.Subject)
		}) {
			return by
		}
	}
	return nil
}

// forBothBranches returns a check that is newly made whichever way a condition goes, where a lost one was
// made on one side and its subject was checked on the other too. A run made only one of the two.
func (r *replacements) forBothBranches(gone *removal) *fact.Check {
	const farthest = 500
	old, last := gone.old, len(gone.old.Given)-1
	if last < 0 || gone.successor == nil {
		return nil
	}
	subject, otherwise := fact.AtomOf(old.Claim).Subject, term.Not(old.Given[last].Condition)
	if !slices.ContainsFunc(lists.First(old.Case.Checks, farthest), func(twin *fact.Check) bool {
		return !twin.Implied && len(twin.Given) == last+1 && term.Same(twin.Given[last].Condition, otherwise) && term.Same(fact.AtomOf(twin.Claim).Subject, subject)
	}) {
		return nil
	}
	isUnconditional := func(check *fact.Check) bool { return len(check.Given) <= last }
	for _, by := range lists.First(gone.successor.Checks, farthest) {
		if by.State == fact.Live && isUnconditional(by) && by.Row.ReadsAs(old.Row) && isOfSameFunction(old, by) &&
			!slices.ContainsFunc(slices.Concat(r.Matching.Owners(by), r.editsOf[by]), func(was *fact.Check) bool { return was.Row == old.Row && isUnconditional(was) }) {
			return by
		}
	}
	return nil
}

// sparesFor lists the spares that may stand in for a lost check: any in the tests that carry on its own, and
// elsewhere those about the same function. If its test lives on, they must ask the very same question in a new one.
func (r *replacements) sparesFor(gone *removal) (found []*spare) {
	const mostTests = 20
	old, then := gone.old, fact.AtomOf(gone.old.Claim)
	own := r.destinations[old.Case]
	if gone.successor != nil {
		own = slices.Concat([]*fact.Case{gone.successor}, own)
	}
	for _, test := range lists.First(own, mostTests) {
		found = append(found, r.sparesOf(test)...)
	}
	for _, name := range subjectsOf(old) {
		for _, test := range lists.First(r.about[name], mostTests) {
			isAdded := r.Matching.IsAdded(test)
			for _, s := range r.sparesOf(test) {
				if gone.successor == nil && isAdded || slices.ContainsFunc(s.checks, func(by *fact.Check) bool {
					if now := fact.AtomOf(by.Claim); gone.successor != nil {
						return isAdded && now.Verb == then.Verb && now.Not == then.Not && term.Same(now.Subject, then.Subject)
					}
					return slices.Contains(subjectsOf(by), name)
				}) {
					found = append(found, s)
				}
			}
		}
	}
	return found
}

func (r *replacements) take(gone *removal, isRow bool) *spare {
	old := gone.old
	spares := r.sparesFor(gone)
	ofOthers := func(s *spare) bool { return !isOfSameFunction(old, s.checks[0]) }
	for _, s := range slices.Concat(lists.Without(lists.First(spares, mostRivals), ofOthers), spares) {
		by := s.checks[0]
		if s.isUsed && !s.isUncountable || by.Incidental && !old.Incidental {
			continue
		}
		// One more row for an old loop does not make up for an assertion, nor one more assertion in it for a row.
		if s.isRow == isRow || by.Row.IsZero() || s.isRow && !r.hasAssertionLike(old.Case, by) {
			s.isUsed = true
			return s
		}
	}
	return nil
}

func (r *replacements) hasAssertionLike(test *fact.Case, by *fact.Check) bool {
	const farthest = 500
	return slices.ContainsFunc(lists.First(test.Checks, farthest), func(check *fact.Check) bool {
		return !check.Row.IsZero() && check.Site.ReadsAs(by.Site)
	})
}

// markReplaced makes a rewrite of a removal, unless that went with its subject, or only some machines make the new checks.
func (f *finding) markReplaced(old *fact.Check, by []*fact.Check) {
	if len(by) == 0 || f.outcome != report.Removed || f.advice != "" || isMadeEverywhere(old) && !slices.ContainsFunc(by, isMadeEverywhere) {
		return
	}
	f.outcome, f.isReplacement, f.expectsOther = report.Rewritten, true, true
	for _, check := range by {
		then, now := fact.AtomOf(old.Claim), fact.AtomOf(check.Claim)
		// The guard lets a rewrite wait for evidence only if the same value is still expected, or is handed to a helper.
		// So many checks expect nil that it tells only of the same function.
		isPlain := then.Expected.Kind != term.Null && then.Expected.Kind != term.Bool
		isSame := now.Verb == then.Verb && now.Not == then.Not && term.Same(now.Expected, then.Expected)
		if isSame && (isPlain || pins(then) && then.Expected.Kind == term.Null && isOfSameFunction(old, check)) || isPlain && check.Opaque && check.Claim.HasPart(then.Expected) {
			f.expectsOther = false
			// A helper that cannot be followed may want less of that value.
			f.keepsExpectation = f.keepsExpectation || !check.Opaque && !admitsMore(then, now) &&
				len(check.Given) <= len(old.Given) && alternatives(check.Claim) <= alternatives(old.Claim) && options(check.Claim) <= options(old.Claim)
		}
	}
}
