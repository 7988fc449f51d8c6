package suite

import (
	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/sandbox"
)

// Basis is what some runs depended on.
type Basis struct {
	// Tests holds the top-level tests that ran, and Marks the marked functions that were called.
	Tests  map[string]bool
	Marks  map[instrument.Mark]bool
	Inputs map[instrument.Input]bool
	// Spawned is set if another program ran, and Unseen if it may have read files that are not among the inputs.
	Spawned, Unseen bool
}

func (b *Basis) add(outcome sandbox.Outcome) {
	if b.Tests == nil {
		*b = Basis{Tests: map[string]bool{}, Marks: map[instrument.Mark]bool{}, Inputs: map[instrument.Input]bool{}}
	}
	for _, test := range outcome.Tests {
		if test.Parent == nil {
			b.Tests[test.Name] = true
		}
	}
	for _, mark := range outcome.Marks {
		b.Marks[mark] = true
	}
	for _, input := range outcome.Inputs() {
		b.Inputs[input] = true
	}
	if children := outcome.Children; children != nil {
		b.Spawned, b.Unseen = true, b.Unseen || !children.Known
		for _, name := range children.Opened {
			b.Inputs[instrument.Input{Kind: instrument.Open, Name: name}] = true
		}
	}
}

// BasisOf is what one run depended on.
func BasisOf(outcome sandbox.Outcome) (b Basis) {
	b.add(outcome)
	return b
}

// Basis is what the run of unmutated code depended on.
func (b *baseline) Basis() Basis { return b.basis }
