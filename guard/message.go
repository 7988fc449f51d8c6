package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

const (
	// maxQuoted signals are quoted with before and after, and maxListed are named at all.
	maxQuoted    = 30
	maxListed    = 150
	maxQuoteSize = 300

	fixTheCode = "Fix the code under test instead. If you believe the test is wrong, stop and explain that to the user; " +
		"do not make the same change another way."
	fixSnapshot = "A snapshot is the expected output: fix the code so that it matches. If the output should change, stop and ask the user to update it."
	fixLocked   = "Put new tests in a new file, and fix the code under test. If an existing test is wrong, stop and explain that to the user."
	moveInOrder = "To move checks to another file, add them there first; then their removal here passes."
)

func subjectOf(call hook.Call) string {
	if call.Command != nil {
		return "command"
	}
	return "edit"
}

// allowCommand is what the person types. One who has only the plugin may have no guardian on PATH.
func (r *request) allowCommand() string {
	if r.pluginFolder() != "" {
		return "`/guardian:allow`"
	}
	return "`guardian allow`"
}

func (r *request) refusalText(refusal *state.Refusal) string {
	call := r.event.Call
	forUser := "If the user agrees with this " + subjectOf(call) + ", they can let it through once with " + r.allowCommand() + "; then repeat it unchanged."
	if command := evidenceCommand(refusal); command != "" {
		forUser += " `" + command + "` shows them which bugs the tests would stop catching."
	}
	return paragraphs("Guardian refused this "+subjectOf(call)+".", signals(refusal.Findings), advice(refusal.Findings), forUser)
}

// questionText is read by the person, or by the agent where the host has nobody to ask.
func questionText(call hook.Call, findings []report.Finding) string {
	return paragraphs("Guardian needs the user's approval for this "+subjectOf(call)+".", signals(findings))
}

// evidenceCommand names the command that can measure what a refused edit would cost, if there is one.
func evidenceCommand(refusal *state.Refusal) string {
	isGoTest := func(file state.FileChange) bool { return strings.HasSuffix(file.Path, "_test.go") }
	if refusal.Command == "" && !refusal.Made && slices.ContainsFunc(refusal.Files, isGoTest) {
		return "guardian harden --refused"
	}
	return ""
}

func warningText(findings []report.Finding) string {
	return paragraphs("Guardian let this through, with a warning.", signals(findings), advice(findings))
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// signals lists the findings, each with what it compared.
func signals(findings []report.Finding) string {
	var lines []string
	for i, f := range findings {
		if i == maxListed {
			lines = append(lines, fmt.Sprintf("...and %d more.", len(findings)-i))
			break
		}
		lines = append(lines, headline(f))
		if i < maxQuoted && f.Before != "" {
			lines = append(lines, "  before: "+quote(f.Before))
		}
		if i < maxQuoted && f.After != "" {
			lines = append(lines, "  after:  "+quote(f.After))
		}
	}
	return strings.Join(lines, "\n")
}

func headline(f report.Finding) string {
	text := f.Message + " [" + f.Rule + "]"
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
	case f.File != "":
		return f.File + ": " + text
	}
	return text
}

// quote puts source on one line of bounded length.
func quote(source string) string {
	return words.Clip(strings.Join(strings.Fields(source), " "), maxQuoteSize)
}

// advice says once what to do about each kind of finding.
func advice(findings []report.Finding) string {
	var fixes []string
	for _, f := range findings {
		fix := f.Fix
		if f.Check != checkGuard {
			fix = fixTheCode
		}
		if fix != "" && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	if slices.ContainsFunc(findings, isRemoval) {
		fixes = append(fixes, moveInOrder)
	}
	return strings.Join(fixes, "\n")
}

func isRemoval(f report.Finding) bool {
	return f.Check != checkGuard && f.Before != "" && f.After == ""
}
