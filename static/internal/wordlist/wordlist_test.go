package wordlist

import (
	"slices"
	"testing"

	"github.com/guardian/guardian/internal/words"
)

func TestOnlyWholeWordsAreFound(t *testing.T) {
	const list = "want test"
	for word, want := range map[string]bool{"want": true, "test": true, "tes": false, "Test": false, "": false} {
		if Has(list, word) != want {
			t.Errorf("Has(%q) is not %v", word, want)
		}
	}
	for name, want := range map[string]bool{"unitTest": true, "WANT_1": true, "test2.json": true, "latest": false, "": false} {
		if HasWordOf(list, name) != want {
			t.Errorf("HasWordOf(%q) is not %v", name, want)
		}
	}
}

func TestAnUnderscorePartsRunsButNotNames(t *testing.T) {
	const text = "fee_2(été)"
	if runs, names := slices.Collect(words.Runs(text)), slices.Collect(Names(text)); !slices.Equal(runs, []string{"fee", "2", "été"}) || !slices.Equal(names, []string{"fee_2", "été"}) {
		t.Errorf("got the runs %q, and the names %q", runs, names)
	}
}
