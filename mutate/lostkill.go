package mutate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/mutate/internal/oldfailure"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

func (t *trial) lostKill() report.Finding {
	old := t.old.killer
	killer := cmp.Or(old.qualify(t.pkg, t.old.KilledBy), "test suite")
	finding := report.Finding{
		Rule: catalog.LostKill, Severity: report.Error, File: t.File, Line: t.Line, Mutant: t.ID, Tests: old.causes(t.old.KilledBy),
		Message: fmt.Sprintf("the old %s caught this bug in %s, and today's tests miss it: %s", killer, t.Function, t.Description),
		Fix:     "Restore the checks that caught these bugs, or add ones that do.",
	}
	if t.isMoot || t.isLostToNewCode() {
		finding.Severity, finding.Fix = report.Warning, "Where new code does the work of old code, delete the old or add a test that needs it."
		finding.Evidence = map[bool]string{false: "The test expects the same as before", true: "On today's code the old test does not notice it either,"}[t.isMoot] +
			" and " + t.Function + " itself changed, so new code may have taken over this line's work."
	}
	if t.baseCode != nil {
		finding.Message = fmt.Sprintf("behaviour changed: the old %s tells `%s` from `%s`, and no test of today's does", killer, words.Clip(t.Original, 80), words.Clip(t.Replacement, 80))
		finding.Fix = oldfailure.PinOrRestore
	}
	if t.fix != nil {
		finding.FixCommit = t.fix.Commit
		finding.Message = fmt.Sprintf("the old %s guards the fix in %.7s (%s); with that fix undone, today's tests pass", killer, t.fix.Commit, words.Clip(t.fix.Subject, 100))
	}
	return finding
}

// isLostToNewCode is true of a kill that was lost in an edited function, by a test that only followed its
// interface: it no longer builds, and either reading finds every check kept, or it vouches for the test and
// today's version does as much at the site.
func (t *trial) isLostToNewCode() bool {
	old, killer := t.old.killer, t.old.KilledBy
	c := &old.pkg.comparison
	isDoubted := slices.ContainsFunc(c.reviews, func(v *review) bool { return len(overlap(v.parts, []string{killer})) > 0 })
	if t.baseCode != nil || !suite.Within(killer, c.unbuilt...) || isDoubted && (!suite.Within(killer, old.vouched...) || t.slot == 0 || old.neglected[t.slot]) {
		return false
	}
	return t.isInEditedFunction()
}

// goesUnnoticedToday is true of a mutant in an edited function that makes no difference to how the old tests that meet
// it fail on today's code, while today's do as much at the site. The edit may have made it harmless.
func (t *trial) goesUnnoticedToday(ctx context.Context) (bool, error) {
	base := t.old.killer
	old := base.pkg.old
	if !base.isAtBase() || t.code != nil || !old.canJudge() || !suite.Within(t.old.KilledBy, base.suspects...) || !old.wiring.has[t.slot] || base.neglected[t.slot] || !t.isInEditedFunction() {
		return false, nil
	}
	for _, test := range base.suspects {
		if !base.suite.ReachOf([]string{test})[t.slot].Differs && !suite.Within(t.old.KilledBy, test) {
			continue
		}
		if suite.Within(test, base.pkg.comparison.unbuilt...) {
			return false, nil
		}
		if isAlike, err := old.suite.FailsAlike(ctx, test, t.slot); !isAlike {
			return false, err
		}
	}
	return true, nil
}

func (t *trial) isInEditedFunction() bool {
	change, _ := t.pkg.ownChange() // Its files have been read once already.
	return slices.ContainsFunc(change.Edits, func(edit decls.Edit) bool { return edit.File == t.File && edit.Name == t.Function })
}
