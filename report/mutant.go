package report

import "cmp"

// Status is the verdict on a mutant.
type Status string

// The verdicts. Timeout covers a hang and runaway memory; Invalid means that it does not compile.
const (
	Killed    Status = "killed"
	Timeout   Status = "timeout"
	Lived     Status = "lived"
	Uncovered Status = "uncovered"
	Invalid   Status = "invalid"
	Ignored   Status = "ignored"
	NotRun    Status = "not-run"
)

// Caught reports whether the tests noticed the mutant.
func (s Status) Caught() bool { return s == Killed || s == Timeout }

// Survived reports whether the mutant got past the tests.
func (s Status) Survived() bool { return s == Lived || s == Uncovered }

// The reasons of a mutant that is not run, though the run ended normally. The second goes on to name a test.
const (
	OverBudget    = "it did not fit the budget"
	OnlyReachedBy = "it is only reached by "
)

// Mutation is the outcome of mutation testing.
type Mutation struct {
	// Score is the percentage of judged mutants on changed lines that were caught; nil when there are none.
	Score   *float64 `json:"score"`
	Sampled bool     `json:"sampled"`
	Mutants []Mutant `json:"mutants"`
	// MinScore is the gate that Score is held to.
	MinScore float64 `json:"min_score"`
	// Compared is the number of mutants for which it is known whether the change lost a kill.
	// ComparedAcross counts those of them that the old tests met on the base's code.
	Compared       int `json:"compared,omitempty"`
	ComparedAcross int `json:"compared_across,omitempty"`
	// Waived counts the other mutants that old tests reach, and that a spot check left out.
	Waived int `json:"waived,omitempty"`
	// OldTests has an entry for each Go test that a finding of the static check affects.
	OldTests []OldTest `json:"old_tests,omitempty"`
	// Reused is the number of mutants whose verdict is from an earlier run. Replayed is set if no test ran at all.
	Reused   int  `json:"reused,omitempty"`
	Replayed bool `json:"replayed,omitempty"`
}

// Mutant is one small change to the code. Writing Replacement over Original at Line and Column
// (bytes, from 1) reproduces it.
type Mutant struct {
	ID          string `json:"id"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Column      int    `json:"column"`
	Function    string `json:"function"`
	Operator    string `json:"operator"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
	Status      Status `json:"status"`
	KilledBy    string `json:"killed_by"`
	// BaseStatus is the verdict of the old tests, where they ran too.
	BaseStatus   Status `json:"base_status,omitempty"`
	BaseKilledBy string `json:"base_killed_by,omitempty"`
	// Changed is set on a changed line. The others were mutated only because changed tests reach them.
	Changed bool `json:"changed"`
	// Description is the change in plain words.
	Description string `json:"description"`
	// CoveredBy names the tests that ran a survivor.
	CoveredBy []string `json:"covered_by,omitempty"`
	// Hint says what a test needs in order to kill a survivor.
	Hint string `json:"hint,omitempty"`
	// ForwardedError is the line of the `if` that the mutant is part of, where that only passes an error on.
	ForwardedError int `json:"forwarded_error,omitempty"`
	// Reason explains an ignored, invalid or not-run status.
	Reason string `json:"reason,omitempty"`
}

func compareMutants(a, b Mutant) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Operator, b.Operator),
		cmp.Compare(a.ID, b.ID),
	)
}
