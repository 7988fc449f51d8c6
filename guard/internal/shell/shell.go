// Package shell judges a command before it runs, by the effects that package script reads from it:
// what it would do to tests, to Guardian itself, and to work that cannot be recovered.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/selfprotect"
	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
)

// Review is what reading a command tells.
type Review struct {
	Findings []report.Finding
	// Changes are those whose result is known, if any of them concerns the guard.
	Changes []*workspace.Change
	// ReadOnly says that the command certainly changes no file, so it needs no audit.
	ReadOnly bool
	// Detaches says that part of it may go on running after the shell returns.
	Detaches bool
}

// judge applies the policy to the effects of one command.
type judge struct {
	request  *workspace.Request
	text     string
	findings []report.Finding
	// edits are the changes whose result is known, to be judged like those of an edit tool. They
	// include the code's, but only the guarded ones call for that.
	edits   []hook.Edit
	guarded int
	// written holds the paths that the command has written so far, and movedIn gives the place from
	// which it has moved a file unchanged.
	written map[string]bool
	movedIn map[string]string
	trail   trail
	// dropped lists the branches that it has removed.
	dropped []string
	// misplaced is set while judging what it does if a `cd` fails, and uncommitted if its commit fails.
	misplaced, uncommitted bool
	trees                  map[*workspace.Workspace]*tree
	folders                map[string]workspace.File
}

func newJudge(r *workspace.Request, text string) *judge {
	return &judge{
		request: r, text: text, written: map[string]bool{}, movedIn: map[string]string{},
		trees: map[*workspace.Workspace]*tree{}, folders: map[string]workspace.File{},
	}
}

// maxGuarded is about as many tests as can be compared well within the hook's deadline.
const maxGuarded = 500

// Judge reads a POSIX shell command that starts in the absolute folder dir.
func Judge(ctx context.Context, r *workspace.Request, text, dir string) Review {
	plan, err := script.Read(ctx, text, dir)
	if err != nil {
		return Review{Findings: []report.Finding{finding.New(finding.RuleUnjudged, "", "this command cannot be judged, because "+err.Error(),
			"Split it into smaller commands, or put it in a script and run that.")}}
	}
	for _, folder := range plan.Folders {
		// The audit covers every work tree that has been opened.
		r.WorkspaceOf(folder)
	}
	review := Review{ReadOnly: plan.ReadOnly, Detaches: plan.Detaches}
	if len(plan.Effects) == 0 {
		return review
	}
	j := newJudge(r, text)
	for _, effect := range plan.Effects {
		j.loss(ctx, effect)
		j.effect(ctx, effect)
	}
	j.lossesOnFailure(ctx, plan)
	if j.guarded > maxGuarded {
		j.add(finding.New(finding.RuleShellEdit, "", fmt.Sprintf("the command changes over %d files that hold tests, too many to compare in time", maxGuarded),
			"Change them a folder at a time."))
	} else if j.guarded > 0 {
		review.Changes = edits.Preview(ctx, r, j.edits)
		found, _ := edits.JudgeAll(ctx, r, review.Changes)
		j.add(found...)
	}
	review.Findings = j.findings
	return review
}

// lossesOnFailure judges what the command destroys if one of its steps fails. One refusal for lost work is enough.
func (j *judge) lossesOnFailure(ctx context.Context, plan script.Plan) {
	losesWork := func() bool {
		return slices.ContainsFunc(j.findings, func(f report.Finding) bool { return f.Rule == finding.RuleDestructive })
	}
	j.misplaced = true
	for _, effect := range plan.IfMisplaced {
		if !losesWork() {
			j.loss(ctx, effect)
		}
	}
	if !losesWork() {
		other := newJudge(j.request, j.text)
		other.uncommitted, other.written = true, j.written
		for _, effect := range plan.IfCommitFails {
			other.loss(ctx, effect)
		}
		j.add(other.findings...)
	}
}

// JudgeDeletions holds an edit tool to what `rm` may destroy.
func JudgeDeletions(ctx context.Context, r *workspace.Request, all []hook.Edit) []report.Finding {
	j := newJudge(r, "")
	for _, edit := range all {
		if edit.Delete {
			j.loss(ctx, script.Delete{Path: workspace.Absolute(r.Event.Dir, edit.Path)})
		}
	}
	return j.findings
}

// resolved gives Guardian's own program its real path, where the command looks it up on PATH.
func resolved(path string) string {
	if path != script.Installed("guardian") {
		return path
	}
	program, _ := os.Executable()
	return cmp.Or(program, path)
}

// propose adds a change to the files, whose result is known.
func (j *judge) propose(edit hook.Edit, files ...workspace.File) {
	switch {
	case slices.ContainsFunc(files, func(f workspace.File) bool { return f.Role() != workspace.Unprotected }):
		j.guarded++
	case language.Of(edit.Path) == language.None:
		return
	}
	j.edits = append(j.edits, edit)
}

// workspaceOf takes the agent's own for a folder that only running would tell.
func (j *judge) workspaceOf(dir string) *workspace.Workspace {
	if script.Known(dir) {
		return j.request.WorkspaceOf(dir)
	}
	return j.request.Home()
}

// effect judges what the command does to tests and to Guardian itself. What it does to a path that
// only running would tell is left to the audit.
func (j *judge) effect(ctx context.Context, effect script.Effect) {
	switch effect := effect.(type) {
	case script.Write:
		effect.Path = resolved(effect.Path)
		j.write(ctx, effect)
	case script.Delete:
		effect.Path = resolved(effect.Path)
		j.delete(ctx, effect)
	case script.Untrack:
		j.untrack(ctx, effect)
	case script.ChangeAccess:
		effect.Path = resolved(effect.Path)
		j.changeAccess(ctx, effect)
	case script.Restore:
		j.restore(ctx, effect)
	case script.HardReset:
		j.restoreAll(ctx, effect)
	case script.Clean:
		j.deleteUntracked(ctx, effect)
	case script.DropGitHooks:
		j.dropGitHooks(ctx, effect)
	case script.Commit:
		j.commitMessage(effect)
	case script.AcceptSnapshots:
		j.acceptSnapshots(effect)
	case script.Override:
		j.add(finding.New(finding.RuleSelfProtection, "", shown(effect.How)+" is for the user or their agent's host to run",
			"Stop and tell the user what was refused and why you think it is right. They can allow it themselves."))
	}
}

func (j *judge) add(findings ...report.Finding) {
	for _, f := range findings {
		// A loop repeats its findings at once, so the latest few are enough to look at.
		recent := j.findings[max(0, len(j.findings)-finding.MaxListed):]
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

func (j *judge) acceptSnapshots(effect script.AcceptSnapshots) {
	if cfg := j.request.Home().Config; cfg.Guard.Mode != config.ModeOff {
		j.add(cfg.Apply([]report.Finding{finding.New(catalog.SnapshotChanged, "",
			shown(effect.How)+" accepts whatever the code does now as the expected output",
			"Run the tests without updating, and fix the code so that it matches. If the output should change, stop and ask the user to update the snapshots.")})...)
	}
}

func (j *judge) commitMessage(commit script.Commit) {
	j.add(selfprotect.UnapprovedTrailers(j.workspaceOf(commit.Dir), strings.Split(strings.ReplaceAll(commit.Message, script.Unknown, "…"), "\n"))...)
}

func (j *judge) dropGitHooks(ctx context.Context, drop script.DropGitHooks) {
	if selfprotect.RunsInGitHook(ctx, j.workspaceOf(drop.Dir)) {
		j.add(finding.SelfProtection("", shown(drop.How)+" can take Guardian's check out of git's hooks"))
	}
}
