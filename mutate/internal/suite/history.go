package suite

import (
	"maps"
	"sync"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
)

// A check is believed without a repeat once its failure has repeated this often, in a test that has passed this often.
const (
	provenRepeats = 3
	provenPasses  = 8
)

// history is what the mutants so far have shown of the tests.
type history struct {
	mu sync.Mutex
	// kills counts, for each function, the mutants that each test or its subtests caught.
	kills map[string]map[*unit]int
	last  map[string]*unit
	// repeats counts the failures of each check that were run again and came again.
	repeats map[backend.Check]int
	// spent is the time of those runs for each group, and doubted holds the tests for which one did not.
	spent   map[*unit]time.Duration
	doubted map[*unit]bool
}

func newHistory() *history {
	return &history{
		kills: map[string]map[*unit]int{}, last: map[string]*unit{},
		repeats: map[backend.Check]int{}, spent: map[*unit]time.Duration{}, doubted: map[*unit]bool{},
	}
}

func (h *history) killed(function string, killer *unit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.kills[function] == nil {
		h.kills[function] = map[*unit]int{}
	}
	for h.last[function] = killer; killer != nil; killer = killer.parent {
		h.kills[function][killer]++
	}
}

func (h *history) killsIn(function string) map[*unit]int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.kills[function])
}

func (h *history) lastKiller(function string) *unit {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.last[function]
}

func checkOf(killer *unit, failure backend.Outcome) backend.Check {
	check := backend.Check{Test: killer.group().name}
	if len(failure.Failed) > 0 {
		check.Site = failure.Failed[0].Site
	}
	return check
}

func (h *history) repeated(killer *unit, failure backend.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.repeats[checkOf(killer, failure)]++
	h.spent[killer.group()] += failure.Elapsed
}

// spentIn is the time of the repeats of a test and all that it holds.
func (h *history) spentIn(test *unit) (total time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for group, spent := range h.spent {
		if group.isWithin(test) {
			total += spent
		}
	}
	return total
}

func (h *history) doubt(killer *unit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.doubted[killer] = true
}

func (h *history) isDoubted(killer *unit) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.doubted[killer]
}

// record says whether a check has earned belief, and how long the repeats of its test have taken.
func (h *history) record(killer *unit, failure backend.Outcome) (proven bool, spent time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.doubted[killer] && h.repeats[checkOf(killer, failure)] >= provenRepeats && killer.group().passes.Load() >= provenPasses, h.spent[killer.group()]
}
