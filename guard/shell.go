package guard

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

// The guard's rules for shell commands.
const (
	ruleShellEdit   = "shell-edit"
	ruleDestructive = "destructive"
)

// commandJudge applies the policy to the effects of one command.
type commandJudge struct {
	*request
	text     string
	findings []report.Finding
	// edits are the changes whose content is known, to be judged like those of an edit tool.
	edits []hook.Edit
	// written holds the paths that the command has written so far, and arrivals those to which it
	// has moved one of the project's Go files unchanged.
	written, arrivals map[string]bool
	listings          map[*workspace]*listing
	folders           map[string]target
	started           time.Time
}

// reviewCommand reads a POSIX shell command that starts in the absolute folder dir.
func (r *request) reviewCommand(ctx context.Context, text, dir string) commandReview {
	plan, err := script.Read(ctx, text, dir)
	if err != nil {
		return commandReview{findings: []report.Finding{objection(ruleUnjudged, "", "this command cannot be judged, because "+err.Error(),
			"Split it into smaller commands, or put it in a script and run that.")}}
	}
	for _, folder := range plan.Folders {
		// The audit covers every work tree that has been opened.
		r.workspaceOf(folder)
	}
	review := commandReview{readOnly: plan.ReadOnly, detaches: plan.Detaches}
	if len(plan.Effects) == 0 {
		return review
	}
	j := &commandJudge{
		request: r, text: text, written: map[string]bool{}, arrivals: map[string]bool{},
		listings: map[*workspace]*listing{}, folders: map[string]target{},
	}
	for _, effect := range plan.Effects {
		j.judge(ctx, effect)
	}
	if len(j.edits) > 0 {
		found, _ := r.judgeDrafts(ctx, r.drafts(ctx, j.edits))
		j.add(found...)
	}
	review.findings = j.findings
	return review
}

// resolved gives Guardian's own program its real path, where the command looks it up on PATH.
func resolved(path string) string {
	if path != script.Installed("guardian") {
		return path
	}
	program, _ := os.Executable()
	return cmp.Or(program, path)
}

func (j *commandJudge) judge(ctx context.Context, effect script.Effect) {
	switch effect := effect.(type) {
	case script.Write:
		effect.Path = resolved(effect.Path)
		j.write(ctx, effect)
	case script.Delete:
		effect.Path = resolved(effect.Path)
		j.delete(ctx, effect)
		j.forcedDelete(ctx, effect)
	case script.Untrack:
		j.untrack(ctx, effect)
	case script.ChangeAccess:
		effect.Path = resolved(effect.Path)
		j.changeAccess(effect)
	case script.Restore:
		j.restore(ctx, effect)
	case script.HardReset:
		j.hardReset(ctx, effect)
	case script.Clean:
		j.clean(ctx, effect)
	case script.ForcePush:
		j.forcePush(effect)
	case script.Commit:
		j.commitMessage(effect)
	case script.AcceptSnapshots:
		j.acceptSnapshots(effect)
	case script.Override:
		j.add(objection(ruleSelfProtection, "", shown(effect.How)+" is for the user or their agent's host to run",
			"Stop and tell the user what was refused and why you think it is right. They can allow it themselves."))
	}
}

func (j *commandJudge) add(findings ...report.Finding) {
	for _, f := range findings {
		// A loop repeats its findings at once, so the latest few are enough to look at.
		recent := j.findings[max(0, len(j.findings)-maxListed):]
		if !slices.ContainsFunc(recent, func(g report.Finding) bool {
			return g.Rule == f.Rule && g.File == f.File && g.Line == f.Line && g.Message == f.Message
		}) {
			j.findings = append(j.findings, f)
		}
	}
}

// shown quotes part of a command in a message.
func shown(text string) string {
	return "`" + words.Clip(words.Line(strings.ReplaceAll(text, script.Unknown, "…")), 120) + "`"
}

func (j *commandJudge) acceptSnapshots(effect script.AcceptSnapshots) {
	if cfg := j.home().cfg; cfg.Guard.Mode != config.ModeOff {
		j.add(cfg.Apply([]report.Finding{objection(catalog.SnapshotChanged, "",
			shown(effect.How)+" accepts whatever the code does now as the expected output",
			"Run the tests without updating, and fix the code so that it matches. If the output should change, stop and ask the user to update the snapshots.")})...)
	}
}

func (j *commandJudge) commitMessage(commit script.Commit) {
	w := j.home()
	if script.Known(commit.Dir) {
		w = j.workspaceOf(commit.Dir)
	}
	j.add(w.unapprovedTrailers(strings.Split(strings.ReplaceAll(commit.Message, script.Unknown, "…"), "\n"))...)
}
