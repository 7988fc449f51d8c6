package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/guardian/guardian/internal/textfile"
)

func writeJSON(w io.Writer, r Report) error { return encodeJSON(w, r) }

// Parse reads a saved JSON report, and settles it.
func Parse(data []byte) (Report, error) {
	data = bytes.TrimSpace(textfile.Decode(data))
	if err := checkEnvelope(data); err != nil {
		return Report{}, err
	}
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return Report{}, fmt.Errorf("not a valid Guardian report (%w); %s", err, saveAgain)
	}
	if err := r.validate(); err != nil {
		return Report{}, fmt.Errorf("not a valid Guardian report (%w); %s", err, saveAgain)
	}
	savedOK := r.OK
	if r.Settle(); r.OK && !savedOK {
		return Report{}, fmt.Errorf("not a valid Guardian report (it failed, and holds no error); %s", saveAgain)
	}
	return r, nil
}

const saveAgain = "save one with `guardian check --json` or `guardian harden --json`"

// checkEnvelope reads only what every schema has, so that a newer one is named as such whatever else changed.
func checkEnvelope(data []byte) error {
	var envelope struct {
		Schema   int             `json:"schema"`
		Command  string          `json:"command"`
		Findings json.RawMessage `json:"findings"`
	}
	err := json.NewDecoder(bytes.NewReader(data)).Decode(&envelope)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty; did the run that wrote it finish? Run it again")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is truncated; did the run that wrote it finish? Run it again")
	case err == nil && envelope.Schema > Schema:
		return fmt.Errorf("the report has schema %d, newer than the %d that this version reads; upgrade guardian", envelope.Schema, Schema)
	case err != nil || envelope.Schema < 1 || envelope.Command == "" || envelope.Findings == nil:
		return errors.New("not a Guardian report; " + saveAgain)
	}
	return nil
}

// validate rejects values that would count as nothing, and so turn a failure into a pass.
func (r Report) validate() error {
	for _, f := range r.Findings {
		if !slices.Contains([]Severity{Error, Warning, Suggestion}, f.Severity) {
			return fmt.Errorf("unknown severity %q", f.Severity)
		}
	}
	for _, m := range r.Mutation.Mutants {
		if !slices.Contains([]Status{Killed, Timeout, Lived, Uncovered, Invalid, Ignored, NotRun}, m.Status) {
			return fmt.Errorf("unknown mutant status %q", m.Status)
		}
		if m.Line < 0 || m.Line > math.MaxInt32 {
			return fmt.Errorf("a mutant on line %d", m.Line)
		}
	}
	if s := r.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("shard %d of %d", s.Index, s.Count)
	}
	return nil
}

// UnmarshalJSON counts a mutant toward the score unless the JSON says that its line did not change.
func (m *Mutant) UnmarshalJSON(data []byte) error {
	type fields Mutant
	m.Changed = true
	return json.Unmarshal(data, (*fields)(m))
}
