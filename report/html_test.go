package report

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/internal/reporttest"
)

func renderedPage(t *testing.T, reports ...Report) string {
	t.Helper()
	var page strings.Builder
	if err := Render(&page, HTML, Style{}, reports...); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// commits gives each run a commit and a day of its own.
func commits(runs ...Report) []Report {
	for i := range runs {
		runs[i].Commit, runs[i].Time = strings.Repeat(fmt.Sprint(i), 40), runs[i].Time.Add(time.Duration(i)*24*time.Hour)
	}
	return runs
}

func TestHTMLInABrowser(t *testing.T) {
	script, err := os.ReadFile("testdata/browser.mjs")
	if err != nil {
		t.Fatal(err)
	}
	partial := partialRuns()
	reporttest.Node(t, string(script),
		saved(t, "failing.html", renderedPage(t, failingRun())),
		saved(t, "markup.html", renderedPage(t, commits(runQuoting(markupText), runQuoting(markupText))...)),
		saved(t, "history.html", renderedPage(t, commits(failingRun(), partial["could not judge"], partial["a sample"], passingRun())...)),
	)
}

func TestOnlyAWholePassIsGreen(t *testing.T) {
	for name, r := range sampleRuns() {
		if green := strings.Contains(rendered(t, HTML, r), `class="panel passed"`); green != (name == "passing" || name == "empty") {
			t.Errorf("%s: green is %v", name, green)
		}
	}
	for _, name := range []string{"shard 2 of 3", "could not judge"} {
		if page := rendered(t, HTML, partialRuns()[name]); strings.Contains(page, "<strong>100%") {
			t.Errorf("%s shows a score", name)
		}
	}
}

func TestAPassDoesNotHideAFailureOfTheSameCommit(t *testing.T) {
	page := renderedPage(t, failingRun(), passingRun())
	if !strings.Contains(page, `class="panel failed"`) || !strings.Contains(page, "Another run of this commit") {
		t.Error(page)
	}
}

func TestListingShowsEachLineOnceWithinItsFunction(t *testing.T) {
	var got []string
	for _, block := range newListing(failingRun()).files[0].Blocks {
		for _, line := range block.Lines {
			got = append(got, strings.TrimSpace(fmt.Sprint(block.Function, " ", line.Number, " ", line.Status)))
		}
	}
	want := []string{"Cost 4", "Cost 5 killed", "Cost 6 lived", "Cost 7", "Cost 8 lived", "Cost 9", "Log 11", "Log 12 uncovered", "Log 13", "Log 14"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALargeListingStartsPartlyFolded(t *testing.T) {
	files := newListing(largeRun(2000, 10)).files
	if !files[0].Open || files[19].Open {
		t.Errorf("open: the first %v, the twentieth %v", files[0].Open, files[19].Open)
	}
}

func TestFindingDiffMarksWholeWords(t *testing.T) {
	show := func(runs []codeRun) (text string) {
		for _, run := range runs {
			text += fmt.Sprintf(map[bool]string{false: "%s", true: "«%s»"}[run.Marked], run.Text)
		}
		return text
	}
	for _, c := range []struct{ before, after, want string }{
		{"want(1050)", "want(1051)", "want(«1050») want(«1051»)"},
		{"a.toEqual(é)", "a.toBe(é)", "a.«toEqual»(é) a.«toBe»(é)"},
		{"f(a, a)", "f(a)", "f(a«, a») f(a)"},
		{"f()", "", "f() "},
	} {
		diff := findingDiff(Finding{Before: c.before, After: c.after})
		if got := show(diff.Before) + " " + show(diff.After); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestManyLostKillsAreFoldedAndNoneIsDropped(t *testing.T) {
	r := failingRun()
	for range 7 {
		r.Findings = append(r.Findings, Finding{Rule: "lost-kill", Severity: Error})
	}
	page := rendered(t, HTML, r)
	if !strings.Contains(page, "<summary>3 more</summary>") || strings.Count(page, "<article ") != len(r.Findings) {
		t.Error(page)
	}
}
