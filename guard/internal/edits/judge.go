package edits

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// JudgeAll judges changes in any workspace. It also returns the workspace that should decide on the
// call: the first in which there is an error.
func JudgeAll(ctx context.Context, r *workspace.Request, changes []*workspace.Change) (findings []report.Finding, deciding *workspace.Workspace) {
	deciding = changes[0].Workspace
	for _, w := range r.Opened {
		found := Judge(ctx, w, lists.Filter(changes, func(c *workspace.Change) bool { return c.Workspace == w }))
		if finding.HasError(found) && !finding.HasError(findings) {
			deciding = w
		}
		findings = append(findings, found...)
	}
	return findings, deciding
}

// Judge applies every rule on content to changes in one workspace. It returns the findings that stand,
// and marks each change with what Record must know of it.
func Judge(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change) []report.Finding {
	changes = lists.Filter(changes, (*workspace.Change).Differs)
	head, stop := readHead(ctx, w, changes)
	defer stop()
	alone := comparer{Workspace: w}
	findings, tests := applyRules(ctx, w, changes)
	lost := alone.compare(versions(tests))
	if len(findings)+len(lost) == 0 {
		return nil
	}
	// What follows asks git and the state, which most edits never need.
	rest := lists.Filter(changes, func(c *workspace.Change) bool {
		c.Restores = undoesDamage(c) || mayReturnToHead(c) && workspace.Same(workspace.CleanText(head()[c.Path]), c.After)
		return !c.Restores
	})
	if len(rest) < len(changes) {
		findings, tests = applyRules(ctx, w, rest)
		lost = alone.compare(versions(tests))
	}
	// A rewrite may wait to be run at the end of the turn. Before a call, that is tried first, since it starts no
	// process. For a change that is made, the other excuses come first, since they may save that run.
	waits := func() bool { return leaveToRunning(w, tests, slices.Concat(findings, lost)) }
	if finding.HasError(lost) && (tests[0].Made || !waits()) {
		lost = reconsider(ctx, w, changes, tests, alone.excuse(ctx, tests, lost))
	}
	if waits() {
		lost = slices.DeleteFunc(lost, finding.IsError)
	}
	return outsideTask(w, changes, append(findings, alone.withDamage(tests, lost)...))
}

// Blame returns the changes that the errors are about. If one is about none, any may have caused it.
func Blame(changes []*workspace.Change, errors []report.Finding) []*workspace.Change {
	if slices.ContainsFunc(errors, func(f report.Finding) bool { return !IsAbout(f, changes) }) {
		return lists.Filter(changes, func(c *workspace.Change) bool { return !c.Restores })
	}
	return lists.Filter(changes, func(c *workspace.Change) bool { return len(finding.In(c.Path, errors)) > 0 })
}

// IsAbout reports whether one of the changes causes the finding.
func IsAbout(f report.Finding, changes []*workspace.Change) bool {
	return slices.ContainsFunc(changes, func(c *workspace.Change) bool { return slices.Contains(f.Causes(), c.Path) })
}

// withDamage adds, to the errors in a file, what a command weakened there earlier. The person must
// see that too, because allowing a change accepts all that the file then holds.
func (c comparer) withDamage(tests []*workspace.Change, lost []report.Finding) []report.Finding {
	for _, test := range tests {
		damage := c.ReadSession().DamageTo(test.Path)
		if damage == nil || !finding.HasError(finding.In(test.Path, lost)) {
			continue
		}
		if intact, err := c.Stored(damage.Before); err == nil && !workspace.Same(intact, test.Before) {
			before, after := versions(tests)
			before[test.Path] = intact
			lost = append(lost, without(finding.Errors(finding.In(test.Path, c.compare(before, after))), lost)...)
		}
	}
	return lost
}

