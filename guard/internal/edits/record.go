package edits

import (
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/owner"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/snapshots"
)

// Record notes a judged change that is about to be made, or that the audit let pass. One that the
// person allowed, by itself or with its task, becomes the file's new starting point.
func Record(ctx context.Context, c *workspace.Change, allowed bool) {
	if c.Err != nil || !c.Differs() {
		return
	}
	w := c.Workspace
	if allowed = allowed || len(c.InTask) > 0; allowed {
		recordAllowed(ctx, c)
	}
	if !c.Role().CanWeakenTests() {
		return
	}
	tx, session := w.State(ctx), w.Session(ctx)
	written := recordWritten(ctx, c, allowed)
	switch earlier := session.ProvisionalFor(c.Path); {
	case earlier != nil && c.Restores: // It may only have left with a branch, and is known by its content when it returns.
	case earlier != nil:
		earlier.After = written.Latest
	case allowed || c.Restores || len(c.Errors) > 0:
	case c.Provisional:
		w.KeepTurnStart(ctx)
		before := written.Base
		if w.Config.Guard.OwnTests == config.Protect {
			before = tx.Keep(c.Before)
		}
		session.Provisional = append(session.Provisional, state.Damage{Path: c.Path, Before: before, After: written.Latest})
	default:
		tx.CarryApproval(c.Path, c.Before, c.After)
	}
	if c.Revises {
		w.Log(ctx, state.Entry{Outcome: state.Revised, File: c.Path, Summary: "the agent changed checks that it wrote in this turn"})
	}
}

func recordWritten(ctx context.Context, c *workspace.Change, allowed bool) *state.Written {
	tx, session := c.Workspace.State(ctx), c.Workspace.Session(ctx)
	written := session.WrittenTo(c.Path)
	continued := continues(c, written)
	if written == nil {
		first := state.Written{Path: c.Path}
		if committed, known := owner.Of(c.Workspace).Committed(c.Path, c.Before); known && !c.Made {
			first.Committed = committed
		}
		session.Written = append(session.Written, first)
		written = session.WrittenTo(c.Path)
	}
	switch {
	case allowed || c.Restores:
		written.Base = tx.Keep(c.After)
	case !continued:
		written.Base = tx.Keep(c.Before)
	}
	written.Latest = tx.Keep(c.After)
	return written
}

func recordAllowed(ctx context.Context, c *workspace.Change) {
	w := c.Workspace
	tx, session := w.State(ctx), w.Session(ctx)
	tx.ApproveChange(c.Path, c.After, finding.ForCI(c.Path, slices.Concat(c.Errors, c.InTask)))
	session.ForgetDamage(c.Path)
	if len(c.InTask) > 0 {
		tx.AddLetThrough(session, slices.Concat(c.InTask, c.Orphaned))
		w.Log(ctx, finding.LogEntry(state.LetThrough, c.InTask))
	}
	// Earlier changes of the file are still to be judged at the end of the turn, but this one is not.
	if earlier := session.ProvisionalFor(c.Path); earlier != nil {
		old, err := w.Stored(earlier.Before)
		if both, ok := merge(c.Before, old, c.After); ok && err == nil {
			earlier.Before = tx.Keep(both)
		} else {
			session.ForgetProvisional(c.Path)
		}
	}
}

// FollowApproval carries the person's approval of a test over to what the file holds now, if that
// loses no check. A formatter may have been at it unseen.
func FollowApproval(ctx context.Context, f workspace.File) {
	w := f.Workspace
	due, lang := w.ReadState().DueFor(f.Path), language.Of(f.Path)
	if due == nil || !w.IsTest(f.Path) || snapshots.Is(f.Path) || lang == language.None || lang == language.Other {
		return
	}
	allowed, storedErr := w.Stored(due.Content)
	present, err := f.OnDisk()
	if storedErr == nil && err == nil && !f.Allowed(present) &&
		!finding.HasError(comparer{Workspace: w}.compare(contents{f.Path: allowed}, contents{f.Path: present})) {
		w.State(ctx).CarryApproval(f.Path, allowed, present)
	}
}

// merge makes both changes of a text. Where they touch the same line, the winner's holds.
func merge(text, other, winner []byte) ([]byte, bool) {
	if other == nil || winner == nil {
		return nil, false
	}
	both := udiff.Lines(string(text), string(winner))
	for _, edit := range udiff.Lines(string(text), string(other)) {
		if more, ok := udiff.Merge(both, []udiff.Edit{edit}); ok {
			both = more
		}
	}
	merged, err := udiff.ApplyBytes(text, both)
	return merged, err == nil
}
