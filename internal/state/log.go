package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	logFile = "log.v1.jsonl"
	// maxLog is the size past which the older half of the log is dropped.
	maxLog = 512 << 10
)

// Outcome is what became of a call, a refusal or a turn.
type Outcome string

// The outcomes that the log records. Calls that simply pass are left out.
const (
	Refused Outcome = "refused"
	Asked   Outcome = "asked"
	Warned  Outcome = "warned"
	// Revised is a correction of checks that the agent wrote in the same turn.
	Revised Outcome = "revised"
	// Allowed and Dismissed are the person's answers, and LetThrough is the call that used an allowance.
	Allowed    Outcome = "allowed"
	Dismissed  Outcome = "dismissed"
	LetThrough Outcome = "let-through"
	// Caught is a weakening that the audit found after a command.
	Caught Outcome = "caught"
	// SentBack, GaveUp and TimedOut are the stop gate's.
	SentBack Outcome = "sent-back"
	GaveUp   Outcome = "gave-up"
	TimedOut Outcome = "timed-out"
)

// Entry is one decision in the log.
type Entry struct {
	Time    time.Time `json:"time"`
	Outcome Outcome   `json:"decision"`
	Session string    `json:"session"`
	Tool    string    `json:"tool"`
	File    string    `json:"file"`
	Rule    string    `json:"rule"`
	Summary string    `json:"summary"`
}

// Log adds an entry to the log when tx is committed.
func (tx *Tx) Log(entry Entry) {
	entry.Time = time.Now().UTC().Truncate(time.Second)
	tx.entries = append(tx.entries, entry)
}

func (tx *Tx) writeLog() error {
	if len(tx.entries) == 0 {
		return nil
	}
	data, err := tx.store.readLog()
	if err != nil {
		return err
	}
	if len(data) > maxLog {
		_, data, _ = bytes.Cut(data[len(data)-maxLog/2:], []byte("\n"))
	}
	log := bytes.NewBuffer(data)
	for _, entry := range tx.entries {
		if err := json.NewEncoder(log).Encode(entry); err != nil {
			return err
		}
	}
	tx.entries = nil
	return WriteFile(filepath.Join(tx.store.dir, logFile), log.Bytes())
}

func (s Store) readLog() ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, logFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the guard's log: %w", err)
	}
	return data, nil
}

// Entries returns the log, oldest first, without any damaged lines.
func (s Store) Entries() ([]Entry, error) {
	data, err := s.readLog()
	entries := []Entry{}
	for line := range bytes.Lines(data) {
		var entry Entry
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}
