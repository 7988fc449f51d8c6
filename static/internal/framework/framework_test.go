package framework

import (
	"strings"
	"testing"

	"github.com/guardian/guardian/internal/language"
)

func TestEveryLineOfEveryTableParses(t *testing.T) {
	files, err := tables.ReadDir("tables")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		table := For(language.Language(strings.TrimSuffix(file.Name(), ".table")))
		if err := table.Validate(); err != nil || len(table.entries) == 0 {
			t.Errorf("%s has %d names: %v", file.Name(), len(table.entries), err)
		}
	}
}
