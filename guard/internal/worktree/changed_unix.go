//go:build unix

package worktree

import (
	"time"

	"golang.org/x/sys/unix"
)

// UntouchedSince reports whether the file certainly has not changed since then. It goes by the
// inode's change time, which unlike the modification time no copy or move carries along.
func UntouchedSince(path string, then time.Time) bool {
	var info unix.Stat_t
	return unix.Lstat(path, &info) == nil && time.Unix(info.Ctim.Unix()).Before(then)
}
