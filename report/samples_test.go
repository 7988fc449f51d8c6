package report

import (
	"fmt"
	"strings"
	"time"
)

const shipSource = `package ship

// Cost is the postage in cents.
func Cost(kg int) int {
	if kg > 20 {
		return kg * 50
	}
	return len("é😀") + kg
}

func Log(kg int) {
	print(kg,
		"kg")
}
`

// failingRun has each severity, each status, and a value in every field that a whole run can have.
func failingRun() Report {
	mutant := func(id string, line, column int, function, original, replacement string, status Status) Mutant {
		return Mutant{
			ID: id, File: "ship/ship.go", Line: line, Column: column, Function: function, Operator: "op-" + id, Changed: true,
			Original: original, Replacement: replacement, Status: status, Description: fmt.Sprintf("`%s` became `%s`", original, replacement),
		}
	}
	mutants := []Mutant{
		mutant("a", 5, 8, "Cost", ">", ">=", Killed),
		mutant("b", 5, 8, "Cost", ">", "<=", Timeout),
		mutant("c", 6, 13, "Cost", "*", "/", Lived),
		mutant("d", 8, 23, "Cost", "+", "-", Lived),
		mutant("e", 12, 2, "Log", "print(kg,\n\t\t\"kg\")", "{}", Uncovered),
		mutant("f", 5, 5, "Cost", "kg > 20", "true", Invalid),
		mutant("g", 5, 5, "Cost", "kg > 20", "false", Ignored),
	}
	mutants[0].KilledBy = "TestLight"
	mutants[2].BaseStatus, mutants[2].BaseKilledBy, mutants[2].Changed = Killed, "TestHeavy", false
	mutants[3].CoveredBy, mutants[3].Hint = []string{"TestLight", "TestHeavy"}, "no test checks this sum"
	mutants[6].Reason = "only a fast path"
	r := Report{
		Command: "harden", Base: "main", Version: "v1.0.0", Commit: "0123456789ab", BaseCommit: "ba9876543210",
		Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Durations: Durations{Total: 1500},
		Ran: []Check{CheckStatic, CheckMutation, CheckFuzz}, Scope: Scope{ChangedFiles: 3, TestFiles: 2, Functions: 2},
		Findings: []Finding{
			{Check: CheckStatic, Rule: "check-loosened", Severity: Error, File: "ship/ship_test.go", Line: 12, Message: "TestHeavy checks less",
				Before: "if got != 1050 {", After: "if got < 0 {", Fix: "Put the check back."},
			{Check: CheckMutation, Rule: "lost-kill", Severity: Error, File: "ship/ship.go", Line: 6, Mutant: "c", Tests: []string{"ship/ship_test.go"},
				Message: "the old TestHeavy caught this bug: `*` became `/`", Fix: "Restore the check."},
			{Check: CheckMutation, Rule: "low-score", Severity: Error, Message: "the tests catch 50% of the mutants", Fix: "Add tests."},
			{Check: CheckStatic, Rule: "check-removed", Severity: Warning, File: "tax/é x_test.go", Message: "a check is gone",
				Before: "want(5)", Approved: "rates moved out", Fix: "Put the check back."},
			{Check: CheckFuzz, Rule: "suggest-fuzz", Severity: Suggestion, File: "ship/ship.go", Line: 4, Message: "nothing fuzzes Cost", Fix: "Add a target."},
		},
		Mutation:  Mutation{MinScore: 70, Mutants: mutants},
		Fuzz:      []FuzzRun{{Target: "FuzzLog", File: "ship/ship_test.go", Line: 20, Status: FuzzPassed, Execs: 9000}},
		Approvals: []Approval{{File: "tax/é x_test.go", Reason: "rates moved out", Source: "--allow"}},
		Sources:   map[string]string{"ship/ship.go": shipSource},
	}
	r.Settle()
	return r
}

func passingRun() Report {
	r := failingRun()
	r.Findings, r.Approvals = nil, nil
	r.Mutation.Mutants = r.Mutation.Mutants[2:4]
	r.Settle()
	return r
}

// partialRuns found nothing wrong in the part that they looked at.
func partialRuns() map[string]Report {
	shard, sample, broken := passingRun(), passingRun(), passingRun()
	shard.Shard = &Shard{Index: 2, Count: 3, Run: "r", ScoreGate: Error}
	sample.Mutation.Sampled, sample.Mutation.Mutants[1].Status = true, NotRun
	broken.Incomplete, broken.Sources = "Interrupted.", nil
	runs := map[string]Report{"shard 2 of 3": shard, "a sample": sample, "could not judge": broken}
	for name, r := range runs {
		r.Settle()
		runs[name] = r
	}
	return runs
}

const markupText = "</pre></title><img src=x onerror=alert(1)><script>alert(1)</script> ]]> &amp; [a](http://x.test) ![b](c) @team #1 www.x.test" +
	" :tada: $x$ *a* _b_ ~~c~~ | `one `` ``` {0} 100%0A,a=b\x1b[2J\u009b\u202e\x00\ufffe\r\n::error::y\n# h\n```\n---\n ##[error]z ##vso[task.x]"

// runQuoting has text in every place that a repository's content can reach.
func runQuoting(text string) Report {
	r := failingRun()
	r.Base, r.Version, r.Incomplete, r.Sources = text, text, text, map[string]string{"a" + text: text}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.File, f.Message, f.Fix, f.Before, f.After, f.Tests = "a"+text, text, text, text, "x"+text, []string{text}
		if f.Approved != "" {
			f.Approved = text
		}
	}
	for i := range r.Mutation.Mutants {
		m := &r.Mutation.Mutants[i]
		m.File, m.Line, m.Column = "a"+text, 1, 1
		m.Function, m.Original, m.Replacement, m.Description = text, text, text, text
		m.KilledBy, m.BaseKilledBy, m.Hint, m.Reason, m.CoveredBy = text, text, text, text, []string{text}
	}
	r.Mutation.Mutants[0].File = "b" + text
	r.Fuzz = []FuzzRun{{Target: text, File: text, Status: FuzzCrashed, Input: text, Replay: text}}
	r.Approvals = []Approval{{text, text, text}}
	r.Settle()
	return r
}

// largeRun has size errors, warnings and survivors, each quoting a text of the given length.
func largeRun(size, length int) Report {
	r, text := passingRun(), strings.Repeat(`<"é_`, length/5)
	r.Sources = map[string]string{}
	for i := range size {
		file := fmt.Sprintf("pkg%d/a.go", i/100)
		for _, severity := range []Severity{Error, Warning} {
			r.Findings = append(r.Findings, Finding{Check: CheckStatic, Rule: "check-removed", Severity: severity, File: file, Line: i + 1,
				Message: text, Before: text, After: text, Fix: fmt.Sprint(i, text)})
		}
		r.Mutation.Mutants = append(r.Mutation.Mutants, Mutant{ID: fmt.Sprint(i), File: file, Line: i%100 + 1, Column: 9, Operator: "arithmetic",
			Original: "+", Replacement: "-", Status: Lived, Changed: true, Description: text})
		r.Sources[file] += "\tn := a + 1 // More.\n"
	}
	r.Settle()
	return r
}

func sampleRuns() map[string]Report {
	runs := partialRuns()
	runs["failing"], runs["passing"], runs["markup"] = failingRun(), passingRun(), runQuoting(markupText)
	runs["nothing"] = Report{Command: "harden", Ran: []Check{CheckStatic, CheckMutation, CheckFuzz}}
	runs["empty"] = Report{Command: "check", Ran: []Check{CheckStatic}}
	return runs
}
