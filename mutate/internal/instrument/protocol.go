package instrument

// This file is also compiled into the test binary, so that both sides agree on the control file.
// That file is an array of 32-bit words in the machine's byte order: a header, then one record a slot.

// ControlEnv names the control file. A test that starts its own binary with a clean environment
// loses the variable, so on Unix the file is also inherited, as descriptor ControlFD.
const (
	ControlEnv = "GUARDIAN_SWITCH"
	ControlFD  = 60
)

// RunawayExit is the exit code of a test binary that passed a limit on its counts.
const RunawayExit = 113

// A turn of an open loop costs 1 if it shows progress, and more the more it looks like a hang. The
// control file counts in blind turns.
const (
	// blindTurnCost is for a loop that has no measure of progress.
	blindTurnCost = 32
	// stuckTurnCost is for a loop whose measure stood still.
	stuckTurnCost = 256
)

const magic = 0x47524431

// The words of the header. While the active slot is 0, every slot is recorded.
const (
	magicWord = iota
	activeWord
	hitLimitWord
	turnLimitWord
	stackLimitWord
	slotsWord
	turnsWord
	// testTurnsWord starts a word for each loop of the tests: its count while recording, and else its limit.
	testTurnsWord
	headerWords = testTurnsWord + loopIDs
)

// loopIDs is how many loops are told apart. Loops that share an id share their count.
const loopIDs = 256

// The words of a record. The doubt word counts the hits that were not shown to equal the original.
const (
	hitsWord = iota
	doubtWord
	recordWords
)
