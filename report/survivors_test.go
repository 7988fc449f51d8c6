package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSurvivorsAreGroupedAndTheUsefulComeFirst(t *testing.T) {
	var r Report
	add := func(file, function string, line, forwarded int, statuses ...Status) {
		for _, status := range statuses {
			r.Mutation.Mutants = append(r.Mutation.Mutants, Mutant{File: file, Function: function, Line: line, ForwardedError: forwarded, Status: status, Changed: true})
		}
	}
	add("a.go", "Load", 1, 1, Lived)
	add("a.go", "Load", 2, 1, Uncovered, Uncovered)
	add("a.go", "Load", 3, 0, Uncovered, Uncovered)
	add("a.go", "Load", 4, 0, Killed, Ignored, NotRun)
	add("a.go", "Save", 11, 11, Uncovered)
	add("a.go", "Save", 12, 0, Uncovered, Uncovered)
	add("b.go", "Save", 1, 0, Uncovered, Lived)
	add("b.go", "Save", 2, 0, Lived)
	add("b.go", "Old", 9, 0, Uncovered)
	// Tests that reach only the old lines of a function still test it.
	r.Mutation.Mutants = append(r.Mutation.Mutants, Mutant{File: "b.go", Function: "Old", Line: 10, Status: Lived})

	var got []string
	for _, line := range r.survivorLines() {
		got = append(got, fmt.Sprint(line.place(), " ", line.Status, line.others()))
	}
	if diff := cmp.Diff([]string{
		"b.go:1 lived (and 1 more on this line)",
		"b.go:2 lived",
		"a.go:11 uncovered (and 2 more in this function)",
		"a.go:3 uncovered (and 1 more on this line)",
		"b.go:9 uncovered",
		"a.go:1 lived (and 2 more where this error is passed on)",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextShowsFewSurvivorsEachWithItsCommand(t *testing.T) {
	r := Report{Ran: []Check{CheckMutation}, Mutation: Mutation{Mutants: mutantsOf("a.go", true, slices.Repeat([]Status{Lived}, maxSurvivors+3)...)}}
	for i := range r.Mutation.Mutants {
		r.Mutation.Mutants[i].ID = fmt.Sprint("id", i)
	}
	text := rendered(t, Text, r)
	if strings.Count(text, "guardian harden --mutant id") != maxSurvivors || !strings.Contains(text, "--mutant id0\n") || !strings.Contains(text, "... and 3 more;") {
		t.Errorf("got:\n%s", text)
	}
}

func TestTheSummarySaysOnlyWhatRan(t *testing.T) {
	killed, late := Mutant{Status: Killed, Changed: true}, Mutant{Status: NotRun, Changed: true, Reason: OverBudget}
	skipped := Mutant{Status: NotRun, Changed: true, Reason: OnlyReachedBy + "TestSlow"}
	for want, mutation := range map[string]Mutation{
		"no problems: 1 of 1 mutant caught (100%)":                                                   {Mutants: []Mutant{killed}},
		"no problems: 1 of 1 mutant caught (100%), old tests spot-checked on 2 of 9 mutants":         {Mutants: []Mutant{killed}, Compared: 2, Waived: 7},
		"no problems: 1 of 1 mutant caught (100%), old tests compared on 2 mutants":                  {Mutants: []Mutant{killed}, Compared: 2},
		"no problems: 1 of 1 mutant caught (100%), 1 verdict replayed from the cache":                {Mutants: []Mutant{killed}, Reused: 1},
		"no problems: 1 of 1 mutant caught (100%), replayed from the cache":                          {Mutants: []Mutant{killed}, Reused: 1, Replayed: true},
		"nothing found in what was run: 1 of 1 mutant caught (100%), 1 not run":                      {Mutants: []Mutant{killed, skipped}},
		"nothing found in what was run: no mutant judged, 1 not run":                                 {Mutants: []Mutant{skipped}},
		"nothing found in a sample: 1 of 1 mutant caught (100%), a sample: 1 did not fit the budget": {Mutants: []Mutant{killed, late}, Sampled: true},
	} {
		r := Report{Command: "harden", Ran: []Check{CheckStatic, CheckMutation}, Scope: Scope{ChangedFiles: 1, TestFiles: 1, Functions: 1}, Mutation: mutation}
		r.Settle()
		if got := r.verdict() + ": " + r.mutationOutcome(); got != want || (r.outcome() == passed) != strings.HasPrefix(want, "no problems") {
			t.Errorf("got %q, which is %s; want %q", got, r.outcome(), want)
		}
	}
}
