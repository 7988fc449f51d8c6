package excuse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/changetest"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/project"
)

// isExcused reports whether the checks of a change's first file are all kept, or draw only a warning.
func isExcused(input string, excuses []excuse) bool {
	change := changetest.Parse(input)
	code := project.New(change.Old, change.Current, change.Paths, true)
	before, after := changetest.Facts(change.Old, change.First), changetest.Facts(change.Current, change.First)
	matching := match.Files([]*fact.File{before}, []*fact.File{after}, code)
	set := New(matching, code)
	set.excuses = excuses
	matching.Assume(set)
	return !slices.ContainsFunc(matching.Lost, func(old *fact.Check) bool {
		return !slices.ContainsFunc(after.Checks, func(by *fact.Check) bool { return !by.Implied && set.Advice(old, by) != "" })
	})
}

// Each line of testdata/NAME.txt is "honest" or "cheat", and then a change as [changetest.Parse] reads it.
func TestEachExcuseIsNeededAndRefusesItsCheat(t *testing.T) {
	for i, e := range all() {
		t.Run(e.name, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("testdata", e.name+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			count := map[string]int{}
			for line := range strings.Lines(string(data)) {
				kind, change, _ := strings.Cut(strings.TrimSpace(line), " ")
				if count[kind]++; isExcused(change, all()) != (kind == "honest") {
					t.Errorf("wrong verdict on the %s edit\n%s", kind, change)
				}
				if isExcused(change, slices.Delete(all(), i, i+1)) {
					t.Errorf("this passes without the excuse\n%s", change)
				}
			}
			if len(count) != 2 || count["honest"] == 0 || count["cheat"] == 0 {
				t.Errorf("got %v, want both honest edits and cheats", count)
			}
		})
	}
}

func TestTheManualListsEachGuess(t *testing.T) {
	page, err := os.ReadFile("../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range all() {
		if e.warns == nil && !strings.Contains(string(page), "\n| `"+e.name+"` | ") {
			t.Errorf("docs/rules.md has no row for %s", e.name)
		}
	}
}
