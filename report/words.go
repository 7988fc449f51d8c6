package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
)

// summary is the one line that every rendering for people starts with.
func (r Report) summary() string {
	return fmt.Sprintf("%s; %s; %s", r.verdict(), r.scope(), strings.Join(r.stages(), "; "))
}

func (r Report) verdict() string {
	var parts []string
	switch {
	case r.Incomplete != "" && r.Totals.Errors > 0:
		parts = []string{"could not judge", words.Count(r.Totals.Errors, "problem") + " so far"}
	case r.Incomplete != "":
		parts = []string{"could not judge"}
	case r.Totals.Errors > 0:
		parts = []string{words.Count(r.Totals.Errors, "problem")}
	case r.checkedNothing():
		parts = []string{"nothing was checked"}
	case r.Mutation.Sampled:
		parts = []string{"nothing found in a sample"}
	case r.Totals.Mutants.NotRun > 0:
		parts = []string{"nothing found in what was run"}
	default:
		parts = []string{"no problems"}
	}
	if r.Totals.Warnings > 0 {
		parts = append(parts, words.Count(r.Totals.Warnings, "warning"))
	}
	if r.Totals.Suggestions > 0 {
		parts = append(parts, words.Count(r.Totals.Suggestions, "suggestion"))
	}
	return strings.Join(parts, ", ")
}

func (r Report) checkedNothing() bool {
	ranMutant := slices.ContainsFunc(r.Mutation.Mutants, func(m Mutant) bool { return m.Status.Caught() || m.Status.Survived() })
	ranFuzz := slices.ContainsFunc(r.Fuzz, func(f FuzzRun) bool { return f.Status == FuzzPassed })
	return r.Command == "harden" && r.Scope.TestFiles == 0 && !ranMutant && !ranFuzz
}

func (r Report) scope() string {
	var text string
	switch {
	case r.Scope.Picked:
		text = "the mutants that were named"
	case r.Scope.All:
		text = "all code, " + words.Count(r.Scope.Functions, "function")
	case r.Evidence != "":
		text = "a refused edit, tried without making it"
	case slices.Contains(r.Ran, CheckMutation):
		text = words.Count(r.Scope.Functions, "changed function") + " since " + r.Base
	default:
		text = words.Count(r.Scope.ChangedFiles, "changed file") + " since " + r.Base
	}
	if r.Shard != nil {
		text += fmt.Sprintf(", shard %d of %d", r.Shard.Index, r.Shard.Count)
	}
	return text
}

func (r Report) stages() []string {
	var stages []string
	describe := func(check Check, name, outcome string) {
		switch {
		case slices.Contains(r.Ran, check):
			stages = append(stages, outcome)
		case r.Command == "harden" && r.Evidence == "" && !r.Scope.Picked:
			stages = append(stages, name+" not run")
		}
	}
	describe(CheckStatic, "static check", words.Count(r.Scope.TestFiles, "test file")+" compared")
	describe(CheckMutation, "mutation", r.mutationOutcome())
	describe(CheckFuzz, "fuzzing", r.fuzzOutcome())
	return stages
}

