package harden

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/mutate"
	"github.com/guardian/guardian/report"
)

// CanSettle reports whether running could settle a finding: it is a rewrite, of tests that can be run.
func CanSettle(f report.Finding) bool {
	return isRewrite(f) && !slices.ContainsFunc(f.Affects, func(test report.Test) bool { return !mutate.IsTest(test.File) })
}

func isRewrite(f report.Finding) bool {
	return f.Check == report.CheckStatic && f.Outcome == report.Rewritten && len(f.Affects) > 0
}

// HasRunner reports whether a test file of Python or JavaScript seems to have its runner installed. It starts no process.
func HasRunner(root string, cfg config.Config, file string, source []byte) bool {
	return mutate.HasRunner(Options{Config: cfg}.mutateOptions(root, time.Time{}), file, source)
}

const (
	couldSettle = "Nothing was run. `guardian harden` can settle this rewrite, by running the old test beside the new."
	// awaitsEvidence marks an error that is held as a warning until all mutants have been judged.
	awaitsEvidence = "The merge of all shards settles this rewrite, or makes it an error."
)

// markRewrites marks the errors that running can settle. A level that the config sets is final.
func (r *run) markRewrites(canSettle func(report.Finding) bool) {
	for i := range r.report.Findings {
		f := &r.report.Findings[i]
		if f.Severity != report.Error || !canSettle(*f) || r.Config.Rules[f.Rule] != "" {
			continue
		}
		if f.Evidence = couldSettle; r.wants(report.CheckMutation) {
			f.Severity, f.Evidence = report.Warning, awaitsEvidence
		}
	}
}

// settle adds to the findings of a whole run what running showed of their tests, and decides the marked rewrites.
func settle(r *report.Report) {
	if !slices.Contains(r.Ran, report.CheckMutation) {
		return
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		isMarked := f.Evidence == awaitsEvidence
		shown, known := evidenceOn(f.Affects, r.Mutation.OldTests)
		switch {
		case f.Rule == catalog.OldTestFails:
			if known && shown.Result == report.Pinned && shown.Kills > 0 {
				f.Evidence += " On the lines that both versions share, " + shown.kills() + "."
			}
		case (isMarked || f.Severity == report.Warning && f.Approved == "" && CanSettle(*f)) && known && shown.holds():
			f.Evidence, f.Fix = shown.sentence(), "A rewrite that running has settled needs no approval. Review it as you would any change."
			if shown.Result != report.Pinned {
				f.Message = fmt.Sprintf("%s rewritten, and %s", shown.subject("", "was", "were"), shown.kept())
			}
		case isMarked:
			f.Severity, f.Evidence = report.Error, shown.sentence()
		case known:
			if f.Evidence = shown.sentence(); f.Severity == report.Error && shown.holds() {
				f.Evidence += shown.whyNotEnough(f.Outcome)
			}
		}
	}
	r.Findings = oneStoryEach(r.Findings)
}

// evidence sums up the old tests of one finding.
type evidence struct {
	report.OldTest
	tests int
}

// evidenceOn is not known unless something was found out about each of the tests.
func evidenceOn(tests []report.Test, all []report.OldTest) (sum evidence, known bool) {
	sum.Finished, sum.Counted, sum.tests, known = true, true, len(tests), len(tests) > 0
	for _, test := range tests {
		one := report.OldTest{Result: report.NotCrossed}
		if at := slices.IndexFunc(all, func(old report.OldTest) bool { return old.Test() == test }); at >= 0 {
			one = all[at]
		} else {
			known = false
		}
		// Two tests may catch the same mutant, so their counts do not add up.
		sum.OldTest, sum.Name, sum.Counted = addUp(sum.OldTest, one), tests[0].Name, one.Counted && len(tests) == 1
	}
	return sum, known
}

// addUp joins what was shown by two tests, or by two shards.
func addUp(a, b report.OldTest) report.OldTest {
	a.Result, a.Kills, a.Lost, a.WithoutMutants = a.Result.Worse(b.Result), a.Kills+b.Kills, a.Lost+b.Lost, a.WithoutMutants || b.WithoutMutants
	a.SpotChecked = a.SpotChecked || b.SpotChecked
	if a.Counted, a.Finished = a.Counted && b.Counted, a.Finished && b.Finished; !a.Counted {
		a.Kills, a.Lost = min(a.Kills, 1), min(a.Lost, 1)
	}
	return a
}

