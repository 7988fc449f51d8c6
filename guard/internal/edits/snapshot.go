package edits

import (
	"bytes"
	"slices"

	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

func judgeSnapshot(c *workspace.Change) []report.Finding {
	if c.Before == nil || c.Made && onlyGainsEntries(c.Before, c.After) {
		return nil
	}
	if IsOwn(c) {
		c.Revises = true
		return nil
	}
	message := "an existing snapshot is rewritten"
	if c.After == nil {
		message = "an existing snapshot is deleted"
	}
	return c.Workspace.Config.Apply([]report.Finding{finding.New(catalog.SnapshotChanged, c.Path, message, finding.FixSnapshot)})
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
