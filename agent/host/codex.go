package host

import (
	"encoding/json"

	"github.com/guardian/guardian/guard/hook"
)

// codex is the adapter for Codex CLI, whose events and replies follow Claude Code's. It runs a call
// that is answered with "ask", so its events never allow that answer.
type codex struct{ claude }

func (codex) Decode(payload []byte) (hook.Event, error) {
	var p struct {
		toolUse
		Event     string `json:"hook_event_name"`
		Session   string `json:"session_id"`
		Turn      string `json:"turn_id"`
		Dir       string `json:"cwd"`
		Continued bool   `json:"stop_hook_active"`
	}
	err := json.Unmarshal(payload, &p)
	event := hook.Event{Kind: claudeKind(p.Event), Name: p.Event, Session: p.Session, Turn: p.Turn, Dir: p.Dir, Continued: p.Continued}
	if err != nil {
		return event, err
	}
	return p.complete(event, codexCall)
}

// codexCall leaves a patch inside a shell command alone: Codex announces it again, as apply_patch.
func codexCall(use toolUse) (hook.Call, error) {
	if use.Name != "Bash" && use.Name != "apply_patch" {
		return hook.Call{}, nil
	}
	var input struct {
		Command *string `json:"command"`
	}
	if err := json.Unmarshal(use.Input, &input); err != nil {
		return hook.Call{}, err
	}
	if use.Name == "apply_patch" && input.Command != nil {
		return editCall(patchEdits(*input.Command))
	}
	return shellCall(input.Command, hook.Command{Opaque: usesPowerShell})
}
