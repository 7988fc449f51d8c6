package finding

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/report"
)

func TestListIsBounded(t *testing.T) {
	lost := report.Finding{File: "a.py", Line: 3, Rule: "r", Message: "m", Before: "assert  f(\n\t1)", After: strings.Repeat("x", 1000)}
	lines := strings.Split(List(slices.Repeat([]report.Finding{lost}, MaxListed+7)), "\n")
	if want := []string{"a.py:3: m [r]", "  before: assert f( 1)", "  after:  " + strings.Repeat("x", maxQuoteSize-1) + "…"}; !slices.Equal(lines[:3], want) {
		t.Errorf("it starts with %q", lines[:3])
	}
	if last := lines[len(lines)-1]; len(lines) != MaxListed+2*MaxQuoted+1 || last != "...and 7 more." {
		t.Errorf("it has %d lines, and ends with %q", len(lines), last)
	}
}

func TestAdviceSaysEachThingOnce(t *testing.T) {
	changed := report.Finding{Check: report.CheckStatic, Before: "a", After: "b", Fix: "for a reader of reports"}
	removed := report.Finding{Check: report.CheckStatic, Before: "a"}
	hollow := report.Finding{Check: report.CheckStatic, After: "assert True", Fix: "Make the check real."}
	locked := New(RuleLocked, "a.py", "m", FixLocked)
	for want, findings := range map[string][]report.Finding{
		fixTheCode:                      {changed, changed},
		hollow.Fix + "\n" + fixTheCode:  {hollow, changed},
		FixLocked + "\n" + fixTheCode:   {locked, changed, locked},
		fixTheCode + "\n" + moveInOrder: {removed, changed},
	} {
		if got := Advice(findings); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
