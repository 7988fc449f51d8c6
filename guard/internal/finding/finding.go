// Package finding makes the guard's own findings, and puts any finding into words for the agent.
package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

// checkGuard marks the findings that are the guard's own, not the weakening check's.
const checkGuard report.Check = "guard"

// The guard's own rules. The `rules` key of the config does not reach them.
const (
	RuleUnjudged       = "cannot-judge"
	RuleSelfProtection = "self-protection"
	RuleLocked         = "test-locked"
	RuleTestFirst      = "test-first"
	RuleTestsFail      = "tests-fail"
	RuleShellEdit      = "shell-edit"
	RuleDestructive    = "destructive"
)

// Advice that several jobs give.
const (
	FixSnapshot = "A snapshot is the expected output: fix the code so that it matches. If the output should change, stop and ask the user to update it."
	FixLocked   = "Put new tests in a new file, and fix the code under test. If an existing test is wrong, stop and explain that to the user."
	fixTheCode  = "Fix the code under test instead. If you believe the test is wrong, stop and explain that to the user; " +
		"do not make the same change another way."
	codeFirst   = "If the user asked you to rename, move or delete the code, do that first; its tests may then follow. Rename a helper and its calls in one edit, and move a test and mend its imports in one command."
	moveInOrder = "To move checks to another file, add them there first; then their removal here passes."
)

const (
	// MaxQuoted findings are shown with before and after, and MaxListed are named at all.
	MaxQuoted    = 30
	MaxListed    = 150
	maxQuoteSize = 300
)

// New makes a finding that refuses a call. The file may be empty. The message is a phrase, and the
// fix tells the agent in full sentences what to do.
func New(rule, file, message, fix string) report.Finding {
	return report.Finding{Check: checkGuard, Rule: rule, Severity: report.Error, File: file, Message: message, Fix: fix}
}

// SelfProtection refuses a change to Guardian itself.
func SelfProtection(file, message string) report.Finding {
	return New(RuleSelfProtection, file, message,
		"Only the user may change how Guardian works. If that is needed, stop and tell them what to change and why.")
}

// First is the first error, or failing that the first finding.
func First(findings []report.Finding) report.Finding {
	return findings[max(0, slices.IndexFunc(findings, IsError))]
}

// LogEntry sums the findings up by the first.
func LogEntry(outcome state.Outcome, findings []report.Finding) state.Entry {
	first := First(findings)
	return state.Entry{Outcome: outcome, File: first.File, Rule: first.Rule, Summary: Quote(first.Message)}
}

// List shows the findings, each with what it compared.
func List(findings []report.Finding) string { return list(findings, MaxQuoted) }

// Headlines shows the findings without that.
func Headlines(findings []report.Finding) string { return list(findings, 0) }

func list(findings []report.Finding, quoted int) string {
	var lines []string
	for i, f := range findings {
		if i == MaxListed {
			lines = append(lines, fmt.Sprintf("...and %d more.", len(findings)-i))
			break
		}
		lines = append(lines, Headline(f))
		if i < quoted && f.Before != "" {
			lines = append(lines, "  before: "+Quote(f.Before))
		}
		if i < quoted && f.After != "" {
			lines = append(lines, "  after:  "+Quote(f.After))
		}
		if i < quoted && f.Evidence != "" {
			lines = append(lines, "  ran:    "+Quote(f.Evidence))
		}
	}
	return strings.Join(lines, "\n")
}

// Headline gives a finding's place, message and rule on one line.
func Headline(f report.Finding) string {
	text := f.Message + " [" + f.Rule + "]"
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
	case f.File != "":
		return f.File + ": " + text
	}
	return text
}

// Advice says once what to do about each kind of finding.
func Advice(findings []report.Finding) string {
	var fixes []string
	for _, f := range findings {
		fix := f.Fix
		if isAboutTests(f) && !isAboutNewCheck(f) {
			fix = fixTheCode
		}
		if fix != "" && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	if slices.ContainsFunc(findings, IsRemoval) {
		fixes = append(fixes, moveInOrder)
	}
	if slices.ContainsFunc(findings, codeMayExplain) {
		fixes = append(fixes, codeFirst)
	}
	return strings.Join(fixes, "\n")
}

// Quote puts source on one line of bounded length.
func Quote(source string) string {
	return words.Clip(strings.Join(strings.Fields(source), " "), maxQuoteSize)
}

// Paragraphs joins the texts that are not empty.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
