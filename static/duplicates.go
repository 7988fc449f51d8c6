package static

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/match"
)

// duplicates lists unchanged test files that hold the first line of a lost check of a removed test,
// word for word. The test may have been a duplicate. The edit guard names such files itself.
func (c *comparison) duplicates(matching *match.Matching, compared []string) []string {
	const mostLines, mostFiles, shortest = 16, 400, 12
	lines := map[string][]string{}
	var homes []string
	for _, check := range matching.Lost {
		home := check.Case.File.Path
		if !c.ExcuseChangedCode || check.Incidental || !check.Call.IsZero() && check.Call.Path != home || len(lines[home]) == mostLines {
			continue
		}
		if successor := matching.Successor(check.Case); successor != nil && successor.Name == check.Case.Name {
			continue
		}
		site := check.Site
		if !check.Call.IsZero() {
			site = check.Call
		}
		if line, _, _ := strings.Cut(site.Text(), "\n"); len(line) >= shortest && !slices.Contains(lines[home], line) {
			if len(lines[home]) == 0 {
				homes = append(homes, home)
			}
			lines[home] = append(lines[home], line)
		}
	}
	var found []string
	looked := 0
	for _, home := range homes {
		others := c.nearby(home)
		if above := path.Join(path.Dir(path.Dir(home)), path.Base(home)); c.IsTest(above) && path.Dir(above) != "." {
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
			if slices.ContainsFunc(lines[home], func(line string) bool { return strings.Contains(text, line) }) {
				found = append(found, other)
			}
		}
	}
	return found
}
