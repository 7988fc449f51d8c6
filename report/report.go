// Package report holds the one result type of every Guardian command, and its renderings.
package report

import "time"

// Schema is the version of the JSON form. Adding a field does not change it.
const Schema = 1

// Report is the result of one run. Paths are relative to the repository root, with forward slashes.
type Report struct {
	Schema   int       `json:"schema"`
	Command  string    `json:"command"`
	Base     string    `json:"base"`
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	Mutation Mutation  `json:"mutation"`

	Fuzz      []FuzzRun  `json:"fuzz"`
	Approvals []Approval `json:"approvals"`
	// Ran lists the stages that were asked for. A stage that is absent checked nothing.
	Ran []Check `json:"ran"`
	// Incomplete says why the run could not judge the whole change. Such a report is never OK.
	Incomplete string `json:"incomplete,omitempty"`
	Shard      *Shard `json:"shard,omitempty"`

	Version    string    `json:"version"`
	Commit     string    `json:"commit"`
	BaseCommit string    `json:"base_commit"`
	Time       time.Time `json:"time"`
	Durations  Durations `json:"durations"`
	Scope      Scope     `json:"scope"`
	Totals     Totals    `json:"totals"`
	// Sources holds the text of each mutated file, so that a saved report renders without the checkout.
	Sources map[string]string `json:"sources,omitempty"`
	// Evidence is what allowing a refused edit would cost, in words. Only `harden --refused` sets it.
	Evidence string `json:"evidence,omitempty"`
}

// Scope says how much a run looked at.
type Scope struct {
	// All is set when every line was treated as changed.
	All bool `json:"all"`
	// Picked is set when only the mutants or lines that were named were judged.
	Picked       bool `json:"picked,omitempty"`
	ChangedFiles int  `json:"changed_files"`
	TestFiles    int  `json:"test_files"`
	Functions    int  `json:"functions"`
}

// Durations are wall-clock times in milliseconds.
type Durations struct {
	Total    int64 `json:"total_ms"`
	Static   int64 `json:"static_ms"`
	Mutation int64 `json:"mutation_ms"`
	Fuzz     int64 `json:"fuzz_ms"`
}

// Shard marks a report as one part of a split run.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Run identifies the change and the options; only shards that agree on it can be merged.
	Run string `json:"run"`
	// ScoreGate is the severity that the merge gives a low score; empty when the rule is off.
	ScoreGate Severity `json:"score_gate,omitempty"`
	// ScoreApprovals are those that would lift a low score in the files of its survivors.
	ScoreApprovals []Approval `json:"score_approvals,omitempty"`
}

// Approval is a person's consent to the change of one file.
type Approval struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Source is the id of the commit that carries the trailer, "--allow" or "guardian allow".
	Source string `json:"source"`
}

// FuzzStatus is how fuzzing one target ended.
type FuzzStatus string

// The ends of a fuzz run.
const (
	FuzzPassed       FuzzStatus = "passed"
	FuzzCrashed      FuzzStatus = "crashed"
	FuzzInconclusive FuzzStatus = "inconclusive"
	FuzzNotRun       FuzzStatus = "not-run"
)

// FuzzRun is the result of one fuzz target.
type FuzzRun struct {
	Target string     `json:"target"`
	File   string     `json:"file"`
	Line   int        `json:"line"`
	Status FuzzStatus `json:"status"`
	Execs  int64      `json:"execs"`
	// Input is the path of the saved failing input.
	Input string `json:"input,omitempty"`
	// Replay is the command that runs the failing input again.
	Replay string `json:"replay,omitempty"`
}
