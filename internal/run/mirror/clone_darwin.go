package mirror

import "golang.org/x/sys/unix"

// clone makes a copy that takes no space until it is written to, and reports whether it could.
func clone(source, name string) bool { return unix.Clonefile(source, name, 0) == nil }
