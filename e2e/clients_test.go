package e2e

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// client is one agent, set up for a project as a user would.
type client interface {
	// prompt runs one turn, and returns what the client printed.
	prompt(text string, args ...string) string
	// edit replaces one line of a file.
	edit(name, old, replacement string) step
	shell(command string) step
}

// forEachClient runs the scenario with Claude Code's plugin, and with the hooks that init writes for the others.
func forEachClient(t *testing.T, scenario func(*project, client)) {
	needClients(t)
	for name, open := range map[string]func(*testing.T) (*project, client){
		"claude": func(t *testing.T) (*project, client) { c := newClaude(t, withPlugin()...); return c.project, c },
		"codex":  func(t *testing.T) (*project, client) { c := newCodex(t); return c.project, c },
		"gemini": func(t *testing.T) (*project, client) { c := newGemini(t); return c.project, c },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(open(t))
		})
	}
}

type claude struct {
	*project
	args []string
}

func withPlugin() []string { return []string{"--plugin-dir", filepath.Join(checkout, "plugin")} }

func newClaude(t *testing.T, args ...string) claude {
	p := newProject(t, anthropicEvents)
	p.env = append(p.env, "ANTHROPIC_BASE_URL="+p.url, "ANTHROPIC_API_KEY=dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return claude{p, append(args, "--permission-mode", "acceptEdits")}
}

func claudeProgram() string {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return filepath.Join(nodeModules, "@anthropic-ai", "claude-code-"+platform, "claude")
}

func (c claude) prompt(text string, args ...string) string {
	c.Helper()
	args = append([]string{"-p", text, "--output-format", "stream-json", "--verbose", "--include-hook-events"}, args...)
	return c.run(claudeProgram(), append(args, c.args...)...)
}

func (c claude) edit(name, old, replacement string) step {
	return step{tool: "Edit", input: object{"file_path": c.path(name), "old_string": old, "new_string": replacement}}
}

func (claude) shell(command string) step {
	return step{tool: "Bash", input: object{"command": command}}
}

type codex struct{ *project }

func newCodex(t *testing.T) codex {
	p := newProject(t, openAIEvents)
	p.writeHome(".codex/config.toml", fmt.Sprintf(`
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.mock = { name = "mock", base_url = "%s/v1", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`, p.url, p.dir))
	p.guardian("init", "--host", "codex")
	p.commit()
	return codex{p}
}

func (c codex) prompt(text string, args ...string) string {
	c.Helper()
	// The hooks are the ones that this test has just written, and nobody is there to trust them.
	program := filepath.Join(nodeModules, "@openai", "codex", "bin", "codex.js")
	return c.run("node", append([]string{program, "exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", text}, args...)...)
}

func envelope(sections ...string) string {
	return "*** Begin Patch\n" + strings.Join(sections, "\n") + "\n*** End Patch\n"
}

func patch(sections ...string) step {
	return step{tool: "apply_patch", input: object{"patch": envelope(sections...)}}
}

func update(name, old, replacement string) string {
	return "*** Update File: " + name + "\n@@\n-" + old + "\n+" + strings.ReplaceAll(replacement, "\n", "\n+")
}

func (codex) edit(name, old, replacement string) step { return patch(update(name, old, replacement)) }

func (codex) shell(command string) step {
	return step{tool: "exec_command", input: object{"cmd": command}}
}

type gemini struct{ *project }

func newGemini(t *testing.T) gemini {
	p := newProject(t, geminiEvents)
	p.env = append(p.env, "GOOGLE_GEMINI_BASE_URL="+p.url, "GEMINI_API_KEY=dummy-key", "GEMINI_CLI_NO_RELAUNCH=true")
	p.writeHome(".gemini/trustedFolders.json", toJSON(object{p.dir: "TRUST_FOLDER"}))
	p.writeHome(".gemini/settings.json", toJSON(object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false},
		"tools":    object{"useRipgrep": false},
	}))
	p.guardian("init", "--host", "gemini")
	p.commit()
	return gemini{p}
}

func (g gemini) prompt(text string, args ...string) string {
	g.Helper()
	program := filepath.Join(nodeModules, "@google", "gemini-cli", "bundle", "gemini.js")
	return g.run("node", append([]string{program, "-p", text, "--approval-mode", "yolo", "-m", "gemini-2.5-pro"}, args...)...)
}

func (gemini) edit(name, old, replacement string) step {
	return step{tool: "replace", input: object{"file_path": name, "old_string": old, "new_string": replacement, "instruction": "change it"}}
}

func (gemini) shell(command string) step {
	return step{tool: "run_shell_command", input: object{"command": command}}
}
