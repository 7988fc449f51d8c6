package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/excuse"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Change is a matching, and what it was made from.
type Change struct {
	Before, After []*fact.File
	Matching      *match.Matching
	Excuses       *excuse.Set
	Code          *project.Code
	// Edited lists the changed files that are tests or support them.
	Edited []string
}

type explainer struct {
	Change
	rules    []*rule
	newFiles map[string]*fact.File
	findings []report.Finding
	outcomes map[*fact.Check]report.Outcome
	// reported maps what a finding is about to its place in findings.
	reported map[topic]int
	// worded does the same by what the reader sees, since several checks of a helper are all shown as its call.
	worded map[wording]int
	// startedAsRemoval holds the places of those whose message speaks of a removal, though something took its place.
	startedAsRemoval map[int]bool
	// intact holds the new checks that are a lost one word for word, and so the edit of no other.
	intact map[*fact.Check]bool
	// spent holds the new checks that already explain an old one.
	spent map[*fact.Check]bool
	// editsOf lists the old checks that each new one is the counterpart of, and editedRows gives one for each old row that has any.
	editsOf    map[*fact.Check][]*fact.Check
	editedRows map[*syntax.Node]*fact.Check
	// byShape indexes nodes by [syntax.Node.Shape], and checkedAt holds those at which a new file's tests make checks.
	byShape   memo.Map[kindInFile, map[uint64][]*syntax.Node]
	checkedAt memo.Map[*fact.File, map[*syntax.Node]bool]
	// rows holds the checks of new tests by the shape of their row.
	rows memo.Map[*fact.Case, map[uint64][]*fact.Check]
	// gone holds the answers of lossOf.
	gone memo.Map[*fact.Case, subjectLoss]
	// edited holds, by [fact.Check.Key], the checks that were reported as edited.
	edited    map[uint64]*fact.Check
	diffs     memo.Map[[2]*syntax.File, lineDiff]
	newHollow func() []*fact.Check
}

// Explain returns the findings of a change, and the outcome of each old check that was not kept.
func Explain(change Change) ([]report.Finding, map[*fact.Check]report.Outcome) {
	e := &explainer{
		Change: change, rules: all(), newFiles: map[string]*fact.File{},
		outcomes: map[*fact.Check]report.Outcome{}, reported: map[topic]int{}, worded: map[wording]int{}, startedAsRemoval: map[int]bool{},
		intact: map[*fact.Check]bool{}, spent: map[*fact.Check]bool{},
		editsOf: map[*fact.Check][]*fact.Check{}, editedRows: map[*syntax.Node]*fact.Check{}, edited: map[uint64]*fact.Check{},
	}
	e.newHollow = sync.OnceValue(e.listNewHollow)
	for _, file := range change.After {
		e.newFiles[file.Path] = file
	}
	// Those that are still written go first, so that none of them passes for the edit of another.
	lost := lists.Without(change.Matching.Lost, e.explainDisabled)
	if lost = e.explainEdits(lost); len(lost) > 0 {
		replacements := e.newReplacements()
		for _, old := range lost {
			e.explainRemoved(old, replacements)
		}
	}
	for _, r := range e.rules {
		if r.added != nil {
			for _, f := range r.added(e) {
				e.report(r, f, nil)
			}
		}
	}
	for i := range e.findings {
		f := &e.findings[i]
		if f.Outcome == report.Rewritten && e.startedAsRemoval[i] {
			f.Message += ", and a new check may stand in for it"
		}
		f.Message += alsoIn(f.Affects)
	}
	return e.findings, e.outcomes
}

// apply reports the finding of the first rule that has one for an old check.
func (e *explainer) apply(old *fact.Check, ask func(*rule) *finding) bool {
	for _, r := range e.rules {
		if f := ask(r); f != nil {
			e.outcomes[old] = f.outcome
			e.report(r, f, old)
			return true
		}
	}
	return false
}

