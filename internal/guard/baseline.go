package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/textfile"
)

const (
	gitLimit    = 5 * time.Second
	maxFileSize = 32 << 20
)

// Throughout this package a file's content is clean text, and nil means that
// there is no such file.

// cleanText keeps an empty file apart from a missing one.
func cleanText(data []byte) []byte {
	if text := textfile.Decode(data); text != nil {
		return text
	}
	return []byte{}
}

// onDisk returns the file's present content.
func (t target) onDisk() ([]byte, error) {
	info, err := os.Stat(t.abs())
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
	data, err := os.ReadFile(t.abs())
	if err != nil {
		return nil, err
	}
	return cleanText(data), nil
}

// atHead returns the file's committed content.
func (t target) atHead(ctx context.Context) ([]byte, error) {
	if !t.w.inGit() {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	listing, err := t.w.repo.Run(ctx, "ls-tree", "-z", "HEAD", "--", t.path)
	if err != nil && !t.w.unborn(ctx) {
		return nil, gitFailure(err)
	}
	// A record reads "mode type id\tpath".
	record := strings.Fields(string(listing))
	if len(record) < 3 || record[1] != "blob" {
		return nil, nil
	}
	data, err := t.w.repo.Run(ctx, "cat-file", "blob", record[2])
	if err != nil {
		return nil, gitFailure(err)
	}
	return cleanText(data), nil
}

// unborn tells a branch before its first commit from one whose commit is damaged.
func (w *workspace) unborn(ctx context.Context) bool {
	if _, err := w.repo.Run(ctx, "symbolic-ref", "--quiet", "HEAD"); err != nil {
		return false
	}
	_, err := w.repo.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	failure, ok := errors.AsType[*git.Error](err)
	return ok && failure.ExitCode == 1
}

func gitFailure(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("git did not answer within %v", gitLimit)
	}
	return err
}
