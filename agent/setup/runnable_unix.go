//go:build unix

package setup

import "io/fs"

// Runnable reports whether git runs a hook that has these permissions.
func Runnable(mode fs.FileMode) bool { return mode&0o100 != 0 }
