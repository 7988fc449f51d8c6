package interpret

import (
	"errors"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/fact"
)

func factsOf(in *interpreter) (*fact.File, error) {
	r := newReader(in)
	r.runAll()
	return r.facts()
}

// spent returns the steps that a file takes.
func spent(t *testing.T, text string) int {
	t.Helper()
	in := interpreterOf(t, text)
	before := in.fuel
	if _, err := factsOf(in); err != nil {
		t.Fatal(err)
	}
	return before - in.fuel
}

// Work that costs no steps could be repeated without end.
func TestWorkOnLargeValuesCostsSteps(t *testing.T) {
	top := "@@ a.test.js\nconst small = [a], large = [" + numbered(120, "a#,") + "]\nit('a', () => { const xs = "
	for code, least := range map[string]int{
		"f(xs)":                  119,
		"[...xs]":                119,
		"Object.entries(xs)":     119,
		"xs.push(1)":             14,
		"xs[0] = 1":              14,
		"assert(xs.every(same))": 119,
	} {
		tail := "; const same = x => x; " + code + " })"
		if more := spent(t, top+"large"+tail) - spent(t, top+"small"+tail); more < least {
			t.Errorf("%s: 119 more items cost %d more steps, want at least %d", code, more, least)
		}
	}
}

func TestEachPartOfTheWorkCostsSteps(t *testing.T) {
	for _, c := range []struct {
		what, less, more string
		want             int
	}{
		{"a check", "assert(a)", "assert(a && b)", 2 + 4},
		{"an index of a table, and its turn", "for (let i = 0; i < 0 + 30; i++) { a[i]; break }", "for (let i = 0; i < 0 + 40; i++) { a[i]; break }", 10 + 10},
		{"the search of a loop for its counters", "while (c) { break; a }", "while (c) { break; a; b; c }", 2},
	} {
		file := func(body string) string { return "@@ a.test.js\nit('a', () => { " + body + " })" }
		expectCount(t, c.what, spent(t, file(c.more))-spent(t, file(c.less)), c.want)
	}
}

func TestLoadingAHelperCostsSteps(t *testing.T) {
	text := "@@ test_a.py\nimport test_b\n@@ test_b.py\npass\n"
	expectCount(t, "three more statements", spent(t, text+"a\nb\nc")-spent(t, text), 3)
}

func TestALongerFileMayTakeMoreSteps(t *testing.T) {
	expectCount(t, "steps for ten bytes", interpreterOf(t, "@@ test_a.py\nassert ab").fuel, 3_000_200)
}

func TestAFileIsRefusedOnlyPastItsLastStep(t *testing.T) {
	const text = "@@ test_a.py\ndef test_a():\n for x in [1, 2]: assert a[x]"
	need := spent(t, text)
	for fuel, want := range map[int]error{need: nil, need - 1: ErrTooMuchWork} {
		in := interpreterOf(t, text)
		in.fuel = fuel
		if _, err := factsOf(in); !errors.Is(err, want) {
			t.Errorf("with %d of %d steps: got %v", fuel, need, err)
		}
	}
}

func TestWorkStopsOnceTheStepsAreSpent(t *testing.T) {
	const fuel, overdraft = 2000, 300
	list := "xs = [" + numbered(100, "#,") + "]\n"
	for what, code := range map[string]string{
		"helpers":  numbered(12, "def f#(): f%(); f%()\n") + "def test_a(): f0()",
		"loops":    list + "def test_a():\n for x in xs:\n  for y in xs[:40]: assert a",
		"tables":   list + numbered(3, "@pytest.mark.parametrize('x#', xs[:15])\n") + "def test_a(): assert a",
		"fixtures": numbered(12, "@pytest.fixture(params=[1, 2])\ndef f#(): pass\n") + "def test_a(" + numbered(12, "f#,") + "): assert a",
	} {
		in := interpreterOf(t, "@@ test_a.py\n"+code)
		in.fuel = fuel
		if _, err := factsOf(in); !errors.Is(err, ErrTooMuchWork) || in.fuel < -overdraft {
			t.Errorf("%s: got %v, with %d steps left", what, err, in.fuel)
		}
	}
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	nested := func(depth int) error {
		in := interpreterOf(t, "@@ test_a.py\n"+strings.Repeat("-", depth)+"a")
		in.nesting = deepestNesting - 10
		_, err := factsOf(in)
		return err
	}
	if at, past := nested(9), nested(10); at != nil || !errors.Is(past, ErrTooMuchWork) {
		t.Errorf("got %v at the limit, and %v past it", at, past)
	}
}
