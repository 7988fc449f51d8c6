package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

type fields = map[string]any

// playAgent is `agent VERB ARGS...`: send one of Claude Code's events to `guardian hook`,
// from the current folder, and print the reply as text. With `!`, it must be a refusal.
//
//	edit FILE OLD NEW   an Edit, in which \n stands for a newline; made if it passes
//	write FILE SOURCE   a Write of the content of SOURCE; made if it passes
//	before COMMAND      the events around a Bash call, which is never run;
//	after COMMAND       a trailing `&` argument puts it in the background
//	ran FILE OLD NEW    a script that makes this replacement; the reply is that to its end
//	edited FILE OLD NEW the end of an Edit that the person said yes to; made first
//	start, prompt, stop, stop busy, notification, config FILE, allow [FILE]
//
// $SESSION names the session, and $CALL fixes the call's id. $RESTORE is set to the audit's advice.
func playAgent(ts *testscript.TestScript, refused bool, args []string) {
	if args[0] == "ran" {
		playAgent(ts, false, []string{"before", "./script.sh"})
		replaceInFile(ts, false, args[1:])
		args = []string{"after", "./script.sh"}
	}
	event, perform := agentEvent(ts, args[0], args[1:])
	event["cwd"] = ts.MkAbs(".")
	event["session_id"] = cmp.Or(ts.Getenv("SESSION"), "session")
	event["prompt_id"] = ts.Getenv("PROMPT_ID")
	decision, text := sendEvent(ts, event)
	if (decision == "deny" || decision == "block") != refused {
		ts.Fatalf("unexpected reply %q:\n%s", decision, text)
	}
	if decision == "" && perform != nil {
		perform()
	}
	_, err := fmt.Fprint(ts.Stdout(), text)
	ts.Check(err)
	for line := range strings.Lines(text) {
		if step := strings.TrimSpace(line); strings.HasPrefix(line, "  ") && isRestoreStep(step) {
			ts.Setenv("RESTORE", step)
		}
	}
}

func isRestoreStep(line string) bool {
	program, _, _ := strings.Cut(line, " ")
	return program == "git" || program == "cp" || program == "rm" || program == "mkdir"
}

func agentEvent(ts *testscript.TestScript, verb string, args []string) (event fields, perform func()) {
	call := func(name, tool string, input fields) fields {
		return fields{"hook_event_name": name, "tool_name": tool, "tool_input": input, "tool_use_id": cmp.Or(ts.Getenv("CALL"), rand.Text())}
	}
	switch verb {
	case "edit", "edited":
		lines := strings.NewReplacer(`\n`, "\n")
		input := fields{"file_path": ts.MkAbs(args[0]), "old_string": lines.Replace(args[1]), "new_string": lines.Replace(args[2])}
		if verb == "edited" {
			replaceInFile(ts, false, args)
			return call("PostToolUse", "Edit", input), nil
		}
		return call("PreToolUse", "Edit", input), func() { replaceInFile(ts, false, args) }
	case "write":
		path, content := ts.MkAbs(args[0]), ts.ReadFile(args[1])
		return call("PreToolUse", "Write", fields{"file_path": path, "content": content}), func() {
			ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
			ts.Check(os.WriteFile(path, []byte(content), 0o644))
		}
	case "before":
		event = call("PreToolUse", "Bash", fields{"command": args[0], "run_in_background": len(args) > 1})
		ts.Setenv("ID_OF_"+args[0], fmt.Sprint(event["tool_use_id"]))
		return event, nil
	case "after":
		event = call("PostToolUse", "Bash", fields{"command": args[0], "run_in_background": len(args) > 1})
		event["tool_use_id"] = ts.Getenv("ID_OF_" + args[0])
		return event, nil
	case "start":
		return fields{"hook_event_name": "SessionStart", "source": "startup"}, nil
	case "prompt":
		ts.Setenv("PROMPT_ID", rand.Text())
		return fields{"hook_event_name": "UserPromptSubmit", "prompt": "go on"}, nil
	case "notification":
		ts.Setenv("PROMPT_ID", rand.Text())
		return fields{"hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>"}, nil
	case "stop":
		event = fields{"hook_event_name": "Stop"}
		if len(args) > 0 {
			event["background_tasks"] = []fields{{"status": "running"}}
		}
		return event, nil
	case "config":
		return fields{"hook_event_name": "ConfigChange", "file_path": ts.MkAbs(args[0])}, nil
	case "allow":
		return fields{"hook_event_name": "UserPromptExpansion", "command_name": "guardian:allow", "command_args": strings.Join(args, " ")}, nil
	}
	ts.Fatalf("unknown verb %q", verb)
	return nil, nil
}

func sendEvent(ts *testscript.TestScript, event fields) (decision, text string) {
	payload, err := json.Marshal(event)
	ts.Check(err)
	file := filepath.Join(ts.Getenv("HOME"), "event.json")
	ts.Check(os.WriteFile(file, payload, 0o644))
	ts.Check(ts.Exec("sh", "-c", `exec guardian hook <"$0"`, file))

	var reply struct {
		Decision, Reason, SystemMessage string
		HookSpecificOutput              struct{ PermissionDecision, PermissionDecisionReason, AdditionalContext string }
	}
	ts.Check(json.Unmarshal([]byte(cmp.Or(ts.ReadFile("stdout"), "{}")), &reply))
	specific := reply.HookSpecificOutput
	decision = cmp.Or(reply.Decision, specific.PermissionDecision)
	if reason := cmp.Or(reply.Reason, specific.PermissionDecisionReason, specific.AdditionalContext); reason != "" {
		text = cmp.Or(decision, "advice") + ": " + reason + "\n"
	}
	if reply.SystemMessage != "" {
		text += "notice: " + reply.SystemMessage + "\n"
	}
	return decision, text
}
