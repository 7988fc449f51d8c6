package interpret

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// numbered repeats a text n times, with 0, 1, 2 and so on in the place of # and the next number in that of %.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "%", fmt.Sprint(i+1)).Replace(text))
	}
	return all.String()
}

// asserted returns the checks that a file writes out, without those of helpers that no test calls.
func asserted(t *testing.T, name, code string) []*fact.Check {
	t.Helper()
	facts, err := Read(read(t, "@@ "+name+"\n"+code))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(facts.Checks, func(check *fact.Check) bool { return check.Implied || check.Case.Helper != "" })
}

func script(t *testing.T, top, body string) []*fact.Check {
	t.Helper()
	return asserted(t, "a.test.js", top+"\nit('a', () => {\n"+body+"\n})")
}

func expectCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

func TestGuardsAreBounded(t *testing.T) {
	exits := numbered(60, "if (c#) return\n")
	expectCount(t, "early exits", len(script(t, "", exits+"assert(a)")[0].Given), 48)
	expectCount(t, "a branch after them", len(script(t, "", exits+"if (d) assert(a)")[0].Given), 49)
	expectCount(t, "an optional call after them", len(script(t, "", exits+"xs?.forEach(x => assert(x))")[0].Given), 48)

	arms := script(t, "", "switch (k) {"+numbered(60, "case #: assert(a#); break\n")+"}")
	expectCount(t, "arms", len(arms), 60)
	expectCount(t, "guards of the last arm", len(arms[59].Given), 49)

	raises := asserted(t, "test_a.py", "def test_a():\n with pytest.raises(Bad):\n"+numbered(60, "  f(#)\n"))
	expectCount(t, "calls that may raise", len(raises[0].Claim.Kids), 49)
}

func TestLoopsWithinLoopsAreUnrolledUpToALimit(t *testing.T) {
	lists := func(outer, inner int) string {
		return "xs = [" + numbered(outer, "#,") + "]\nys = [" + numbered(inner, "#,") + "]\n"
	}
	for _, test := range []string{
		"def test_a():\n for x in xs:\n  for y in ys: assert a\n",
		"@pytest.mark.parametrize('x', xs)\ndef test_a(x):\n for y in ys: assert a\n",
	} {
		expectCount(t, "at the limit", len(asserted(t, "test_a.py", lists(2, 2000)+test)), 4000)
		expectCount(t, "past it", len(asserted(t, "test_a.py", lists(2, 2001)+test)), 2)
		expectCount(t, "one loop alone", len(asserted(t, "test_a.py", lists(1, 4001)+test)), 4001)
	}
}

func TestLoopsThatFollowEachOtherDoNotMultiply(t *testing.T) {
	code := "xs = [" + numbered(100, "#,") + "]\ndef test_a():\n for x in xs: assert a\n for x in xs: assert b\n"
	expectCount(t, "in a row", len(asserted(t, "test_a.py", code)), 200)
	code = "xs = [" + numbered(16, "#,") + "]\n" + numbered(2, "@pytest.mark.parametrize('x#', xs)\n")
	expectCount(t, "two tables and a loop", len(asserted(t, "test_a.py", code+"def test_a(x0, x1):\n for x in xs: assert a\n")), 256)
	code = "xs = [" + numbered(16, "#,") + "]\ndef test_a():\n for x in xs:\n  for y in xs:\n   for z in xs: assert a\n"
	expectCount(t, "three loops", len(asserted(t, "test_a.py", code)), 256)
}

func TestHelpersAreFollowedFortyDeep(t *testing.T) {
	checks := script(t, numbered(60, "function f#() { assert(a#); f%() }\n"), "f0()")
	expectCount(t, "helpers", len(checks), 40)
}

func TestMocksAreBounded(t *testing.T) {
	for name, code := range map[string]string{
		"test_a.py": "def test_a():\n" + numbered(70, " cart.f# = lambda: 1\n") + numbered(70, " assert cart.f#()\n"),
		"a_spec.rb": "it 'a' do\n" + numbered(70, "allow(Cart).to receive(:f#)\n") + numbered(70, "expect(Cart.f#).to eq(1)\n") + "end",
		"ATest.java": "class ATest { @Test void run() { var m = mock(M.class);" + numbered(70, "m.f#();") +
			numbered(70, "verify(m, atLeastOnce()).f#();") + "} }",
	} {
		expectCount(t, name, slices.IndexFunc(asserted(t, name, code), func(check *fact.Check) bool { return check.State == fact.Live }), 64)
	}
}

func TestAFunctionKeepsItsLatestMemberSources(t *testing.T) {
	checks := script(t, "const f = () => 1\n"+numbered(40, "f.m# = #\n"), numbered(40, "assert(a === f.m#)\n"))
	expectCount(t, "forgotten members", slices.IndexFunc(checks, func(check *fact.Check) bool { return fact.AtomOf(check.Claim).Expected.Kind == term.Number }), 8)
}

func TestALongListIsNestedAndLosesNoItem(t *testing.T) {
	pushes := func(n int) string { return "const xs = []\n" + numbered(n, "xs.push(#)\n") }
	items := func(n int) int {
		return len(fact.AtomOf(script(t, "", pushes(n)+"expect(a).toEqual(xs)")[0].Claim).Expected.Kids)
	}
	expectCount(t, "a short list", items(128), 128)
	expectCount(t, "a long one", items(129), 2)
	expectCount(t, "turns over it", len(script(t, "", pushes(300)+"for (const x of xs) assert(a[x])")), 300)
}

func TestCallbacksAreFoundSixLevelsDown(t *testing.T) {
	within := func(n int) string {
		return "on(" + strings.Repeat("[", n) + "() => assert(a)" + strings.Repeat("]", n) + "); assert(b)"
	}
	expectCount(t, "at the limit", len(script(t, "", within(6))), 2)
	expectCount(t, "past it", len(script(t, "", within(7))), 1)
}

func TestMarksAreFoundEightListsDown(t *testing.T) {
	for depth, want := range map[int]fact.State{8: fact.Skipped, 9: fact.Live} {
		code := "pytestmark = " + strings.Repeat("[", depth) + "pytest.mark.skip" + strings.Repeat("]", depth) + "\ndef test_a(): assert a"
		expectCount(t, fmt.Sprint("state at depth ", depth), int(asserted(t, "test_a.py", code)[0].State), int(want))
	}
}

func TestALengthIsRememberedForAHundredChecks(t *testing.T) {
	between := func(n int) int {
		code := "def test_a():\n assert len(xs) == 2\n" + numbered(n, " assert a#\n") + " for x, y in zip(xs, [5, 6]): assert x == y"
		return len(asserted(t, "test_a.py", code)) - n - 1
	}
	expectCount(t, "at the limit", between(99), 2)
	expectCount(t, "past it", between(100), 1)
}

func TestALoopThatOnlyTriesAgainIsNotUnrolled(t *testing.T) {
	loop := func(body string) int {
		return len(script(t, "", "for (let i = 0; i < 9; i++) { "+body+"; if (done()) break }"))
	}
	expectCount(t, "attempts", loop("sleep(i); assert(f())"), 1)
	expectCount(t, "inputs", loop("assert(f(i))"), 9)
}