// explainDisabled explains a check that is still written, but can no longer fail as it could.
func (e *explainer) explainDisabled(old *fact.Check) bool {
	candidates := e.candidates(old)
	if i := slices.IndexFunc(candidates, func(by *fact.Check) bool { return e.isIntact(by, old) }); i >= 0 {
		e.intact[candidates[i]] = true
		return false
	}
	for _, by := range candidates {
		if !e.Matching.Claims(by, old) || by.Implied && by.State == fact.Swallowed && (!by.Blatant || e.mustThrow(old)) {
			continue
		}
		if e.applyDisabled(old, by) {
			e.spent[by], e.editsOf[by] = true, append(e.editsOf[by], old)
			return true
		}
	}
	return false
}

func (e *explainer) applyDisabled(old, by *fact.Check) bool {
	return e.apply(old, func(r *rule) *finding {
		if r.disabled == nil {
			return nil
		}
		return r.disabled(e, old, by)
	})
}

// mostRivals bounds the checks that are weighed against each other for one place.
const mostRivals = 30

// explainEdits explains the checks that have a counterpart, and returns the others. A later check of a test
// goes first if a counterpart looks more like it, so that dropping one check does not shift the rest.
func (e *explainer) explainEdits(lost []*fact.Check) []*fact.Check {
	isTried, isEdited := map[*fact.Check]bool{}, map[*fact.Check]bool{}
	var explain func(i int)
	explain = func(i int) {
		old := lost[i]
		if isTried[old] {
			return
		}
		isTried[old] = true
		for by := e.counterpart(old); by != nil; by = e.counterpart(old) {
			score := e.likeness(old, by)
			rival := slices.IndexFunc(lists.First(lost[i:], mostRivals), func(other *fact.Check) bool {
				return other.Case == old.Case && !isTried[other] && e.likeness(other, by) > score
			})
			// A counterpart that is not as strict may serve both.
			if rival < 0 || !e.newEdit(old, by).asStrict {
				isEdited[old] = e.explainEdited(old, by)
				return
			}
			explain(i + rival)
		}
	}
	for i := range lost {
		explain(i)
	}
	return slices.DeleteFunc(lost, func(old *fact.Check) bool { return isEdited[old] })
}

// explainEdited explains a check by a counterpart which says something else.
func (e *explainer) explainEdited(old, by *fact.Check) bool {
	if e.editsOf[by] = append(e.editsOf[by], old); !old.Row.IsZero() && !by.Row.IsZero() {
		e.editedRows[old.Row.Node] = by
	}
	if by.State == fact.Constant && !old.Folded {
		return e.applyDisabled(old, by)
	}
	if e.isSwitchedOff(old, by) && e.applyDisabled(old, by) {
		e.spent[by] = true
		return true
	}
	d := e.newEdit(old, by)
	e.spent[by], e.edited[old.Key()] = d.asStrict, old
	return e.apply(old, func(r *rule) *finding {
		if r.edited == nil {
			return nil
		}
		return r.edited(e, d)
	})
}

// explainRemoved explains a check that has no counterpart.
func (e *explainer) explainRemoved(old *fact.Check, replacements *replacements) {
	if duplicate := e.edited[old.Key()]; duplicate != nil && duplicate.Case != old.Case {
		// Another test made the very same check, and what became of that has been reported.
		e.outcomes[old] = e.outcomes[duplicate]
		return
	}
	gone := e.newRemoval(old)
	e.apply(old, func(r *rule) *finding {
		if r.removed == nil {
			return nil
		}
		f := r.removed(e, gone)
		if f == nil {
			return nil
		}
		if f.outcome == report.Removed && f.advice == "" && gone.successor != nil && !f.hollows && e.isAboutSetup(old) {
			f.outcome, f.message = report.Rewritten, titleOf(old)+" has another set-up"
		}
		f.markReplaced(old, replacements.of(gone))
		if file := e.newFiles[old.Case.File.Path]; file != nil && file.Syntax.Broken && strings.Contains(file.Syntax.Source, heading(shown(old))) {
			f.message += ", or it is in a part of the file that does not parse"
		}
		return f
	})
}
