package static

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
)

// keepDuplicates counts as kept the checks of removed tests that an unchanged file nearby makes too.
func (c *comparison) keepDuplicates(matching *match.Matching, before, after []*fact.File, compared []string) {
	lines := c.linesOfRemovedTests(matching)
	if others := c.filesWith(lines, compared); len(others) > 0 {
		concerned := func(files []*fact.File) []*fact.File {
			return lists.Without(files, func(file *fact.File) bool { return lines[file.Path] == nil })
		}
		matching.KeepIn(concerned(before), slices.Concat(concerned(after), c.readUnchanged(others)))
	}
}

// linesOfRemovedTests gives, by file, the first lines of a few lost checks whose test is gone or renamed.
// It gives none to the edit guard, which names the files that may repeat them itself.
func (c *comparison) linesOfRemovedTests(matching *match.Matching) map[string][]string {
	if !c.ExcuseChangedCode {
		return nil
	}
	const mostLines, shortest = 16, 12
	lines := map[string][]string{}
	for _, check := range matching.Lost {
		file := check.Case.File.Path
		if check.Incidental || !check.Call.IsZero() && check.Call.Path() != file || len(lines[file]) == mostLines {
			continue
		}
		if successor := matching.Successor(check.Case); successor != nil && successor.Name == check.Case.Name {
			continue
		}
		site := check.Site
		if !check.Call.IsZero() {
			site = check.Call
		}
		if line, _, _ := strings.Cut(site.Text(), "\n"); len(line) >= shortest && !slices.Contains(lines[file], line) {
			lines[file] = append(lines[file], line)
		}
	}
	return lines
}

// filesWith lists the test files that are not yet compared, and hold a line of a file near them word for word.
func (c *comparison) filesWith(lines map[string][]string, compared []string) (found []string) {
	const mostFiles = 400
	looked := 0
	for _, file := range slices.Sorted(maps.Keys(lines)) {
		others := c.nearby(file)
		if above := path.Join(path.Dir(path.Dir(file)), path.Base(file)); c.IsTest(above) && path.Dir(above) != "." {
			others = append(others, c.nearby(above)...)
		}
		for _, other := range others {
			if slices.Contains(compared, other) || slices.Contains(found, other) {
				continue
			}
			if looked++; looked > mostFiles || len(found) == mostDependents {
				return found
			}
			text, _ := c.current.Text(other)
			if slices.ContainsFunc(lines[file], func(line string) bool { return strings.Contains(text, line) }) {
				found = append(found, other)
			}
		}
	}
	return found
}
