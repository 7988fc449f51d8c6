//go:build unix && !linux

package proc

import (
	"fmt"
	"os/exec"
	"strconv"
)

// residentBytes returns 0 for a process that has ended.
func residentBytes(pid int) int64 {
	out, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	var kilobytes int64
	_, _ = fmt.Sscan(string(out), &kilobytes)
	return kilobytes << 10
}
