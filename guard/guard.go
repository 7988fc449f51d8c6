// Package guard is the policy for a coding agent's actions. It decides on the
// neutral events of package hook, and knows no host's protocol.
package guard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/hook"
)

// deadline bounds the work on one event. It is below the timeout that the hooks
// are installed with, because a host lets a call run when its hook times out.
const deadline = 15 * time.Second

// windDown is the time left, after the deadline, to end child processes.
const windDown = 200 * time.Millisecond

// Guard decides on events.
type Guard struct {
	// Hosts names the settings files that could turn the hooks off.
	Hosts hook.SettingsFiles
}

// Decide judges one event. A panic or an overrun becomes a verdict like any other.
func (g Guard) Decide(ctx context.Context, event hook.Event) hook.Verdict {
	if event.Kind == hook.SessionStart {
		event.Project = cmp.Or(event.Project, event.Dir)
	}
	r, limit := &request{event: event, hosts: g.Hosts, began: time.Now()}, deadline
	if event.Kind == hook.Stop {
		timeout, err := within(ctx, deadline, func(context.Context) time.Duration { return r.project().cfg.Stop.Timeout })
		if err != nil {
			return g.Failed(event, err)
		}
		limit = timeout + 3*deadline
	}
	verdict, err := within(ctx, limit, func(ctx context.Context) hook.Verdict {
		defer r.close()
		return r.conclude(ctx, r.decide(ctx))
	})
	if err != nil {
		return g.Failed(event, err)
	}
	return verdict
}

// Failed refuses a call that could not be judged. Any other event goes ahead, so
// that a fault cannot trap the agent in its turn, and the person is told.
func (Guard) Failed(event hook.Event, err error) hook.Verdict {
	if event.Kind != hook.BeforeTool && event.Kind != hook.Unknown {
		return hook.Verdict{Notice: fmt.Sprintf("Guardian could not check this step: %v.", err)}
	}
	return hook.Verdict{Decision: hook.Deny, Reason: fmt.Sprintf(
		"Guardian refused this call because it could not judge it: %v.\n\n"+
			"Try once more. If that fails too, stop and tell the user, who can run `guardian doctor`.", err)}
}

// within runs work apart from the caller, since a parser cannot be interrupted.
func within[T any](ctx context.Context, limit time.Duration, work func(context.Context) T) (none T, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran past its own deadline of %v", limit))
	defer cancel()
	results, failures := make(chan T, 1), make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				failures <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		results <- work(ctx)
	}()
	select {
	case result := <-results:
		return result, nil
	case err := <-failures:
		return none, err
	case <-ctx.Done():
	}
	select {
	case <-results:
	case <-time.After(windDown):
	}
	return none, context.Cause(ctx)
}

// request is the work on one event.
type request struct {
	event      hook.Event
	hosts      hook.SettingsFiles
	began      time.Time
	workspaces []*workspace
	notices    []string
	// caught says that the audit found damage.
	caught bool
	// links and ownPlaces are found at first use.
	links     map[string]string
	ownPlaces []string
}

func (r *request) decide(ctx context.Context) hook.Verdict {
	switch r.event.Kind {
	case hook.SessionStart:
		r.startSession(ctx)
	case hook.Prompt:
		r.startTurn(ctx)
	case hook.BeforeTool:
		if r.event.Call.Command != nil {
			return r.beforeCommand(ctx)
		}
		return r.beforeEdits(ctx)
	case hook.AfterTool:
		return r.afterTool(ctx)
	case hook.Stop:
		return r.stop(ctx)
	case hook.ConfigChange:
		return r.settingsChanged(ctx)
	case hook.Allow:
		return r.allowFromHost(ctx)
	}
	return hook.Verdict{}
}

// notify tells the person something, whatever the verdict is.
func (r *request) notify(format string, args ...any) {
	if notice := fmt.Sprintf(format, args...); !slices.Contains(r.notices, notice) {
		r.notices = append(r.notices, notice)
	}
}

// conclude stores what the request changed, and adds its notices to the verdict.
func (r *request) conclude(ctx context.Context, verdict hook.Verdict) hook.Verdict {
	for _, w := range r.workspaces {
		w.commit()
	}
	r.recordVisits(ctx)
	if verdict.Notice != "" {
		r.notify("%s", verdict.Notice)
	}
	verdict.Notice = strings.Join(r.notices, "\n")
	return verdict
}

func (r *request) close() {
	for _, w := range r.workspaces {
		w.release()
	}
}
