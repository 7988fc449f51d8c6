//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
)

// reaper is a shell that waits for this process to end, however it does, and then kills the process
// groups that are listed in a file. Where /proc tells, it also kills what left its group but still
// has the marker in its environment.
type reaper struct {
	marker   string
	shell    *exec.Cmd
	lifeline io.Closer
	groups   *os.File

	mu sync.Mutex
	// taken says which lines of the file are in use.
	taken []bool
}

const reaperScript = `
read -r _
while read -r group; do [ -z "$group" ] || kill -s KILL -- "-$group"; done <&3
for found in $(grep -lsF "$1" /proc/[0-9]*/environ); do found=${found#/proc/}; kill -s KILL "${found%/*}"; done
`

func startReaper(dir string) (*reaper, error) {
	groups, err := os.CreateTemp(dir, "groups")
	if err != nil {
		return nil, err
	}
	r := &reaper{marker: "GUARDIAN_RUN=" + rand.Text(), groups: groups}
	r.shell = exec.Command("/bin/sh", "-c", reaperScript, "guardian-reaper", r.marker)
	r.shell.ExtraFiles, r.shell.Dir = []*os.File{groups}, "/"
	isolate(r.shell)
	if r.lifeline, err = r.shell.StdinPipe(); err != nil {
		return nil, err
	}
	return r, r.shell.Start()
}

// watch lists a process group until the function that it returns is called.
func (r *reaper) watch(group int) (forget func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	line := slices.Index(r.taken, false)
	if line < 0 {
		line, r.taken = len(r.taken), append(r.taken, false)
	}
	r.set(line, fmt.Sprint(group))
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.set(line, "")
	}
}

func (r *reaper) set(line int, group string) {
	const width = 12
	r.taken[line] = group != ""
	_, _ = r.groups.WriteAt(fmt.Appendf(nil, "%-*s\n", width-1, group), int64(line*width)) // Only a kill would miss it.
}

func (r *reaper) close() {
	// The shell's status is that of its last kill, which says nothing.
	_, _, _ = r.lifeline.Close(), r.shell.Wait(), r.groups.Close()
}
