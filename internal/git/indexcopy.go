package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RunOnIndexCopy is Run for `git diff`, which locks and rewrites the index where a file was only touched,
// even with optional locks off.
func (r Repo) RunOnIndexCopy(ctx context.Context, args ...string) ([]byte, error) {
	index := cmp.Or(os.Getenv("GIT_INDEX_FILE"), filepath.Join(r.GitDir, "index"))
	if !filepath.IsAbs(index) {
		index = filepath.Join(r.Root, index)
	}
	info, err := os.Stat(index)
	if errors.Is(err, fs.ErrNotExist) {
		return r.Run(ctx, args...)
	}
	content, readErr := os.ReadFile(index)
	if err := cmp.Or(err, readErr); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "guardian-index")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	copied := filepath.Join(dir, "index")
	// By the time of the index, git tells which files may have changed too soon after it for their own times to show it.
	if err := errors.Join(os.WriteFile(copied, content, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime())); err != nil {
		return nil, err
	}
	// A split index would keep a part of the copy in the git folder.
	cmd := r.command(ctx, append([]string{"-c", "core.splitIndex=false"}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+copied)
	return output(ctx, cmd)
}
