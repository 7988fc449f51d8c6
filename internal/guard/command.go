package guard

import (
	"context"

	"github.com/guardian/guardian/internal/agent"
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

func (r *request) beforeCommand(ctx context.Context) agent.Verdict {
	command := *r.event.Call.Command
	var review commandReview
	if !command.Opaque {
		review = r.reviewCommand(ctx, command.Text, absolute(r.event.Dir, command.Dir))
	}
	if len(review.findings) == 0 {
		return agent.Verdict{}
	}
	verdict, _ := r.home().settle(ctx, review.findings, nil)
	return verdict
}
