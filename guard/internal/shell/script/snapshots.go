package script

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/snapshots"
)

// launchers start a command somewhere that is not followed, but that usually shares the project's files.
const launchers = "docker docker-compose podman nix nix-shell mise percy op doppler"

func (c call) acceptsSnapshots() bool {
	argv := append([]string{c.name}, c.args...)
	if c.name == "pytest" {
		argv = append(argv, strings.Fields(c.vars["PYTEST_ADDOPTS"].Str)...)
	}
	// A bare UPDATE is about snapshots only when tests read it.
	if update := c.vars["UPDATE"]; update.Set && (c.name == "pytest" || slices.Contains(c.args, "test")) {
		if snapshots.AcceptedByVariable("UPDATE_GOLDEN", update.Str) {
			return true
		}
	}
	if listed(launchers, c.name) {
		return launchAccepts(strings.Fields(strings.Join(c.args, " ")))
	}
	return snapshots.AcceptedByCommand(argv)
}

// launchAccepts tries every word as the start of the command, and as a variable for it.
func launchAccepts(words []string) bool {
	const maxWords = 64
	words = words[:min(len(words), maxWords)]
	for i, word := range words {
		name, value, assigns := cutAssignment(strings.TrimPrefix(word, "--env="))
		if assigns && snapshots.AcceptedByVariable(name, value) || snapshots.AcceptedByCommand(words[i:]) {
			return true
		}
	}
	return false
}

// runsTestScript judges, by its name and flags, a program of the project's own.
func (c call) runsTestScript(name string, args []string) {
	if snapshots.AcceptedByScript(append([]string{programName(name)}, args...)) {
		c.emit(AcceptSnapshots{c.String()})
	}
}
