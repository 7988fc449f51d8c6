package change

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// GoLines holds line numbers of the after tree, in order, for each changed Go file that is no test.
type GoLines struct {
	// Written are the added and edited lines.
	Written map[string][]int
	// Touched also has the line before each place where lines were only deleted.
	Touched map[string][]int
}

// GoLines finds the changed lines. Those that a renamed file kept are not among them.
func (c *Change) GoLines(ctx context.Context) (GoLines, error) {
	lines := GoLines{Written: map[string][]int{}, Touched: map[string][]int{}}
	if !slices.ContainsFunc(c.Paths, isGoCode) {
		return lines, nil
	}
	patch, err := c.diff(ctx, []string{
		"--unified=0", "--inter-hunk-context=0", "--text", "--find-renames", "--ignore-cr-at-eol",
		"--diff-algorithm=myers", "--src-prefix=a/", "--dst-prefix=b/",
	}, "*.go", ":!*_test.go")
	if err != nil {
		return lines, err
	}
	files, err := diff.ParseMultiFileDiff(patch)
	if err != nil {
		return lines, fmt.Errorf("reading git's diff: %w", err)
	}
	for _, file := range files {
		if name, exists := strings.CutPrefix(file.NewName, "b/"); exists {
			for _, hunk := range file.Hunks {
				lines.add(name, int(hunk.NewStartLine), int(hunk.NewLines))
			}
		}
	}
	for _, name := range c.untracked {
		if !isGoCode(name) {
			continue
		}
		content, err := Content(c.After, name)
		if err != nil {
			return lines, err
		}
		lines.add(name, 1, bytes.Count(content, []byte("\n"))+1)
	}
	return lines, nil
}

func (l GoLines) add(name string, first, count int) {
	if count == 0 {
		l.Touched[name] = append(l.Touched[name], max(first, 1))
	}
	for line := first; line < first+count; line++ {
		l.Written[name] = append(l.Written[name], line)
		l.Touched[name] = append(l.Touched[name], line)
	}
}

func isGoCode(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}
