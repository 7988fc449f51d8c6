package guard

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

func (r *request) beforeEdits(ctx context.Context) hook.Verdict {
	drafts := r.drafts(ctx, r.event.Call.Edits)
	guarded := only(drafts, func(d *draft) bool { return d.role() != unprotected })
	if len(guarded) > 0 {
		// Otherwise this edit would vouch for what a background command has done to the file.
		guarded[0].w.auditBackground(ctx)
	}
	findings, w := r.judgeDrafts(ctx, drafts)
	var untested []*draft
	if !objects(findings) {
		var limits []report.Finding
		limits, untested = testFirst(ctx, drafts)
		findings = append(findings, limits...)
	}
	if len(findings) == 0 && len(guarded) == 0 {
		return hook.Verdict{}
	}
	verdict, fate := w.settle(ctx, findings, drafts)
	if fate == passed || fate == allowedOnce {
		for _, d := range drafts {
			d.record(ctx, fate == allowedOnce)
		}
		for _, d := range untested {
			session := d.w.session(ctx)
			session.Untested = append(session.Untested, d.path)
		}
	}
	return verdict
}

// judgeDrafts also returns the workspace that answers for them: the first that objects.
func (r *request) judgeDrafts(ctx context.Context, drafts []*draft) (findings []report.Finding, answering *workspace) {
	answering = drafts[0].w
	for _, w := range r.workspaces {
		found := w.judge(ctx, only(drafts, func(d *draft) bool { return d.w == w }))
		if objects(found) && !objects(findings) {
			answering = w
		}
		findings = append(findings, found...)
	}
	return findings, answering
}

// only returns a new list of the items that keep accepts.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// judge applies every rule on content to changes in this workspace, made or only proposed.
func (w *workspace) judge(ctx context.Context, drafts []*draft) []report.Finding {
	drafts = only(drafts, (*draft).changes)
	head, stop := w.askHead(ctx, drafts)
	defer stop()
	findings, readable := w.applyRules(ctx, drafts)
	if len(findings) == 0 {
		return nil
	}
	// What follows asks git and the state, which most edits never need.
	rest := only(drafts, func(d *draft) bool { return !d.restoresEarlier(head) })
	if len(rest) < len(drafts) {
		findings, readable = w.applyRules(ctx, rest)
	}
	isWeakening := func(f report.Finding) bool { return f.Check != checkGuard && isError(f) }
	if slices.ContainsFunc(findings, isWeakening) && w.excused(ctx, readable, only(findings, isWeakening)) {
		return slices.DeleteFunc(findings, isWeakening)
	}
	return findings
}

// applyRules also returns the drafts whose weakenings may yet be excused.
func (w *workspace) applyRules(ctx context.Context, drafts []*draft) (findings []report.Finding, readable []*draft) {
	for _, d := range drafts {
		findings = append(findings, d.protectSelf()...)
		switch role := d.role(); {
		case !role.guardsTests() || w.cfg.Guard.Mode == config.ModeOff:
		case d.err != nil && d.isPlainSource():
		case d.err != nil:
			findings = append(findings, unjudged(d.path, d.err))
		case role == snapshotFile:
			findings = append(findings, d.changedSnapshot()...)
		case d.isLocked() && d.before != nil && !d.isOwn():
			findings = append(findings, objection(ruleLocked, d.path, "existing tests are read-only in this project (guard.mode: lock)", fixLocked))
		default:
			readable = append(readable, d)
		}
	}
	if w.inConflict(ctx, readable) {
		return append(findings, w.compareResolution(readable)...), nil
	}
	before, after := versions(readable)
	return append(findings, w.compare(before, after, nil)...), readable
}

// isPlainSource reports a Rust file that is read only for the tests it might hold, and holds none.
func (d *draft) isPlainSource() bool {
	return d.role() == holdsChecks && strings.HasSuffix(d.path, ".rs") && !bytes.Contains(d.before, []byte("test"))
}

func (t target) isLocked() bool {
	return t.w.cfg.Guard.Mode == config.ModeLock && t.isTestOrSnapshot()
}

// restoresEarlier reports whether the draft undoes a command's damage, or returns a test to HEAD.
func (d *draft) restoresEarlier(head func() contents) bool {
	if d.err != nil {
		return false
	}
	if damage := d.w.recalled().DamageTo(d.path); damage != nil {
		intact, err := d.w.kept(damage.Before)
		d.restores = err == nil && same(intact, d.after)
	}
	if !d.restores && d.mayReturnToHead() {
		d.restores = same(cleanText(head()[d.path]), d.after)
	}
	return d.restores
}

// mayRevert reports whether going back to a committed version would be no offence.
func (d *draft) mayRevert() bool {
	return d.after != nil && d.role() != guardFile && d.role() != hostSettings && !d.isLocked()
}

// kept returns, as clean text, content that the state holds.
func (w *workspace) kept(blob state.Blob) ([]byte, error) {
	content, err := w.view().Content(blob)
	return cleanText(content), err
}
