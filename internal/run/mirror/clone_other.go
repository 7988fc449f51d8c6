//go:build !darwin

package mirror

// clone has nothing to add to io.Copy, which on Linux shares blocks where the file system can.
func clone(_, _ string) bool { return false }
