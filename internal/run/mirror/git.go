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

func repositoryAt(root string) (git.Repo, bool) {
	repo, err := git.Open(root)
	return repo, err == nil && repo.Root == root
}

// GitFolders lists the folders in which git keeps a work tree's own files, and those that it shares with others.
func GitFolders(repo git.Repo) (own, common string) {
	common = repo.GitDir
	if pointer, err := os.ReadFile(filepath.Join(repo.GitDir, "commondir")); err == nil {
		common = filepath.Join(repo.GitDir, strings.TrimSpace(string(pointer)))
	}
	return repo.GitDir, common
}

// addGitFolder gives mirrors a repository of their own, for tests that ask git for the root or the
// commit. It has no remotes, and only reads the checkout's objects.
func (t *Tree) addGitFolder(repo git.Repo) {
	own, common := GitFolders(repo)
	folders := t.listing.folders
	put(folders, gitFolder+"/objects/info/alternates", fileOf([]byte(filepath.Join(common, "objects")+"\n"), 0))
	put(folders, gitFolder+"/refs", entry{mode: fs.ModeDir})
	_ = t.scan(t.listing, path.Join(gitFolder, "refs"), filepath.Join(common, "refs"), IgnoredPaths{}) // Without refs the folder still marks the root.
	for name, dir := range map[string]string{"HEAD": own, "index": own, "packed-refs": common, "shallow": common} {
		source := filepath.Join(dir, name)
		if info, err := os.Stat(source); err == nil {
			put(folders, path.Join(gitFolder, name), entryOf(source, info))
		}
	}
}
