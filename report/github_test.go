package report

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var annotationPattern = regexp.MustCompile(`^::(error|warning|notice) (?:file=([^,:]+),line=(\d+),)?title=([^,:]+)::(.*)\n$`)

// annotationsOf reads the output as the Actions runner does.
func annotationsOf(t *testing.T, r Report) []annotation {
	t.Helper()
	data := func(text string) string {
		return strings.NewReplacer("%0D", "\r", "%0A", "\n", "%25", "%").Replace(text)
	}
	property := func(text string) string { return data(strings.NewReplacer("%3A", ":", "%2C", ",").Replace(text)) }
	var list []annotation
	for line := range strings.Lines(rendered(t, GitHub, r)) {
		if match := annotationPattern.FindStringSubmatch(line); match != nil {
			number, _ := strconv.Atoi(match[3])
			list = append(list, annotation{match[1], property(match[4]), data(match[5]), property(match[2]), number})
		}
	}
	return list
}

func TestAnnotationsReadBack(t *testing.T) {
	r := Report{Command: "check", Findings: []Finding{
		{Rule: "a", Severity: Warning, File: "a,b::c%0A.go", Line: 3, Message: "100%\n::stop-commands::x", Before: "old", After: "new", Fix: "Mend it."},
		{Rule: "low-score", Severity: Error, Message: "too low"},
		{Rule: "c", Severity: Suggestion, File: "c.go", Message: "try"},
	}}
	want := []annotation{
		{"error", "Guardian: low-score", "too low", "", 0},
		{"warning", "Guardian: a", "100%\n::stop-commands::x\nBefore: old\nAfter: new\nMend it.", "a,b::c%0A.go", 3},
		{"notice", "Guardian: c", "try", "c.go", 1},
	}
	if diff := cmp.Diff(want, annotationsOf(t, r), cmp.AllowUnexported(annotation{})); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAWholePassHasNoAnnotation(t *testing.T) {
	if got := annotationsOf(t, passingRun()); len(got) != 0 {
		t.Errorf("a pass has %v", got)
	}
	for name, r := range partialRuns() {
		if got := annotationsOf(t, r); len(got) != 1 || (got[0].level == "error") != (r.Incomplete != "") {
			t.Errorf("%s has %v", name, got)
		}
	}
}

func TestWhatGitHubWouldDropGoesToTheLog(t *testing.T) {
	r := largeRun(30, 9000)
	list, levels := annotationsOf(t, r), map[string]int{}
	for _, a := range list {
		if levels[a.level]++; len(a.message) > 4096 || a.level == "error" && !strings.HasSuffix(a.message, "`--allow pkg0/a.go`.") {
			t.Errorf("%d bytes, ending %q", len(a.message), a.message[len(a.message)-40:])
		}
	}
	if diff := cmp.Diff(map[string]int{"error": 10, "warning": 10, "notice": 10}, levels); diff != "" {
		t.Error(diff)
	}
	if logged := strings.Count(rendered(t, GitHub, r), "\npkg0/a.go:"); logged != 61 || !strings.Contains(list[29].message, "the other 61") {
		t.Errorf("%d lines in the log, and the notice %q", logged, list[29].message)
	}
}
