package excuse

import (
	"strings"
	"testing"
)

func TestWhatIsOneSlipOfSpelling(t *testing.T) {
	for want, pairs := range map[bool]string{
		true: "receive/recieve seperate/separate address/adress user_name/username size/sie abcd/abdc bad/bzd",
		false: "cold/bold cart/card carts/cart scart/cart user1a/user2a aBc/abc abc/aBc a{c/abc a`c/abc userName/userame a1c/ac " +
			"abcd/axyd abcd/acxd abcd/axbd abcde/acbdx abcde/abe",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			if a, b, _ := strings.Cut(pair, "/"); isOneSlip(a, b) != want || isOneSlip(b, a) != want {
				t.Errorf("%s: want %v both ways", pair, want)
			}
		}
	}
}

func TestDifferingWord(t *testing.T) {
	for _, row := range []struct{ now, then, want string }{
		{"a b_2, b_2", "a c_3, c_3", "b_2 c_3"},
		{"a b c", "a c c", ""},
		{"a b d", "a c e", ""},
		{"a, b", "a b", ""},
	} {
		word, was, ok := differingWord(row.now, row.then)
		if ok != (row.want != "") || ok && word+" "+was != row.want {
			t.Errorf("%+v: got %q, %q and %v", row, word, was, ok)
		}
	}
}

func TestOnlyTheDotThatEndsASentenceIsAFullStop(t *testing.T) {
	for pattern, want := range map[string]string{
		`No. Stop.`: `No\. Stop\.`, `1.5`: `1.5`, `. a`: `. a`, `a\.`: `a\.`, `a..`: `a..`, `a .`: `a .`, `a.`: `a\.`,
	} {
		if got := withFullStops(pattern); got != want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}
