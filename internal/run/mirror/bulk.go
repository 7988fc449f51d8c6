package mirror

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// Past these sizes, a file or folder that git ignores is neither listed nor copied until a test asks for it.
// A smaller one may well be generated code.
const (
	bulkyBytes = 4 << 20
	bulkyFiles = 500
)

// IgnoredPaths holds the files and outermost folders of a checkout that git ignores.
type IgnoredPaths struct {
	root  string
	names map[string]bool
}

// Ignored asks git about the checkout at root. If git cannot tell, nothing is ignored.
func Ignored(root string) IgnoredPaths {
	ignored := IgnoredPaths{root, map[string]bool{}}
	if repo, ok := repositoryAt(root); ok {
		out, _ := repo.Run(context.Background(), "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
		for _, name := range git.Fields(out) {
			ignored.names[path.Clean(name)] = true
		}
	}
	return ignored
}

// IsBulk reports whether a slash path is ignored, no testdata, and too large to go through on every run.
func (p IgnoredPaths) IsBulk(name string) bool {
	if !p.names[name] || slices.Contains(strings.Split(name, "/"), "testdata") {
		return false
	}
	source := filepath.Join(p.root, filepath.FromSlash(name))
	info, err := os.Lstat(source)
	return err == nil && new(weight).exceededBy(source, info)
}

type weight struct{ files, bytes int64 }

// exceededBy adds a file or folder. It looks no further than it must, even within one folder.
func (w *weight) exceededBy(name string, info fs.FileInfo) bool {
	if w.files++; info.Mode().IsRegular() {
		w.bytes += info.Size()
	}
	if exceeded := w.files > bulkyFiles || w.bytes > bulkyBytes; exceeded || !info.IsDir() {
		return exceeded
	}
	dir, err := os.Open(name)
	if err != nil {
		return false
	}
	entries, _ := dir.Readdir(bulkyFiles) // What cannot be read cannot be copied either.
	_ = dir.Close()
	return slices.ContainsFunc(entries, func(entry fs.FileInfo) bool { return w.exceededBy(filepath.Join(name, entry.Name()), entry) })
}
