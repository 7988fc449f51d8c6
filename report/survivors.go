package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/words"
)

const maxNamedTests = 3

// survivorKind is what an entry of the list of survivors stands for, the most useful first.
type survivorKind int

const (
	// missedLine is a line with a bug that tests ran and missed.
	missedLine survivorKind = iota
	untestedFunction
	unreachedLine
	// forwardedError is an `if` that only passes an error on.
	forwardedError
)

// survivorLine is a survivor that stands for others, which one new test is likely to catch along with it.
type survivorLine struct {
	Mutant
	kind survivorKind
	more int
}

// survivorLines lists the survivors on changed lines, the most useful first.
func (r Report) survivorLines() []survivorLine {
	type function struct{ file, name string }
	tested := map[function]bool{}
	for _, m := range r.Mutation.Mutants {
		if m.Status.Caught() || m.Status == Lived {
			tested[function{m.File, m.Function}] = true
		}
	}
	type group struct {
		function
		kind survivorKind
		line int
	}
	var lines []survivorLine
	groups := map[group]int{}
	for _, m := range r.Mutation.Mutants {
		if !m.Changed || !m.Status.Survived() {
			continue
		}
		key := group{function{m.File, m.Function}, missedLine, m.Line}
		if m.Function != "" && !tested[key.function] {
			key.kind, key.line = untestedFunction, 0
		} else if m.ForwardedError > 0 {
			key.kind, key.line = forwardedError, m.ForwardedError
		}
		at, known := groups[key]
		if !known {
			groups[key], lines = len(lines), append(lines, survivorLine{Mutant: m, kind: key.kind})
			continue
		}
		// One that a test ran says more than one that none did.
		if lines[at].more++; lines[at].Status == Uncovered && m.Status == Lived {
			lines[at].Mutant = m
		}
	}
	for i, line := range lines {
		if line.kind == missedLine && line.Status == Uncovered {
			lines[i].kind = unreachedLine
		}
	}
	slices.SortStableFunc(lines, func(a, b survivorLine) int { return cmp.Compare(a.kind, b.kind) })
	return lines
}

// others says how many more survivors an entry stands for.
func (s survivorLine) others() string {
	if s.more == 0 {
		return ""
	}
	where := map[survivorKind]string{untestedFunction: "in this function", forwardedError: "where this error is passed on"}[s.kind]
	return fmt.Sprintf(" (and %d more %s)", s.more, cmp.Or(where, "on this line"))
}

// missedBug is a survivor in one sentence.
func (m Mutant) missedBug() string {
	text := "the tests would miss this bug"
	if m.Function != "" {
		text += " in " + m.Function
	}
	return text + ": " + m.change()
}

func (s survivorLine) explain() string {
	return shorten(strings.TrimSpace(s.missedBug()+s.others()+"\n"+s.need()), 2000)
}

func (s survivorLine) details() string {
	text := words.Line(s.change()) + s.others()
	if need := s.need(); need != "" {
		text += "\n  " + words.Line(need)
	}
	return text
}

// retry is the line with the command that tells whether a new test catches a survivor.
func (m Mutant) retry() string {
	if m.ID == "" {
		return ""
	}
	return "\n  guardian harden --mutant " + words.Line(m.ID)
}

// need says what a killing test needs, and which tests came closest.
func (m Mutant) need() string {
	if m.Status == Uncovered {
		return cmp.Or(m.Hint, "no test runs this code")
	}
	var parts []string
	if m.Hint != "" {
		parts = append(parts, m.Hint)
	}
	if extra := len(m.CoveredBy) - maxNamedTests; extra > 0 {
		parts = append(parts, fmt.Sprintf("run by %s and %d more", strings.Join(m.CoveredBy[:maxNamedTests], ", "), extra))
	} else if len(m.CoveredBy) > 0 {
		parts = append(parts, "run by "+strings.Join(m.CoveredBy, ", "))
	}
	return strings.Join(parts, "; ")
}
