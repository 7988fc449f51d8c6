package guard

import (
	"context"
	"fmt"
	"strings"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
)

// stop holds the end of a turn for damage that commands left, and then for failing tests.
func (r *request) stop(ctx context.Context) hook.Verdict {
	project := r.project()
	unlock, err := project.store.LockTestRun(ctx, r.event.Session)
	if err == nil {
		defer unlock()
	}
	if project.answeredAlready(ctx, "", nil) {
		return hook.Verdict{}
	}
	project.commit()
	reason := r.reasonToGoOn(ctx)
	project.markAnswered(ctx, "", nil, reason != "")
	project.commit()
	switch {
	case reason == "":
		return hook.Verdict{}
	case err != nil && r.event.Continued:
		// With no state to count attempts in, a second refusal could go on for ever.
		return hook.Verdict{Notice: reason}
	}
	return hook.Verdict{Decision: hook.Deny, Reason: reason}
}

func (r *request) reasonToGoOn(ctx context.Context) string {
	var reasons []string
	for _, w := range r.visited() {
		w.endWatches(ctx)
		reasons = append(reasons, w.remindOfDamage(ctx))
		w.commit()
	}
	if reason := paragraphs(reasons...); reason != "" {
		return reason
	}
	project, home := r.project(), r.home()
	reason := project.gate(ctx)
	project.commit()
	if reason == "" && home != project && home.inGit() && (home.knowsSession() || isUnder(project.repo.Root, home.repo.Root)) {
		reason = home.gate(ctx)
		home.commit()
	}
	return reason
}

// remindOfDamage lets the agent go in the end, since only then can it ask the person. The next
// turn is held again.
func (w *workspace) remindOfDamage(ctx context.Context) string {
	findings, culprits := w.outstandingDamage(ctx)
	if len(culprits) == 0 {
		return ""
	}
	w.raiseDamage(ctx, findings, culprits)
	gate := &w.session(ctx).Gate
	if gate.Reminders >= w.cfg.Stop.MaxAttempts {
		w.log(ctx, state.GaveUp, findings)
		w.notify("Guardian: a command weakened %s, and the agent has not restored it. `guardian status` shows the change, and %s keeps it.",
			quote(strings.Join(pathsOf(culprits), ", ")), w.allowCommand())
		return ""
	}
	gate.Reminders++
	w.log(ctx, state.SentBack, findings)
	return w.damageText(ctx, fmt.Sprintf("Guardian objects to what changed while `%s` ran.", w.state(ctx).Refusal.Command), findings)
}
