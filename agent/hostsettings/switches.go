package hostsettings

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
)

// offWhen gives, by dotted key, the value with which a setting stops all of a user's hooks.
var offWhen = map[string]bool{
	"disableAllHooks": true, "allowManagedHooksOnly": true, // Claude Code, Copilot CLI
	"features.hooks": false, "features.codex_hooks": false, "allow_managed_hooks_only": true, // Codex CLI
	"hooksConfig.enabled": false, "hooks.enabled": false, "tools.enableHooks": false, // Gemini CLI
}

// steering lists the variables through which settings can drop the hooks, or swap the program behind them.
var steering = []string{"PATH", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CONFIG_DIR"}

func (s *summary) readSwitches(settings object) {
	for _, key := range slices.Sorted(maps.Keys(offWhen)) {
		if lookup(settings, key) == offWhen[key] {
			s.Off = append(s.Off, fmt.Sprintf("%s: %t", key, offWhen[key]))
		}
	}
	for _, key := range []string{"hooksConfig.disabled", "hooks.disabled"} {
		names, _ := lookup(settings, key).([]any)
		for _, name := range names {
			isNamed := func(r hook.Registration) bool { return strings.Contains(r.Handler, fmt.Sprintf(`"name":%q`, name)) }
			if Mentions(fmt.Append(nil, name)) || slices.ContainsFunc(s.Hooks, isNamed) {
				s.Off = append(s.Off, fmt.Sprintf("%s: %v", key, name))
			}
		}
	}
	// Codex names a single hook by its file and position, so any of them may be Guardian's.
	each(settings, "hooks.state", func(name string, value any) {
		if lookup(value, "enabled") == false {
			s.Off = append(s.Off, "disabling the hook "+name)
		}
	})
	each(settings, "env", func(name string, value any) {
		if slices.Contains(steering, name) || strings.HasPrefix(name, "GUARDIAN_") {
			s.Off = append(s.Off, fmt.Sprintf("env.%s (value %.4x)", name, sha256.Sum256(fmt.Append(nil, value))))
		}
	})
	for _, key := range []string{"enabledPlugins", "plugins"} {
		each(settings, key, func(name string, value any) {
			switch plugin, _, _ := strings.Cut(name, "@"); {
			case plugin != program:
			case value == false || lookup(value, "enabled") == false:
				s.Off = append(s.Off, "disabling the plugin "+name)
			default:
				s.On = append(s.On, key+"."+name)
			}
		})
	}
}

func lookup(value any, dottedKey string) any {
	for key := range strings.SplitSeq(dottedKey, ".") {
		table, _ := value.(object)
		value = table[key]
	}
	return value
}

func each(settings object, dottedKey string, visit func(name string, value any)) {
	table, _ := lookup(settings, dottedKey).(object)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		visit(name, table[name])
	}
}
