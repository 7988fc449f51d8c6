package testindex

import (
	"fmt"
	"strings"
	"testing"
)

func TestChangedValues(t *testing.T) {
	const before = `const greeting = "hi"
func TestA(t *T) {
	for _, c := range []row{{1, 10, true}, {2, 20, true}, {3, 30, false}} {
		if F(c.in, greeting) != c.want { t.Error("wrong") }
	}
}
func TestB(t *T) { check(t, 7) }`
	for _, c := range []struct{ from, to, want string }{
		{"7", "8", "0 true"},
		{"20", "21", "1 true"},
		{`"hi"`, `"ho"`, "1 true"},
		{"{2, 20, true}", "{5, 20, false}", "2 true"},
		{"{2, 20, true}", "{9, 90, false}, {2, 21, true}", "1 true"},
		{"{2, 20, true}, ", "", "0 false"},
		{"20", "-20", "0 false"},
		{"!=", "<", "0 false"},
		{"TestA", "TestC", "0 false"},
	} {
		after := read(strings.Replace(before, c.from, c.to, 1))
		if got := fmt.Sprint(read(before).ChangedValues(after, "TestA")); got != c.want {
			t.Errorf("%s became %s: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestChangedValuesLooksPastStatementsAtTheEnd(t *testing.T) {
	before := read("func TestA(t *T) { check(t, 7) }")
	for body, want := range map[string]string{
		"check(t, 8); check(t, 9, 10)": "1 true",
		"prepare(); check(t, 8)":       "0 false",
		"check(t, 8).Maybe()":          "0 false",
	} {
		if got := fmt.Sprint(before.ChangedValues(read("func TestA(t *T) { "+body+" }"), "TestA")); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
