package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/report"
)

const (
	// maxQuoted signals are quoted with before and after, and maxListed are named at all.
	maxQuoted    = 30
	maxListed    = 150
	maxQuoteSize = 300

	fixTheCode = "Fix the code under test instead. If you believe the test is wrong, stop and explain that to the user; " +
		"do not make the same change another way."
)

func refusalText(call agent.Call, findings []report.Finding) string {
	subject := "edit"
	if call.Command != nil {
		subject = "command"
	}
	return paragraphs("Guardian refused this "+subject+".", signals(findings), advice(findings))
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
	line := []rune(strings.Join(strings.Fields(source), " "))
	if len(line) > maxQuoteSize {
		return string(line[:maxQuoteSize]) + "..."
	}
	return string(line)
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
	return strings.Join(fixes, "\n")
}
