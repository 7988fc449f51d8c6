package host

import (
	"bytes"
	"encoding/json"

	"github.com/guardian/guardian/guard/hook"
)

// senderOf returns the adapter for a payload that came to the named host's hook. Cursor and Copilot
// also run the hooks in Claude Code's settings, with payloads and replies of their own.
func senderOf(named Adapter, payload []byte) Adapter {
	if named != (claude{}) || !bytes.Contains(payload, []byte(`"cursor_version"`)) && !bytes.Contains(payload, []byte(`"timestamp"`)) {
		return named
	}
	var marks struct {
		Cursor    json.RawMessage `json:"cursor_version"`
		Timestamp json.RawMessage `json:"timestamp"`
		// Claude Code sends these, and so stays itself should it ever add a timestamp.
		Mode   json.RawMessage `json:"permission_mode"`
		Prompt json.RawMessage `json:"prompt_id"`
	}
	switch err := json.Unmarshal(payload, &marks); {
	case err == nil && marks.Cursor != nil:
		return borrowed{cursor{}}
	case err == nil && marks.Timestamp != nil && marks.Mode == nil && marks.Prompt == nil:
		return borrowed{copilot{}}
	}
	return named
}

// borrowed is a host that came through Claude Code's hook, and may come through its own as well.
type borrowed struct{ Adapter }

func (b borrowed) Decode(payload []byte) (hook.Event, error) {
	event, err := b.Adapter.Decode(payload)
	event.Origin = "claude"
	return event, err
}
