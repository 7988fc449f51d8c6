package syntax

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	file := &File{Source: "ab\n\nc"}
	for offset, want := range []int{1, 1, 1, 2, 3, 3} {
		if got := file.Line(offset); got != want {
			t.Errorf("offset %d is on line %d, want %d", offset, got, want)
		}
	}
}

func TestTextIsEmptyForANodeFromElsewhere(t *testing.T) {
	file := &File{Source: "abc"}
	for n, want := range map[*Node]string{
		{End: 3}: "abc", {Start: 1, End: 2}: "b", nil: "", {Start: -1, End: 2}: "", {Start: 2, End: 1}: "", {End: 4}: "",
	} {
		if got := file.Text(n); got != want {
			t.Errorf("%+v: got %q, want %q", n, got, want)
		}
	}
}

func TestNormalNumber(t *testing.T) {
	exact := "1" + strings.Repeat("0", 198) + "1"
	for literal, want := range map[string]string{
		"1_000": "1000", "0x3E8": "1000", "1e3": "1000", "1000.0": "1000", "0b11": "3", "1.50": "1.5", "1e30": "1e+30",
		"9007199254740993": "9007199254740993", "0x10000000000000001": "18446744073709551617",
		exact: exact, exact + "1": "1e+200", "1_x": "1_x",
	} {
		if got := NormalNumber(literal); got != want {
			t.Errorf("NormalNumber(%q) = %q, want %q", literal, got, want)
		}
	}
	if got := FormatNumber(1e15); got != "1000000000000000" {
		t.Errorf("a large whole number is %s", got)
	}
}

func TestWalkVisitsEveryPartInOrderUnlessToldNotTo(t *testing.T) {
	named := func(text string) *Node { return &Node{Text: text} }
	root := &Node{
		Text: "a", Notes: []*Node{named("b")}, X: named("c"), Y: named("d"),
		List: []*Node{{Text: "e", X: named("hidden")}, nil, named("f")}, Body: named("g"), Else: named("h"),
	}
	var visited string
	Walk(root, func(n *Node) bool {
		visited += n.Text
		return n.Text != "e"
	})
	if visited != "abcdefgh" {
		t.Errorf("visited %s", visited)
	}
}
