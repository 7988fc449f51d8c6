package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// activation tells of what can keep a host from running hooks that are installed and work.
func activation(h *hostSetup) []Result {
	var results []Result
	for _, in := range h.installations {
		switch {
		case h.Name == "codex" && !codexTrusts(in.file):
			results = append(results, Result{Warning, h.Name, "Codex skips the hooks of " + in.name + " until you trust them", "start Codex here, and trust or enable them with /hooks"})
		case in.name == h.File && len(h.installations) == 1 && h.Activation != "":
			results = append(results, Result{Absent, h.Name, "note: " + h.Activation, ""})
		}
	}
	return results
}

// codexTrusts reports whether the person has trusted some version of a PreToolUse hook in the file.
func codexTrusts(file string) bool {
	var settings struct {
		Hooks struct {
			State map[string]struct {
				Hash    string `toml:"trusted_hash"`
				Enabled *bool
			}
		}
	}
	content, _ := os.ReadFile(filepath.Join(hostFolder("CODEX_HOME", ".codex"), "config.toml"))
	_ = toml.Unmarshal(content, &settings) // Codex trusts nothing either without that file.
	for key, state := range settings.Hooks.State {
		if strings.HasPrefix(key, file+":pre_tool_use:") && state.Hash != "" && (state.Enabled == nil || *state.Enabled) {
			return true
		}
	}
	return false
}

// hostFolder is where a host keeps the user's settings: in the home folder, unless the variable moves them.
func hostFolder(variable, name string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, name))
}
