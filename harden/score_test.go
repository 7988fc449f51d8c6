package harden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardian/guardian/report"
)

// mutantsIn reads a file's name and then a letter for each line: k for killed, l for lived, and o for lived on an old line.
func mutantsIn(files string) (mutants []report.Mutant) {
	for file := range strings.FieldsSeq(files) {
		name, lines, _ := strings.Cut(file, ":")
		for i, letter := range lines {
			status := map[bool]report.Status{true: report.Killed, false: report.Lived}[letter == 'k']
			mutants = append(mutants, report.Mutant{ID: fmt.Sprint(name, i), File: name, Line: i + 1, Status: status, Changed: letter != 'o'})
		}
	}
	return mutants
}

func TestWhereALowScoreStandsAndWhatApprovesIt(t *testing.T) {
	for _, c := range []struct {
		name, files, approved string
		gate                  report.Severity
		want                  string
	}{
		{"the file with the most survivors", "a:lkooo b:kll", "", report.Error, "b:2 error 40%;"},
		{"an approval that is not needed", "a:kkkl b:k", "a", report.Error, ""},
		{"the rest is good enough", "a:lll b:kkkl", "a", report.Error, "a:1 warning 42.8% approved;"},
		{"the rest is not", "a:lk b:kll", "a", report.Error, "b:2 error 33.3%;a:1 warning 40% approved;"},
		{"all is approved", "a:l b:ll", "a b", report.Error, "a:1 warning 0% approved;b:1 warning 0% approved;"},
		{"an approved file without survivors", "a:k b:l", "a", report.Error, "b:1 error 50%;"},
		{"a warning needs no approval", "a:l b:k", "a", report.Warning, "a:1 warning 50%;"},
	} {
		var approvals []report.Approval
		for file := range strings.FieldsSeq(c.approved) {
			approvals = append(approvals, report.Approval{File: file, Reason: "approved"})
		}
		whole, shards := shardOf(1, 1), []report.Report{shardOf(1, 2), shardOf(2, 2)}
		whole.Shard, whole.Mutation.Mutants = nil, mutantsIn(c.files)
		for i, m := range whole.Mutation.Mutants {
			shards[i%2].Mutation.Mutants = append(shards[i%2].Mutation.Mutants, m)
		}
		shards[0].Shard.ScoreGate, shards[1].Shard.ScoreApprovals = c.gate, approvals
		holdToScore(&whole, c.gate, approvals)
		for how, r := range map[string]report.Report{"whole": whole, "merged": mergeOne(t, shards...)} {
			got := ""
			for _, f := range r.Findings {
				got += strings.TrimSpace(fmt.Sprintf("%s:%d %s %s %s", f.File, f.Line, f.Severity, strings.Fields(f.Message)[3], f.Approved)) + ";"
			}
			if got != c.want || r.OK == strings.Contains(c.want, "error") || len(r.Approvals) != strings.Count(c.want, "approved") {
				t.Errorf("%s, %s: got %q, ok %t, approvals %v; want %q", c.name, how, got, r.OK, r.Approvals, c.want)
			}
		}
	}
}

func TestAnUnfinishedRunIsHeldToNoScore(t *testing.T) {
	r := shardOf(1, 1, report.Lived)
	r.Incomplete = "interrupted"
	if holdToScore(&r, report.Error, nil); len(r.Findings) > 0 {
		t.Errorf("got %v", r.Findings)
	}
}
