package report

import (
	"cmp"
	"slices"
)

// Crossing is what came of running the two versions of a test on the two versions of the code.
type Crossing string

// The crossings, from the one that says most for a change to the one that says most against it.
const (
	// StillPasses: the old test passes on today's code.
	StillPasses Crossing = "passes"
	// InterfaceChanged: the tests of one version do not build on the code of the other.
	InterfaceChanged Crossing = "interface-changed"
	// Pinned: the old test fails on today's code, and one of today's fails on the old code.
	Pinned Crossing = "behaviour-pinned"
	// NotCrossed: the old test is skipped or flaky here, or does not build at the base.
	NotCrossed Crossing = "not-run"
	// Unpinned: the old test fails on today's code, and today's tests pass on the old code too.
	Unpinned Crossing = "behaviour-unpinned"
	// FailedBefore: the old test fails on today's code, as it did at the base.
	FailedBefore Crossing = "failed-before"
)

// Worse returns the crossing that says more against a change. The empty one says nothing.
func (c Crossing) Worse(other Crossing) Crossing {
	order := []Crossing{StillPasses, InterfaceChanged, Pinned, NotCrossed, Unpinned, FailedBefore}
	if slices.Index(order, other) > slices.Index(order, c) {
		return other
	}
	return c
}

// OldTest is what running showed of a test whose checks a change did not keep.
type OldTest struct {
	File   string   `json:"file"`
	Name   string   `json:"name"`
	Result Crossing `json:"result"`
	// Kills counts the mutants that it catches, and Lost those of them that no test of today's does. Unless
	// Counted is set, each count stops at 1.
	Kills   int  `json:"kills"`
	Lost    int  `json:"lost"`
	Counted bool `json:"counted"`
	// Finished is set if the comparison ran to its end. That takes every mutant that it reaches, unless SpotChecked is set.
	Finished    bool `json:"finished"`
	SpotChecked bool `json:"spot_checked,omitempty"`
	// WithoutMutants is set where its language has none, so that only Result says anything.
	WithoutMutants bool `json:"without_mutants,omitempty"`
}

// Test names it as findings do.
func (t OldTest) Test() Test { return Test{t.File, t.Name} }

func compareOldTests(a, b OldTest) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name))
}

func (r Report) countCrossedWithoutMutants() (count int) {
	for _, t := range r.Mutation.OldTests {
		if t.WithoutMutants && t.Result != NotCrossed && t.Result != InterfaceChanged {
			count++
		}
	}
	return count
}
