package host

import (
	"os"
	"path/filepath"
	"strings"
)

// geminiSearchLimit is far above the 50 folders that Gemini CLI searches, because it does not count
// those that git ignores.
const geminiSearchLimit = 2000

// geminiPath repairs a path as Gemini CLI does: it drops the @ with which prompts mention files.
func geminiPath(dir, path string) string {
	path = strings.ReplaceAll(path, "\x00", "")
	mention, ok := strings.CutPrefix(path, "@")
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	if !ok || present(filepath.Join(dir, first)) {
		return path
	}
	return strings.TrimLeft(mention, `/\`)
}

// geminiCandidates lists the files that a replace may mean. Where a relative path does not exist,
// Gemini CLI edits a file further down whose path ends in it.
func geminiCandidates(dir, path string) []string {
	if filepath.IsAbs(path) || present(filepath.Join(dir, path)) {
		return []string{path}
	}
	var found []string
	folders := []string{filepath.Clean(dir)}
	for i := 0; i < min(len(folders), geminiSearchLimit); i++ {
		entries, _ := os.ReadDir(folders[i]) // What cannot be listed here is not found there either.
		for _, entry := range entries {
			name, full := entry.Name(), filepath.Join(folders[i], entry.Name())
			switch {
			case entry.IsDir() && name != ".git" && name != "node_modules":
				folders = append(folders, full)
			case name == filepath.Base(path) && strings.HasSuffix(full, filepath.FromSlash(path)):
				found = append(found, full)
			}
		}
	}
	if len(found) == 0 {
		return []string{path}
	}
	return found
}

func present(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
