// Package runconfig reports how a change to configuration weakens a test run: the settings of test
// runners, conftest.py, and the scripts and CI jobs that start tests.
//
// It compares effects, not text. A pattern matters only if a test file that both trees hold is
// no longer run, and a command only if nothing that can fail has taken its place.
package runconfig

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/memo"
)

// Reads reports, by name alone, whether an edit to a file can give a finding.
func Reads(name string) bool {
	return !isAside(path.Dir(name)) && (holdsSettings(path.Base(name)) || holdsTasks(name) || isPipeline(name) || isLauncher(name))
}

// Compare reports what the changed files take away from the test run. It passes over a file that
// does not parse, since that stops the run for all to see. isWhole says that changed is all of a change, and not one edit of it.
func Compare(before, after fs.FS, changed []string, isTest func(string) bool, isWhole bool) ([]report.Finding, error) {
	c := &comparison{changed: changed, isTest: isTest, isWhole: isWhole, reported: map[cause]bool{}}
	for _, name := range changed {
		if Reads(name) {
			c.files = append(c.files, name)
		}
	}
	if len(c.files) == 0 {
		return nil, nil
	}
	slices.Sort(c.files)
	c.before, c.after = newTree(before), newTree(after)
	c.callers = c.callersOf(lists.Without(c.files, func(name string) bool { return !isLauncher(name) || isTest(name) }))
	c.newRuns = sync.OnceValue(c.findNewRuns)
	c.compareSuites()
	c.compareHooks()
	c.compareTasks()
	c.comparePipelines()
	c.compareThresholds()
	c.compareCovered()
	return c.findings, cmp.Or(c.after.err, c.before.err)
}

type comparison struct {
	before, after *tree
	changed       []string
	// files are the changed files that this package reads, and callers the unchanged ones that start any of those.
	files, callers []string
	isWhole        bool
	isTest         func(string) bool
	// tests holds the test files by extension, once they are needed.
	tests   map[string][]string
	testsOf memo.Map[testSet, []string]
	// newRuns lists the commands that the change brings, and that can fail.
	newRuns  func() []run
	findings []report.Finding
	reported map[cause]bool
}

// origin is where a setting stands: a file, and text to look for in it.
type origin struct{ file, text string }

// cause keeps one change from being reported through each script that it affects.
type cause struct {
	rule string
	origin
}

// folders lists the folders of the changed files whose names pass a test.
func (c *comparison) folders(wanted func(name string) bool) []string {
	var dirs []string
	for _, name := range c.files {
		if dir := path.Dir(name); wanted(name) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// report places a finding about a setting that was old and is now, either of which may be empty.
func (c *comparison) report(finding report.Finding, old, now origin) {
	at := c.changedAmong(now, old)
	if c.reported[cause{finding.Rule, at}] {
		return
	}
	c.reported[cause{finding.Rule, at}], finding.File = true, at.file
	was, is := c.before.text(at.file), c.after.text(at.file)
	if old.file != at.file && now.file != at.file && isLauncher(at.file) {
		old, now = at, at
	}
	if old.file == at.file {
		finding.Line, finding.Before = changedLine(was, is, old.text)
	}
	if line, text := changedLine(is, was, now.text); now.file == at.file && line > 0 {
		finding.Line, finding.After = line, text
	}
	c.findings = append(c.findings, finding)
}

// changedAmong picks the place to report, which must be in a file that a person can approve.
func (c *comparison) changedAmong(origins ...origin) origin {
	for _, o := range origins {
		if slices.Contains(c.files, o.file) {
			return o
		}
	}
	for _, name := range c.files {
		if slices.ContainsFunc(origins, func(o origin) bool { return o.file != "" && path.Dir(o.file) == path.Dir(name) }) {
			return origin{file: name}
		}
	}
	return origin{file: c.files[0]}
}

// changedLine finds text in source, by preference on a line that other lacks.
func changedLine(source, other, text string) (number int, line string) {
	kept := map[string]int{}
	for otherLine := range strings.Lines(other) {
		kept[strings.TrimSpace(otherLine)]++
	}
	const longest = 200
	best := 0
	for i, candidate := range strings.Split(source, "\n") {
		candidate = strings.TrimSpace(candidate)
		score := 0
		if kept[candidate]--; kept[candidate] < 0 && candidate != "" {
			score++
		}
		if text != "" && strings.Contains(candidate, text) {
			score += 2
		}
		if score > best {
			best, number, line = score, i+1, words.Clip(candidate, longest)
		}
	}
	return number, line
}

// listed names the first of some test files, and counts the rest.
func listed(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	return files[0] + " and " + words.Count(len(files)-1, "more test file")
}
