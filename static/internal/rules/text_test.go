package rules

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

func TestQuoteName(t *testing.T) {
	for name, want := range map[string]string{"": "the file", "test_a": "test_a", "adds up": `"adds up"`} {
		if got := quoteName(name); got != want {
			t.Errorf("%q gives %s, want %s", name, got, want)
		}
	}
}

func TestLongTextsAreQuotedFromWhereTheyDiffer(t *testing.T) {
	shared := strings.Repeat("é", 120)
	if a, b := fromDifference(shared+"a", shared+"b"); a != shared+"a" || b != shared+"b" {
		t.Errorf("120 shared letters were cut: %s and %s", a, b)
	}
	kept := "…" + strings.Repeat("é", 40)
	if a, b := fromDifference("x"+shared, "x"+shared+"b"); a != kept || b != kept+"b" {
		t.Errorf("got %s and %s", a, b)
	}
}

func call(name string, arguments ...*term.Term) *term.Term {
	return term.New(term.Call, "", append([]*term.Term{term.Named(name, 0)}, arguments...)...)
}

func TestTheFirstDifferenceOfTwoTerms(t *testing.T) {
	one, two := term.Int(1), term.Int(2)
	for want, pair := range map[string][2]*term.Term{
		"1 2":             {call("f", one, call("g", one), one), call("f", one, call("g", two), two)},
		"f(1) f(2, 1)":    {call("f", one), call("f", two, one)},
		"a(1) b(2)":       {term.New(term.Op, "a", one), term.New(term.Op, "b", two)},
		"[1] {2}":         {term.New(term.List, "", one), term.New(term.Map, "", two)},
		"f(1, 2) f(1, 2)": {call("f", one, two), call("f", one, two)},
	} {
		if then, now := firstDifference(pair[0], pair[1]); then.String()+" "+now.String() != want {
			t.Errorf("got %s and %s, want %s", then, now, want)
		}
	}
}

func TestTheWordsThatTellTwoTermsApart(t *testing.T) {
	for want, pair := range map[string][2]*term.Term{
		"b2 | c":    {term.Text("a b2"), term.Text("a c")},
		" | b":      {term.Text("a"), term.Text("a b")},
		"a b | a b": {term.Text("a b"), term.Text("b, a")},
		"shop | ":   {term.Relate(term.Less, term.Apply(term.OpLen, call("shop.f")), call("f")), call("f")},
	} {
		lost, gained := ownWords(pair[0], pair[1])
		if got := strings.Join(slices.Sorted(maps.Keys(lost)), " ") + " | " + strings.Join(slices.Sorted(maps.Keys(gained)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyShortLiteralsAndNamesArePlain(t *testing.T) {
	for value, want := range map[*term.Term]bool{
		term.Named("a", 0): true, term.Text(strings.Repeat("a", 58)): true, term.Text(strings.Repeat("a", 59)): false, call("f"): false,
	} {
		if isPlain(value) != want {
			t.Errorf("isPlain(%s) = %v", value, !want)
		}
	}
}

func TestWhichClaimOfOneKindAdmitsMore(t *testing.T) {
	claim := func(verb term.Verb, operands ...*term.Term) *term.Term {
		return term.Relate(verb, append([]*term.Term{call("f")}, operands...)...)
	}
	one, two, unknown, class := term.Int(1), term.Int(2), term.Named("n", 0), term.Named("E", 0)
	// The first of each pair is the stricter.
	for _, pair := range [][2]*term.Term{
		{claim(term.Less, one), claim(term.Less, two)},
		{claim(term.Greater, two), claim(term.Greater, one)},
		{term.Not(claim(term.Less, two)), term.Not(claim(term.Less, one))},
		{claim(term.Near, one, one), claim(term.Near, one, two)},
		{claim(term.Near, one, term.Nil, one), claim(term.Near, one, term.Nil, two)},
		{claim(term.Throws, class), claim(term.Throws)},
		{claim(term.Throws, class), claim(term.Throws, term.New(term.Op, "or derived", class))},
		{claim(term.Prefix, term.Text("ab")), claim(term.Prefix, term.Text("a"))},
	} {
		strict, loose := fact.AtomOf(pair[0]), fact.AtomOf(pair[1])
		if !admitsMore(strict, loose) || admitsMore(loose, strict) || admitsMore(loose, loose) || admitsMore(strict, strict) {
			t.Errorf("only %s must admit more than %s", pair[1], pair[0])
		}
	}
	for _, pair := range [][2]*term.Term{
		{claim(term.Less, one), claim(term.Less, unknown)},
		{claim(term.Greater, one), claim(term.Greater, unknown)},
		{claim(term.Near, one, term.Nil, one), claim(term.Near, two, term.Nil, one)},
		{claim(term.Near, one, one), claim(term.Near, one, term.Nil, one)},
		{claim(term.Contains, term.Text("a")), claim(term.Contains, term.Text("b"))},
		{claim(term.Equal, one), claim(term.Equal, two)},
	} {
		if a, b := fact.AtomOf(pair[0]), fact.AtomOf(pair[1]); admitsMore(a, b) || admitsMore(b, a) {
			t.Errorf("neither of %s and %s plainly admits more", pair[0], pair[1])
		}
	}
}

func TestWhereAStatementEnds(t *testing.T) {
	long := strings.Repeat("a", 1999)
	for source, want := range map[string]string{
		"a(b)\nc\n": "a(b)", "a(\n[b,\n])\nc": "a(\n[b,\n])", "a\n  .b\nc": "a\n  .b", "a(b\n": "", "a)(\n": "", "a": "",
		long + "\n": long, long + "a\n": "",
	} {
		if got := source[:statementEnd(source, 0)]; got != want {
			t.Errorf("%.20q gives %.20q, want %.20q", source, got, want)
		}
	}
}

func TestCommentsAreBlankedInPlace(t *testing.T) {
	if got, want := withoutComments("a\n // b\nc // d\n/* e\nf */g"), "a\n     \nc     \n         g"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlameFallsOnAnEditedFile(t *testing.T) {
	for _, row := range []struct{ edited, involved, want string }{
		{"a/x b/y b/z", "b/w b/z b/y", "b/z"},
		{"a/x b/y", "b/c/w a/v", "b/y"},
		{"a/x y", "b/w", "y"},
		{"a/x b/y", "bc/w", "a/x"},
		{"a/x y", "", "a/x"},
	} {
		if got := (&explainer{Change: Change{Edited: strings.Fields(row.edited)}}).blame(strings.Fields(row.involved)...); got != row.want {
			t.Errorf("%+v: got %s", row, got)
		}
	}
}
