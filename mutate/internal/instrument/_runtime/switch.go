// Package guardianswitch is compiled into test binaries, where it turns one mutant on or records
// which are reached. It is written for Go 1.18.
package guardianswitch

import (
	"os"
	"runtime/debug"
	"sync/atomic"
	"unsafe"
)

// Bool, Float and True stand in for names that the mutated code may have redeclared.
type (
	Bool  = bool
	Float = float64
)

const True = true

const (
	// differs is a doubt that no later hit can lift.
	differs = 1 << 30
)

// A slot is watched when slot&mask == active: none at first, then one, or all while recording.
var (
	mask     = ^uint32(0)
	active   = ^uint32(0)
	hitsLeft = int64(1 << 62)
	records  []uint32

	turnsLeft    = int64(1 << 62)
	turns        *uint32
	lastProgress [loopIDs]float64
	// testTurns counts up while recording, and else down.
	testTurns = make([]uint32, loopIDs)
)

func init() {
	var header [headerWords]uint32
	control, ok := openControl(unsafe.Slice((*byte)(unsafe.Pointer(&header)), unsafe.Sizeof(header)))
	if !ok || header[magicWord] != magic {
		return
	}
	if header[stackLimitWord] > 0 {
		debug.SetMaxStack(int(header[stackLimitWord]))
	}
	if header[hitLimitWord] > 0 {
		hitsLeft = int64(header[hitLimitWord])
	}
	if header[turnLimitWord] > 0 {
		turnsLeft = blindTurnCost * int64(header[turnLimitWord])
	}
	if header[activeWord] == 0 {
		// Shared memory keeps the counts of a process that crashes, and of its children.
		words := headerWords + int(header[slotsWord])*recordWords
		shared := unsafe.Slice((*uint32)(share(control, words*4)), words)
		records, turns, mask = shared[headerWords:], &shared[turnsWord], 0
		testTurns = shared[testTurnsWord:headerWords]
	} else {
		copy(testTurns, header[testTurnsWord:])
	}
	active = header[activeWord]
}

// hit notes that a watched slot was reached, and reports whether its mutant is on.
//
//go:norace
func hit(slot uint32, same bool) bool {
	if active != 0 {
		if hitsLeft--; hitsLeft < 0 {
			os.Exit(RunawayExit)
		}
		return true
	}
	record := records[slot*recordWords:]
	if record[hitsWord] < differs {
		record[hitsWord]++
	}
	if !same && record[doubtWord] < differs/2 {
		atomic.StoreUint32(&record[doubtWord], differs)
	}
	return false
}

// doubt counts a hit whose value is yet to come, and may never come if working it out panics.
//
//go:norace
func doubt(slot uint32, change int32) {
	if word := &records[slot*recordWords+doubtWord]; *word < differs/2 {
		atomic.AddUint32(word, uint32(change))
	}
}

//go:noinline
func try(slot uint32) bool {
	if active == 0 {
		doubt(slot, 1)
	}
	return hit(slot, true)
}

//go:norace
//go:noinline
func settle(slot uint32, same bool) {
	if same {
		doubt(slot, -1)
	} else if word := &records[slot*recordWords+doubtWord]; *word < differs/2 {
		atomic.StoreUint32(word, differs)
	}
}

// On reports whether a mutant is on, and counts the hit as one where it differs from the original.
func On(slot uint32) bool { return slot&mask == active && hit(slot, false) }

// Is is On without the count.
func Is(slot uint32) bool { return slot == active }

// Try is On for a site that goes on to call Same or Saw.
func Try(slot uint32) bool { return slot&mask == active && try(slot) }

// Same says whether the mutant would have done what the original is about to do.
func Same(slot uint32, same bool) {
	if active == 0 {
		settle(slot, same)
	}
}

// Saw passes on the value of a condition, which the mutant forces.
func Saw(slot uint32, forced, value bool) bool {
	if active == 0 {
		settle(slot, forced == value)
	}
	return value
}

// Pick chooses between two constants.
func Pick[T any](slot uint32, mutated, original T) T {
	if On(slot) {
		return mutated
	}
	return original
}

// Turn counts one round of an open loop.
//
//go:norace
func Turn(loop uint8, progress float64, idleCost int64) {
	cost := int64(1)
	if lastProgress[loop] == progress {
		cost = idleCost
	}
	lastProgress[loop] = progress
	before := turnsLeft
	turnsLeft = before - cost
	if turns != nil && *turns < differs {
		*turns += uint32(before/blindTurnCost - (before-cost)/blindTurnCost)
	}
	if before < cost {
		os.Exit(RunawayExit)
	}
}

// TestTurn counts one round of an open loop of the tests.
//
//go:norace
func TestTurn(loop uint8) {
	switch count := testTurns[loop]; {
	case active == 0 && count < differs:
		testTurns[loop] = count + 1
	case active == 0 || count == 0:
	case count == 1:
		os.Exit(RunawayExit)
	default:
		testTurns[loop] = count - 1
	}
}
