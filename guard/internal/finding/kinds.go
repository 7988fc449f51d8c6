package finding

import (
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

func IsError(f report.Finding) bool { return f.Severity == report.Error }

func HasError(findings []report.Finding) bool { return slices.ContainsFunc(findings, IsError) }

func Errors(findings []report.Finding) []report.Finding { return lists.Filter(findings, IsError) }

// In picks the findings that the change of one file causes.
func In(file string, findings []report.Finding) []report.Finding {
	return lists.Filter(findings, func(f report.Finding) bool { return slices.Contains(f.Causes(), file) })
}

// WentWithSubject reports a check or test that is removed along with a declaration that it names.
func WentWithSubject(f report.Finding) bool {
	return f.Outcome == report.Removed && !f.SubjectStays && !f.Hollows
}

// TaskCovers reports an error that an intended change of behaviour brings with it. It goes by rule too,
// since a check that only seems looser counts as rewritten.
func TaskCovers(cfg config.Config, f report.Finding) bool {
	if !IsError(f) || cfg.Guard.Mode == config.ModeLock {
		return false
	}
	switch f.Rule {
	case "expected-changed", "input-changed", "row-changed", "test-removed", "check-removed":
		return f.Outcome != report.Weakened && !f.Hollows
	}
	return f.Rule == catalog.SnapshotChanged
}

// ForCI picks the errors in a file that CI is likely to raise too. A trailer for any other would approve too much.
func ForCI(file string, findings []report.Finding) []report.Finding {
	return lists.Filter(Errors(In(file, findings)), func(f report.Finding) bool {
		return f.Check != checkGuard || f.Rule == catalog.SnapshotChanged || f.Rule == RuleLocked || file == config.FileName
	})
}

// NeedsPerson leaves out the refusals that tell the agent how to go on by itself.
func NeedsPerson(f report.Finding) bool {
	return IsError(f) && f.Rule != RuleUnjudged && f.Rule != RuleShellEdit && f.Rule != RuleTestFirst
}

// IsWeakening reports an error of the weakening check, and IsRemoval a check that left nothing behind.
func IsWeakening(f report.Finding) bool { return isAboutTests(f) && IsError(f) }
func IsRemoval(f report.Finding) bool {
	return f.Check != checkGuard && f.Before != "" && f.After == ""
}

func isAboutTests(f report.Finding) bool {
	return f.Check != checkGuard && !catalog.IsOverfitting(f.Rule)
}

// isAboutNewCheck reports a fault in what a change adds, such as a check that cannot fail. The code is not at fault there.
func isAboutNewCheck(f report.Finding) bool {
	return f.Outcome == "" && f.Before == "" && f.After != ""
}

// codeMayExplain reports a finding that a rename, move or deletion in the code could explain.
func codeMayExplain(f report.Finding) bool {
	return f.Outcome == report.Removed || f.Outcome == report.Rewritten && f.Check == report.CheckStatic && !f.ExpectsOther && f.Evidence == ""
}