func (r Report) mutationOutcome() string {
	tally := r.Totals.Mutants
	var parts []string
	switch {
	case r.Incomplete != "":
		parts = []string{fmt.Sprintf("%d of %s judged", tally.judged(), words.Count(tally.judged()+tally.NotRun, "mutant"))}
	case r.Mutation.Score != nil:
		parts = []string{fmt.Sprintf("%d of %s caught (%s)", tally.caught(), words.Count(tally.judged(), "mutant"), percent(*r.Mutation.Score))}
	case tally.NotRun > 0:
		parts = []string{"no mutant judged"}
	default:
		parts = []string{"no mutants on changed lines"}
	}
	if tally.Ignored > 0 {
		parts = append(parts, fmt.Sprintf("%d ignored", tally.Ignored))
	}
	if unreachable := r.countMutants(isUnreachable); unreachable > 0 && r.Incomplete == "" {
		parts = append(parts, fmt.Sprintf("%d not run", unreachable))
	}
	if waived := r.Mutation.Waived; waived > 0 {
		parts = append(parts, fmt.Sprintf("old tests spot-checked on %d of %d mutants", r.Mutation.Compared, r.Mutation.Compared+waived))
	} else if r.Mutation.Compared > 0 {
		parts = append(parts, "old tests compared on "+words.Count(r.Mutation.Compared, "mutant"))
	}
	if across := r.Mutation.ComparedAcross; across > 0 {
		parts[len(parts)-1] += fmt.Sprintf(" (%d across the two versions of the code)", across)
	}
	if crossed := r.countCrossedWithoutMutants(); crossed > 0 {
		parts = append(parts, words.Count(crossed, "old test")+" run without mutants")
	}
	if r.Mutation.Replayed {
		parts = append(parts, "replayed from the cache")
	} else if r.Mutation.Reused > 0 {
		parts = append(parts, words.Count(r.Mutation.Reused, "verdict")+" replayed from the cache")
	}
	if r.Mutation.Sampled {
		parts = append(parts, fmt.Sprintf("a sample: %d did not fit the budget", r.countMutants(isOverBudget)))
	}
	return strings.Join(parts, ", ")
}

func isOverBudget(m Mutant) bool { return m.Status == NotRun && !isUnreachable(m) }

// isUnreachable is true of a mutant that only a test which did not run could have reached.
func isUnreachable(m Mutant) bool {
	return m.Status == NotRun && strings.HasPrefix(m.Reason, OnlyReachedBy)
}

func (r Report) countMutants(counts func(Mutant) bool) int {
	count := 0
	for _, m := range r.Mutation.Mutants {
		if counts(m) {
			count++
		}
	}
	return count
}

func (r Report) fuzzOutcome() string {
	fuzzed := 0
	for _, run := range r.Fuzz {
		if run.Status == FuzzPassed || run.Status == FuzzCrashed {
			fuzzed++
		}
	}
	switch len(r.Fuzz) {
	case 0:
		return "no fuzz targets"
	case fuzzed:
		return words.Count(fuzzed, "target") + " fuzzed"
	}
	return fmt.Sprintf("%d of %s fuzzed", fuzzed, words.Count(len(r.Fuzz), "target"))
}

// percent rounds down, so that a score under its gate never prints as the gate.
func percent(score float64) string {
	return strconv.FormatFloat(math.Floor(score*10+1e-9)/10, 'f', -1, 64) + "%"
}

func (f Finding) place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

func (m Mutant) place() string { return fmt.Sprintf("%s:%d", m.File, m.Line) }

func (m Mutant) change() string {
	return cmp.Or(m.Description, fmt.Sprintf("%q became %q", m.Original, m.Replacement))
}

// approvableFiles lists the files whose approval would lift the errors of the report.
func (r Report) approvableFiles() []string {
	var files []string
	for _, f := range r.Findings {
		// Approving one cause lifts a finding, so those with a single cause choose first.
		if causes := f.Causes(); f.Severity == Error && f.Rule != catalog.FuzzCrash && len(causes) == 1 {
			files = append(files, causes[0])
		}
	}
	for _, f := range r.Findings {
		chosen := func(cause string) bool { return slices.Contains(files, cause) }
		if causes := f.Causes(); f.Severity == Error && len(causes) > 1 && !slices.ContainsFunc(causes, chosen) {
			files = append(files, causes[0])
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// howToApprove says how a person lets an intended change through; it is empty where there is none to approve.
func (r Report) howToApprove() string {
	files := r.approvableFiles()
	if len(files) == 0 || r.Evidence != "" {
		return ""
	}
	file := files[0]
	if strings.ContainsAny(file, " \t") {
		file = strconv.Quote(file)
	}
	text := fmt.Sprintf("If the change is intended, a person can approve it with the commit trailer `Guardian-Allow: %s REASON`, or with `--allow %[1]s`.", file)
	if len(files) > 1 {
		const longestList = 400
		text += " Each of these needs its own too: " + words.Clip(strings.Join(files[1:], ", "), longestList) + "."
	}
	return text
}
