// Package guardianswitch is compiled into the code under test, where it turns one mutant on or records
// which are reached. It is written for Go 1.21.
//
// What a site calls is not inlined, since that would nearly double the time of a build. A function runs its
// sites only if Watches says so.
package guardianswitch

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// Bool, Float and True stand in for names that the mutated code may have redeclared.
type (
	Bool  = bool
	Float = float64
)

const True = true

// countCap keeps a count from wrapping around.
const countCap = 1 << 30

const noLimit = int64(1 << 62)

// A slot is watched when slot&mask == active: none at first, then one, or all while recording.
var (
	mask     = ^uint32(0)
	active   = ^uint32(0)
	hitsLeft = noLimit
	// slowHitsLeft and slowTurnsLeft run out first. They are for a loop whose turns take too long for the others to.
	slowHitsLeft, slowTurnsLeft = noLimit, noLimit

	// These lie in shared memory, which keeps the counts of a process that crashes, and of its children.
	header  *[headerWords]uint32
	records []uint32
	marks   []byte

	turnsLeft    = noLimit
	turns        *uint32
	lastProgress [loopIDs]float64
	// testTurns counts up while recording, and else down.
	testTurns = make([]uint32, loopIDs)

	started   int64
	wereAlone bool
)

func init() {
	control := mapControl(jobAtWord)
	if control == nil {
		return
	}
	header = (*[headerWords]uint32)(unsafe.Pointer(&control[0]))
	marks = control[headerWords*4 : header[recordsAtWord]]
	if header[activeWord] == 0 {
		records, turns, mask = recordsOf(control), &header[turnsWord], 0
		testTurns = header[testTurnsWord:]
	}
	Reload()
}

// Reload takes the mutant and its limits from the control file.
func Reload() {
	started, lastProgress, wereAlone = nanotime(), [loopIDs]float64{}, false
	hitsLeft, turnsLeft = limit(hitLimitWord, 1), limit(turnLimitWord, blindTurnCost)
	slowHitsLeft, slowTurnsLeft = limit(slowHitLimitWord, 1), limit(slowTurnLimitWord, blindTurnCost)
	if header[stackLimitWord] > 0 {
		debug.SetMaxStack(int(header[stackLimitWord]))
	}
	if active = header[activeWord]; active != 0 {
		copy(testTurns, header[testTurnsWord:])
		watchForDeadlock(time.Duration(header[patienceWord]) * time.Millisecond)
	}
}

func limit(word int, unit int64) int64 {
	if header[word] == 0 {
		return noLimit
	}
	return unit * int64(header[word])
}

var watched []interface{}

// Watch takes pointers to package-level variables.
func Watch(variables ...interface{}) { watched = append(watched, variables...) }

// Watched lists all that Watch has taken.
func Watched() []interface{} { return watched }

// reprieve is how far a count that has passed its limit goes on before the clock is read again.
const reprieve = 1 << 10

// overrun ends a process whose count has passed its limit, unless it may only be waiting: a loop that
// spins until a timer fires or another goroutine is ready takes its turns by luck.
//
//go:norace
//go:noinline
func overrun() {
	if hasTaken(patienceWord) || hasTaken(graceWord) && onlyTestsRun() {
		syscall.Exit(RunawayExit)
	}
}

// overrunSlowly is for the lower limits, which say less.
//
//go:norace
//go:noinline
func overrunSlowly() {
	if hasTaken(patienceWord) && onlyTestsRun() {
		syscall.Exit(RunawayExit)
	}
}

//go:norace
func hasTaken(word int) bool { return nanotime()-started > int64(header[word])*1e6 }

// onlyTestsRun must find that twice in a row. The goroutine that a loop waits for may end between the loop's last look and this one.
//
//go:norace
func onlyTestsRun() bool {
	before := wereAlone
	wereAlone = runtime.NumGoroutine() <= 1+int(header[testsAliveWord])
	return before && wereAlone
}

// Mark notes that a function was called.
//
//go:norace
func Mark(function int) {
	if uint(function) < uint(len(marks)) && marks[function] == 0 {
		marks[function] = 1
	}
}

// hit notes that a watched slot was reached, and reports whether its mutant is on.
//
//go:norace
func hit(slot uint32, same bool) bool {
	if active != 0 {
		if hitsLeft--; hitsLeft < 0 {
			overrun()
			hitsLeft = reprieve
		}
		if slowHitsLeft--; slowHitsLeft < 0 {
			overrunSlowly()
		}
		return true
	}
	record := records[slot*recordWords:]
	if record[hitsWord] < countCap {
		record[hitsWord]++
	}
	if !same && record[differsWord] == 0 {
		atomic.StoreUint32(&record[differsWord], 1)
	}
	return false
}

// settle ends what Try began. A site that is left pending has panicked, as its mutant would not have. That count is
// dear in a hot loop, so it stops once the site is known to differ.
//
//go:norace
func settle(slot uint32, same bool) {
	record := records[slot*recordWords:]
	// Below zero, the record was cleared in between, and nothing is known.
	if record[differsWord] == 0 && (!same || int32(atomic.AddUint32(&record[pendingWord], ^uint32(0))) < 0) {
		atomic.StoreUint32(&record[differsWord], 1)
	}
}

// Watches reports whether any of the slots from first to first+more is watched.
func Watches(first, more uint32) bool { return (active-first)&mask <= more }

// On reports whether a mutant is on, and counts the hit as one where it differs from the original.
//
//go:noinline
func On(slot uint32) bool { return slot&mask == active && hit(slot, false) }

// Is is On without the count.
//
//go:noinline
func Is(slot uint32) bool { return slot == active }

// Try is On for a site that goes on to call Same or Saw.
//
//go:noinline
//go:norace
func Try(slot uint32) bool {
	if active == 0 && records[slot*recordWords+differsWord] == 0 {
		atomic.AddUint32(&records[slot*recordWords+pendingWord], 1)
	}
	return slot&mask == active && hit(slot, true)
}

// Same says whether the mutant would have done what the original is about to do.
//
//go:noinline
func Same(slot uint32, same bool) {
	if active == 0 {
		settle(slot, same)
	}
}

// Saw passes on the value of a condition, which the mutant forces.
//
//go:noinline
func Saw(slot uint32, forced, value bool) bool {
	if active == 0 {
		settle(slot, forced == value)
	}
	return value
}

// Pick chooses between two constants.
//
//go:noinline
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
	if turns != nil && *turns < countCap {
		*turns += uint32(before/blindTurnCost - (before-cost)/blindTurnCost)
	}
	if before < cost {
		overrun()
		turnsLeft = reprieve * blindTurnCost
	}
	if cost == stuckTurnCost {
		if slowTurnsLeft -= cost; slowTurnsLeft < 0 {
			overrunSlowly()
		}
	}
}

// TestTurn counts one round of an open loop of the tests.
//
//go:norace
func TestTurn(loop uint8) {
	switch count := testTurns[loop]; {
	case active == 0 && count < countCap:
		testTurns[loop] = count + 1
	case active == 0 || count == 0:
	case count == 1:
		overrun()
		testTurns[loop] = reprieve
	default:
		testTurns[loop] = count - 1
	}
}
