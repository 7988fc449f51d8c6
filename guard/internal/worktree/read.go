// Package worktree tells which files of a project changed between two moments, and which of those
// changes git made by following other commits.
package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

const maxFileSize = 32 << 20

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
