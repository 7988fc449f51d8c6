package mirror

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

const gitFolder = ".git"

func inGitFolder(name string) bool {
	return name == gitFolder || strings.HasPrefix(name, gitFolder+"/")
}

// addGitFolder gives mirrors a repository of their own, for tests that ask git for the root or the
// commit. It has no remotes, and only reads the checkout's objects.
func (t *Tree) addGitFolder() {
	repo, err := git.Open(t.root)
	if err != nil || repo.Root != t.root {
		return
	}
	common := repo.GitDir
	if pointer, err := os.ReadFile(filepath.Join(repo.GitDir, "commondir")); err == nil {
		common = filepath.Join(repo.GitDir, strings.TrimSpace(string(pointer)))
	}
	put(t.folders, gitFolder+"/objects/info/alternates", fileOf([]byte(filepath.Join(common, "objects")+"\n"), 0))
	put(t.folders, gitFolder+"/refs", entry{mode: fs.ModeDir})
	_, _ = t.scan(path.Join(gitFolder, "refs"), filepath.Join(common, "refs")) // Without refs the folder still marks the root.
	for name, dir := range map[string]string{"HEAD": repo.GitDir, "index": repo.GitDir, "packed-refs": common, "shallow": common} {
		source := filepath.Join(dir, name)
		if info, err := os.Stat(source); err == nil {
			put(t.folders, path.Join(gitFolder, name), entry{mode: info.Mode(), size: info.Size(), modified: info.ModTime(), source: source})
		}
	}
}
