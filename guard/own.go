package guard

import (
	"context"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/state"
)

// record notes a change that is about to be made, or that the audit found harmless. One that the
// person allowed becomes the file's new starting point.
func (d *draft) record(ctx context.Context, isAllowed bool) {
	if d.err != nil || !d.changes() {
		return
	}
	if isAllowed {
		d.w.state(ctx).Approve(d.path, d.after)
		d.w.session(ctx).Acquit(d.path)
	}
	if !d.role().guardsTests() {
		return
	}
	tx, session := d.w.state(ctx), d.w.session(ctx)
	written := session.WrittenTo(d.path)
	continues := d.continues(written)
	if written == nil {
		session.Written = append(session.Written, state.Written{Path: d.path})
		written = session.WrittenTo(d.path)
	}
	switch {
	case isAllowed || d.restores:
		written.Base = tx.Keep(d.after)
	case !continues:
		written.Base = tx.Keep(d.before)
	}
	written.Latest = tx.Keep(d.after)
	if d.revises {
		d.w.logEntry(ctx, state.Entry{Outcome: state.Revised, File: d.path, Summary: "the agent changed checks that it wrote in this turn"})
	}
}

// continues reports whether the draft starts from what the agent last wrote. A formatter may have
// been at the file since, but nobody may have added a check.
func (d *draft) continues(written *state.Written) bool {
	if written == nil {
		return false
	}
	if written.Base == state.BlobOf(d.before) {
		// The last edit was declined or undone, so the file holds nothing new.
		return true
	}
	latest, err := d.w.kept(written.Latest)
	if err != nil || same(latest, d.before) {
		return err == nil
	}
	return d.role() != snapshotFile && !objects(d.w.compare(contents{d.path: d.before}, contents{d.path: latest}, nil))
}

// isOwn reports whether the agent created the whole file in this turn, and may revise it.
func (d *draft) isOwn() bool {
	if d.w.cfg.Guard.OwnTests != config.Revisable {
		return false
	}
	written := d.w.recalled().WrittenTo(d.path)
	return written != nil && written.Base == "" && d.continues(written)
}

// ownFile is isOwn for the file as it is on disk.
func (t target) ownFile() bool {
	d := newDraft(t)
	return d.err == nil && d.isOwn()
}