// holds is true where the old tests killed something, were compared to the end, and lost no kill. A test that
// fails on a pinned change of behaviour has killed that. Without mutants, they must pass.
func (e evidence) holds() bool {
	if e.WithoutMutants {
		return e.Result == report.StillPasses
	}
	return e.Result.Worse(report.Pinned) == report.Pinned && e.Finished && !e.SpotChecked && e.Lost == 0 && (e.Kills > 0 || e.Result == report.Pinned)
}

// kept says what a settled rewrite was shown to keep.
func (e evidence) kept() string {
	if e.WithoutMutants {
		return "what is expected is kept"
	}
	return e.kills()
}

// whyNotEnough is a sentence to follow evidence that holds, for a finding that stays an error.
func (e evidence) whyNotEnough(outcome report.Outcome) string {
	switch {
	case e.WithoutMutants:
		return " This language has no mutants, so that clears only a rewrite which plainly expects the same."
	case outcome != report.Rewritten:
		return " Mutants do not stand for every bug, so that clears only a rewrite."
	}
	return ""
}

// subject names the tests, with the verb that fits their number.
func (e evidence) subject(prefix, singular, plural string) string {
	if e.tests == 1 {
		return prefix + e.Name + " " + singular
	}
	return fmt.Sprintf("%s%s and %d more %s", prefix, e.Name, e.tests-1, plural)
}

func (e evidence) kills() string {
	switch {
	case e.Lost > 0 && e.Counted && e.Finished:
		return fmt.Sprintf("%d of its %d kills %s lost", e.Lost, e.Kills, map[bool]string{true: "is", false: "are"}[e.Lost == 1])
	case e.Lost > 0:
		return "a kill is lost"
	case !e.Finished:
		return "the comparison of kills did not end"
	case e.SpotChecked:
		return "a spot check finds no kill lost"
	case e.Kills == 0 && e.Result != report.Pinned:
		return "no mutant is caught, so there is nothing to hold today's tests to"
	case e.Counted && e.Kills > 1:
		return fmt.Sprintf("all %d kills are kept", e.Kills)
	case e.Kills > 0:
		return "all kills are kept"
	}
	return "no kill is lost"
}

func (e evidence) sentence() string {
	const old = "The old "
	andKills := ", and " + e.kills()
	if e.WithoutMutants {
		andKills = ""
	}
	switch e.Result {
	case report.StillPasses:
		return e.subject(old, "passes", "pass") + " on today's code" + andKills + "."
	case report.InterfaceChanged:
		if e.WithoutMutants {
			return e.subject(old, "was", "were") + " not compared, since the interface changed."
		}
		return e.subject(old, "was", "were") + " run on the base's code, since the interface changed. On the lines that both versions share, " + e.kills() + "."
	case report.Pinned:
		return e.subject(old, "fails", "fail") + " on today's code, today's tests pin the new behaviour" + andKills + "."
	case report.Unpinned:
		return e.subject(old, "fails", "fail") + " on today's code, and no test of today's pins the new behaviour."
	case report.FailedBefore:
		return e.subject(old, "fails", "fail") + " on today's code, as at the base."
	}
	return e.subject(old, "was", "were") + " not run and compared in full, so running shows nothing."
}

// oneStoryEach folds the warnings of reading into the finding that says what running made of the same tests.
func oneStoryEach(findings []report.Finding) []report.Finding {
	isPart := func(f report.Finding) bool {
		return f.Check == report.CheckStatic && f.Severity == report.Warning && f.Approved == "" && (f.Outcome != "" || f.Rule == catalog.SnapshotChanged)
	}
	stories := slices.DeleteFunc(slices.Clone(findings), isPart)
	for _, part := range findings {
		if !isPart(part) {
			continue
		}
		at := slices.IndexFunc(stories, func(story report.Finding) bool {
			if story.Rule != catalog.OldTestFails {
				return isPart(story) && part.Evidence != "" && story.Evidence == part.Evidence && story.Fix == part.Fix && slices.Equal(story.Affects, part.Affects)
			}
			return slices.ContainsFunc(part.Affects, func(test report.Test) bool { return slices.Contains(story.Affects, test) }) ||
				len(part.Affects) == 0 && slices.Contains(story.Tests, part.File)
		})
		if at < 0 {
			stories = append(stories, part)
			continue
		}
		story := &stories[at]
		story.Before, story.After, story.Outcome = joinQuotes(story.Before, part.Before), joinQuotes(story.After, part.After), cmp.Or(story.Outcome, part.Outcome)
		story.Affects = union(slices.Clone(story.Affects), part.Affects)
	}
	return stories
}

func joinQuotes(have, more string) string {
	if strings.Contains("\n"+have+"\n", "\n"+more+"\n") {
		return have
	}
	return strings.Trim(have+"\n"+more, "\n")
}
