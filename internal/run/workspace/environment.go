package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// relocateEnv holds the Relocation. A test binary reads it as it starts, so that runtime.Caller names
// files of the copy.
const relocateEnv = "GUARDIAN_RELOCATE"

// gitPlaces are set in git's hooks, and would lead a test's git back to the checkout.
var gitPlaces = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// OwnVariables are those that a test gets a value of its own for, whatever the user's is.
var OwnVariables = append([]string{"PWD", "TMPDIR", "TMP", "TEMP", "GOTMPDIR", "GIT_CEILING_DIRECTORIES"}, gitPlaces...)

// environment turns the user's variables into a test's, in which no path leads into the checkout.
func (c *Copy) environment(variables []string) []string {
	w := c.workspace
	var env []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		isCache := slices.ContainsFunc(w.caches, func(cache string) bool { return Within(cache, value) })
		if name != "PATH" && !isCache {
			value = movePaths(value, w.Root, c.Dir)
		}
		if !slices.Contains(OwnVariables, name) {
			env = append(env, name+"="+value)
		}
	}
	// Should a mutant remove the copy's git folder, git must not go on to find another above it.
	ceilings := append(filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")), filepath.Dir(c.Dir), filepath.Dir(c.temp))
	return append(env, "TMPDIR="+c.temp, "TMP="+c.temp, "TEMP="+c.temp, "GOTMPDIR="+c.temp,
		"GIT_CEILING_DIRECTORIES="+strings.Join(ceilings, string(os.PathListSeparator)),
		relocateEnv+"="+c.Relocation())
}

// movePaths replaces a folder wherever a path in a list, flag or URL starts with it.
func movePaths(text, from, to string) string {
	const separators = "=:;, \t\n\"'"
	var moved strings.Builder
	parts := strings.Split(text, from)
	for i, before := range parts[:len(parts)-1] {
		after := parts[i+1]
		word := before[strings.LastIndexAny(before, separators)+1:]
		starts := before == "" && i == 0 || before != "" && slices.Contains([]string{"", "//", "-I", "-L"}, word)
		ends := after == "" && i == len(parts)-2 || after != "" && strings.IndexAny(after, separators+`/\`) == 0
		moved.WriteString(before + map[bool]string{false: from, true: to}[starts && ends])
	}
	return moved.String() + parts[len(parts)-1]
}

// Relocation is the checkout and the copy, on a line each.
func (c *Copy) Relocation() string {
	return filepath.ToSlash(c.workspace.Root) + "\n" + filepath.ToSlash(c.Dir)
}
