package host

import (
	"encoding/json"
	"errors"

	"github.com/guardian/guardian/internal/agent"
)

// gemini is the adapter for Gemini CLI.
type gemini struct{}

func geminiKind(event string) agent.Kind {
	switch event {
	case "":
		return agent.Unknown
	case "SessionStart":
		return agent.SessionStart
	case "BeforeAgent":
		return agent.Prompt
	case "BeforeTool":
		return agent.BeforeTool
	case "AfterTool":
		return agent.AfterTool
	case "AfterAgent":
		return agent.Stop
	}
	return agent.Ignored
}

func (gemini) Decode(payload []byte) (agent.Event, error) {
	var p struct {
		toolUse
		Event     string `json:"hook_event_name"`
		Session   string `json:"session_id"`
		Dir       string `json:"cwd"`
		Prompt    string `json:"prompt"`
		Continued bool   `json:"stop_hook_active"`
	}
	err := json.Unmarshal(payload, &p)
	event := agent.Event{Kind: geminiKind(p.Event), Name: p.Event, Session: p.Session, Dir: p.Dir, Continued: p.Continued}
	if err != nil {
		return event, err
	}
	event.Automatic = event.Kind == agent.Prompt && isContinuation(p.Prompt)
	return p.complete(event, func(use toolUse) (agent.Call, error) { return geminiCall(use, p.Dir) })
}

func geminiCall(use toolUse, dir string) (agent.Call, error) {
	if use.Name != "run_shell_command" && use.Name != "write_file" && use.Name != "replace" {
		return agent.Call{}, nil
	}
	var input struct {
		geminiReplacement
		Path       string  `json:"file_path"`
		Content    *string `json:"content"`
		Command    *string `json:"command"`
		Dir        string  `json:"dir_path"`
		Background bool    `json:"is_background"`
	}
	if err := json.Unmarshal(use.Input, &input); err != nil {
		return agent.Call{}, err
	}
	var call agent.Call
	switch path := geminiPath(dir, input.Path); {
	case use.Name == "run_shell_command":
		return shellCall(input.Command, agent.Command{Dir: input.Dir, Background: input.Background, Opaque: usesPowerShell})
	case path == "", use.Name == "write_file" && input.Content == nil:
		return call, errors.New("its arguments lack file_path or content")
	case use.Name == "write_file":
		call.Edits = []agent.Edit{agent.Write(path, *input.Content)}
	case input.Old == "":
		call.Edits = []agent.Edit{{Path: path, Apply: input.apply}}
	default:
		for _, candidate := range geminiCandidates(dir, path) {
			call.Edits = append(call.Edits, agent.Edit{Path: candidate, Apply: input.apply})
		}
	}
	return call, nil
}

func (gemini) Reply(event agent.Event, verdict agent.Verdict) any {
	reply := claudeReply{Notice: verdict.Notice}
	switch {
	case verdict.Decision != agent.Pass && beforeTool(event):
		reply.Decision, reply.Reason = "deny", verdict.Reason
	case verdict.Decision != agent.Pass && event.Kind == agent.Stop:
		reply.Decision, reply.Reason = "deny", continuation+verdict.Reason
	case verdict.Reason != "" && beforeTool(event):
		// Nothing said before a call reaches the model, so the person gets the warning.
		reply.Notice = joinLines(verdict.Notice, verdict.Reason)
	case verdict.Reason != "":
		// After a call, a denial would take the place of its output.
		reply.Specific = &claudeOutput{Event: event.Name, Context: verdict.Reason}
	case verdict.Notice == "":
		return nil
	}
	return reply
}
