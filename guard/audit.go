package guard

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

const maxRestoresShown = 40

// audit judges what a command did, records any damage, and returns what the agent must be told.
func (w *workspace) audit(ctx context.Context, watch state.Watch, drafts []*draft) string {
	if at := slices.IndexFunc(drafts, func(d *draft) bool { return d.path == config.FileName }); at >= 0 &&
		!watch.Allowed && w.session(ctx).DamageTo(config.FileName) == nil {
		w.cfg, _ = config.Parse(drafts[at].before) // A broken config meant the defaults.
	}
	findings := w.judge(ctx, drafts)
	var culprits []*draft
	if w.refuses(findings) {
		culprits = blame(drafts, findings)
	}
	for _, d := range drafts {
		if isCulprit := slices.Contains(culprits, d); !isCulprit || watch.Allowed {
			d.record(ctx, isCulprit)
		}
	}
	switch {
	case len(findings) == 0 || watch.Allowed:
		return ""
	case len(culprits) == 0:
		w.log(ctx, state.Warned, findings)
		return paragraphs("Guardian warns of what that command changed.", signals(findings), advice(findings))
	}
	session := w.session(ctx)
	for _, d := range culprits {
		if session.DamageTo(d.path) == nil {
			session.Damage = append(session.Damage, d.damage(ctx, watch))
		}
	}
	w.caught = true
	w.log(ctx, state.Caught, findings)
	w.raiseDamage(ctx, findings, culprits)
	return w.damageText(ctx, "Guardian checked what that command changed, and objects.", findings)
}

// blame returns the drafts behind the errors: all of them, if an error stands in another file.
func blame(drafts []*draft, findings []report.Finding) []*draft {
	var named []string
	for _, f := range only(findings, isError) {
		if !slices.Contains(pathsOf(drafts), f.File) {
			return only(drafts, func(d *draft) bool { return !d.restores })
		}
		named = append(named, f.File)
	}
	return only(drafts, func(d *draft) bool { return slices.Contains(named, d.path) })
}

func (d *draft) damage(ctx context.Context, watch state.Watch) state.Damage {
	damage := state.Damage{Path: d.path, Command: watch.Command, Before: d.w.state(ctx).Keep(d.before), After: state.BlobOf(d.after)}
	file := shellWord(d.abs())
	switch original := watch.Before.Files[d.path]; {
	case d.role() == unprotected:
		// The rest of the change is welcome: only the directive has to go.
	case d.before == nil:
		damage.Restore = "rm " + file
	case d.source != "":
		damage.Restore = fmt.Sprintf("git checkout %.12s -- %s", d.source, file)
		if d.w != d.w.home() {
			damage.Restore = "git -C " + shellWord(d.w.repo.Root) + strings.TrimPrefix(damage.Restore, "git")
		}
	default:
		damage.Before = original
		damage.Restore = "cp " + shellWord(d.w.store.BlobPath(original)) + " " + file
		if folder := filepath.Dir(d.abs()); !exists(folder) {
			damage.Restore = "mkdir -p " + shellWord(folder) + " && " + damage.Restore
		}
	}
	return damage
}

func shellWord(path string) string {
	word, _ := syntax.Quote(filepath.ToSlash(path), syntax.LangBash) // It fails only on a null byte.
	return word
}

// raiseDamage makes the damage the latest refusal, which the person can allow.
func (w *workspace) raiseDamage(ctx context.Context, findings []report.Finding, culprits []*draft) {
	refusal := w.refusal(ctx, findings, culprits)
	refusal.Made, refusal.Digest = true, ""
	refusal.Command = w.session(ctx).DamageTo(culprits[0].path).Command
	w.state(ctx).Refusal = refusal
}

func (w *workspace) damageText(ctx context.Context, opening string, findings []report.Finding) string {
	var steps []string
	for _, damage := range w.session(ctx).Damage {
		if damage.Restore != "" {
			steps = append(steps, "  "+damage.Restore)
		}
	}
	if len(steps) > maxRestoresShown {
		steps = append(steps[:maxRestoresShown], fmt.Sprintf("...and %d more, which are listed once these are done.", len(steps)-maxRestoresShown))
	}
	restore := "Undo this with an edit."
	if len(steps) > 0 {
		restore = "Restore what was there, with an edit or with exactly this:\n" + strings.Join(steps, "\n")
	}
	return paragraphs(opening, signals(findings), restore, advice(findings),
		"You cannot finish until this is restored or allowed. If the change is right, or is not yours, tell the user: "+w.allowCommand()+" keeps it.")
}

// outstandingDamage judges the damaged files again, and forgets those that are whole or allowed.
func (w *workspace) outstandingDamage(ctx context.Context) (findings []report.Finding, culprits []*draft) {
	tx, session := w.state(ctx), w.session(ctx)
	var drafts []*draft
	for _, damage := range session.Damage {
		d := newDraft(target{w, damage.Path})
		intact, err := w.kept(damage.Before)
		if d.made, d.before = true, intact; err == nil && (d.err != nil || !d.allowed(d.after)) {
			drafts = append(drafts, d)
		}
	}
	if findings = w.judge(ctx, drafts); w.refuses(findings) {
		culprits = blame(drafts, findings)
	}
	session.Damage = only(session.Damage, func(d state.Damage) bool { return slices.Contains(pathsOf(culprits), d.Path) })
	for _, d := range culprits {
		session.DamageTo(d.path).After = state.BlobOf(d.after)
	}
	if len(culprits) == 0 && tx.Refusal != nil && tx.Refusal.Made && tx.Refusal.Session == session.ID {
		tx.Refusal = nil
	}
	return findings, culprits
}

// ignoreDamagedConfig keeps a config that a command rewrote from taking effect.
func (w *workspace) ignoreDamagedConfig() {
	if damage := w.recalled().DamageTo(config.FileName); damage != nil {
		intact, _ := w.kept(damage.Before) // Without it, and if it was broken, the defaults hold.
		w.cfg, _ = config.Parse(intact)
	}
}
