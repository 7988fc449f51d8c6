package outline

import (
	"bytes"
	"strings"
	"testing"
)

const source = `//go:build linux

package p

// int limit = 1;
import "C"

// Most is a bound.
const Most = 10

var hook = func() int { return 20 }

func init() { first() }
func init() { second() }

func (a A) Run() { runA() }
func (b B) Run(n int) { runB() }

//go:linkname outside other.name
func outside()
`

func TestWhatAnEditChanges(t *testing.T) {
	before := Read([]byte(source))
	for edit, want := range map[[2]string]string{
		{"is a bound", "limits\n// it"}: "",
		{"second()", "third()"}:         "func init 2;",
		{"runA()", "runB()"}:            "func (a A) Run 1;",
		{"n int", "n uint"}:             "rest;",
		{"10", "11"}:                    "rest;",
		{"20", "21"}:                    "rest;",
		{"linux", "darwin"}:             "rest;",
		{"limit = 1", "limit = 2"}:      "rest;",
		{"other.name", "other.thing"}:   "rest;",
		{"runB()", "runB("}:             "rest;",
	} {
		edited := strings.Replace(source, edit[0], edit[1], 1)
		after, got := Read([]byte(edited)), ""
		if !bytes.Equal(before.Rest, after.Rest) {
			got = "rest;"
		}
		for i, function := range after.Functions {
			if was := before.Functions[i]; was.Name != function.Name || !bytes.Equal(was.Body, function.Body) {
				got += function.Name + ";"
			}
			if function.Body[0] != '{' || !strings.HasPrefix(edited[function.Start:], string(function.Body)) {
				t.Errorf("%q: %s is not at %d", edit, function.Name, function.Start)
			}
		}
		if got != want {
			t.Errorf("%q changes %q, want %q", edit, got, want)
		}
	}
}
