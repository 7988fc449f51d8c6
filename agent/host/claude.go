package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/hook"
)

// claude is the adapter for Claude Code.
type claude struct{}

type claudePayload struct {
	Event     string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	PromptID  string          `json:"prompt_id"`
	Dir       string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	Input     json.RawMessage `json:"tool_input"`
	CallID    string          `json:"tool_use_id"`
	Millis    float64         `json:"duration_ms"`
	Prompt    string          `json:"prompt"`
	Command   string          `json:"command_name"`
	Arguments string          `json:"command_args"`
	File      string          `json:"file_path"`
	Continued bool            `json:"stop_hook_active"`
	Tasks     []struct {
		Status string `json:"status"`
	} `json:"background_tasks"`
	Response json.RawMessage `json:"tool_response"`
}

func claudeKind(event string) hook.Kind {
	switch event {
	case "":
		return hook.Unknown
	case "SessionStart":
		return hook.SessionStart
	case "UserPromptSubmit":
		return hook.Prompt
	case "UserPromptExpansion":
		return hook.Allow
	case "PreToolUse":
		return hook.BeforeTool
	case "PostToolUse", "PostToolUseFailure":
		return hook.AfterTool
	case "Stop":
		return hook.Stop
	case "ConfigChange":
		return hook.ConfigChange
	}
	return hook.Ignored
}

func (claude) Decode(payload []byte) (hook.Event, error) {
	var p claudePayload
	err := json.Unmarshal(payload, &p)
	event := hook.Event{
		Kind: claudeKind(p.Event), Name: p.Event, Origin: os.Getenv("CLAUDE_PLUGIN_ROOT"),
		Session: p.Session, Turn: p.PromptID, Dir: p.Dir, Project: os.Getenv("CLAUDE_PROJECT_DIR"),
		CanAsk: true, Continued: p.Continued, File: p.File,
	}
	if err != nil {
		return event, err
	}
	switch event.Kind {
	case hook.Unknown:
		err = errors.New("it has no hook_event_name")
	case hook.BeforeTool, hook.AfterTool:
		event.Call, err = p.call()
		if err == nil && event.Call.Command == nil && len(event.Call.Edits) == 0 {
			event.Kind = hook.Ignored
		}
	case hook.Prompt:
		event.Automatic = strings.HasPrefix(p.Prompt, "<task-notification>")
	case hook.Allow:
		event.File = strings.TrimSpace(p.Arguments)
		if p.Command != "guardian:allow" {
			event.Kind = hook.Ignored
		}
	case hook.Stop:
		for _, task := range p.Tasks {
			event.Busy = event.Busy || task.Status == "running"
		}
	}
	return event, err
}

func (p claudePayload) call() (call hook.Call, err error) {
	call = hook.Call{ID: p.CallID, Tool: p.Tool, Duration: time.Duration(p.Millis * float64(time.Millisecond))}
	switch p.Tool {
	case "":
		err = errors.New("it has no tool_name")
	case "Edit", "MultiEdit":
		call.Edits, err = claudeEdits(p.Input)
	case "Write":
		call.Edits, err = claudeWrite(p.Input)
	case "NotebookEdit":
		call.Edits, err = claudeNotebookEdit(p.Input)
	case "Bash", "Monitor", "PowerShell":
		call.Command, err = p.command()
	default:
		return call, nil
	}
	if err != nil {
		return call, err
	}
	call.Digest, err = digestOf(p.Tool, p.Input, "description")
	return call, err
}

func (p claudePayload) command() (*hook.Command, error) {
	var input struct {
		Command    *string `json:"command"`
		Background bool    `json:"run_in_background"`
	}
	if err := json.Unmarshal(p.Input, &input); err != nil {
		return nil, err
	}
	if input.Command == nil {
		if p.Tool == "Monitor" { // It can watch other things than a command.
			return nil, nil
		}
		return nil, errors.New("tool_input has no command")
	}
	// A command can be sent to the background after it has started.
	var response struct {
		Task string `json:"backgroundTaskId"`
	}
	detached := json.Unmarshal(p.Response, &response) == nil && response.Task != ""
	return &hook.Command{
		Text:       *input.Command,
		Background: input.Background || detached || p.Tool == "Monitor",
		Opaque:     p.Tool == "PowerShell",
	}, nil
}

type claudeReply struct {
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Notice   string        `json:"systemMessage,omitempty"`
	Specific *claudeOutput `json:"hookSpecificOutput,omitempty"`
}

type claudeOutput struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

func (claude) Reply(event hook.Event, verdict hook.Verdict) any {
	if verdict == (hook.Verdict{}) {
		return nil
	}
	reply := claudeReply{Notice: verdict.Notice}
	name := cmp.Or(event.Name, "PreToolUse")
	switch {
	case verdict.Decision == hook.Pass:
		if verdict.Reason != "" {
			reply.Specific = &claudeOutput{Event: name, Context: verdict.Reason}
		}
	case verdict.Decision == hook.Ask:
		reply.Specific = &claudeOutput{Event: name, Decision: "ask", Reason: verdict.Reason}
	case event.Kind == hook.BeforeTool || event.Kind == hook.Unknown:
		reply.Specific = &claudeOutput{Event: name, Decision: "deny", Reason: verdict.Reason}
	default:
		reply.Decision, reply.Reason = "block", verdict.Reason
	}
	return reply
}
