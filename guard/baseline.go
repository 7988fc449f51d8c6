package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/textfile"
)

const gitLimit = 5 * time.Second

// Throughout this package a file's content is clean text, and nil means that
// there is no such file.

// cleanText keeps an empty file apart from a missing one.
func cleanText(data []byte) []byte {
	if data == nil {
		return nil
	}
	if text := textfile.Decode(data); text != nil {
		return text
	}
	return []byte{}
}

// onDisk returns the file's present content.
func (t target) onDisk() ([]byte, error) {
	data, err := worktree.ReadFile(t.abs())
	return cleanText(data), err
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
	return cleanText(append([]byte{}, data...)), nil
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
