package host

import (
	"cmp"
	"encoding/json"

	"github.com/guardian/guardian/guard/hook"
)

// cursor is the adapter for Cursor, written from its documentation. Cursor does not enforce "ask".
type cursor struct{}

func cursorKind(event string) hook.Kind {
	switch event {
	case "":
		return hook.Unknown
	case "sessionStart":
		return hook.SessionStart
	case "beforeSubmitPrompt":
		return hook.Prompt
	case "preToolUse":
		return hook.BeforeTool
	case "postToolUse", "postToolUseFailure":
		return hook.AfterTool
	case "stop":
		return hook.Stop
	}
	return hook.Ignored
}

func (cursor) Decode(payload []byte) (hook.Event, error) {
	var p struct {
		toolUse
		Event   string   `json:"hook_event_name"`
		Session string   `json:"conversation_id"`
		Dir     string   `json:"cwd"`
		Roots   []string `json:"workspace_roots"`
		Prompt  string   `json:"prompt"`
		Status  string   `json:"status"`
		Loops   int      `json:"loop_count"`
	}
	err := json.Unmarshal(payload, &p)
	event := hook.Event{
		Kind: cursorKind(p.Event), Name: p.Event, Session: p.Session,
		Dir: nativePath(cmp.Or(p.Dir, cmp.Or(p.Roots...))), Project: nativePath(cmp.Or(p.Roots...)),
		Automatic: isContinuation(p.Prompt), Continued: p.Loops > 0,
	}
	if err != nil {
		return event, err
	}
	if event.Kind == hook.Stop && (p.Status == "aborted" || p.Status == "error") {
		event.Kind = hook.Ignored // The agent does not claim to be done.
	}
	return p.complete(event, cursorCall)
}

func cursorCall(use toolUse) (hook.Call, error) {
	switch use.Name {
	case "Shell":
		var input struct {
			Command    *string `json:"command"`
			Dir        string  `json:"cwd"`
			WorkingDir string  `json:"working_directory"`
			Background bool    `json:"is_background"`
		}
		if err := json.Unmarshal(use.Input, &input); err != nil {
			return hook.Call{}, err
		}
		dir := nativePath(cmp.Or(input.WorkingDir, input.Dir))
		return shellCall(input.Command, hook.Command{Dir: dir, Background: input.Background, Opaque: usesPowerShell})
	case "Write", "Edit", "StrReplace", "Delete":
		var input fileArguments
		if err := json.Unmarshal(use.Input, &input); err != nil {
			return hook.Call{}, err
		}
		return editCall(input.edits(use.Name == "Delete"))
	}
	return hook.Call{}, nil
}

type cursorReply struct {
	Permission string `json:"permission,omitempty"`
	ToUser     string `json:"user_message,omitempty"`
	ToAgent    string `json:"agent_message,omitempty"`
	Context    string `json:"additional_context,omitempty"`
	FollowUp   string `json:"followup_message,omitempty"`
}

func (cursor) Reply(event hook.Event, verdict hook.Verdict) any {
	text := joinLines(verdict.Notice, verdict.Reason)
	switch {
	case verdict.Decision != hook.Pass && beforeTool(event):
		return cursorReply{Permission: "deny", ToUser: text, ToAgent: verdict.Reason}
	case verdict.Decision != hook.Pass && event.Kind == hook.Stop:
		return cursorReply{FollowUp: continuation + text}
	case text != "" && (event.Kind == hook.AfterTool || event.Kind == hook.SessionStart):
		return cursorReply{Context: text}
	}
	return nil // The other events have no field for a message that comes without a decision.
}
