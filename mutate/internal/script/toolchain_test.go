package script

import (
	"testing"

	"github.com/guardian/guardian/mutate/internal/script/node"
)

func TestATestForAnotherRunnerLacksItsPackage(t *testing.T) {
	b := &scriptBackend{Language: Language{finder: node.Finder{}}}
	for output, want := range map[string]bool{
		"ReferenceError: describe is not defined\n    at a.spec.ts:1:1": true,
		"ReferenceError: jest is not defined":                           true,
		"ReferenceError: total is not defined":                          false,
	} {
		if got := b.LacksPackage(output); got != want {
			t.Errorf("%q tells of a missing package: %t", output, got)
		}
	}
}