// excuse drops the errors if all that is lost is the agent's own, or has moved. It also sees the changes
// along with the turn's earlier ones: a rewrite may add the new check before it drops the old, and a
// helper may come after its first call.
func (c comparer) excuse(ctx context.Context, tests []*workspace.Change, findings []report.Finding) []report.Finding {
	lost := lists.Filter(findings, finding.IsWeakening)
	if len(lost) == 0 {
		return findings
	}
	rest := lists.Without(findings, finding.IsWeakening)
	earlier, revises := earlierVersions(c.Workspace, tests)
	inTurn := sync.OnceValue(func() []report.Finding { return c.addedInTurn(tests, earlier) })
	isOfThese := func(test report.Test) bool { return slices.Contains(workspace.Paths(tests), test.File) }
	affectsEarlierEdit := func(f report.Finding) bool {
		return slices.ContainsFunc(f.Affects, func(test report.Test) bool { return !isOfThese(test) && c.ReadSession().WrittenTo(test.File) != nil })
	}
	isJudgedLater := func(f report.Finding) bool {
		// Restoring another file would not bring back what a test of these files lost.
		return IsAbout(f, tests) || c.ReadSession().ProvisionalFor(f.File) != nil && !slices.ContainsFunc(f.Affects, isOfThese)
	}
	switch {
	case revises && len(inTurn()) == 0:
		for _, test := range tests {
			test.Revises = c.ReadSession().DamageTo(test.Path) == nil
		}
		return rest
	case c.movedElsewhere(ctx, tests, lost):
		return rest
	case !revises && (earlier == nil || !slices.ContainsFunc(lost, affectsEarlierEdit)):
	case len(inTurn()) == 0, canWait(c.Workspace, tests, inTurn()) && lists.All(inTurn(), isJudgedLater):
		return append(rest, inTurn()...)
	}
	return findings
}

// InTask reports whether the person has allowed a task that covers the finding.
func InTask(w *workspace.Workspace, f report.Finding) bool {
	return finding.TaskCovers(w.Config, f) && w.ReadSession().InTask()
}

// outsideTask returns the findings that no allowed task covers, and gives each change its share of both kinds.
func outsideTask(w *workspace.Workspace, changes []*workspace.Change, findings []report.Finding) []report.Finding {
	isCovered := func(f report.Finding) bool { return InTask(w, f) }
	covered := lists.Filter(findings, isCovered)
	findings = slices.DeleteFunc(findings, isCovered)
	for _, c := range changes {
		c.InTask, c.Errors = finding.In(c.Path, covered), finding.Errors(finding.In(c.Path, findings))
	}
	return findings
}

// applyRules also returns the changes whose checks are still to be compared.
func applyRules(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change) (findings []report.Finding, compared []*workspace.Change) {
	for _, c := range changes {
		findings = append(findings, selfprotect.Judge(c, changes)...)
		switch role := c.Role(); {
		case !role.CanWeakenTests() || w.Config.Guard.Mode == config.ModeOff:
		case c.Err != nil && role == workspace.HoldsChecks && strings.HasSuffix(c.Path, ".rs") && !bytes.Contains(c.Before, []byte("test")):
			// A Rust file is read only for the tests that it might hold, and this one holds none.
		case c.Err != nil && role == workspace.TestData:
			// Bulky data is common, and may be no test's. It is left to `guardian check`.
		case c.Err != nil:
			findings = append(findings, unjudged(c.Path, c.Err))
		case role == workspace.Snapshot:
			findings = append(findings, judgeSnapshot(c, changes)...)
		case c.IsLocked() && c.Before != nil && !IsOwn(c):
			findings = append(findings, finding.New(finding.RuleLocked, c.Path, "existing tests are read-only in this project (guard.mode: lock)", finding.FixLocked))
		default:
			compared = append(compared, c)
		}
	}
	findings = append(findings, overfitting(w, changes)...)
	if inConflict(ctx, w, compared) {
		return append(findings, compareResolution(w, compared)...), nil
	}
	return findings, compared
}

func unjudged(file string, err error) report.Finding {
	return finding.New(finding.RuleUnjudged, file, "this change cannot be judged, because "+err.Error(),
		"Read the file again and retry with its exact text. If that is not the cause, stop and tell the user.")
}
