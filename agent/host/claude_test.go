package host

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/guardian/guardian/guard/hook"
)

func TestClaudeReplacement(t *testing.T) {
	tests := []struct {
		name, text    string
		edit          claudeReplacement
		want, wantErr string
	}{
		{"once", "x = 1\n", claudeReplacement{Old: "1", New: "2"}, "x = 2\n", ""},
		{"everywhere", "1 + 1\n", claudeReplacement{Old: "1", New: "2", All: true}, "2 + 2\n", ""},
		{"matches do not overlap", "===", claudeReplacement{Old: "==", New: "!"}, "!=", ""},
		{"replacement is literal", "x", claudeReplacement{Old: "x", New: `$0 \n`}, `$0 \n`, ""},
		{"deletion takes its line end", "one\ntwo\n", claudeReplacement{Old: "one"}, "two\n", ""},
		{"deletion joins lines", "f() // why\ng()\n", claudeReplacement{Old: "why"}, "f() // g()\n", ""},
		{"deleting a whole line spares the next", "one\n\ntwo\n", claudeReplacement{Old: "one\n"}, "\ntwo\n", ""},
		{"deleting everywhere prefers line ends", "x\nx y\n", claudeReplacement{Old: "x", All: true}, "x y\n", ""},
		{"creation", " \n", claudeReplacement{New: "new"}, "new", ""},
		{"curly file", "é(“a”, ‘b’)", claudeReplacement{Old: `("a", 'b')`, New: `("c", 'd')`}, "é(“c”, ‘d’)", ""},
		{"only the curly kind is curled", "“a” 'b'", claudeReplacement{Old: `"a" 'b'`, New: `"c" 'd'`}, "“c” 'd'", ""},
		{"curly edit", `f("a")`, claudeReplacement{Old: "“a”", New: `"b"`}, `f("b")`, ""},
		{"creation over content", "x", claudeReplacement{New: "new"}, "", "old_string is empty"},
		{"tabs are not spaces", "\tx", claudeReplacement{Old: "  x", New: "y"}, "", "not in the file"},
		{"ambiguous", "x x", claudeReplacement{Old: "x", New: "y"}, "", "occurs 2 times"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := tt.edit.apply(tt.text)
			if got != tt.want || (err == nil) != (tt.wantErr == "") || err != nil && !strings.Contains(err.Error(), tt.wantErr) {
				t.Errorf("apply = %q, %v; want %q, %q", got, err, tt.want, tt.wantErr)
			}
		})
	}
}

