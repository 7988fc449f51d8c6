package doctor

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/guardian/guardian/agent/setup"
	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
)

func TestGaps(t *testing.T) {
	host := setup.Host{Events: []setup.Event{{Name: "Start", Kind: hook.SessionStart}, {Name: "End", Kind: hook.Stop}}}
	cfg := config.Default()
	start := setup.Hook{Event: "Start", Timeout: 2 * guardDeadline}
	for want, hooks := range map[string][]setup.Hook{
		"":                                 {start, {Event: "End", Timeout: 2 * cfg.Stop.Timeout}},
		"no hook sees End":                 {start},
		"the timeout ends the hook of End": {start, {Event: "End", Timeout: cfg.Stop.Timeout}},
	} {
		got := examination{cfg: cfg}.gaps(&hostSetup{Host: host, installations: []installation{{hooks: hooks}}})
		if (len(got) == 0) != (want == "") || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}

func TestAHostHeedsOnlyItsOwnFormOfRefusal(t *testing.T) {
	replies := map[string]string{
		"claude":  `{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "no"}}`,
		"gemini":  `{"decision": "deny", "reason": "no"}`,
		"cursor":  `{"permission": "deny", "agent_message": "no"}`,
		"copilot": `{"permissionDecision": "deny", "permissionDecisionReason": "no"}`,
	}
	for writtenFor, text := range replies {
		var reply hookReply
		if err := json.Unmarshal([]byte(text), &reply); err != nil {
			t.Fatal(err)
		}
		for host := range replies {
			if got := reply.refusal(host); (got == "no") != (host == writtenFor) {
				t.Errorf("%s reads %q in the reply for %s", host, got, writtenFor)
			}
		}
	}
}
