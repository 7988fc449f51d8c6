package hostsettings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"
)

// program is the word by which a hook, a plugin or a list entry is known to be Guardian's.
const program = "guardian"

// Summary is all that a settings file says about Guardian. It holds none of the file's secrets.
type Summary struct {
	Hooks []Hook `json:"hooks,omitempty"`
	// On and Off name the settings that turn Guardian on, and those that turn it off.
	On  []string `json:"on,omitempty"`
	Off []string `json:"off,omitempty"`
}

// Hook is one registration of Guardian for an event.
type Hook struct {
	Event   string `json:"event"`
	Matcher string `json:"matcher,omitempty"`
	// Handler is the rest of the registration, as JSON.
	Handler string  `json:"handler"`
	Timeout float64 `json:"timeout,omitempty"`
}

// object is a table of a settings file, whose values have no fixed type.
type object = map[string]any

// Summarize reads the content of the settings file at the absolute path. A file that its host
// could not parse says nothing.
func Summarize(file string, content []byte) Summary {
	var (
		settings object
		summary  Summary
	)
	if err := parse(standardName(file), content, &settings); err != nil {
		return summary
	}
	summary.readHooks(settings)
	summary.readSwitches(settings)
	return summary
}

func parse(name string, content []byte, settings *object) error {
	switch {
	case strings.HasSuffix(name, ".toml"):
		return toml.Unmarshal(content, settings)
	case strings.Contains(name, "gemini"), strings.Contains(name, "copilot/"):
		content = jsonc.ToJSON(content)
	}
	return json.Unmarshal(content, settings)
}

// Mentions reports whether a settings file names Guardian at all.
func Mentions(content []byte) bool { return bytes.Contains(bytes.ToLower(content), []byte(program)) }

// readHooks takes both layouts: handlers straight under the event, and handlers grouped by matcher.
func (s *Summary) readHooks(settings object) {
	events, _ := settings["hooks"].(object)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for _, entry := range objects(events[event]) {
			handlers := []object{entry}
			if grouped, ok := entry["hooks"]; ok {
				handlers = objects(grouped)
			}
			for _, handler := range handlers {
				matcher, _ := entry["matcher"].(string)
				s.addHook(Hook{Event: event, Matcher: matcher}, maps.Clone(handler))
			}
		}
	}
}

func (s *Summary) addHook(hook Hook, handler object) {
	for _, key := range []string{"timeout", "timeoutSec"} {
		_, _ = fmt.Sscan(fmt.Sprint(handler[key]), &hook.Timeout) // Without one it stays 0.
		delete(handler, key)
	}
	for _, harmless := range []string{"matcher", "description", "statusMessage", "comment"} {
		delete(handler, harmless)
	}
	text, _ := json.Marshal(handler) // It was decoded a moment ago.
	runs := func(pattern string) bool {
		return regexp.MustCompile(`(?i)` + program + pattern).Match(commandOf(handler))
	}
	switch {
	case !Mentions(text):
	case runs(`(\.exe)?\W+(allow|dismiss)\b`):
		s.Off = append(s.Off, "a "+hook.Event+" hook that answers Guardian's refusals")
	case runs(`[\w.-]*["'\]]*\s`): // The program or a wrapper named after it, not just a folder on the way.
		hook.Handler = string(text)
		s.Hooks = append(s.Hooks, hook)
	}
}

func commandOf(handler object) []byte {
	var line []byte
	for _, key := range []string{"command", "exec", "args", "bash", "powershell"} {
		if part, ok := handler[key]; ok {
			line = fmt.Appendln(line, part)
		}
	}
	return line
}

func objects(value any) []object {
	var found []object
	list, _ := value.([]any)
	for _, item := range list {
		if table, ok := item.(object); ok {
			found = append(found, table)
		}
	}
	return found
}

// Losses says, in phrases, how after leaves Guardian with less to see than before.
func Losses(before, after Summary) []string {
	var losses []string
	for _, hook := range before.Hooks {
		if !slices.ContainsFunc(after.Hooks, hook.coveredBy) {
			losses = append(losses, "Guardian's "+hook.Event+" hook is removed, narrowed or changed")
		}
	}
	for _, setting := range before.On {
		if !slices.Contains(after.On, setting) {
			losses = append(losses, "Guardian needs "+setting+", which is gone")
		}
	}
	for _, setting := range after.Off {
		if !slices.Contains(before.Off, setting) {
			losses = append(losses, setting+" can turn Guardian off")
		}
	}
	return slices.Compact(losses)
}

func (h Hook) coveredBy(other Hook) bool {
	return other.Event == h.Event && other.Handler == h.Handler &&
		(other.Timeout == h.Timeout || h.Timeout > 0 && other.Timeout > h.Timeout) &&
		(other.matchesAll() || !h.matchesAll() && other.namesAll(strings.Split(h.Matcher, "|")))
}

func (h Hook) matchesAll() bool { return h.Matcher == "" || h.Matcher == "*" || h.Matcher == ".*" }

func (h Hook) namesAll(tools []string) bool {
	named := strings.Split(h.Matcher, "|")
	return !slices.ContainsFunc(tools, func(tool string) bool { return !slices.Contains(named, tool) })
}