func TestClaudeCellEdit(t *testing.T) {
	const notebook = `{"cells":[{"id":"top","cell_type":"code","source":["a"]},{"id":"cell-0","cell_type":"code","source":"b"}]}`
	tests := []struct {
		name string
		edit cellEdit
		want string
	}{
		{"replace", cellEdit{Cell: "top", Source: "x"}, `code"x" code"b"`},
		{"an id beats a position", cellEdit{Cell: "cell-0", Source: "x"}, `code["a"] code"x"`},
		{"convert by position", cellEdit{Cell: "cell-1", Source: "x", Type: "markdown"}, `code["a"] markdown"x"`},
		{"insert first", cellEdit{Mode: "insert", Source: "x"}, `code"x" code["a"] code"b"`},
		{"insert after", cellEdit{Mode: "insert", Cell: "top", Source: "x"}, `code["a"] code"x" code"b"`},
		{"delete", cellEdit{Mode: "delete", Cell: "top"}, `code"b"`},
		{"past the end", cellEdit{Cell: "cell-2"}, `the notebook has no cell "cell-2"`},
		{"no cell named", cellEdit{Mode: "delete"}, `the notebook has no cell ""`},
		{"unknown mode", cellEdit{Mode: "swap", Cell: "top"}, `unknown edit_mode "swap"`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			text, err := tt.edit.apply(notebook)
			if got := describeCells(t, text, err); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func describeCells(t *testing.T, text string, err error) string {
	t.Helper()
	if err != nil {
		return err.Error()
	}
	var notebook struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source json.RawMessage
		}
	}
	if err := json.Unmarshal([]byte(text), &notebook); err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, cell := range notebook.Cells {
		cells = append(cells, cell.Type+strings.Join(strings.Fields(string(cell.Source)), ""))
	}
	return strings.Join(cells, " ")
}

func TestClaudeDecode(t *testing.T) {
	t.Setenv("CLAUDE_PLUGIN_ROOT", "")
	shell := func(kind hook.Kind, tool string, command hook.Command) hook.Event {
		return hook.Event{Kind: kind, Call: hook.Call{Tool: tool, Command: &command}}
	}
	tests := []struct {
		event, fields string
		want          hook.Event
	}{
		{"SessionStart", `"session_id":"s","prompt_id":"p","cwd":"/w"`, hook.Event{Kind: hook.SessionStart, Session: "s", Turn: "p", Dir: "/w"}},
		{"UserPromptSubmit", `"prompt":"/guardian:allow"`, hook.Event{Kind: hook.Prompt}},
		{"UserPromptSubmit", `"prompt":"<task-notification>done"`, hook.Event{Kind: hook.Prompt, Automatic: true}},
		{"UserPromptExpansion", `"command_name":"guardian:allow","command_args":" a b.py "`, hook.Event{Kind: hook.Allow, File: "a b.py"}},
		{"UserPromptExpansion", `"command_name":"review"`, hook.Event{Kind: hook.Ignored}},
		{"Stop", `"stop_hook_active":true,"background_tasks":[{"status":"running"},{"status":"done"}]`, hook.Event{Kind: hook.Stop, Continued: true, Busy: true}},
		{"ConfigChange", `"file_path":"/w/s.json"`, hook.Event{Kind: hook.ConfigChange, File: "/w/s.json"}},
		{"SubagentStop", `"agent_id":"a"`, hook.Event{Kind: hook.Ignored}},
		{"PreToolUse", `"tool_name":"Read","tool_input":{}`, hook.Event{Kind: hook.Ignored, Call: hook.Call{Tool: "Read"}}},
		{"PreToolUse", `"tool_name":"Monitor","tool_input":{"command":"x"}`, shell(hook.BeforeTool, "Monitor", hook.Command{Text: "x", Background: true})},
		{"PreToolUse", `"tool_name":"PowerShell","tool_input":{"command":"x"}`, shell(hook.BeforeTool, "PowerShell", hook.Command{Text: "x", Opaque: true})},
		{"PostToolUse", `"tool_name":"Bash","tool_input":{"command":"x"},"tool_response":{"backgroundTaskId":"b"}`, shell(hook.AfterTool, "Bash", hook.Command{Text: "x", Background: true})},
		{
			"PostToolUseFailure", `"tool_name":"Bash","tool_use_id":"c","duration_ms":20,"tool_input":{"command":"x"}`,
			hook.Event{Kind: hook.AfterTool, Call: hook.Call{ID: "c", Tool: "Bash", Duration: 20 * time.Millisecond, Command: &hook.Command{Text: "x"}}},
		},
	}
	for _, tt := range tests {
		got, err := claude{}.Decode([]byte(`{"hook_event_name":"` + tt.event + `",` + tt.fields + `}`))
		tt.want.Name, tt.want.CanAsk = tt.event, true
		if diff := cmp.Diff(tt.want, got, cmpopts.IgnoreFields(hook.Call{}, "Digest")); diff != "" || err != nil {
			t.Errorf("%s %s: error %v, (-want +got):\n%s", tt.event, tt.fields, err, diff)
		}
	}
}

func TestClaudeDigest(t *testing.T) {
	digest := func(tool, id, input string) string {
		event, err := claude{}.Decode([]byte(`{"hook_event_name":"PreToolUse","tool_name":"` + tool + `","tool_use_id":"` + id + `","tool_input":` + input + `}`))
		if err != nil {
			t.Fatal(err)
		}
		return event.Call.Digest
	}
	first := digest("Bash", "1", `{"command":"make","timeout":5,"description":"Build"}`)
	if again := digest("Bash", "2", `{"description":"Retry", "timeout":5, "command":"make"}`); again != first {
		t.Error("the description, the id or the key order changed the digest")
	}
	if digest("Bash", "1", `{"command":"make ","timeout":5}`) == first || digest("Monitor", "1", `{"command":"make","timeout":5}`) == first {
		t.Error("another command or tool has the same digest")
	}
}

// fixedJudge gives one verdict, and refuses what cannot be read.
type fixedJudge hook.Verdict

func (j fixedJudge) Decide(context.Context, hook.Event) hook.Verdict { return hook.Verdict(j) }

func (fixedJudge) Failed(_ hook.Event, err error) hook.Verdict {
	return hook.Verdict{Decision: hook.Deny, Reason: err.Error()}
}

func TestServeClaude(t *testing.T) {
	const (
		before = `{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"a","content":""}}`
		after  = `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"x"}}`
		stop   = `{"hook_event_name":"Stop"}`
		denied = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":`
	)
	tests := []struct {
		name, payload string
		verdict       fixedJudge
		want          string
	}{
		{"silence", "\uFEFF" + before, fixedJudge{}, ""},
		{"deny", before, fixedJudge{Decision: hook.Deny, Reason: "a < b"}, denied + `"a < b"}}`},
		{"ask", before, fixedJudge{Decision: hook.Ask, Reason: "r"}, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"r"}}`},
		{"advice", after, fixedJudge{Reason: "r"}, `{"hookSpecificOutput":{"hookEventName":"PostToolUseFailure","additionalContext":"r"}}`},
		{"keep working", stop, fixedJudge{Decision: hook.Deny, Reason: "r"}, `{"decision":"block","reason":"r"}`},
		{"give up", stop, fixedJudge{Notice: "n"}, `{"systemMessage":"n"}`},
		{"cut short", before[:30], fixedJudge{}, denied + `"broken hook payload: unexpected end of JSON input"}}`},
		{"no event", `{}`, fixedJudge{}, denied + `"broken hook payload: it has no hook_event_name"}}`},
		{"no content", strings.Replace(before, "content", "text", 1), fixedJudge{}, denied + `"broken hook payload: tool_input needs file_path and content"}}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var out strings.Builder
			if err := Serve(t.Context(), claude{}, tt.verdict, strings.NewReader(tt.payload), &out); err != nil {
				t.Fatal(err)
			}
			if got := strings.TrimSuffix(out.String(), "\n"); got != tt.want {
				t.Errorf("reply = %s\nwant    %s", got, tt.want)
			}
		})
	}
}
