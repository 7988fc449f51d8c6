package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/term"
)

// Root returns the value that a chain of calls and reads starts from.
func Root(t *term.Term) *term.Term {
	for link := range t.Spine() {
		t = link
	}
	return t
}

// Accessor names the call or member that gives a value.
func Accessor(t *term.Term) string {
	if t.Kind == term.Call {
		return t.Callee()
	}
	return t.Text
}

// Operation returns the name by which a table knows a call or a read, and what that works on.
func Operation(t *term.Term) (name string, operands []*term.Term) {
	switch {
	case t.Kind == term.Member:
		return "." + t.Text, t.Kids
	case t.Kind == term.Call && t.Kids[0].Kind == term.Member:
		return "." + t.Callee(), slices.Concat(t.Kids[0].Kids, t.Kids[1:])
	case t.Kind == term.Call:
		return t.Kids[0].Path, t.Kids[1:]
	}
	return "", nil
}
