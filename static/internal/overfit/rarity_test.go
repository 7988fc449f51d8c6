package overfit

import (
	"testing"

	"github.com/guardian/guardian/static/internal/golang"
)

// waysOf reads a Go condition.
func waysOf(t *testing.T, condition string) (*file, []*branch) {
	t.Helper()
	parsed, err := golang.Parse("p.go", []byte("package p\nfunc f(n, m, status int, s, email, kind string) { if "+condition+" { work() } }"))
	if err != nil {
		t.Fatal(err)
	}
	f := newFile(parsed, func(string) *file { return nil })
	return f, branchesOf(f.function("f"))
}

func TestWhatAConditionPins(t *testing.T) {
	for condition, want := range map[string]string{
		"n == 50":                            "50;",
		`!(n != 50 || s != "a")`:             `50 and "a";`,
		"(n == 3 || n == 4) && m > 9":        "3;4;",
		"len(s) == 11":                       "a length of 11;",
		`strings.HasPrefix(s, "ab")`:         `text with "ab";`,
		"slices.Contains([]int{7, 8}, n)":    "7;8;",
		"49 < n && n < 51":                   "50;",
		"math.Abs(n-2.5) < 0.001":            "2.5;",
		"n >= 50":                            "",
		"n >= 50 && n < 60":                  "",
		"n > 0 && n < 1":                     "",
		"n%100 == 11":                        "",
		"n > 90 || n == 90":                  "",
		"n == m":                             "",
		`regexp.MatchString("^[a-z]+$", s)`:  "",
		`regexp.MatchString("^one two$", s)`: `text with "one two";`,
	} {
		got := ""
		_, branches := waysOf(t, condition)
		for _, b := range branches {
			got += b.pins.String() + ";"
		}
		if got != want {
			t.Errorf("%s pins %s, want %s", condition, got, want)
		}
	}
}

func TestHowRareAPinIs(t *testing.T) {
	for condition, want := range map[string]rarity{
		"n == 0": boundary, `s == ""`: boundary, `s == "/"`: boundary, `s == "None"`: boundary, "n == 65535": boundary, "s == nil": boundary,
		"n == -1": small, `s == "1"`: small, "len(s) == 2": small,
		"status == 404": member, `kind == "gold"`: member, "n == color.Red": member, `strings.HasSuffix(s, ".png")`: member,
		`s == "box"`: word, `s == "utf-8"`: word,
		"n == 50": particular, "n == 1 && m == 2": particular, `s == "Hello, World"`: particular, `email == "bob"`: particular, `kind == "1.2.3"`: particular,
	} {
		if f, branches := waysOf(t, condition); len(branches) != 1 || branches[0].pins.rarity(f) != want {
			t.Errorf("%s does not have the rarity %d", condition, want)
		}
	}
}
