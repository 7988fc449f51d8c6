//go:build !unix

package worktree

import "time"

// UntouchedSince reports whether the file certainly has not changed since then, which no time
// stamp of this system can tell.
func UntouchedSince(string, time.Time) bool { return false }
