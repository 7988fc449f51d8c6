package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// step is one response of the scripted model: a tool call or, without a tool, the end of its turn.
type step struct {
	tool  string
	input object
	// before runs when the client asks for this step, so after the previous one took effect.
	before func()
}

func (s step) after(act func()) step {
	s.before = act
	return s
}

var finish = step{}

// api plays a script, and then finishes every turn.
type api struct {
	// encode gives the server-sent events for a step.
	encode func(id string, s step) []object

	mutex    sync.Mutex
	script   []step
	requests []string
}

func (a *api) play(steps ...step) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.script = steps
}

// heard returns the requests that took a step. Each holds the whole conversation so far.
func (a *api) heard() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.requests
}

func (a *api) next(body []byte) (id string, s step) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	// A request without tools asks for a title or a summary.
	var request struct{ Tools []json.RawMessage }
	if json.Unmarshal(body, &request) != nil || len(request.Tools) == 0 {
		return "aside", finish
	}
	a.requests = append(a.requests, string(body))
	if len(a.script) > 0 {
		s, a.script = a.script[0], a.script[1:]
	}
	return fmt.Sprint("step", len(a.requests)), s
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	path := r.URL.Path
	if err != nil || r.Method != http.MethodPost || path != "/v1/messages" && path != "/v1/responses" && !strings.HasSuffix(path, ":streamGenerateContent") {
		http.NotFound(w, r)
		return
	}
	id, s := a.next(body)
	if s.before != nil {
		s.before()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range a.encode(id, s) {
		if name, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", toJSON(event))
	}
}

func toJSON(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func anthropicEvents(id string, s step) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "finished"}, "end_turn"
	if s.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": s.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": toJSON(s.input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAIEvents(id string, s step) []object {
	item := object{"type": "function_call", "call_id": id, "name": s.tool, "arguments": toJSON(s.input)}
	switch s.tool {
	case "":
		item = object{"type": "message", "role": "assistant", "id": id, "content": []object{{"type": "output_text", "text": "finished"}}}
	case "apply_patch":
		item = object{"type": "custom_tool_call", "call_id": id, "name": s.tool, "input": s.input["patch"]}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

func geminiEvents(_ string, s step) []object {
	part := object{"text": "finished"}
	if s.tool != "" {
		part = object{"functionCall": object{"name": s.tool, "args": s.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
