package guard

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/guard/hook"
)

func TestWithinTurnsFaultsIntoErrors(t *testing.T) {
	_, err := within(t.Context(), time.Minute, func(context.Context) hook.Verdict { panic("out of range") })
	if err == nil || err.Error() != "internal error: out of range" {
		t.Errorf("after a panic: %v", err)
	}
	_, err = within(t.Context(), time.Millisecond, func(context.Context) hook.Verdict {
		<-t.Context().Done()
		return hook.Verdict{}
	})
	if err == nil || err.Error() != "it ran past its own deadline of 1ms" {
		t.Errorf("after an overrun: %v", err)
	}
}

func TestFailureRefusesCallsButTrapsNoTurn(t *testing.T) {
	for kind, want := range map[hook.Kind]hook.Decision{
		hook.Unknown: hook.Deny, hook.BeforeTool: hook.Deny,
		hook.Stop: hook.Pass, hook.Prompt: hook.Pass, hook.AfterTool: hook.Pass,
	} {
		got := Guard{}.Failed(hook.Event{Kind: kind}, errors.New("the cause"))
		if got.Decision != want || !strings.Contains(got.Reason+got.Notice, "the cause") || want == hook.Pass && got.Reason != "" {
			t.Errorf("kind %d: %+v", kind, got)
		}
	}
}
