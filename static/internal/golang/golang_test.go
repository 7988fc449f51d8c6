package golang

import (
	"testing"

	"github.com/guardian/guardian/static/internal/syntax"
)

// FuzzParse requires that any source gives a tree whose places lie within it.
func FuzzParse(f *testing.F) {
	const whole = `//go:build linux

package a

import . "testing"

type row[T any] struct{ in, want T }

func TestA(t *T) {
	for i, r := range []row[int]{{1, 2}, {in: 3}} {
		switch got := f(r.in)[i:]; {
		case got != nil:
			defer t.Errorf("%v", &got)
		}
	}
}

func Example() {
	// Output: 1
}
`
	for end := len(whole); end > 0; end -= 23 {
		f.Add(whole[:end])
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := Parse("a_test.go", []byte(source))
		if err != nil {
			return
		}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			if n.Start > len(file.Source) {
				t.Errorf("a node starts at %d, past the end of %q", n.Start, source)
			}
			return true
		})
	})
}
