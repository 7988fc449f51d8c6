// Package hook is compiled into test binaries, where package testing tells it of each test. It chooses
// the tests that run, and logs what each does. It is written for Go 1.21.
//
// It imports nothing that package os does not, so it is ready before any code can read a file.
package hook

import (
	"0guardian/relocate"
	"internal/testlog"
	"sync"
	"sync/atomic"
	"unsafe"
)

var (
	control []byte
	header  []uint32
	records []uint32
	log     []byte
	serial  uint32
	started int64
	// owner is unset in a process that a test started.
	owner bool

	// mu guards all that follows, and keeps events in order.
	mu  sync.Mutex
	job struct {
		serves     bool
		rehearsals int
		chooses    bool
		run, skip  map[string]bool
		// above holds the tests that have a chosen subtest.
		above map[string]bool
		goOn  map[string]bool
	}
	reached []uint32
)

func init() {
	if control = mapControl(sizeWord); control == nil {
		return
	}
	header, records = wordsOf(control)[:headerWords], recordsOf(control)
	owner = atomic.CompareAndSwapUint32(&header[ownerWord], 0, 1)
	readJob()
	testlog.SetLogger(inputs{})
}

func readJob() {
	orders := control[header[jobAtWord]:header[logAtWord]]
	log, serial, started, job.chooses = control[header[logAtWord]:], header[serialWord], nanotime(), false
	job.run, job.skip, job.above, job.goOn = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for len(orders) > 0 {
		words := wordsOf(orders)
		kind, text := words[0], string(orders[8:8+words[1]])
		orders = orders[8+padded(len(text)):]
		switch kind {
		case orderChoose:
			job.chooses = true
		case orderRun:
			job.run[text] = true
			for i := range text {
				if text[i] == '/' {
					job.above[text[:i]] = true
				}
			}
		case orderSkip:
			job.skip[text] = true
		case orderGoOn:
			job.goOn[text] = true
		case orderServe:
			job.serves = true
		case orderRehearse:
			job.rehearsals++
		case orderRelocate:
			if !job.serves { // If it does, this is not its first job.
				relocate.Files(text)
			}
		}
	}
}

func padded(length int) int { return (length + 3) &^ 3 }

// emit adds an event to the log. Past its end it only counts, which shows that events were lost.
func emit(kind, test, value uint32, text string) {
	size := uint32(eventWords*4 + padded(len(text)))
	if atomic.LoadUint32(&header[logUsedWord]) > uint32(len(log)) {
		return
	}
	end := atomic.AddUint32(&header[logUsedWord], size)
	if end > uint32(len(log)) {
		return
	}
	event := wordsOf(log[end-size : end])
	event[eventSizeWord], event[eventKindWord], event[eventTimeWord] = size, kind, uint32((nanotime()-started)/1e3)
	event[eventTestWord], event[eventValueWord], event[eventLengthWord] = test, value, uint32(len(text))
	copy(log[end-size+eventWords*4:end], text)
	atomic.StoreUint32(&event[eventSerialWord], serial)
}

// turn logs an event that changes which tests are running. What was reached up to now belongs to
// those that were.
func turn(kind, test, value uint32, text string) {
	reached = reached[:0]
	for at := 0; at < len(records); at += recordWords {
		if record := records[at : at+recordWords]; record[hitsWord]|record[differsWord] != 0 {
			count := 2*atomic.SwapUint32(&record[hitsWord], 0) + atomic.SwapUint32(&record[differsWord], 0)
			if atomic.SwapUint32(&record[pendingWord], 0) != 0 {
				count |= 1
			}
			reached = append(reached, uint32(at/recordWords), count)
		}
	}
	if len(reached) > 0 {
		emit(eventReach, 0, 0, unsafe.String((*byte)(unsafe.Pointer(&reached[0])), 4*len(reached)))
	}
	if len(records) > 0 {
		clear(logged)
	}
	askedShort = false
	emit(kind, test, value, text)
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}
