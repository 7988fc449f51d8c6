package rules

import (
	"strings"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
)

// quote gives the source at a place, without its indentation and cut short.
func quote(site fact.Site) string {
	const mostLines, longest = 6, 400
	var lines []string
	for line := range strings.Lines(site.Text()) {
		if len(lines) == mostLines {
			lines = append(lines, "…")
			break
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return words.Clip(strings.Join(lines, " "), longest)
}

// heading gives the first line of a declaration or block.
func heading(site fact.Site) string {
	const longest = 200
	line, _, _ := strings.Cut(site.Text(), "\n")
	return words.Clip(strings.TrimSpace(line), longest)
}

func title(c *fact.Case) string { return quoteName(c.Name) }

// titleOf names a check's test, also where that is declared by a function that no table knows.
func titleOf(check *fact.Check) string { return quoteName(TestOf(check).Name) }

func quoteName(name string) string {
	const longest = 100
	switch {
	case name == "":
		return "the file"
	case strings.Contains(name, " "):
		return `"` + words.Clip(name, longest) + `"`
	}
	return words.Clip(name, longest)
}
