package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// maxWalked bounds the search of a folder outside git, which may be somebody's home.
const maxWalked = 20_000

// Status is what `git status` says of a work tree.
type Status struct {
	// Commit is HEAD, or empty where there is none.
	Commit string
	// Dirty lists the paths that may differ from Commit, less those that git ignores.
	Dirty []string
	// Pending lists the commits of the latest stash, and of a merge, rebase or cherry-pick under way.
	Pending []string
	// codes gives git's two letters for a tracked file that is dirty: for the index, and for the disk.
	codes map[string]string
}

// IsStaged reports a file whose staged content differs from Commit, and IsUnstaged one that differs from that.
func (s Status) IsStaged(path string) bool   { return s.IsTracked(path) && s.codes[path][0] != '.' }
func (s Status) IsUnstaged(path string) bool { return !s.IsTracked(path) || s.codes[path][1] != '.' }

// IsUnmerged reports a file with a conflict.
func (s Status) IsUnmerged(path string) bool {
	return slices.Contains([]string{"UU", "AA", "DD", "AU", "UA", "DU", "UD"}, s.codes[path])
}

// IsTracked takes a dirty path.
func (s Status) IsTracked(path string) bool { return s.codes[path] != "" }

// ReadStatus takes one run of git. Outside git, where repo has no GitDir, every file is dirty.
func ReadStatus(ctx context.Context, repo git.Repo) (Status, error) {
	if repo.GitDir == "" {
		files, err := walk(repo.Root)
		return Status{Dirty: files}, err
	}
	ctx, cancel := Limit(ctx)
	defer cancel()
	out, err := run(ctx, repo, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--show-stash",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return Status{}, err
	}
	status := Status{Pending: operationsUnderWay(repo), codes: map[string]string{}}
	for _, record := range git.Fields(out) {
		switch kind, rest, _ := strings.Cut(record, " "); {
		case kind == "1" || kind == "u":
			count := map[string]int{"1": 8, "u": 10}[kind]
			path := strings.SplitN(rest, " ", count)[count-1]
			status.Dirty, status.codes[path] = append(status.Dirty, path), rest[:2]
		case kind == "?" && !strings.HasSuffix(rest, "/") && !slices.ContainsFunc(strings.Split(rest, "/"), isToolFolder):
			status.Dirty = append(status.Dirty, rest)
		case kind == "#" && strings.HasPrefix(rest, "branch.oid ") && !strings.HasSuffix(rest, "(initial)"):
			status.Commit = strings.TrimPrefix(rest, "branch.oid ")
		case kind == "#" && strings.HasPrefix(rest, "stash "):
			if stash, err := repo.Commit(ctx, "refs/stash"); err == nil {
				status.Pending = append(status.Pending, stash)
			}
		}
	}
	return status, nil
}

func operationsUnderWay(repo git.Repo) []string {
	var commits []string
	for _, marker := range []string{"MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG"} {
		if text, err := os.ReadFile(filepath.Join(repo.GitDir, marker)); err == nil {
			commits = append(commits, regexp.MustCompile(`\b[0-9a-f]{40,64}\b`).FindAllString(string(text), 1)...)
		}
	}
	return commits
}

// isToolFolder knows the folders that tools fill, and that projects forget to ignore.
func isToolFolder(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", "site-packages", ".venv", ".tox", ".nox",
		".cache", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".build", ".gradle", ".next":
		return true
	}
	return false
}

func walk(root string) ([]string, error) {
	var files []string
	seen := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case seen > maxWalked:
			return fmt.Errorf("%s is outside git and holds over %d files; start the agent in a smaller folder, or run `git init`", root, maxWalked)
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, name)
		case name != "." && (isToolFolder(entry.Name()) || isRepoOrCache(filepath.Join(root, name))):
			return fs.SkipDir
		}
		return nil
	})
	return files, err
}

// isRepoOrCache reports a repository of its own, or a build folder that is tagged as a cache.
func isRepoOrCache(dir string) bool {
	return slices.ContainsFunc([]string{".git", "CACHEDIR.TAG"}, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(dir, mark))
		return err == nil
	})
}

// Files lists every file of the work tree that git does not ignore.
func Files(ctx context.Context, repo git.Repo) ([]string, error) {
	if repo.GitDir == "" {
		return walk(repo.Root)
	}
	return List(ctx, repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
}

// Between lists the paths in which two commits differ. An empty commit has no files.
func Between(ctx context.Context, repo git.Repo, from, to string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"}
	switch {
	case from == to:
		return nil, nil
	case from == "" || to == "":
		args = []string{"ls-tree", "-r", "-z", "--name-only", from + to}
	}
	return List(ctx, repo, args...)
}

// Linked lists the roots of the work trees that were added to a repository's main one. It starts no process.
func Linked(repo git.Repo) (roots []string) {
	if repo.GitDir == "" {
		return nil
	}
	records, _ := os.ReadDir(filepath.Join(repo.GitDir, "worktrees")) // Most repositories have no such folder.
	for _, record := range records {
		if link, err := os.ReadFile(filepath.Join(repo.GitDir, "worktrees", record.Name(), "gitdir")); err == nil {
			roots = append(roots, git.RealPath(filepath.Dir(strings.TrimSpace(string(link)))))
		}
	}
	return roots
}
