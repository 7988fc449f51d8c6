package report

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mutantsOf(file string, changed bool, statuses ...Status) []Mutant {
	var mutants []Mutant
	for i, status := range statuses {
		mutants = append(mutants, Mutant{File: file, Line: i + 1, Status: status, Changed: changed})
	}
	return mutants
}

func rendered(t *testing.T, format Format, r Report) string {
	t.Helper()
	r.Settle()
	var out bytes.Buffer
	if err := Render(&out, format, Style{}, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSettleScoresChangedLinesOnly(t *testing.T) {
	r := Report{Findings: []Finding{{Rule: "b", Severity: Warning}, {Rule: "b", Severity: Suggestion}, {Rule: "a", Severity: Warning}}}
	r.Mutation.Mutants = append(r.Mutation.Mutants, mutantsOf("b/x.go", true, Killed, Timeout, Killed, Invalid, Ignored, NotRun)...)
	r.Mutation.Mutants = append(r.Mutation.Mutants, mutantsOf("a/x.go", true, Lived, Uncovered)...)
	r.Mutation.Mutants = append(r.Mutation.Mutants, mutantsOf("c/x.go", false, Lived)...)
	r.Settle()

	want := Totals{
		Warnings: 2, Suggestions: 1,
		Mutants: Tally{Killed: 2, Timeout: 1, Lived: 1, Uncovered: 1, Invalid: 1, Ignored: 1, NotRun: 1},
		ByPackage: []PackageTotal{
			{"a", new(0.0), Tally{Lived: 1, Uncovered: 1}},
			{"b", new(100.0), Tally{Killed: 2, Timeout: 1, Invalid: 1, Ignored: 1, NotRun: 1}},
		},
		ByRule: []RuleTotal{{"a", 1}, {"b", 2}},
	}
	if diff := cmp.Diff(want, r.Totals); diff != "" {
		t.Error(diff)
	}
	if *r.Mutation.Score != 60 || !r.OK || r.Findings[0].Rule != "a" || r.Mutation.Mutants[0].File != "a/x.go" {
		t.Errorf("score %v, %+v", *r.Mutation.Score, r)
	}
	r.Incomplete = "interrupted"
	if r.Settle(); r.OK {
		t.Error("an incomplete report is OK")
	}
}

func TestJSONHasNoNullListAndReadsBack(t *testing.T) {
	saved := rendered(t, JSON, Report{Command: "check"})
	if nulls := strings.Count(saved, "null"); nulls != 1 || !strings.Contains(saved, `"score": null`) {
		t.Errorf("only the score may be null:\n%s", saved)
	}
	again, err := Parse([]byte("\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(saved, rendered(t, JSON, again)); diff != "" {
		t.Error(diff)
	}
}

func TestAMutantCountsUnlessMarkedUnchanged(t *testing.T) {
	r, err := Parse([]byte(`{"schema": 1, "command": "harden", "ok": true, "findings": [], "mutation": {"mutants": [
		{"status": "killed"}, {"status": "lived"}, {"status": "lived", "changed": false}]}}`))
	if err != nil || r.Mutation.Score == nil || *r.Mutation.Score != 50 {
		t.Errorf("got %+v, %v; want a score of 50", r.Mutation, err)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	const head = `{"schema": 1, "command": "check", `
	for input, want := range map[string]string{
		"":                                       "the file is empty",
		head + `"findings": [{"ru`:               "truncated",
		`{"name": "shop", "version": "1"}`:       "not a Guardian report",
		`[1]`:                                    "not a Guardian report",
		`<html>`:                                 "not a Guardian report",
		`{"schema": 2, "findings": {}}`:          "schema 2, newer than the 1",
		head + `"findings": 3}`:                  "not a valid Guardian report",
		head + `"findings": []} {}`:              "not a valid Guardian report",
		head + `"findings": [{"severity":"x"}]}`: `unknown severity "x"`,
		head + `"findings": [], "shard": {"index": 3, "count": 2}}`:           "shard 3 of 2",
		head + `"findings": [], "mutation": {"mutants": [{"status": "ok"}]}}`: `unknown mutant status "ok"`,
	} {
		if _, err := Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}

func TestText(t *testing.T) {
	r := Report{
		Command: "harden", Base: "main", Ran: []Check{CheckStatic, CheckMutation}, Scope: Scope{Functions: 2, TestFiles: 1},
		Findings: []Finding{{
			Rule: "check-removed", Severity: Error, File: "a b_test.go", Line: 3, Message: "a check is gone",
			Before: "if got != 5 {\n}", Fix: "Put it back.",
		}},
		Mutation: Mutation{Sampled: true, Mutants: []Mutant{
			{File: "a.go", Line: 4, Column: 1, Function: "Cost", Status: Uncovered, Changed: true},
			{File: "a.go", Line: 4, Column: 2, Function: "Cost", Status: Lived, Changed: true, Description: "> became >=", Hint: "no test has kg equal to 20", CoveredBy: []string{"A", "B", "C", "D"}},
			{File: "a.go", Line: 12, Function: "Tax", Status: Uncovered, Changed: true, Original: "+", Replacement: "-"},
			{File: "a.go", Line: 13, Status: Killed, BaseStatus: Killed, Changed: true},
			{File: "a.go", Line: 14, Status: NotRun, Changed: true},
			{File: "a.go", Line: 15, Status: Lived},
		}},
	}
	want := `guardian harden: 1 problem; 2 changed functions since main; 1 test file compared; 1 of 4 mutants caught (25%), old tests compared on 1 mutant, a sample: 1 did not fit the budget; fuzzing not run

a b_test.go:3: error: a check is gone [check-removed]
    before: if got != 5 {
            }

Bugs that the tests would miss:
  a.go:4   Cost  > became >= (and 1 more on this line)
                   no test has kg equal to 20; run by A, B, C and 1 more
  a.go:12  Tax   "+" became "-"
                   no test runs this code

What to do:
  - Put it back.
  - For each bug that the tests would miss, add a check that fails when the code is changed that way.
  - To judge every mutant, raise --budget, or split the run with --shard K/N.
  - If the change is intended, a person can approve it with the commit trailer ` + "`Guardian-Allow: \"a b_test.go\" REASON`, or with `--allow \"a b_test.go\"`.\n"
	if diff := cmp.Diff(want, rendered(t, Text, r)); diff != "" {
		t.Error(diff)
	}
}

func TestAPartialRunShowsNoScore(t *testing.T) {
	r := Report{Command: "harden", Ran: []Check{CheckMutation}, Incomplete: "Interrupted."}
	r.Mutation.Mutants = mutantsOf("a.go", true, Killed, Killed, NotRun)
	got := rendered(t, Text, r)
	if !strings.Contains(got, "could not judge") || !strings.Contains(got, "2 of 3 mutants judged") || strings.Contains(got, "%") {
		t.Error(got)
	}
}

func TestQuotedTextCannotCommandATerminalOrRunner(t *testing.T) {
	const hostile = "::stop-commands::x\x1b[2J\u202e\r\n::error::y ##[error]z"
	got := rendered(t, Text, Report{
		Base:     hostile,
		Findings: []Finding{{Severity: Error, File: hostile, Message: hostile, Before: hostile, Fix: hostile}},
		Mutation: Mutation{Mutants: []Mutant{{File: hostile, Function: hostile, Hint: hostile, Status: Lived, Changed: true}}},
	})
	for line := range strings.Lines(got) {
		if strings.ContainsAny(line, "\x1b\r\u202e") || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("live text in %q", line)
		}
	}
}
