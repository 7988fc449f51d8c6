package harden

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

// shard identifies this run by all that decides which mutants there are and how they are judged.
// The budget, engine and workers are left out: machines may differ in those.
func (r *run) shard() (*report.Shard, error) {
	identity := sha256.New()
	mutation := r.Config.Go.Mutation
	_, _ = fmt.Fprintln(identity, r.Version, r.change.BaseCommit, r.change.HeadCommit, r.Running.Shard.Count, r.Running.All,
		r.Running.Packages, r.Running.Flags, r.Running.Only, mutation.Exclude, mutation.MinScore, mutation.SkipOperators, r.Config.Python, r.Config.JavaScript, r.wants(report.CheckMutation))
	for _, path := range r.change.Paths {
		// Other files may be the reports of earlier shards, saved in the checkout.
		if language.Of(path) == language.None && !mutate.IsData(path) {
			continue
		}
		content, err := cleanContent(r.change.After, path)
		if err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(identity, "%q %x\n", path, sha256.Sum256(content))
	}
	return &report.Shard{
		Index:     r.Running.Shard.Index,
		Count:     r.Running.Shard.Count,
		Run:       fmt.Sprintf("%.8x", identity.Sum(nil)),
		ScoreGate: scoreGate(r.Config),
	}, nil
}

func inTestdata(path string) bool { return strings.Contains("/"+path, "/testdata/") }

// Merge joins the shards among the reports into the report of one whole run, and returns it with
// the other reports, oldest first. The shards must be all those of one run, each once.
func Merge(reports []report.Report) ([]report.Report, error) {
	var whole, shards []report.Report
	for _, r := range reports {
		if r.Shard == nil {
			whole = append(whole, r)
		} else {
			shards = append(shards, r)
		}
	}
	if len(shards) > 0 {
		slices.SortStableFunc(shards, func(a, b report.Report) int { return a.Shard.Index - b.Shard.Index })
		if err := checkComplete(shards); err != nil {
			return nil, err
		}
		whole = append(whole, join(shards))
	}
	slices.SortStableFunc(whole, func(a, b report.Report) int { return a.Time.Compare(b.Time) })
	return whole, nil
}

func checkComplete(shards []report.Report) error {
	first := shards[0].Shard
	for i, r := range shards[1:] {
		switch s := r.Shard; {
		case s.Run != first.Run || s.Count != first.Count:
			return fmt.Errorf("shards %d/%d and %d/%d are of different runs; run every shard on the same commit, with the same version and flags",
				first.Index, first.Count, s.Index, s.Count)
		case s.Index == shards[i].Shard.Index:
			return fmt.Errorf("shard %d/%d is repeated; pass each shard once", s.Index, s.Count)
		}
	}
	for i := range first.Count {
		if i >= len(shards) || shards[i].Shard.Index != i+1 {
			return fmt.Errorf("shard %d/%d is missing; pass its report too, or run `guardian harden --shard %[1]d/%[2]d`", i+1, first.Count)
		}
	}
	return nil
}

func join(shards []report.Report) report.Report {
	whole := shards[0]
	whole.Shard, whole.Incomplete, whole.Sources = nil, "", map[string]string{}
	whole.Findings, whole.Mutation.Mutants, whole.Fuzz, whole.Approvals, whole.Ran = nil, nil, nil, nil, nil
	whole.Mutation.Compared, whole.Mutation.ComparedAcross, whole.Mutation.Waived, whole.Mutation.Reused = 0, 0, 0, 0
	whole.Mutation.OldTests = joinOldTests(shards)
	var scoreApprovals []report.Approval
	for _, s := range shards {
		scoreApprovals = union(scoreApprovals, s.Shard.ScoreApprovals)
		whole.Mutation.Compared += s.Mutation.Compared
		whole.Mutation.ComparedAcross += s.Mutation.ComparedAcross
		whole.Mutation.Waived += s.Mutation.Waived
		whole.Mutation.Reused += s.Mutation.Reused
		whole.Mutation.Replayed = whole.Mutation.Replayed && s.Mutation.Replayed
		whole.Findings = union(whole.Findings, s.Findings)
		whole.Approvals = union(whole.Approvals, s.Approvals)
		whole.Ran = union(whole.Ran, s.Ran)
		whole.Fuzz = append(whole.Fuzz, s.Fuzz...)
		whole.Mutation.Mutants = append(whole.Mutation.Mutants, s.Mutation.Mutants...)
		whole.Mutation.Sampled = whole.Mutation.Sampled || s.Mutation.Sampled
		whole.Scope.Functions = max(whole.Scope.Functions, s.Scope.Functions)
		whole.Scope.TestFiles = max(whole.Scope.TestFiles, s.Scope.TestFiles)
		whole.Durations = longest(whole.Durations, s.Durations)
		maps.Copy(whole.Sources, s.Sources)
		if s.Incomplete != "" {
			whole.Incomplete = cmp.Or(whole.Incomplete, fmt.Sprintf("Shard %d/%d: %s", s.Shard.Index, s.Shard.Count, s.Incomplete))
		}
	}
	settle(&whole)
	whole.Settle()
	holdToScore(&whole, shards[0].Shard.ScoreGate, scoreApprovals)
	return whole
}

// joinOldTests counts a test as unfinished if some shard did not get as far as to list it.
func joinOldTests(shards []report.Report) (whole []report.OldTest) {
	listings := map[report.Test]int{}
	for _, s := range shards {
		for _, part := range s.Mutation.OldTests {
			if listings[part.Test()]++; listings[part.Test()] == 1 {
				whole = append(whole, part)
			} else {
				at := slices.IndexFunc(whole, func(t report.OldTest) bool { return t.Test() == part.Test() })
				whole[at] = addUp(whole[at], part)
			}
		}
	}
	for i, test := range whole {
		whole[i].Finished = test.Finished && listings[test.Test()] == len(shards)
	}
	return whole
}

// union adds the items of more that have lacks. Each shard repeats what does not depend on its mutants.
func union[T any](have, more []T) []T {
	known := map[string]bool{}
	for _, item := range have {
		known[fmt.Sprintf("%#v", item)] = true
	}
	for _, item := range more {
		if !known[fmt.Sprintf("%#v", item)] {
			have = append(have, item)
		}
	}
	return have
}

// longest is the time of shards that ran side by side.
func longest(a, b report.Durations) report.Durations {
	return report.Durations{
		Total: max(a.Total, b.Total), Static: max(a.Static, b.Static),
		Mutation: max(a.Mutation, b.Mutation), Fuzz: max(a.Fuzz, b.Fuzz),
	}
}
