package instrument

import "encoding/binary"

const wordSize = 4

// Slot is the number of a mutant within a test binary, from 1.
type Slot uint32

// Touch is what one run of unmutated code did at a mutant's site.
type Touch struct {
	Hits uint32
	// Differs is unset if the mutant would have done just what the original did, every time.
	Differs bool
}

// Reach holds the sites that a run touched.
type Reach map[Slot]Touch

// TestTurns holds a number for each open loop of the tests.
type TestTurns [loopIDs]uint32

// Turns counts the rounds of open loops in one run.
type Turns struct {
	Code  uint32
	Tests TestTurns
}

// Limits end the process once a count passes them, most with RunawayExit. Zero sets no limit.
type Limits struct {
	// Hits is for the active mutant's site.
	Hits uint32
	// Turns is for the rounds of open loops, weighed by how much each looks like a hang.
	Turns uint32
	// TestTurns is for the rounds of each of the tests' own open loops.
	TestTurns TestTurns
	// Stack is in bytes. The Go runtime itself reports its overflow.
	Stack uint32
}

// Activate returns the control file that turns one mutant on.
func Activate(slot Slot, limits Limits) []byte {
	return header(slot, 0, limits)
}

// Deactivate returns the control file that neither turns a mutant on nor records.
func Deactivate() []byte { return Activate(^Slot(0), Limits{}) }

// Record returns the control file that records the slots up to last.
func Record(last Slot, limits Limits) []byte {
	slots := uint32(last) + 1
	return append(header(0, slots, limits), make([]byte, slots*recordWords*wordSize)...)
}

func header(active Slot, slots uint32, limits Limits) []byte {
	words := [headerWords]uint32{
		magicWord: magic, activeWord: uint32(active), slotsWord: slots,
		hitLimitWord: limits.Hits, turnLimitWord: limits.Turns, stackLimitWord: limits.Stack,
	}
	copy(words[testTurnsWord:], limits.TestTurns[:])
	data, _ := binary.Append(nil, binary.NativeEndian, words) // Fails only for types of no fixed size.
	return data
}

// ReadRecord decodes a control file made by Record, after the run.
func ReadRecord(control []byte) (Reach, Turns) {
	word := func(slot Slot, index int) uint32 {
		return binary.NativeEndian.Uint32(control[(headerWords+int(slot)*recordWords+index)*wordSize:])
	}
	reach := Reach{}
	slots := Slot((len(control)/wordSize - headerWords) / recordWords)
	for slot := Slot(1); slot < slots; slot++ {
		if hits := word(slot, hitsWord); hits > 0 {
			reach[slot] = Touch{Hits: hits, Differs: word(slot, doubtWord) != 0}
		}
	}
	var turns Turns
	_, _ = binary.Decode(control[turnsWord*wordSize:], binary.NativeEndian, &turns) // Record made room for it.
	return reach, turns
}
