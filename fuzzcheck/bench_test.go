package fuzzcheck

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// BenchmarkSelection measures the reading that precedes any fuzzing, in golang.org/x/tools.
func BenchmarkSelection(b *testing.B) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "golang.org/x/tools").Output()
	if err != nil {
		b.Fatal(err)
	}
	for name, file := range map[string]string{
		"no-suggestion": "internal/edit/edit.go",
		"suggestion":    "txtar/archive.go",
		"widely-used":   "go/ast/astutil/imports.go",
	} {
		root := strings.TrimSpace(string(dir))
		opts := Options{Root: root, Dir: root, Lines: map[string][]int{}}
		for line := range 100 {
			opts.Lines[file] = append(opts.Lines[file], line)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c, err := readChange(os.DirFS(opts.Root), opts)
				if err != nil {
					b.Fatal(err)
				}
				c.suggestions(nil)
				c.targets()
			}
		})
	}
}
