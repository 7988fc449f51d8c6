// Package edits judges changes to files by their content, whether a tool proposes them or the
// audit has found them, and remembers which checks the agent wrote itself.
package edits

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/workspace"
)

// Preview applies the edits in memory.
func Preview(ctx context.Context, r *workspace.Request, edits []hook.Edit) (changes []*workspace.Change) {
	open := func(path string) *workspace.Change {
		file := r.Locate(path)
		if i := slices.IndexFunc(changes, func(c *workspace.Change) bool { return c.File == file }); i >= 0 {
			return changes[i]
		}
		changes = append(changes, workspace.NewChange(file))
		return changes[len(changes)-1]
	}
	for _, edit := range edits {
		c := open(edit.Path)
		apply(c, edit)
		if edit.MoveTo == "" {
			continue
		}
		if destination := open(edit.MoveTo); destination != c {
			destination.After, destination.Err, c.After = c.After, cmp.Or(c.Err, destination.Err), nil
		}
	}
	for _, c := range changes {
		// HEAD is the baseline of a missing file, so that deleting a test first does not make its rewrite a new one.
		if c.Before == nil && c.After != nil && c.Err == nil && c.Role().CanWeakenTests() {
			var err error
			if c.Before, err = c.AtHead(ctx); err != nil && c.Role() == workspace.Test {
				c.Err = fmt.Errorf("it is missing, and its committed version cannot be read: %w", err)
			}
		}
	}
	return changes
}

func apply(c *workspace.Change, edit hook.Edit) {
	if edit.Delete {
		c.After = nil
	}
	if edit.Apply == nil || c.Err != nil {
		return
	}
	text, err := edit.Apply(string(c.After))
	if err != nil {
		c.Err = fmt.Errorf("the edit cannot be reproduced: %w", err)
		return
	}
	c.After = workspace.CleanText(append([]byte{}, text...))
}
