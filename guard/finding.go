package guard

import (
	"slices"

	"github.com/guardian/guardian/report"
)

// checkGuard marks the findings that are the guard's own, not the weakening check's.
const checkGuard report.Check = "guard"

// The guard's own rules. The `rules` key of the config does not reach them.
const (
	ruleUnjudged       = "cannot-judge"
	ruleSelfProtection = "self-protection"
	ruleLocked         = "test-locked"
	ruleTestFirst      = "test-first"
	ruleTestsFail      = "tests-fail"
)

// objection makes a finding that refuses a call. The file may be empty. The
// message is a phrase, and the fix tells the agent in full sentences what to do.
func objection(rule, file, message, fix string) report.Finding {
	return report.Finding{Check: checkGuard, Rule: rule, Severity: report.Error, File: file, Message: message, Fix: fix}
}

func unjudged(file string, err error) report.Finding {
	return objection(ruleUnjudged, file, "this change cannot be judged, because "+err.Error(),
		"Read the file again and retry with its exact text. If that is not the cause, stop and tell the user.")
}

func selfProtection(file, message string) report.Finding {
	return objection(ruleSelfProtection, file, message,
		"Only the user may change how Guardian works. If that is needed, stop and tell them what to change and why.")
}

func isSelfProtection(f report.Finding) bool { return f.Rule == ruleSelfProtection }

func isError(f report.Finding) bool { return f.Severity == report.Error }

func objects(findings []report.Finding) bool { return slices.ContainsFunc(findings, isError) }
