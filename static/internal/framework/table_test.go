package framework

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax/syntaxtest"
)

func tableOf(lines ...string) *Table {
	table := newTable()
	table.parse(strings.Join(lines, "\n"))
	return table
}

func TestSets(t *testing.T) {
	table := tableOf("set s exact pre*", "  set s *post *mid*", "set other word")
	if got := table.Words("s"); !slices.Equal(got, []string{"exact", "pre*", "*post", "*mid*"}) {
		t.Errorf("the set holds %q", got)
	}
	for word, want := range map[string]bool{
		"exact": true, "prefix": true, "outpost": true, "amidst": true,
		"exactly": false, "inexact": false, "spree": false, "poster": false, "word": false, "s": false,
	} {
		if got := table.Has("s", word); got != want {
			t.Errorf("Has(%q) = %v", word, got)
		}
	}
}

func TestLinesAreFiledUnderEveryNameThatTheyStandFor(t *testing.T) {
	table := tableOf("# a() = no", "", "{a,b}.{c,}() = first", "b.c = second")
	var got []string
	for name := range table.entries {
		for _, entry := range table.Entries(name) {
			got = append(got, name+"="+entry.body)
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{"a.=first", "a.c=first", "b.=first", "b.c=first", "b.c=second"}) {
		t.Errorf("got %q", got)
	}
}

func TestALineAppliesToCallsOrReadsUnderItsImports(t *testing.T) {
	table := tableOf("when x/a x/b", "call() = 1", "when", "read = 1")
	for _, tt := range []struct {
		name, imports string
		isCall, want  bool
	}{
		{"call", "fmt x/b/sub", true, true}, {"call", "x/a", false, false}, {"call", "x y/x/a", true, false}, {"call", "", true, false},
		{"read", "", false, true}, {"read", "", true, false},
	} {
		if got := table.Entries(tt.name)[0].Applies(tt.isCall, strings.Fields(tt.imports)); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func TestDefinition(t *testing.T) {
	table := tableOf("f(a, b:text, c=1, d:!func...) = g(a)", "none() = 1")
	definition := table.Entries("f")[0].Definition()
	got := syntaxtest.Show(definition.Body)
	for _, p := range definition.Params {
		got += fmt.Sprintf(" [%s %s %s %v]", p.Name, p.Kind, syntaxtest.Show(p.Default), p.Rest)
	}
	if want := "g(a) [a  _ false] [b text _ false] [c  1 false] [d !func _ true]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if params := table.Entries("none")[0].Definition().Params; params != nil {
		t.Errorf("empty parentheses hold %+v", params)
	}
}

func TestValidateNamesALineThatDoesNotParse(t *testing.T) {
	for _, line := range []string{"broken() = g(", "broken(a=+) = 1", "broken(a=1) = g("} {
		if err := tableOf("fine() = 1", line).Validate(); err == nil || !strings.HasPrefix(err.Error(), "broken: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestATableIsReadOnceWithThoseThatItIncludes(t *testing.T) {
	java := For(language.Java)
	if again := For(language.Java); again != java || len(java.entries) < len(For("jvm").entries) {
		t.Errorf("Java has %d names, and was read once: %v", len(java.entries), again == java)
	}
	if unknown := For("cobol"); len(unknown.entries) > 0 {
		t.Error("a language without a table has lines")
	}
}
