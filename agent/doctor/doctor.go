// Package doctor examines how Guardian is set up for a project, and tries the installed hooks.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/guardian/guardian/agent/setup"
	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/run/proc"
)

// Status is the outcome of one check.
type Status string

// The outcomes. Only Failed means that something is broken.
const (
	OK      Status = "ok"
	Absent  Status = "-"
	Warning Status = "warn"
	Failed  Status = "FAIL"
)

// Result is what one check found. Remedy is set for every failure.
type Result struct {
	Status          Status
	Subject, Detail string
	Remedy          string
}

// examination is the work on one project. Its repo has no GitDir outside git.
type examination struct {
	repo git.Repo
	cfg  config.Config
}

// Examine runs every check. It changes nothing in the project.
func Examine(ctx context.Context, repo git.Repo) []Result {
	cfg, err := config.Load(repo.Root)
	e := examination{repo, cfg}
	results := []Result{e.config(err), e.git(ctx), e.goToolchain(ctx)}
	for _, host := range setup.Hosts() {
		results = append(results, e.host(ctx, host)...)
	}
	return append(results, e.gitHook(ctx))
}

func (e examination) config(loadErr error) Result {
	const subject = "config"
	_, missing := os.Stat(filepath.Join(e.repo.Root, config.FileName))
	switch {
	case loadErr != nil:
		return Result{Failed, subject, loadErr.Error(), "correct " + config.FileName + "; until then the hook uses the defaults, and check and harden stop"}
	case missing != nil:
		return Result{OK, subject, "no " + config.FileName + ", so the defaults apply", ""}
	case e.cfg.Guard.Mode == config.ModeOff:
		return Result{Warning, subject, "guard.mode is off, so no weakening is refused in this project", "set guard.mode to weakening in " + config.FileName}
	case e.cfg.Guard.OnFinding == config.Warn:
		return Result{Warning, subject, "guard.on_finding is warn, so no weakening is refused in this project", "set guard.on_finding to deny in " + config.FileName}
	}
	return Result{OK, subject, config.FileName + " is valid", ""}
}

func (e examination) git(ctx context.Context) Result {
	const subject = "git"
	version, err := e.output(ctx, "git", "--version")
	if err != nil {
		return Result{Failed, subject, err.Error(), "install git and put it on PATH"}
	}
	if e.repo.GitDir == "" {
		return Result{Warning, subject, "not in a git repository: hooks work, check and harden do not", "run this inside a repository, or make one with `git init`"}
	}
	if _, err := e.repo.Run(ctx, "status", "--porcelain", "--untracked-files=no"); err != nil {
		return Result{Failed, subject, err.Error(), "repair the repository until `git status` works"}
	}
	return Result{OK, subject, version, ""}
}

func (e examination) goToolchain(ctx context.Context) Result {
	const subject = "go"
	switch version, err := e.output(ctx, "go", "version"); {
	case errors.Is(err, exec.ErrNotFound):
		return Result{Absent, subject, "not installed; harden needs it, and so does the stop gate on Go code", ""}
	case err != nil:
		return Result{Failed, subject, err.Error(), "repair the Go installation until `go version` works in this folder"}
	default:
		return Result{OK, subject, version, ""}
	}
}

func (e examination) output(ctx context.Context, program string, args ...string) (string, error) {
	var out, complaints strings.Builder
	cmd := proc.Command(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.repo.Root, &out, &complaints
	if err := proc.Run(cmd, 0); err != nil {
		return "", withComplaints(fmt.Errorf("`%s %s` failed: %w", program, strings.Join(args, " "), err), complaints.String())
	}
	return strings.TrimSpace(out.String()), nil
}

func withComplaints(err error, stderr string) error {
	if first, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n"); first != "" {
		return fmt.Errorf("%w: %s", err, first)
	}
	return err
}

func (e examination) gitHook(ctx context.Context) Result {
	const subject = "pre-commit"
	absent := Result{Absent, subject, "not installed; `guardian init --git-hook` adds it", ""}
	path, err := setup.GitHookPath(ctx, e.repo)
	if err != nil {
		return absent // The check of git has said why.
	}
	script, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Result{Failed, subject, err.Error(), "make it a readable file"}
	}
	word := setup.GitHookProgram(script)
	if word == "" {
		return absent
	}
	runByHusky := filepath.Base(filepath.Dir(path)) == ".husky"
	if info, err := os.Stat(path); err == nil && !runByHusky && !setup.Runnable(info.Mode()) {
		return Result{Failed, subject, e.short(path) + " is not executable, so git skips it", "run `guardian init --git-hook`"}
	}
	if program, err := shell.Fields(word, nil); err == nil && len(program) == 1 {
		if _, err := e.output(ctx, program[0], "version"); err != nil {
			return Result{Failed, subject, err.Error(), "put guardian on PATH, or correct its path in " + e.short(path)}
		}
	}
	return Result{OK, subject, e.short(path) + " runs `check --staged`", ""}
}

// short gives a path from the project's root, where it lies inside.
func (e examination) short(path string) string {
	if rel, err := filepath.Rel(e.repo.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
