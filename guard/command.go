package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/report"
)

// commandReview is what reading a shell command tells.
type commandReview struct {
	findings []report.Finding
	// readOnly says that the command certainly changes no file, so it needs no audit.
	readOnly bool
	// detaches says that part of it may go on running after the shell returns.
	detaches bool
}

func (r *request) beforeCommand(ctx context.Context) hook.Verdict {
	command := *r.event.Call.Command
	dir := absolute(r.event.Dir, command.Dir)
	w := r.workspaceOf(dir)
	var review commandReview
	if !command.Opaque {
		review = r.reviewCommand(ctx, command.Text, dir)
	}
	if len(review.findings) > 0 && r.onlyRestores(command.Text) {
		review.findings = nil
	}
	verdict, fate := hook.Verdict{}, passed
	if len(review.findings) > 0 {
		verdict, fate = w.settle(ctx, review.findings, nil)
	}
	if fate == refused || fate == leftToTwin || review.readOnly {
		return verdict
	}
	for _, reached := range r.workspaces {
		reached.commit()
	}
	// Reading the command has opened every work tree that it names.
	for _, reached := range r.workspaces {
		if reached == w || reached.inGit() {
			// A command that the host asks about runs only if the person says yes.
			reached.watch(ctx, command.Background || review.detaches, fate == allowedOnce || fate == asked)
		}
	}
	return verdict
}

// onlyRestores reports whether a command is made of those that the audit gave the agent.
func (r *request) onlyRestores(text string) bool {
	var given []string
	for _, w := range r.visited() {
		for _, damage := range w.recalled().Damage {
			given = append(given, strings.Split(damage.Restore, " && ")...)
		}
	}
	steps := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), " && ", "\n"), "\n")
	return !slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(given, strings.TrimSpace(step)) })
}
