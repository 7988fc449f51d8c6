// Package worktree reads a project's files from the disk and from git, and tells which changed
// between two moments and which of those changes git made by following other commits.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/djherbis/times"

	"github.com/guardian/guardian/internal/git"
)

const maxFileSize = 32 << 20

// gitTimeout bounds each run of git, so that the hook can still answer within its deadline.
const gitTimeout = 5 * time.Second

// ErrSlowGit is returned for a git that runs out of time.
var ErrSlowGit = errors.New("git did not answer in time")

type timeoutKey struct{}

// WithGitTimeout gives git another timeout, for an event that can wait longer.
func WithGitTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, timeout)
}

// Limit bounds some runs of git together.
func Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout, _ := ctx.Value(timeoutKey{}).(time.Duration)
	return context.WithTimeout(ctx, max(timeout, gitTimeout))
}

// List runs a git command that has -z among its arguments, and returns the records that it prints.
func List(ctx context.Context, repo git.Repo, args ...string) ([]string, error) {
	out, err := run(ctx, repo, args...)
	return git.Fields(out), err
}

func run(ctx context.Context, repo git.Repo, args ...string) ([]byte, error) {
	return runInput(ctx, repo, nil, args...)
}

func runInput(ctx context.Context, repo git.Repo, input io.Reader, args ...string) ([]byte, error) {
	ctx, cancel := Limit(ctx)
	defer cancel()
	out, err := repo.RunInput(ctx, input, args...)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrSlowGit
	}
	return out, err
}

// ReadFile returns the bytes of a regular file of bounded size, or nil if there is no such file.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxFileSize>>20)
	}
	return os.ReadFile(path)
}

// UntouchedSince reports whether the file certainly has not changed since then. It goes by the
// change time, which unlike the modification time no copy or move carries along.
func UntouchedSince(path string, then time.Time) bool {
	stamps, err := times.Lstat(path)
	return err == nil && stamps.HasChangeTime() && stamps.ChangeTime().Before(then)
}

// AtHead reads one file as Committed does, but tells a damaged HEAD from a missing file.
func AtHead(ctx context.Context, repo git.Repo, path string) ([]byte, error) {
	if repo.GitDir == "" {
		return nil, nil
	}
	ctx, cancel := Limit(ctx)
	defer cancel()
	listing, err := run(ctx, repo, "ls-tree", "-z", "HEAD", "--", path)
	if err != nil && !hasNoCommitYet(ctx, repo) {
		return nil, err
	}
	// A record reads "mode type id\tpath".
	record := strings.Fields(string(listing))
	if len(record) < 3 || record[1] != "blob" {
		return nil, nil
	}
	data, err := run(ctx, repo, "cat-file", "blob", record[2])
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{path: append([]byte{}, data...)}
	_, err = smudge(ctx, repo, "HEAD", files)
	return files[path], err
}

func hasNoCommitYet(ctx context.Context, repo git.Repo) bool {
	if _, err := run(ctx, repo, "symbolic-ref", "--quiet", "HEAD"); err != nil {
		return false
	}
	_, err := run(ctx, repo, "rev-parse", "--quiet", "--verify", "HEAD")
	failure, ok := errors.AsType[*git.Error](err)
	return ok && failure.ExitCode == 1
}

// Committed reads some files of a commit as a checkout would write them, without listing the others.
// Files that the commit lacks are left out, as are all of them for the empty commit. Those in raw
// are as git stores them, because their filter cannot be run.
func Committed(ctx context.Context, repo git.Repo, commit string, paths []string) (files map[string][]byte, raw []string, err error) {
	files = map[string][]byte{}
	var (
		asked    []string
		requests strings.Builder
	)
	for _, path := range paths {
		if commit != "" && !strings.Contains(path, "\n") {
			asked = append(asked, path)
			requests.WriteString(commit + ":" + path + "\n")
		}
	}
	if len(asked) == 0 {
		return files, nil, nil
	}
	out, err := runInput(ctx, repo, strings.NewReader(requests.String()), "cat-file", "--batch=%(objecttype) %(objectsize)")
	if err != nil {
		return nil, nil, err
	}
	for _, path := range asked {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		if out = rest; bytes.HasSuffix(header, []byte(" missing")) || bytes.HasSuffix(header, []byte(" submodule")) {
			continue
		}
		kind, digits, _ := strings.Cut(string(header), " ")
		size, err := strconv.Atoi(digits)
		if err != nil || size >= len(rest) {
			return nil, nil, fmt.Errorf("git cannot read %s of commit %s; run `git fsck`", path, commit)
		}
		if out = rest[size+1:]; kind == "blob" {
			files[path] = rest[:size:size]
		}
	}
	raw, err = smudge(ctx, repo, commit, files)
	return files, raw, err
}
