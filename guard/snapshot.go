package guard

import (
	"bytes"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

func (d *draft) changedSnapshot() []report.Finding {
	if d.before == nil || d.made && onlyGainsEntries(d.before, d.after) {
		return nil
	}
	if d.isOwn() {
		d.revises = true
		return nil
	}
	message := "an existing snapshot is rewritten"
	if d.after == nil {
		message = "an existing snapshot is deleted"
	}
	return d.w.cfg.Apply([]report.Finding{objection(catalog.SnapshotChanged, d.path, message, fixSnapshot)})
}

// onlyGainsEntries recognises what a plain test run does when a test has no snapshot yet: it adds
// an entry to a file of many, and leaves the others alone.
func onlyGainsEntries(before, after []byte) bool {
	old, kept := snapshotEntries(before), snapshotEntries(after)
	return len(old) > 0 && !slices.ContainsFunc(old, func(entry string) bool { return !slices.Contains(kept, entry) })
}

// snapshotEntries splits the files of Jest and Vitest, syrupy, and go-snaps.
func snapshotEntries(content []byte) []string {
	var entries [][]byte
	for line := range bytes.Lines(content) {
		switch {
		case bytes.HasPrefix(line, []byte("exports[")), bytes.HasPrefix(line, []byte("# name: ")), bytes.HasPrefix(line, []byte("[Test")):
			entries = append(entries, slices.Clone(line))
		case len(entries) > 0:
			entries[len(entries)-1] = append(entries[len(entries)-1], line...)
		}
	}
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = string(bytes.TrimSpace(entry))
	}
	return texts
}
