package setup

import "io/fs"

// Runnable reports whether git runs a hook that has these permissions, which on Windows it always does.
func Runnable(fs.FileMode) bool { return true }
