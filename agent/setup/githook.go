package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// GitHookPath returns the file that git runs before a commit.
func GitHookPath(ctx context.Context, repo git.Repo) (string, error) {
	path, err := gitPath(ctx, repo, "--git-path", "hooks/pre-commit")
	if husky, isHusky := strings.CutSuffix(path, filepath.Join(".husky", "_", "pre-commit")); isHusky {
		// Husky rewrites its own script at every install, and has it run this one.
		return filepath.Join(husky, ".husky", "pre-commit"), err
	}
	return path, err
}

func gitPath(ctx context.Context, repo git.Repo, query ...string) (string, error) {
	out, err := repo.Run(ctx, append([]string{"rev-parse"}, query...)...)
	path := filepath.FromSlash(strings.TrimSuffix(string(out), "\n"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(repo.Root, path)
	}
	return path, err
}

// GitHookProgram returns the word with which a pre-commit script runs Guardian's check, or "".
func GitHookProgram(script []byte) string {
	const word = `('[^'\n]*'|"[^"\n]*"|[^\s'"#]+)`
	match := regexp.MustCompile(`(?m)^(?:[^#\n]*\s)?`+word+` check --staged\b`).FindAllSubmatch(script, -1)
	for _, m := range match {
		if strings.Contains(string(m[1]), programName) || strings.Contains(string(script), gitHookComment) {
			return string(m[1])
		}
	}
	return ""
}

const gitHookComment = "# Guardian: refuse a commit that weakens a test. `git commit --no-verify` skips this.\n"

func (p *planner) gitHook(ctx context.Context) (Change, error) {
	if p.Repo.GitDir == "" {
		return Change{}, fmt.Errorf("--git-hook: %s is %w; make one with `git init`", p.Repo.Root, git.ErrNoRepository)
	}
	path, err := GitHookPath(ctx, p.Repo)
	if err != nil {
		return Change{}, err
	}
	common, err := gitPath(ctx, p.Repo, "--git-common-dir")
	if err != nil {
		return Change{}, err
	}
	line := p.Program + " check --staged || exit"
	_, inTree := p.Repo.Rel(filepath.Dir(path))
	if _, inGit := (git.Repo{Root: git.RealPath(common)}).Rel(filepath.Dir(path)); !inTree && !inGit {
		return Change{}, fmt.Errorf("core.hooksPath names %s, which other repositories may share; if they should all be checked, add `%s` to its pre-commit yourself", filepath.Dir(path), line)
	}
	change, err := p.open(path)
	if err != nil {
		return change, err
	}
	change.executable = true
	if GitHookProgram(change.before) != "" {
		return change, nil
	}
	// The check goes first, because a script may end in exec or exit.
	shebang, body, _ := strings.Cut(string(change.before), "\n")
	switch {
	case !strings.HasPrefix(shebang, "#!") && !strings.ContainsRune(string(change.before), 0):
		shebang, body = "#!/bin/sh", string(change.before)
	case !regexp.MustCompile(`^#!.*\b(ba|da|z|k|a)?sh(\s|$)`).MatchString(shebang):
		return change, fmt.Errorf("%s is not a shell script, so it was left alone; make it run `%s check --staged`", change.Name, p.Program)
	}
	change.after = []byte(shebang + "\n" + gitHookComment + line + "\n" + body)
	return change, nil
}
