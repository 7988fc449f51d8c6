package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// judge applies the rules for edits to what a command did, and records any damage.
func judge(ctx context.Context, w *workspace.Workspace, watch state.Watch, changes []*workspace.Change) hook.Verdict {
	// A command that rewrote the config is judged by the config that it found.
	if at := slices.Index(workspace.Paths(changes), config.FileName); at >= 0 && !watch.Allowed && w.Session(ctx).DamageTo(config.FileName) == nil {
		w.Config, _ = config.Parse(changes[at].Before) // A broken config meant the defaults.
	}
	findings := edits.Judge(ctx, w, changes)
	damaged := blame(w, changes, findings)
	for _, c := range changes {
		if isDamaged := slices.Contains(damaged, c); !isDamaged || watch.Allowed {
			edits.Record(ctx, c, isDamaged)
		}
	}
	switch {
	case len(findings) == 0 || watch.Allowed:
		return hook.Verdict{}
	case len(damaged) == 0:
		w.Log(ctx, finding.LogEntry(state.Warned, findings))
		return hook.Verdict{Reason: finding.Paragraphs("Guardian warns of what that command changed.", finding.List(findings), finding.Advice(findings))}
	}
	session := w.Session(ctx)
	for _, c := range damaged {
		if session.DamageTo(c.Path) == nil {
			session.Damage = append(session.Damage, damageOf(ctx, c, watch))
		}
	}
	w.Log(ctx, finding.LogEntry(state.Caught, findings))
	decision.StoreMade(ctx, w, session.DamageTo(damaged[0].Path).Command, findings, damaged)
	return hook.Verdict{Decision: hook.Deny, Reason: decision.Demand(ctx, w, "Guardian checked what that command changed, and objects.", findings, session.Damage)}
}

// blame returns the changes that must be undone.
func blame(w *workspace.Workspace, changes []*workspace.Change, findings []report.Finding) []*workspace.Change {
	if !decision.Refuses(w.Config, findings) {
		return nil
	}
	return edits.Blame(changes, finding.Errors(findings))
}

func damageOf(ctx context.Context, c *workspace.Change, watch state.Watch) state.Damage {
	w, file := c.Workspace, workspace.ShellWord(c.Abs())
	damage := state.Damage{Path: c.Path, Command: watch.Command, Before: w.State(ctx).Keep(c.Before), After: state.BlobOf(c.After)}
	switch {
	case c.Role() == workspace.Unprotected:
		// It gained a directive or a special case. Restoring the file would undo the honest rest of the change too.
	case !watch.Since.IsZero():
		// The file may have held uncommitted work, of which there is no copy.
	case c.Before == nil:
		damage.Restore = c.RestoreCommand("")
	case c.Source != "" && w == w.Request.Home():
		damage.Restore = fmt.Sprintf("git checkout %.12s -- %s", c.Source, file)
	case c.Source != "":
		damage.Restore = fmt.Sprintf("git -C %s checkout %.12s -- %s", workspace.ShellWord(w.Repo.Root), c.Source, file)
	default:
		damage.Before = watch.Before.Files[c.Path] // The original bytes, not their clean text.
		damage.Restore = c.RestoreCommand(damage.Before)
	}
	return damage
}

// OnlyRestores reports whether a command is made of those that the audit gave the agent.
func OnlyRestores(r *workspace.Request, command string) bool {
	var given []string
	for _, w := range r.Visited() {
		for _, damage := range slices.Concat(w.ReadSession().Damage, w.ReadSession().Provisional) {
			given = append(given, strings.Split(damage.Restore, " && ")...)
		}
	}
	steps := strings.Split(strings.ReplaceAll(strings.TrimSpace(command), " && ", "\n"), "\n")
	return !slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(given, strings.TrimSpace(step)) })
}

// recheckDamage judges the damaged files again, and forgets those that are restored or allowed.
func recheckDamage(ctx context.Context, w *workspace.Workspace) (findings []report.Finding, damaged []*workspace.Change) {
	tx, session := w.State(ctx), w.Session(ctx)
	var changes []*workspace.Change
	for _, damage := range session.Damage {
		intact, err := w.Stored(damage.Before)
		if c := workspace.MadeChange(w.File(damage.Path), intact); err == nil && (c.Err != nil || !c.Allowed(c.After)) {
			changes = append(changes, c)
		}
	}
	findings = edits.Judge(ctx, w, changes)
	damaged = blame(w, changes, findings)
	for _, c := range changes {
		if !slices.Contains(damaged, c) {
			edits.Record(ctx, c, false)
		}
	}
	session.Damage = lists.Filter(session.Damage, func(d state.Damage) bool { return slices.Contains(workspace.Paths(damaged), d.Path) })
	for _, c := range damaged {
		session.DamageTo(c.Path).After = state.BlobOf(c.After)
	}
	if len(damaged) == 0 && tx.Refusal != nil && tx.Refusal.Made && tx.Refusal.Session == session.ID {
		tx.Refusal = nil
	}
	return findings, damaged
}
