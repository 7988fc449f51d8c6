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

// Activate returns the control file that turns one mutant on. A hitLimit above 0 ends the process
// with RunawayExit once the mutant has been reached that often.
func Activate(slot Slot, hitLimit uint32) []byte {
	return header(uint32(slot), hitLimit, 0)
}

// Deactivate returns the control file that neither turns a mutant on nor records.
func Deactivate() []byte { return Activate(^Slot(0), 0) }

// Record returns the control file that records the slots up to last.
func Record(last Slot) []byte {
	slots := uint32(last) + 1
	return append(header(0, 0, slots), make([]byte, slots*recordWords*wordSize)...)
}

func header(active, hitLimit, slots uint32) []byte {
	words := [headerWords]uint32{magicWord: magic, activeWord: active, hitLimitWord: hitLimit, slotsWord: slots}
	data, _ := binary.Append(nil, binary.NativeEndian, words) // Fails only for types of no fixed size.
	return data
}

// ReadReach decodes a control file made by Record, after the run.
func ReadReach(control []byte) Reach {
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
	return reach
}
