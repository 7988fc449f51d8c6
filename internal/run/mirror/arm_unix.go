//go:build unix

package mirror

import "golang.org/x/sys/unix"

func arm(link string) error {
	at := unix.NsecToTimeval(armed.UnixNano())
	return unix.Lutimes(link, []unix.Timeval{at, at})
}
