package guard

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/guard/hook"
)

// draft is what a call would do to one file.
type draft struct {
	target
	before, after []byte
	// err says why before or after is not known.
	err error
	// made marks a change that is on disk already, and may be in HEAD too.
	made bool
	// source is the commit that before was read from, if it was.
	source string
	// revises marks a correction of the agent's own checks, and restores a return to an earlier version.
	revises, restores bool
}

func (d *draft) changes() bool { return d.err != nil || !same(d.before, d.after) }

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// drafts plays the edits through in memory.
func (r *request) drafts(ctx context.Context, edits []hook.Edit) []*draft {
	var drafts []*draft
	open := func(path string) *draft {
		t := r.locate(path)
		if i := slices.IndexFunc(drafts, func(d *draft) bool { return d.target == t }); i >= 0 {
			return drafts[i]
		}
		drafts = append(drafts, newDraft(t))
		return drafts[len(drafts)-1]
	}
	for _, edit := range edits {
		d := open(edit.Path)
		d.apply(edit)
		if edit.MoveTo != "" {
			d.moveTo(open(edit.MoveTo))
		}
	}
	for _, d := range drafts {
		d.recallDeleted(ctx)
	}
	return drafts
}

func newDraft(t target) *draft {
	content, err := t.onDisk()
	if err != nil {
		err = fmt.Errorf("its present content cannot be read: %w", err)
	}
	return &draft{target: t, before: content, after: content, err: err}
}

func (d *draft) apply(edit hook.Edit) {
	if edit.Delete {
		d.after = nil
	}
	if edit.Apply == nil || d.err != nil {
		return
	}
	text, err := edit.Apply(string(d.after))
	if err != nil {
		d.err = fmt.Errorf("the edit cannot be reproduced: %w", err)
		return
	}
	d.after = cleanText(append([]byte{}, text...))
}

func (d *draft) moveTo(destination *draft) {
	if destination == d {
		return
	}
	destination.after, d.after = d.after, nil
	if d.err != nil {
		destination.err = d.err
	}
}

// recallDeleted makes HEAD the baseline of a file that is written where none is,
// so that deleting a test first does not make its rewrite a new one.
func (d *draft) recallDeleted(ctx context.Context) {
	if d.before != nil || d.after == nil || d.err != nil || !d.role().guardsTests() {
		return
	}
	committed, err := d.atHead(ctx)
	if err != nil && d.role() == testFile {
		d.err = fmt.Errorf("it is missing, and its committed version cannot be read: %w", err)
	}
	d.before = committed
}
