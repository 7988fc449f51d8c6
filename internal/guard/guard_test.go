package guard

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/internal/agent"
)

func TestWithinTurnsFaultsIntoErrors(t *testing.T) {
	_, err := within(t.Context(), time.Minute, func(context.Context) agent.Verdict { panic("out of range") })
	if err == nil || err.Error() != "internal error: out of range" {
		t.Errorf("after a panic: %v", err)
	}
	_, err = within(t.Context(), time.Millisecond, func(context.Context) agent.Verdict {
		<-t.Context().Done()
		return agent.Verdict{}
	})
	if err == nil || err.Error() != "it ran past its own deadline of 1ms" {
		t.Errorf("after an overrun: %v", err)
	}
}

func TestFailureRefusesCallsButTrapsNoTurn(t *testing.T) {
	for kind, want := range map[agent.Kind]agent.Decision{
		agent.Unknown: agent.Deny, agent.BeforeTool: agent.Deny,
		agent.Stop: agent.Pass, agent.Prompt: agent.Pass, agent.AfterTool: agent.Pass,
	} {
		got := Guard{}.Failed(agent.Event{Kind: kind}, errors.New("the cause"))
		if got.Decision != want || !strings.Contains(got.Reason+got.Notice, "the cause") || want == agent.Pass && got.Reason != "" {
			t.Errorf("kind %d: %+v", kind, got)
		}
	}
}
