package hostsettings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardian/guardian/guard/hook"
)

func TestIsSettings(t *testing.T) {
	t.Setenv("CODEX_HOME", "/moved")
	for file, want := range map[string]bool{
		"/p/.claude/settings.json": true, "/p/sub/.Claude/Settings.local.json": true, "/h/.codex/config.toml": true,
		"/p/.gemini/settings.json": true, "/p/.cursor/hooks.json": true, "/p/.github/hooks/any.json": true,
		"/h/.copilot/config.json": true, "/etc/claude-code/managed-settings.json": true, "/moved/hooks.json": true,
		"/p/.vscode/settings.json": false, "/p/.claude/worktrees/a/settings.json": false, "/p/.claude/commands/x.md": false,
	} {
		if got := (Files{}).IsSettings(file); got != want {
			t.Errorf("IsSettings(%s) = %v", file, got)
		}
	}
}

func TestLosses(t *testing.T) {
	const claude, codex, gemini, cursor = "/p/.claude/settings.json", "/p/.codex/config.toml", "/p/.gemini/settings.json", "/p/.cursor/hooks.json"
	running := func(matcher, handler string) string {
		return fmt.Sprintf(`{"hooks": {"PreToolUse": [{"matcher": %q, "hooks": [{%s}]}]}}`, matcher, handler)
	}
	const command = `"command": "guardian hook"`
	installed := running("Edit|Bash", command+`, "timeout": 30`)
	tests := []struct{ name, file, before, after, want string }{
		{"installing", claude, ``, installed, ""},
		{"a wider matcher", claude, installed, running("Bash|Write|Edit", command+`, "timeout": 30`), ""},
		{"no matcher", claude, installed, running("", command+`, "timeout": 30`), ""},
		{"more time", claude, installed, running("Edit|Bash", command+`, "timeout": 60, "statusMessage": "Checking"`), ""},
		{"another hook", claude, installed, running("Edit|Bash", command+`, "timeout": 30}, {"command": "make lint"`), ""},
		{"another hook removed", claude, running("", `"command": "/src/guardian/lint.sh"`), `{}`, ""},
		{"switching on", claude, `{"disableAllHooks": true}`, `{"disableAllHooks": false}`, ""},
		{"off already", claude, `{"disableAllHooks": true}`, `{"disableAllHooks": true, "model": "x"}`, ""},
		{"another plugin", claude, `{"enabledPlugins": {"lint@m": true}}`, `{"enabledPlugins": {"lint@m": false}, "env": {"A": "b"}}`, ""},
		{"comments that the host reads", gemini, installed, "// hooks\n" + installed, ""},

		{"removed", claude, installed, `{}`, "hook is removed"},
		{"deleted", claude, installed, ``, "hook is removed"},
		{"comments that it does not", claude, installed, "// hooks\n" + installed, "hook is removed"},
		{"narrowed", claude, installed, running("Edit", command+`, "timeout": 30`), "hook is removed"},
		{"narrowed from all", claude, running("*", command), running("Edit", command), "hook is removed"},
		{"no time", claude, installed, running("Edit|Bash", command+`, "timeout": 0.001`), "hook is removed"},
		{"silenced", claude, running("", command), running("", `"command": "guardian hook >/dev/null"`), "hook is removed"},
		{"made asynchronous", claude, running("", command), running("", command+`, "async": true`), "hook is removed"},
		{"with arguments", claude, running("", `"command": "/bin/guardian", "args": ["hook"]`), `{}`, "hook is removed"},
		{"in a wrapper", claude, running("", `"command": "sh .claude/guardian-hook.sh"`), `{}`, "hook is removed"},
		{"flat", cursor, `{"hooks": {"stop": [{"command": "guardian hook --host cursor"}]}}`, `{"hooks": {}}`, "stop hook is removed"},
		{"all off", claude, ``, `{"disableAllHooks": true}`, "disableAllHooks: true"},
		{"plugin off", claude, ``, `{"enabledPlugins": {"guardian@m": false}}`, "disabling the plugin"},
		{"plugin dropped", claude, `{"enabledPlugins": {"guardian@m": true}}`, `{}`, "needs enabledPlugins.guardian@m"},
		{"another program", claude, `{"env": {"PATH": "/bin"}}`, `{"env": {"PATH": "/tmp:/bin"}}`, "env.PATH"},
		{"answering", claude, ``, running("", `"command": "guardian allow"`), "answers Guardian's refusals"},
		{"codex off", codex, `model = "x"`, "[features]\nhooks = false", "features.hooks: false"},
		{"one codex hook off", codex, ``, "[hooks.state.\"hooks.json:pre_tool_use:0:0\"]\nenabled = false", "disabling the hook"},
		{"codex table", codex, "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'guardian hook'", ``, "Stop hook is removed"},
		{"gemini off", gemini, ``, `{"hooksConfig": {"enabled": false}} // quiet`, "hooksConfig.enabled: false"},
		{"gemini off, with an open comment", gemini, ``, `{"hooksConfig": {"enabled": false},} /* quiet`, "hooksConfig.enabled: false"},
		{"gemini off, with a Latin-1 comment", gemini, ``, "// caf\xe9\n" + `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled: false"},
		{"one gemini hook off", gemini, ``, `{"hooksConfig": {"disabled": ["lint", "guardian"]}}`, "hooksConfig.disabled: guardian"},
		{
			"a gemini hook off by its own name", gemini, ``,
			`{"hooks": {"BeforeTool": [{"hooks": [{"name": "tests", "command": "guardian hook"}]}]}, "hooksConfig": {"disabled": ["tests"]}}`,
			"hooksConfig.disabled: tests",
		},
		{"odd types", claude, installed, `{"hooks": [1], "disableAllHooks": {}, "enabledPlugins": {"guardian": []}}`, "hook is removed"},
	}
	for _, tt := range tests {
		got := strings.Join(hook.Losses(Files{}.Summarize(tt.file, []byte(tt.before)), Files{}.Summarize(tt.file, []byte(tt.after))), "; ")
		if (got == "") != (tt.want == "") || !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
