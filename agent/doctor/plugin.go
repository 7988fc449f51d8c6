package doctor

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/agent/setup"
	"github.com/guardian/guardian/internal/git"
)

// findPlugin adds the Claude Code plugin to the installations if it is enabled, and says what stands in its way.
func (e examination) findPlugin(h *hostSetup) []Result {
	enabled := map[string]bool{}
	for _, settings := range h.parsed {
		plugins, _ := setup.Lookup[map[string]bool](settings, "enabledPlugins")
		maps.Copy(enabled, plugins)
	}
	var results []Result
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		if !strings.HasPrefix(id, "guardian@") {
			continue
		}
		name := "the plugin " + id
		if !enabled[id] {
			results = append(results, Result{Warning, h.Name, name + " is disabled", "run `claude plugin enable " + id + "`"})
			continue
		}
		root := e.pluginRoot(id)
		content, err := os.ReadFile(filepath.Join(root, "hooks", "hooks.json"))
		settings, parseErr := h.Parse(content)
		if root == "" || cmp.Or(err, parseErr) != nil {
			results = append(results, Result{Failed, h.Name, name + " is enabled, but its files are missing or damaged",
				"run `claude plugin marketplace add` with Guardian's repository or archive, then `claude plugin install " + id + "`"})
			continue
		}
		h.installations = append(h.installations, installation{name: name, hooks: settings.Hooks(), pluginRoot: root,
			remedy: "put guardian on PATH, or start a Claude Code session with Go installed, so that the plugin builds it"})
	}
	return results
}

// pluginRoot reads Claude Code's records for the folder that it runs a plugin from, or returns "".
func (e examination) pluginRoot(id string) string {
	folder := filepath.Join(hostFolder("CLAUDE_CONFIG_DIR", ".claude"), "plugins")

	// The plugin of a marketplace that is a local folder runs from there, and not from its copy.
	_, marketplace, _ := strings.Cut(id, "@")
	source := readRecord[map[string]struct {
		Source struct{ Source, Path string }
	}](filepath.Join(folder, "known_marketplaces.json"))[marketplace].Source
	if source.Source == "directory" {
		return filepath.Join(source.Path, "plugin")
	}
	installed := readRecord[struct {
		Plugins map[string][]struct{ InstallPath, ProjectPath string }
	}](filepath.Join(folder, "installed_plugins.json"))
	for _, entry := range installed.Plugins[id] {
		if entry.ProjectPath == "" || git.RealPath(entry.ProjectPath) == e.repo.Root {
			return entry.InstallPath
		}
	}
	return ""
}

// readRecord takes a record that cannot be read for an empty one.
func readRecord[T any](file string) (record T) {
	content, _ := os.ReadFile(file)
	_ = json.Unmarshal(content, &record)
	return record
}
