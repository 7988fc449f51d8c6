// Package git finds repositories and reads them through the git program.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/guardian/guardian/internal/run/proc"
)

// ErrNoRepository is returned by Open for a folder outside any work tree.
var ErrNoRepository = errors.New("not in a git repository")

// Repo is one work tree. Both paths are absolute.
type Repo struct {
	Root string
	// GitDir belongs to this work tree alone, also when it is a linked one.
	GitDir string
}

// Open finds the work tree that holds dir, which need not exist yet. It starts no process, and
// resolves symbolic links in the folders that it passes.
func Open(dir string) (Repo, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return Repo{}, err
	}
	for at := RealPath(start); ; at = filepath.Dir(at) {
		if gitDir, ok := gitDirOf(at); ok {
			return Repo{Root: at, GitDir: gitDir}, nil
		}
		if at == filepath.Dir(at) {
			return Repo{}, fmt.Errorf("%s is %w; run this inside one, or make one with `git init`", start, ErrNoRepository)
		}
	}
}

// RealPath resolves the symbolic links in as much of the absolute path as exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(RealPath(parent), filepath.Base(path))
}

func gitDirOf(root string) (string, bool) {
	dotGit := filepath.Join(root, ".git")
	if info, err := os.Stat(dotGit); err != nil || info.IsDir() {
		return dotGit, err == nil
	}
	link, _ := os.ReadFile(dotGit)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, target)
	}
	return filepath.Clean(target), ok
}

// Rel returns the absolute path relative to the root, with forward slashes, and whether it lies inside.
func (r Repo) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(r.Root, RealPath(path))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Error is a git command that failed.
type Error struct {
	Subcommand string
	ExitCode   int
	Stderr     string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s failed with status %d: %s", e.Subcommand, e.ExitCode, e.Stderr)
}

// Run runs git at the root and returns its output. Paths among the arguments are taken literally.
func (r Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	return r.RunInput(ctx, nil, args...)
}

// RunInput is Run with a standard input.
func (r Repo) RunInput(ctx context.Context, input io.Reader, args ...string) ([]byte, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = input
	return output(ctx, cmd)
}

func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	args := cmd.Args[1:]
	err := proc.Run(cmd, 0)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s: %w", subcommand(args), ctx.Err())
	case exited:
		return nil, &Error{subcommand(args), exit.ExitCode(), strings.TrimSpace(stderr.String())}
	}
	return nil, fmt.Errorf("cannot start git: %w; install it and put it on PATH", err)
}

// subcommand skips git's own options and their key=value arguments.
func subcommand(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			return arg
		}
	}
	return ""
}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, "git", args...)
	cmd.Dir = r.Root
	// Without optional locks, git leaves the index alone and cannot collide with the user's own commands.
	cmd.Env = append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	return cmd
}

// Fields splits the output of a command run with -z.
func Fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// answeredNo reports whether err is the status with which git's queries say that there is no such thing.
func answeredNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.ExitCode == 1
}
