// Package margin removes the indentation that the lines of a text share.
package margin

import "strings"

// Strip removes the spaces and tabs that all lines start with, but for blank ones. A tab and a
// space are not alike to it. A blank line that is shorter than the margin is left empty.
func Strip(text string) string {
	lines := strings.Split(text, "\n")
	common, seen := "", false
	for _, line := range lines {
		content := strings.TrimLeft(line, " \t")
		if content != "" && !seen {
			common, seen = strings.TrimSuffix(line, content), true
		}
		for content != "" && !strings.HasPrefix(line, common) {
			common = common[:len(common)-1]
		}
	}
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, common); ok && seen {
			lines[i] = rest
		} else {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}
